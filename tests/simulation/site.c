#include "tests/simulation/site.h"

#include "blp/print.h"
#include "config/learner.h"

struct site site_open(double max_false_rate, double max_missed_rate, uint64_t interval)
{
    struct config config = config_defaults();
    struct learner_settings settings = settings_for_learner(&config);
    settings.max_false_rate = max_false_rate;
    settings.max_missed_rate = max_missed_rate;
    settings.maintenance_examples = interval;
    struct site site = {.detector = detector_new(&settings)};
    site_sync(&site);
    return site;
}

void site_close(struct site *site)
{
    traffic_watch_free(&site->watch);
    snapshot_release(site->snapshot);
    detector_free(site->detector);
    arena_free(&site->arena);
}

struct situation site_situation(struct datum *fields, size_t count, bool anomaly)
{
    return (struct situation){.label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL,
                              .data = {.kind = DATUM_OBJECT, .items = fields, .count = count}};
}

void site_teach(struct site *site, const struct situation *situation)
{
    detector_teach(site->detector, situation, ++site->seq);
}

void site_sync(struct site *site)
{
    snapshot_release(site->snapshot);
    site->snapshot = snapshot_take(site->detector, site->seq);
    traffic_watch_follow(&site->watch, service_of(site->snapshot, false).profile);
}

void site_approve(struct site *site)
{
    site_sync(site);
    const struct frozen *model = site->snapshot->report.candidate.model;
    struct buffer text = {0};
    blp_print_program(&text, model->program);
    detector_approve(site->detector, model->number, text.data,
                     (struct approval_date){0, UINT64_MAX}, &(struct error){0});
    buffer_free(&text);
    site_sync(site);
}

bool site_score(struct site *site, const struct situation *situation, struct decision *decision)
{
    arena_reset(&site->arena);
    struct service service = service_of(site->snapshot, false);
    struct observation observation = world_observe(
        &site->snapshot->world, situation, (struct arrival){NAN, &site->position}, &site->arena);
    struct assessment assessment = {0};
    if (!service_assess(&service, &observation,
                        (struct blp_query){.limits = site->snapshot->report.settings.limits}, false,
                        &site->arena, &assessment, &(struct error){0})) {
        abort();
    }
    bool alarm = assessment.p >= service.model->program->threshold;
    traffic_watch_observe(&site->watch, assessment.readings, alarm);
    if (decision != NULL) {
        decision_keep(decision, &observation);
    }
    assessment_free(&assessment);
    return alarm;
}

void site_label(struct site *site, const struct decision *decision, bool anomaly)
{
    struct entry entry = {
        .seq = ++site->seq, .kind = ENTRY_EXAMPLE, .label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL};
    struct learner_news news;
    decision_join(decision, &entry);
    if (!entry_apply(&entry, site->detector, &site->arena, &news, &(struct error){0})) {
        abort();
    }
    entry_free(&entry);
}

double site_gaussian(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}
