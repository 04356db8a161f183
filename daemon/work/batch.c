#include "daemon/work/batch.h"

#include "daemon/system/clock.h"
#include "daemon/system/journal.h"
#include "daemon/work/reads.h"
#include "daemon/work/upkeep.h"
#include "storage/catalog.h"
#include "storage/labels.h"
#include "storage/outbox.h"

/* A job's first try may fail on damage that storage then finds a way around. */
enum { TRIES_ON_DAMAGE = 2 };

static enum log_result write_approval(struct writer *writer, struct job *job, struct error *error)
{
    struct approval *approval = &job->approval->approval;
    buffer_truncate(&approval->report, 0);
    struct json json = {.out = &approval->report};
    json_begin_object(&json, NULL);
    if (!reads_present_report(writer->store, approval->detector, &job->approval->report, &json,
                              error)) {
        return LOG_FAILED;
    }
    json_end_object(&json);
    erasures_scrub_report(&writer->erasures, job->as_of, &approval->report);
    return approval_write(writer->store, approval, &job->entry, error);
}

static enum log_result write_to_outbox(struct writer *writer, struct job *job, struct error *error)
{
    struct item item = {.kind = ITEM_LABEL, .remark = job->remark};
    uint32_t detector = job->detector;
    if (job->kind == JOB_DECISION) {
        item = (struct item){.kind = ITEM_DECISION, .decision = job->decision};
        detector = job->decision.detector;
    } else if (job->kind == JOB_TRAFFIC) {
        item = (struct item){.kind = ITEM_TRAFFIC,
                             .scored = job->traffic.scored,
                             .alarms = job->traffic.alarms,
                             .audits = job->traffic.audits,
                             .novel = job->traffic.novel};
    } else {
        item.entry = job->entry;
    }
    if (writer->detector_names[detector] == NULL) {
        struct buffer name = {0};
        if (!catalog_name(writer->store, detector, &name, error)) {
            buffer_free(&name);
            return LOG_FAILED;
        }
        writer->detector_names[detector] = buffer_take(&name);
    }
    item.detector = writer->detector_names[detector];
    if (!outbox_add(writer->store, &item, error)) {
        return LOG_FAILED;
    }
    writer->pipeline->newest_item = item.number;
    if (item.kind == ITEM_LABEL) {
        job->entry.seq = item.number;
    }
    return LOG_PENDING;
}

static enum log_result write_label(struct writer *writer, struct job *job, struct error *error)
{
    return writer->role == FLEET_GATE ? write_to_outbox(writer, job, error)
           : writer->role == FLEET_HUB
               ? strays_add_label(writer->store, &job->entry, &job->remark, &job->released, error)
               : labels_add(writer->store, &job->entry, &job->remark, error);
}

static enum log_result write_decision(struct writer *writer, struct job *job, struct error *error)
{
    erasures_scrub_decision(&writer->erasures, job->as_of, &job->decision);
    if (job->decision.id == NULL) {
        return LOG_REPEATED;
    }
    if (writer->role == FLEET_GATE) {
        return write_to_outbox(writer, job, error);
    }
    bool written = writer->role == FLEET_HUB
                       ? strays_add_decision(writer->store, &job->decision, &job->released, error)
                       : decision_write(writer->store, &job->decision, error);
    return written && traffic_sample(writer->store, &job->decision, &job->released, error)
               ? LOG_ADDED
               : LOG_FAILED;
}

/* For a job that JOB_IS_WRITTEN. */
static enum log_result write_job(struct writer *writer, struct job *job, struct error *error)
{
    struct store *store = writer->store;
    switch (job->kind) {
    case JOB_LABEL: /* a transaction that was rolled back may have filled it in already */
        buffer_free(&job->entry.body);
        buffer_free(&job->entry.features);
        job->entry = (struct entry){.at_s = job->entry.at_s,
                                    .detector = job->entry.detector,
                                    .id = job->entry.id,
                                    .label = job->entry.label};
        /* fall through */
    case JOB_LEARN:
        return write_label(writer, job, error);
    case JOB_APPROVAL:
        return write_approval(writer, job, error);
    case JOB_DECISION:
        return write_decision(writer, job, error);
    case JOB_EVENTS:
        return events_write(store, job->detector, &job->events, error) ? LOG_ADDED : LOG_FAILED;
    case JOB_TRAFFIC:
        return writer->role == FLEET_GATE ? write_to_outbox(writer, job, error)
               : traffic_write(store, job->detector, job->traffic, error) ? LOG_ADDED
                                                                          : LOG_FAILED;
    case JOB_RECORD: /* an erasure has written its own version of what was made before it */
        return job->as_of < writer->erasures.last_seq     ? LOG_REPEATED
               : record_write(store, &job->record, error) ? LOG_ADDED
                                                          : LOG_FAILED;
    default:
        return log_append(store, &job->entry, error);
    }
}

