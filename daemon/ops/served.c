#include "daemon/ops/served.h"

#include "base/random.h"
#include "base/text.h"
#include "daemon/system/journal.h"
#include "detector/service.h"
#include "learner/publish/budget.h"
#include "storage/catalog.h"

static bool take_up_the_count(struct served_detector *detector, struct store *store,
                              struct error *error)
{
    struct decision last = {.detector = detector->number};
    struct observation observation;
    struct arena arena = {0};
    bool read = decision_find_last(store, &last, error);
    detector->marking = marking_after(&last);
    detector->observer.position =
        observation_decode(&last.body, &last.features, &arena, &observation) ? observation.position
                                                                             : 0;
    arena_free(&arena);
    decision_free(&last);
    return read;
}

/* Enrols it in the database, and takes up what its learner, if it has one, was last told. */
static bool open_one(struct served_detector *detector, const struct config *config,
                     struct store *store, const struct roster *roster, uint64_t seq,
                     struct error *error)
{
    *detector =
        (struct served_detector){.config = *config, .settings = settings_for_learner(config)};
    if (!catalog_enrol(store, config->name, &detector->number, error) ||
        !take_up_the_count(detector, store, error)) {
        return false;
    }
    struct detector *blank =
        roster->detectors[detector->number] == NULL ? detector_new(&detector->settings) : NULL;
    const struct detector *known = blank != NULL ? blank : roster->detectors[detector->number];
    detector->configured = blank == NULL;
    detector->settings = *learner_settings(known->learner);
    for (enum text_kind which = 0; which < TEXT_KINDS; which++) {
        detector->texts.of[which] = mem_text(known->texts[which]);
    }
    detector->snapshot = snapshot_take(known, seq);
    served_follow(detector);
    struct condition condition = served_condition(detector);
    detector->announced = condition_digest(&condition);
    condition_free(&condition);
    detector_free(blank);
    return true;
}

static void log_change(const struct served_detector *detector, struct entry entry,
                       struct jobs *for_writer)
{
    struct job *job = job_new(JOB_SETTINGS);
    job->entry = entry;
    job->entry.detector = detector->number;
    jobs_push(for_writer, job);
}

struct terms served_terms(const struct served_detector *detector, uint64_t secret)
{
    const struct config *config = &detector->config;
    return (struct terms){config->serve_latest, config->alarms.audit_share,
                          config->alarms.audit_seed > 0 ? config->alarms.audit_seed : secret,
                          config->novelty.share};
}

static void set_terms(struct config *config, struct terms terms)
{
    config->serve_latest = terms.serve_latest;
    config->alarms.audit_share = terms.audit_share;
    config->alarms.audit_seed = terms.audit_seed;
    config->novelty.share = terms.novel_share;
}

void served_adopt(struct served_detector *detector, struct offer offer)
{
    offer.snapshot->seq = detector->snapshot->seq; /* which counts the gate's own log */
    snapshot_release(detector->snapshot);
    detector->snapshot = offer.snapshot;
    detector->has_terms = true;
    set_terms(&detector->config, offer.terms);
    served_follow(detector);
}

void served_configure(struct served_detector *detector, const struct config *config,
                      struct texts *texts, struct jobs *for_writer)
{
    struct learner_settings settings = settings_for_learner(config);
    if (!detector->configured || !learner_settings_equal(&settings, &detector->settings)) {
        log_change(detector, entry_for_settings(settings), for_writer);
    }
    for (enum text_kind which = 0; which < TEXT_KINDS; which++) {
        if (strcmp(texts->of[which], detector->texts.of[which]) != 0) {
            log_change(detector, entry_for_text(which, texts->of[which]), for_writer);
        }
    }
    texts_free(&detector->texts);
    detector->texts = *texts;
    *texts = (struct texts){0};
    struct terms terms = served_terms(detector, 0);
    detector->config = *config;
    if (detector->has_terms) {
        set_terms(&detector->config, terms);
    }
    detector->settings = settings;
    detector->configured = true;
    served_follow(detector);
}

static bool samples_traffic(const struct served_detector *detector)
{
    return detector->config.alarms.budget < 1 || detector->snapshot->status.wants_traffic;
}

