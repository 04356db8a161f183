#include "daemon/detector.h"

#include "base/random.h"
#include "storage/catalog.h"

bool detector_open(struct detector *detector, const struct config *config, struct store *store,
                   const struct roster *roster, uint64_t seq, struct error *error)
{
    *detector = (struct detector){.config = *config, .settings = settings_for_learner(config)};
    if (!catalog_enrol(store, config->name, &detector->number, error) ||
        !decision_next_counts(store, detector->number, &detector->logged, error)) {
        return false;
    }
    struct learner *blank =
        roster->learners[detector->number] == NULL ? learner_new(&detector->settings) : NULL;
    const struct learner *learner = blank != NULL ? blank : roster->learners[detector->number];
    detector->configured = blank == NULL;
    detector->settings = *learner_settings(learner);
    for (enum learner_text which = 0; which < TEXT_KINDS; which++) {
        detector->texts.of[which] = mem_text(learner_text(learner, which));
    }
    detector->snapshot = snapshot_take(learner, seq);
    learner_free(blank);
    return true;
}

static void log_change(const struct detector *detector, struct entry entry, struct jobs *for_writer)
{
    struct job *job = job_new(JOB_SETTINGS);
    job->entry = entry;
    job->entry.detector = detector->number;
    jobs_push(for_writer, job);
}

void detector_configure(struct detector *detector, const struct config *config, struct texts *texts,
                        struct jobs *for_writer)
{
    struct learner_settings settings = settings_for_learner(config);
    if (!detector->configured || !learner_settings_equal(&settings, &detector->settings)) {
        log_change(detector, entry_for_settings(settings), for_writer);
    }
    for (enum learner_text which = 0; which < TEXT_KINDS; which++) {
        if (strcmp(texts->of[which], detector->texts.of[which]) != 0) {
            log_change(detector, entry_for_text(which, texts->of[which]), for_writer);
        }
    }
    texts_free(&detector->texts);
    detector->texts = *texts;
    *texts = (struct texts){0};
    detector->config = *config;
    detector->settings = settings;
    detector->configured = true;
}

struct selection detector_select(struct detector *detector, const char *id, bool alarm,
                                 uint64_t secret)
{
    struct selection *selection = &detector->logged;
    selection->kind = id == NULL ? SELECTION_NONE : alarm ? SELECTION_ALARM : SELECTION_QUIET;
    selection->audit_share = detector->config.alarms.audit_share;
    if (selection->kind == SELECTION_QUIET && selection->audit_share > 0) {
        uint64_t seed =
            detector->config.alarms.audit_seed > 0 ? detector->config.alarms.audit_seed : secret;
        struct random luck = random_seeded(hash_bytes(id, strlen(id)) ^ hash_mix(seed));
        selection->kind =
            random_unit(&luck) < selection->audit_share ? SELECTION_AUDIT : SELECTION_QUIET;
    }
    detector->traffic.scored++;
    detector->traffic.alarms += alarm;
    detector->traffic.audits += selection->kind == SELECTION_AUDIT;
    struct selection chosen = *selection;
    selection_advance(selection);
    return chosen;
}

void detector_record_traffic(struct detector *detector, struct jobs *for_writer)
{
    struct traffic now = detector->traffic;
    struct traffic before = detector->recorded;
    if (now.scored > before.scored) {
        struct job *job = job_new(JOB_TRAFFIC);
        job->detector = detector->number;
        job->traffic = (struct traffic){now.scored - before.scored, now.alarms - before.alarms,
                                        now.audits - before.audits};
        jobs_push(for_writer, job);
        detector->recorded = now;
    }
}

void detector_free(struct detector *detector)
{
    texts_free(&detector->texts);
    snapshot_release(detector->snapshot);
}