/* Fetches what the next job needs into this core's cache, while the present one is written. */
static void look_ahead(const struct writer *writer, const struct job *next)
{
    if (next == NULL) {
        return;
    }
    __builtin_prefetch(next->next);
    if (next->kind == JOB_DECISION && next->decision.id != NULL) {
        store_expect_id(writer->store, next->decision.detector, next->decision.id);
        buffer_prefetch(&next->decision.body);
        buffer_prefetch(&next->decision.reasons);
    } else if (job_is(next, JOB_TEACHES) && next->entry.id != NULL) {
        store_expect_id(writer->store, next->entry.detector, next->entry.id);
        buffer_prefetch(&next->entry.body);
    }
}

static bool is_to_be_written(struct writer *writer, struct job *job)
{
    if (job_is(job, JOB_TEACHES) && job->failures_seen != writer->pipeline->refused_batches) {
        job->result = LOG_FAILED;
        job_refuse(job, &writer->refusal);
        return false;
    }
    return job_is(job, JOB_IS_WRITTEN) && job->damage_met < TRIES_ON_DAMAGE;
}

struct attempt {
    uint64_t written;
    uint64_t serial; /* the last of those in the spool */
    bool taught;
    struct job *failed_job; /* whose writing failed, if any */
};

/* All of the batch reaches the disk, or none of it. */
static bool try_batch(struct writer *writer, const struct jobs *batch, struct attempt *attempt,
                      struct error *error)
{
    bool begun = false;
    bool good = true;
    *attempt = (struct attempt){0};
    for (struct job *job = batch->first; job != NULL; job = job->next) {
        look_ahead(writer, job->next);
        if (job->released.items != NULL) { /* by a try that was rolled back */
            entries_free(&job->released);
        }
        if (!is_to_be_written(writer, job)) {
            continue;
        }
        attempt->serial = job->serial > attempt->serial ? job->serial : attempt->serial;
        attempt->taught = attempt->taught || job_is(job, JOB_TEACHES);
        good = good && (begun || store_begin(writer->store, wall_clock_s(), error));
        begun = true;
        if (good) {
            job->result = write_job(writer, job, error);
            if (job->result == LOG_FAILED) { /* the others go on, unless the store has failed */
                job_refuse(job, error);
                good = !store_has_failed(error);
            }
            attempt->written += job->result == LOG_ADDED || job->result == LOG_PENDING;
            attempt->failed_job = good ? NULL : job;
        }
    }
    good = good && (attempt->serial == 0 || spool_mark(writer->store, attempt->serial, error)) &&
           (!begun || store_commit(writer->store, error));
    if (!good) {
        store_rollback(writer->store);
    } else if (attempt->serial != 0) {
        spool_release(writer->pipeline->spool, attempt->serial);
    }
    return good;
}

/* Damage spoils only the jobs that run into it: the batch is tried again without them. Settings
 * are never left out, since the examples after them would be learned under the wrong ones. */
bool batch_commit(struct writer *writer, const struct jobs *batch, struct error *error)
{
    struct pipeline *pipeline = writer->pipeline;
    struct attempt attempt;
    bool good = false;
    bool lost_decision = false;
    while (!(good = try_batch(writer, batch, &attempt, error)) && error->code == ERROR_DAMAGED &&
           attempt.failed_job != NULL && attempt.failed_job->kind != JOB_SETTINGS) {
        bool spoiled = ++attempt.failed_job->damage_met == TRIES_ON_DAMAGE;
        if (spoiled && attempt.failed_job->kind == JOB_DECISION) {
            lost_decision = true;
            upkeep_note_health(pipeline, error);
        }
        if (!atomic_exchange(&pipeline->store_damaged, true)) {
            journal(JOURNAL_ERROR, "%s; what needs that part is refused", error->message);
        }
    }
    if (!good && attempt.taught) {
        writer->refusal = *error;
        pipeline->refused_batches++;
    }
    if (!good || (attempt.written > 0 && !lost_decision)) {
        upkeep_note_health(pipeline, good ? NULL : error);
    }
    writer->written_since_trim += attempt.written;
    return good;
}
