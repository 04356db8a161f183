#include "daemon/work/writer.h"

#include <math.h>

#include "daemon/clock.h"
#include "daemon/journal.h"
#include "daemon/reply.h"
#include "daemon/work/recall.h"
#include "storage/erase.h"
#include "storage/labels.h"

static const uint64_t RETRY_NS = 1000000000;
static const uint64_t PLEA_GAP_NS = 250000000;
/* Decisions alone start a commit this often at most. Nobody waits for them, and a sync for each
 * would keep a core and the disk busy. */
static const uint64_t DECISION_GAP_NS = 5000000;
enum { ROWS_BETWEEN_TRIMS = 4096 };
/* A job's first try may fail on damage that storage then finds a way around. */
enum { TRIES_ON_DAMAGE = 2 };

/* What each kind of job writes in the batch's transaction. */

static enum log_result added_if(bool written)
{
    return written ? LOG_ADDED : LOG_FAILED;
}

static enum log_result write_example(struct writer *writer, struct job *job, struct error *error)
{
    return labels_add_example(writer->store, &job->entry, error);
}

static enum log_result write_label(struct writer *writer, struct job *job, struct error *error)
{
    return labels_add_label(writer->store, &job->entry, error);
}

static enum log_result write_entry(struct writer *writer, struct job *job, struct error *error)
{
    return log_append(writer->store, &job->entry, error);
}

static enum log_result write_approval(struct writer *writer, struct job *job, struct error *error)
{
    struct approval *approval = &job->approval->approval;
    buffer_truncate(&approval->report, 0);
    struct json json = {.out = &approval->report};
    json_begin_object(&json, NULL);
    if (!recall_present_report(writer->store, approval->detector, &job->approval->report, &json,
                               error)) {
        return LOG_FAILED;
    }
    json_end_object(&json);
    erasures_scrub_report(&writer->erasures, job->as_of, &approval->report);
    return approval_write(writer->store, approval, &job->entry, error);
}

static enum log_result write_decision(struct writer *writer, struct job *job, struct error *error)
{
    erasures_scrub_decision(&writer->erasures, job->as_of, &job->decision);
    return job->decision.id == NULL
               ? LOG_REPEATED
               : added_if(decision_write(writer->store, &job->decision, error));
}

static enum log_result write_traffic(struct writer *writer, struct job *job, struct error *error)
{
    return added_if(traffic_write(writer->store, job->detector, job->traffic, error));
}

/* The erasure has written its own version of whatever the learner made before it. */
static enum log_result write_record(struct writer *writer, struct job *job, struct error *error)
{
    return job->as_of < writer->erasures.last_seq
               ? LOG_REPEATED
               : added_if(record_write(writer->store, &job->record, error));
}

/* What becomes of each kind afterwards. `failure` is NULL if the batch is on disk. */

static void send_lesson(struct writer *writer, struct job *job)
{
    struct job *lesson = job_new(JOB_LESSON);
    lesson->entry = job->entry;
    lesson->charge = job->charge;
    job->entry = (struct entry){0};
    writer->pipeline->stored_seq = lesson->entry.seq;
    jobs_push(&writer->for_learner, lesson);
}

static void acknowledge(struct writer *writer, struct job *job, const struct error *failure)
{
    const struct approval *approval = job->approval != NULL ? &job->approval->approval : NULL;
    if (failure != NULL) {
        job_refuse(job, failure);
    } else if (job->result != LOG_FAILED) {
        buffer_truncate(&job->reply, 0); /* an earlier try may have left a refusal */
        struct json json = reply_begin(&job->reply, job->tag);
        json_whole(&json, "seq", job->entry.seq);
        if (approval != NULL) {
            json_number(&json, "model", approval->has_model ? (double)approval->model : NAN);
        }
        if (job->result == LOG_REPEATED) {
            json_bool(&json, "duplicate", true);
        }
        reply_end(&json);
    }
    bool added = failure == NULL && job->result == LOG_ADDED;
    if (added) {
        send_lesson(writer, job);
    } else {
        writer->pipeline->lesson_backlog -= job->charge;
    }
    jobs_push(added && approval != NULL ? &writer->for_learner : &writer->for_loop, job);
}

static void retire(struct writer *writer, struct job *job, const struct error *failure)
{
    if (failure != NULL) {
        jobs_push(&writer->unwritten, job);
        return;
    }
    if (job->kind == JOB_SETTINGS) {
        send_lesson(writer, job);
    }
    writer->pipeline->decision_backlog -= job->charge;
    job_free(job);
}

static void pass_on(struct writer *writer, struct job *job, const struct error *failure)
{
    (void)failure;
    writer->stopped = writer->stopped || job->kind == JOB_STOPPED;
    jobs_push(job->kind == JOB_SYNC || job->kind == JOB_STOP ? &writer->for_learner
                                                             : &writer->for_loop,
              job);
}