void served_place(struct served_detector *detector, struct decision *decision)
{
    decision->selection.alarms = detector->marking.counts.alarms;
    decision->selection.others = detector->marking.counts.others;
    decision->credit = detector->marking.credit;
    detector->marking = marking_after(decision);
    observation_follow(&decision->features, &detector->observer.position);
    decision->is_sampled = samples_traffic(detector) && budget_samples(detector->observer.position);
}

void served_mark(struct served_detector *detector, struct decision *decision,
                 const struct observation *observation, uint64_t secret)
{
    struct marking_rules rules = rules_for_marking(&detector->config, secret);
    rules.samples_traffic = samples_traffic(detector);
    decision_mark(decision, observation, &detector->snapshot->world, &detector->marking, rules);
    detector->traffic.scored++;
    detector->traffic.alarms += decision->p >= decision->threshold;
    detector->traffic.audits += decision->selection.kind == SELECTION_AUDIT;
    detector->traffic.novel += decision->selection.kind == SELECTION_NOVEL;
}

void served_follow(struct served_detector *detector)
{
    traffic_watch_follow(&detector->watch,
                         service_of(detector->snapshot, detector->config.serve_latest).profile);
}

struct condition served_condition(const struct served_detector *detector)
{
    struct condition condition =
        condition_of(&detector->snapshot->report, &detector->watch, detector->config.serve_latest);
    condition.gates = detector->troubled_gates;
    condition.state = condition.gates > 0 ? SERVICE_ATTENTION : condition.state;
    return condition;
}

void served_record_traffic(struct served_detector *detector, struct jobs *for_writer)
{
    struct traffic now = detector->traffic;
    struct traffic before = detector->recorded;
    if (now.scored > before.scored) {
        struct job *job = job_new(JOB_TRAFFIC);
        job->detector = detector->number;
        job->traffic = (struct traffic){now.scored - before.scored, now.alarms - before.alarms,
                                        now.audits - before.audits, now.novel - before.novel};
        jobs_push(for_writer, job);
        detector->recorded = now;
    }
}

struct served_detector *served_find(const served_detectors *list, const char *name,
                                    struct error *error)
{
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < list->count; i++) {
        if (name == NULL || strcmp(list->items[i].config.name, name) == 0) {
            return &list->items[i];
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        nearest_offer(&nearest, list->items[i].config.name);
    }
    error_set(error, ERROR_BAD_REQUEST, "unknown detector \"%.80s\"; the nearest is \"%s\"", name,
              nearest.best);
    return NULL;
}

struct served_detector *served_numbered(const served_detectors *list, uint32_t number)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].number == number) {
            return &list->items[i];
        }
    }
    return NULL;
}

static void warn_of_unlisted(const served_detectors *list, struct store *store,
                             const struct roster *roster)
{
    for (uint32_t number = 0; number < MAX_DETECTORS; number++) {
        const struct detector *kept = roster->detectors[number];
        struct buffer name = {0};
        struct error unused;
        if (kept != NULL && learner_status(kept->learner).examples > 0 &&
            served_numbered(list, number) == NULL && catalog_name(store, number, &name, &unused)) {
            journal(
                JOURNAL_WARNING,
                "the detector \"%s\" is kept but not served, since the setting detectors lacks it",
                buffer_text(&name));
        }
        buffer_free(&name);
    }
}

bool served_open(served_detectors *list, const struct setup *setup, struct store *store,
                 const struct roster *roster, uint64_t seq, struct error *error)
{
    for (size_t i = 0; i < setup->detectors.count; i++) {
        VEC_PUSH(list, (struct served_detector){0});
        if (!open_one(&list->items[i], &setup->detectors.items[i], store, roster, seq, error)) {
            return false;
        }
    }
    warn_of_unlisted(list, store, roster);
    return true;
}

void served_free(served_detectors *list)
{
    for (size_t i = 0; i < list->count; i++) {
        texts_free(&list->items[i].texts);
        traffic_watch_free(&list->items[i].watch);
        snapshot_release(list->items[i].snapshot);
        observer_free(&list->items[i].observer);
    }
    free(list->items);
}
