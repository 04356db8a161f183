#include "learner/monitor/monitor.h"

#include "blp/combine.h"
#include "learner/monitor/checks.h"
#include "learner/monitor/episodes.h"

static const double OUTCLASSED_FACTOR = 1.05;
static const double OUTCLASSED_NATS = 30;

/* What is measured on the whole window is measured again when one part in so many is new. */
enum { REMEASURED_PARTS = 8, SHORTEST_WAIT = 32 };

static bool is_outdated(const struct monitor *monitor, uint64_t measured_at)
{
    return monitor->window->seen - measured_at >=
           SHORTEST_WAIT + window_size(monitor->window) / REMEASURED_PARTS;
}

static struct frozen *freeze(const struct monitor *monitor)
{
    return frozen_new(monitor->model_number, publish_program(monitor->live));
}

static double score(struct monitor *monitor, const struct frozen *model,
                    const struct example *example)
{
    arena_reset(&monitor->scratch);
    return frozen_score(model, &example->observation, monitor->world, monitor->settings->limits,
                        &monitor->scratch);
}

/* Here and below, a situation that cannot be scored raises no alarm. Labels may stop while a model
 * runs unattended, so the candidate must be right both with the latest ones and without. Returns
 * whether it does raise an alarm. */
static bool measure_candidate(struct monitor *monitor, const struct example *example,
                              struct window_row *row, double live)
{
    const struct frozen *model = monitor->candidate.model;
    double by_labels = 0;
    double p = scorecard_match(&monitor->scorecard, &model->evaluator, monitor->window,
                               row->weight > 0 ? row->label : LABEL_NONE, &by_labels);
    p = monitor->live->start->kept != NULL ? score(monitor, model, example) : p;
    bool alarm = p >= model->program->threshold;
    bool unaided =
        by_labels != 0 ? blp_sigmoid(blp_logit(p) - by_labels) >= model->program->threshold : alarm;
    row->candidate_alarm = row->label == LABEL_ANOMALY ? alarm && unaided : alarm || unaided;
    watch_observe(&monitor->candidate, monitor->settings, row, &example->selection,
                  row->candidate_alarm);
    struct alarm_load *load = &monitor->scorecard.load;
    load->examples += row->weight;
    load->alarms += alarm ? row->weight : 0;
    load->caught += alarm && row->label == LABEL_ANOMALY ? row->weight : 0;
    if (row->weight > 0 && !isnan(p)) {
        scorecard_calibrate(&monitor->scorecard, p, row->label == LABEL_ANOMALY);
        for (size_t i = 0; i < 2; i++) {
            double own = i == 0 ? p : live;
            monitor->scorecard.losses[i] -=
                row->weight * log(fmax(1e-6, row->label == LABEL_ANOMALY ? own : 1 - own));
        }
    }
    return alarm;
}

static void measure_approved(struct monitor *monitor, const struct example *example,
                             struct window_row *row, bool candidate_alarm)
{
    const struct frozen *model = monitor->approved.watch.model;
    row->approved_alarm =
        monitor->candidate.model != NULL && monitor->candidate.model->number == model->number
            ? candidate_alarm
            : score(monitor, model, example) >= model->program->threshold;
    watch_observe(&monitor->approved.watch, monitor->settings, row, &example->selection,
                  row->approved_alarm);
    monitor->approved.comparison.examples += row->weight;
    monitor->approved.comparison.only_candidate +=
        candidate_alarm && !row->approved_alarm ? row->weight : 0;
    monitor->approved.comparison.only_approved +=
        row->approved_alarm && !candidate_alarm ? row->weight : 0;
}

/* A new candidate starts with no evidence either way, so only a quiet item's label clears doubt. */
static void judge_selection(struct monitor *monitor, const struct selection *selection)
{
    bool clears = !selection_stands_out(selection) && selection_is_due(selection);
    monitor->audit_share = selection->audit_share;
    const struct watch *watch =
        monitor->candidate.model != NULL ? &monitor->candidate : &monitor->approved.watch;
    monitor->selective = coverage_is_lopsided(&watch->coverage) || (monitor->selective && !clears);
}

void monitor_observe(struct monitor *monitor, const struct example *example, struct window_row *row,
                     double p)
{
    bool anomaly = row->label == LABEL_ANOMALY;
    row->weight = (float)selection_weight(&example->selection);
    regret_observe(&monitor->regret, &example->observation, p, monitor->window->seen);
    struct interval_rates *live = &monitor->intervals.rates[anomaly];
    live->trials += row->weight;
    live->errors += (p >= publish_threshold(monitor->live)) != anomaly ? row->weight : 0;
    bool alarm = monitor->candidate.model != NULL && measure_candidate(monitor, example, row, p);
    if (monitor->approved.watch.model != NULL) {
        measure_approved(monitor, example, row, alarm);
    }
    if (example->selection.kind != SELECTION_NONE) {
        judge_selection(monitor, &example->selection);
    } else if (!watch_has_inspections(&monitor->candidate) &&
               monitor->window->seen - monitor->candidate.began >=
                   monitor->settings->maintenance_examples) {
        monitor->selective = false; /* a whole interval has been taught directly */
    }
}