static void look_up(struct writer *writer, struct job *job, const struct error *failure)
{
    recall_answer(writer->store, job);
    pass_on(writer, job, failure);
}

static void forget(struct writer *writer, struct job *job, const struct error *failure)
{
    if (failure != NULL) {
        job_refuse(job, failure);
    } else {
        forgetting_run(writer->store, writer->pipeline, &writer->erasures, job);
    }
    jobs_push(job->forget.roster != NULL ? &writer->for_learner : &writer->for_loop, job);
}

/* Ends a transaction that serves no request, so that its failure is only worth a warning. */
static bool conclude_chore(struct writer *writer, bool good, const char *otherwise,
                           struct error *error)
{
    if (good && store_commit(writer->store, error)) {
        return true;
    }
    store_rollback(writer->store);
    if (!writer->pipeline->store_failing) {
        journal(JOURNAL_WARNING, "%s: %s", otherwise, error->message);
    }
    return false;
}

static void write_checkpoint(struct writer *writer, struct job *job, const struct error *failure)
{
    struct error error;
    if (job->as_of >= writer->erasures.last_seq) {
        writer->pipeline->checkpoint_lost =
            failure != NULL ||
            !conclude_chore(writer,
                            store_begin(writer->store, wall_clock_s(), &error) &&
                                record_write(writer->store, &job->record, &error),
                            "no checkpoint was written", &error);
        writer->must_trim = true;
    }
    job_free(job);
}

static void note_health(struct pipeline *pipeline, const struct error *failure)
{
    bool was_failing = atomic_exchange(&pipeline->store_failing, failure != NULL);
    if (failure != NULL && !was_failing) {
        journal(JOURNAL_ERROR, "%s; scoring carries on", failure->message);
    } else if (failure == NULL && was_failing) {
        journal(JOURNAL_NOTICE, "the database can be written again");
    }
}

/* Clients may stay away from a daemon that calls itself unwell, so it cannot wait for a request. */
static void recover(struct writer *writer)
{
    struct pipeline *pipeline = writer->pipeline;
    if (pipeline->store_failing && writer->unwritten.first == NULL && store_probe(writer->store)) {
        note_health(pipeline, NULL);
    }
    if (pipeline->checkpoint_lost && !pipeline->store_failing) {
        jobs_push(&writer->for_learner, job_new(JOB_CHORES));
    }
}

static void do_chores(struct writer *writer, struct job *job, const struct error *failure)
{
    (void)failure;
    writer->retention = job->kind == JOB_RETENTION ? job->retention : writer->retention;
    writer->must_trim = true;
    recover(writer);
    forgetting_tidy(writer->store, writer->pipeline, &writer->erasures);
    job_free(job);
}

static const struct handling {
    enum log_result (*write)(struct writer *writer, struct job *job, struct error *error);
    void (*finish)(struct writer *writer, struct job *job, const struct error *failure);
} HANDLING[JOB_KINDS] = {
    [JOB_LEARN] = {write_example, acknowledge},
    [JOB_LABEL] = {write_label, acknowledge},
    [JOB_FACTS] = {write_entry, acknowledge},
    [JOB_APPROVAL] = {write_approval, acknowledge},
    [JOB_DECISION] = {write_decision, retire},
    [JOB_TRAFFIC] = {write_traffic, retire},
    [JOB_SETTINGS] = {write_entry, retire},
    [JOB_RECORD] = {write_record, retire},
    [JOB_READ_MODEL] = {NULL, look_up},
    [JOB_READ_HISTORY] = {NULL, look_up},
    [JOB_READ_REPORT] = {NULL, look_up},
    [JOB_FORGET] = {NULL, forget},
    [JOB_CHECKPOINT] = {NULL, write_checkpoint},
    [JOB_RETENTION] = {NULL, do_chores},
    [JOB_CHORES] = {NULL, do_chores},
    [JOB_BACKUP] = {NULL, pass_on},
    [JOB_SYNC] = {NULL, pass_on},
    [JOB_STOP] = {NULL, pass_on},
    [JOB_STOPPED] = {NULL, pass_on},
};

/* False only if the store has failed. A refusal goes into the job's reply. */
static bool write_job(struct writer *writer, struct job *job, struct error *error)
{
    job->result = HANDLING[job->kind].write(writer, job, error);
    if (job->result != LOG_FAILED) {
        return true;
    }
    job_refuse(job, error);
    return !store_has_failed(error);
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
    } else if (job_teaches(next) && next->entry.id != NULL) {
        store_expect_id(writer->store, next->entry.detector, next->entry.id);
        buffer_prefetch(&next->entry.body);
    }
}

static bool is_to_be_written(struct writer *writer, struct job *job)
{
    if (job_teaches(job) && job->failures_seen != writer->pipeline->refused_batches) {
        job->result = LOG_FAILED;
        job_refuse(job, &writer->refusal);
        return false;
    }
    return HANDLING[job->kind].write != NULL && job->damage_met < TRIES_ON_DAMAGE;
}