void monitor_correct(struct monitor *monitor, const struct window_row *row, enum label was)
{
    watch_correct(&monitor->candidate, monitor->settings, row, was, row->candidate_alarm);
    watch_correct(&monitor->approved.watch, monitor->settings, row, was, row->approved_alarm);
    recent_release(&monitor->recent);
}

/* Whether it was frozen at its structure's birth, before its tables had settled. Under an audit,
 * its record is too dear to give up for that alone. */
static bool candidate_is_newborn(const struct monitor *monitor)
{
    return monitor->candidate.model != NULL && monitor->structures.count > 0 &&
           !monitor_is_audited(monitor) &&
           monitor->candidate.began ==
               monitor->structures.items[monitor->structures.count - 1].born;
}

/* A settled candidate is kept while its bounds may yet close under both limits, unless the live
 * program has left it far behind. */
static bool is_promising(const struct monitor *monitor)
{
    const double *losses = monitor->scorecard.losses;
    bool promising = monitor->candidate.model != NULL && !candidate_is_newborn(monitor) &&
                     losses[0] < OUTCLASSED_FACTOR * losses[1] + OUTCLASSED_NATS;
    for (size_t kind = 0; kind < 2; kind++) {
        const struct error_count *count = &monitor->candidate.counts[kind];
        double limit = settings_rate_limit(monitor->settings, kind);
        struct rate whole = errors_whole(count, monitor->episode);
        struct rate now = errors_rate(count, monitor->episode);
        double allowed = limit * whole.trials;
        bool is_over = now.errors > limit * now.trials && rate_excludes(&now, limit);
        promising = promising && !is_over &&
                    whole.errors <= allowed + sqrt(allowed * (1 - limit) * whole.spread) / 2;
    }
    return promising;
}

static void replace_candidate(struct monitor *monitor)
{
    struct error_count counts[2];
    for (size_t kind = 0; kind < 2; kind++) {
        counts[kind] = errors_successor(&monitor->candidate.counts[kind], monitor->episode,
                                        settings_rate_limit(monitor->settings, kind));
    }
    watch_begin(&monitor->candidate,
                publish_clause_count(monitor->live) > 0 ? freeze(monitor) : NULL, monitor->window);
    memcpy(monitor->candidate.counts, counts, sizeof counts);
    monitor->approved.comparison = (struct comparison){0};
    scorecard_free(&monitor->scorecard);
    if (monitor->candidate.model != NULL) {
        scorecard_begin(&monitor->scorecard, &monitor->candidate.model->evaluator,
                        monitor->live->model);
    }
}

static void note_uses(struct monitor *monitor)
{
    const struct window *window = monitor->window;
    for (uint32_t column = 0; column < window->columns.count; column++) {
        if (column == monitor->used_until.count) {
            VEC_PUSH(&monitor->used_until, 0);
        }
        uint64_t *until = &monitor->used_until.items[column];
        *until = model_uses(monitor->live->model, column) ? UINT64_MAX
                 : *until == UINT64_MAX                   ? window->seen
                                                          : *until;
    }
}

static void number_model(struct monitor *monitor, bool new_structure, bool renewed)
{
    const struct structure *structure = monitor->structure;
    uint64_t now = monitor->window->seen;
    monitor->model_number++;
    monitor->numbered_at = now;
    note_uses(monitor);
    if (new_structure || renewed) {
        if (monitor->structures.count == MONITOR_STRUCTURES) {
            VEC_REMOVE(&monitor->structures, 0);
        }
        VEC_PUSH(&monitor->structures,
                 (struct monitored_structure){now, structure_size(&structure->bodies),
                                              new_structure ? structure->hop : 0});
    }
    if (new_structure || renewed || !is_promising(monitor)) {
        replace_candidate(monitor);
    }
    if (regret_is_due(&monitor->regret, now)) {
        regret_challenge(&monitor->regret, freeze(monitor), monitor->world,
                         monitor->settings->limits, now);
    }
}

/* There is one for every structure, one a maintenance interval later, and from then on one after an
 * interval or an eighth of the history, whichever is longer. */
bool monitor_follow(struct monitor *monitor, bool new_structure, bool renewed)
{
    uint64_t now = monitor->window->seen;
    uint64_t age = now - monitor->numbered_at;
    bool due = new_structure || renewed ||
               (age >= monitor->settings->maintenance_examples &&
                (age >= now / 8 || candidate_is_newborn(monitor)));
    if (due) {
        number_model(monitor, new_structure, renewed);
    }
    return due;
}

static void note_first_passes(struct monitor *monitor)
{
    size_t passed = 0;
    while (passed < CHECK_COUNT &&
           check_run(monitor, (enum check_kind)passed, NULL).result == CHECK_PASS) {
        passed++;
    }
    if (monitor->first_rules_pass == 0 && passed >= CHECK_EVIDENCE) {
        monitor->first_rules_pass = monitor->window->seen;
    }
    monitor->first_ready = passed == CHECK_COUNT ? monitor->window->seen : 0;
}

bool monitor_finish_example(struct monitor *monitor)
{
    const struct watch *candidate = &monitor->candidate;
    uint64_t now = monitor->window->seen;
    if (is_outdated(monitor, monitor->episode_measured_at)) {
        monitor->episode = episode_size(monitor->window);
        monitor->episode_measured_at = now;
    }
    if (monitor->first_ready == 0 && publish_clause_count(monitor->live) > 0) {
        note_first_passes(monitor);
    }
    if (candidate->model != NULL && trend_is_due(&monitor->trend, now)) {
        trend_add(&monitor->trend, (struct trend_point){now,
                                                        candidate->model->number,
                                                        {monitor_rate(monitor, candidate, 0),
                                                         monitor_rate(monitor, candidate, 1)}});
    }
    return intervals_advance(&monitor->intervals, monitor->settings, now,
                             !monitor_distrusts(monitor, candidate));
}

void monitor_approve(struct monitor *monitor, struct frozen *model, struct approval_date date)
{
    approved_replace(&monitor->approved, model, date, &monitor->candidate, monitor->window,
                     monitor->selective);
}

struct profile *monitor_live_profile(struct monitor *monitor, const struct frozen *live)
{
    if (monitor->live_profile == NULL || monitor->profiled_model != monitor->model_number ||
        is_outdated(monitor, monitor->profiled_at)) {
        profile_release(monitor->live_profile);
        monitor->live_profile = profile_new(live, monitor->window, monitor->selective);
        monitor->profiled_model = monitor->model_number;
        monitor->profiled_at = monitor->window->seen;
    }
    return profile_hold(monitor->live_profile);
}

struct recent *monitor_recent(struct monitor *monitor, const struct frozen *live)
{
    const struct frozen *models[] = {monitor->candidate.model, monitor->approved.watch.model, live};
    recent_refresh(&monitor->recent, monitor->window, models, COUNT_OF(models));
    return recent_hold(monitor->recent);
}

bool monitor_forget(struct monitor *monitor, const struct erasure *erasure, struct error *error)
{
    struct frozen *before = frozen_hold(monitor->candidate.model);
    bool good = frozen_forget(&monitor->candidate.model, erasure, error) &&
                frozen_forget(&monitor->approved.watch.model, erasure, error) &&
                regret_forget(&monitor->regret, erasure, error);
    if (monitor->candidate.model != before) {
        scorecard_recount(&monitor->scorecard, &monitor->candidate.model->evaluator);
    }
    frozen_release(before);
    profile_forget(&monitor->approved.profile, erasure);
    profile_forget(&monitor->live_profile, erasure);
    recent_release(&monitor->recent);
    return good;
}

void monitor_free(struct monitor *monitor)
{
    free(monitor->structures.items);
    frozen_release(monitor->candidate.model);
    approved_free(&monitor->approved);
    profile_release(monitor->live_profile);
    recent_release(&monitor->recent);
    free(monitor->used_until.items);
    scorecard_free(&monitor->scorecard);
    free(monitor->trend.points.items);
    free(monitor->intervals.breaches.items);
    regret_free(&monitor->regret);
    arena_free(&monitor->scratch);
}

void monitor_archive_stability(struct archive *archive, struct monitor *monitor)
{
    archive_u64(archive, &monitor->model_number);
    archive_u64(archive, &monitor->numbered_at);
    ARCHIVE_VEC(archive, &monitor->structures);
    for (size_t i = 0; i < monitor->structures.count; i++) {
        archive_u64(archive, &monitor->structures.items[i].born);
        archive_u64(archive, &monitor->structures.items[i].size);
        archive_u64(archive, &monitor->structures.items[i].hop);
    }
    trend_archive(archive, &monitor->trend);
    archive_bool(archive, &monitor->selective);
    archive_double(archive, &monitor->audit_share);
    intervals_archive(archive, &monitor->intervals);
    archive_u64(archive, &monitor->first_rules_pass);
    archive_u64(archive, &monitor->first_ready);
    if (archive->version == 1) {
        note_uses(monitor);
        monitor->episode = episode_size(monitor->window);
        monitor->episode_measured_at = monitor->window->seen;
        return;
    }
    archive_double(archive, &monitor->episode);
    archive_u64(archive, &monitor->episode_measured_at);
    ARCHIVE_VEC(archive, &monitor->used_until);
    for (size_t i = 0; i < monitor->used_until.count; i++) {
        archive_u64(archive, &monitor->used_until.items[i]);
    }
}

void monitor_archive_candidate(struct archive *archive, struct monitor *monitor)
{
    watch_archive(archive, &monitor->candidate);
    if (monitor->candidate.model != NULL) {
        scorecard_archive(archive, &monitor->scorecard, &monitor->candidate.model->evaluator,
                          monitor->window);
    }
}

void monitor_archive_approval(struct archive *archive, struct monitor *monitor)
{
    approved_archive(archive, &monitor->approved, monitor->window, monitor->selective);
}