struct attempt {
    uint64_t written;
    bool taught;
    struct job *culprit; /* whose writing failed, if any */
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
        if (!is_to_be_written(writer, job)) {
            continue;
        }
        attempt->taught = attempt->taught || job_teaches(job);
        good = good && (begun || store_begin(writer->store, wall_clock_s(), error));
        begun = true;
        if (good) {
            good = write_job(writer, job, error);
            attempt->written += job->result == LOG_ADDED;
            attempt->culprit = good ? NULL : job;
        }
    }
    good = good && (!begun || store_commit(writer->store, error));
    if (!good) {
        store_rollback(writer->store);
    }
    return good;
}

/* Damage spoils only the jobs that run into it: the batch is tried again without them. Settings
 * are never left out, since the examples after them would be learned under the wrong ones. */
static bool commit_batch(struct writer *writer, const struct jobs *batch, struct error *error)
{
    struct pipeline *pipeline = writer->pipeline;
    struct attempt attempt;
    bool good = false;
    bool lost_decision = false;
    while (!(good = try_batch(writer, batch, &attempt, error)) && error->code == ERROR_DAMAGED &&
           attempt.culprit != NULL && attempt.culprit->kind != JOB_SETTINGS) {
        bool spoiled = ++attempt.culprit->damage_met == TRIES_ON_DAMAGE;
        if (spoiled && attempt.culprit->kind == JOB_DECISION) {
            lost_decision = true;
            note_health(pipeline, error);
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
        note_health(pipeline, good ? NULL : error);
    }
    writer->written_since_trim += attempt.written;
    return good;
}

/* An erasure ends its batch, so that it covers what came before it and nothing after. */
static struct jobs take_batch(struct writer *writer)
{
    struct jobs batch = {0};
    bool busy = writer->waiting.first != NULL || writer->must_trim;
    mailbox_nap(&writer->pipeline->writer, busy ? 0 : DECISION_GAP_NS);
    struct jobs arrived =
        mailbox_take(&writer->pipeline->writer, busy                              ? 0
                                                : writer->unwritten.first != NULL ? RETRY_NS
                                                                                  : WAIT_FOREVER);
    jobs_join(&writer->waiting, &arrived);
    jobs_join(&batch, &writer->unwritten);
    for (struct job *job; (job = jobs_pop(&writer->waiting)) != NULL;) {
        jobs_push(&batch, job);
        if (job->kind == JOB_FORGET) {
            break;
        }
    }
    return batch;
}

static void trim(struct writer *writer)
{
    struct error error;
    struct trimming trimming = {0};
    bool good = store_begin(writer->store, wall_clock_s(), &error) &&
                retention_apply(writer->store, &writer->retention, &trimming, &error) &&
                (!writer->must_trim ||
                 retention_apply_to_history(writer->store, &writer->retention, &error));
    writer->must_trim =
        conclude_chore(writer, good, "old rows were not deleted", &error) && trimming.more;
    if (trimming.wants_checkpoint && !writer->stopped && uv_hrtime() >= writer->next_plea_ns) {
        writer->next_plea_ns = uv_hrtime() + PLEA_GAP_NS;
        mailbox_post_one(&writer->pipeline->learner, job_new(JOB_CHORES));
    }
    writer->written_since_trim = 0;
    uint64_t bytes = 0;
    if (store_used_bytes(writer->store, &bytes, &error)) {
        writer->pipeline->database_bytes = bytes;
    }
}

static void send_mail(struct writer *writer)
{
    if (writer->for_learner.first != NULL) {
        mailbox_post(&writer->pipeline->learner, &writer->for_learner);
    }
    if (writer->for_loop.first != NULL ||
        atomic_exchange(&writer->pipeline->decisions_awaited, false)) {
        mailbox_post(&writer->pipeline->loop, &writer->for_loop);
    }
}

static int show_progress(void *mailbox)
{
    mailbox_show_progress(mailbox);
    return 0;
}

void writer_run(void *context)
{
    struct writer *writer = context;
    store_watch(writer->store, show_progress, &writer->pipeline->writer);
    while (!writer->stopped) {
        struct jobs batch = take_batch(writer);
        struct error error;
        bool committed = commit_batch(writer, &batch, &error);
        for (struct job *job; (job = jobs_pop(&batch)) != NULL;) {
            if (job->kind == JOB_FORGET || job->kind == JOB_CHECKPOINT) {
                send_mail(writer); /* these take long, and earlier requests need not wait */
            }
            HANDLING[job->kind].finish(writer, job, committed ? NULL : &error);
        }
        send_mail(writer);
        if (writer->must_trim || writer->written_since_trim >= ROWS_BETWEEN_TRIMS) {
            trim(writer);
        }
    }
    jobs_free(&writer->unwritten);
    jobs_free(&writer->waiting);
    erasures_free(&writer->erasures);
}
