#include "daemon/work/writer.h"

#include "daemon/journal.h"
#include "daemon/reply.h"
#include "daemon/work/recall.h"

static const uint64_t RETRY_NS = 1000000000;

static bool is_checkpoint(const struct job *job)
{
    return job->kind == JOB_RECORD && job->record.kind == RECORD_CHECKPOINT;
}

static bool awaits_the_disk(const struct job *job)
{
    return job_teaches(job) || job->kind == JOB_APPROVAL;
}

static bool writes(const struct job *job)
{
    return awaits_the_disk(job) || job->kind == JOB_DECISION || job->kind == JOB_SETTINGS ||
           job->kind == JOB_RECORD;
}

/* False only if the store has failed. A refusal goes into the job's reply. */
static bool write_job(struct store *store, struct job *job, struct error *error)
{
    job->result = LOG_REPEATED;
    if (job->kind == JOB_DECISION || (job->kind == JOB_RECORD && !is_checkpoint(job))) {
        job->result = LOG_ADDED;
        return job->kind == JOB_DECISION ? decision_write(store, &job->decision, error)
                                         : record_write(store, &job->record, error);
    }
    if (job_teaches(job) || job->kind == JOB_SETTINGS) {
        job->result = (job->kind == JOB_LEARN   ? log_add_example
                       : job->kind == JOB_LABEL ? log_add_label
                                                : log_append)(store, &job->entry, error);
    }
    if (job->kind == JOB_APPROVAL) {
        job->result = approval_write(store, job->approval, &job->entry, error);
    }
    if (job->result != LOG_FAILED) {
        return true;
    }
    reply_error(&job->reply, job->tag, error);
    /* One damaged example spoils its own correction, which has written nothing, and no other job.
     */
    return !store_has_failed(error) ||
           (error->code == ERROR_DAMAGED && job->kind == JOB_LABEL && job->entry.seq == 0);
}

static double wall_clock_s(void)
{
    uv_timeval64_t now = {0};
    uv_gettimeofday(&now);
    return (double)now.tv_sec + now.tv_usec / 1e6;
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

/* All of the batch reaches the disk, or none of it. */
static bool commit_batch(struct writer *writer, const struct jobs *batch, struct error *error)
{
    struct job *job = batch->first;
    while (job != NULL && !writes(job)) {
        job = job->next;
    }
    if (job == NULL) {
        return true;
    }
    bool good = store_begin(writer->store, wall_clock_s(), error);
    bool wrote = false;
    for (; good && job != NULL; job = job->next) {
        good = write_job(writer->store, job, error);
        wrote = wrote || job->result == LOG_ADDED;
    }
    good = good && store_commit(writer->store, error);
    if (!good) {
        store_rollback(writer->store);
    }
    if (wrote || !good) {
        note_health(writer->pipeline, good ? NULL : error);
    }
    return good;
}

/* A checkpoint is only a shortcut, so it has its own transaction and its failure costs no request.
 */
static void write_checkpoint(struct writer *writer, const struct record *record)
{
    struct error error;
    if (!store_begin(writer->store, wall_clock_s(), &error) ||
        !record_write(writer->store, record, &error) || !store_commit(writer->store, &error)) {
        store_rollback(writer->store);
        journal(JOURNAL_WARNING, "no checkpoint was written: %s", error.message);
    }
}

struct outbox {
    struct jobs loop, learner;
    bool stopped;
};

static void pass_to_learner(struct writer *writer, struct job *job, struct outbox *outbox)
{
    struct job *lesson = job_new(JOB_LESSON);
    lesson->entry = job->entry;
    lesson->charge = job->charge;
    job->entry = (struct entry){0};
    writer->pipeline->stored_seq = lesson->entry.seq;
    jobs_push(&outbox->learner, lesson);
}

static void acknowledge(struct writer *writer, struct job *job, const struct error *failure,
                        struct outbox *outbox)
{
    if (failure != NULL) {
        buffer_truncate(&job->reply, 0);
        reply_error(&job->reply, job->tag, failure);
    } else if (job->result != LOG_FAILED) {
        struct json json = reply_begin(&job->reply, job->tag);
        json_whole(&json, "seq", job->entry.seq);
        if (job->approval != NULL) {
            json_number(&json, "model",
                        job->approval->has_model ? (double)job->approval->model : NAN);
        }
        if (job->result == LOG_REPEATED) {
            json_bool(&json, "duplicate", true);
        }
        reply_end(&json);
    }
    bool added = failure == NULL && job->result == LOG_ADDED;
    if (added) {
        pass_to_learner(writer, job, outbox);
    } else {
        writer->pipeline->lesson_backlog -= job->charge;
    }
    jobs_push(added && job->kind == JOB_APPROVAL ? &outbox->learner : &outbox->loop, job);
}

static bool must_be_retried(const struct job *job)
{
    return writes(job) && !awaits_the_disk(job) && !is_checkpoint(job);
}

static void route(struct writer *writer, struct job *job, const struct error *failure,
                  struct outbox *outbox)
{
    if (failure != NULL && must_be_retried(job)) {
        jobs_push(&writer->unwritten, job);
    } else if (awaits_the_disk(job)) {
        acknowledge(writer, job, failure, outbox);
    } else if (job->kind == JOB_SYNC || job->kind == JOB_STOP) {
        jobs_push(&outbox->learner, job);
    } else if (job->kind == JOB_STOPPED) {
        outbox->stopped = true;
        jobs_push(&outbox->loop, job);
    } else if (!writes(job)) {
        recall_answer(writer->store, job);
        jobs_push(&outbox->loop, job);
    } else {
        if (job->kind == JOB_SETTINGS) {
            pass_to_learner(writer, job, outbox);
        } else if (is_checkpoint(job) && failure == NULL) {
            write_checkpoint(writer, &job->record);
        }
        writer->pipeline->decision_backlog -= job->charge;
        job_free(job);
    }
}

void writer_run(void *context)
{
    struct writer *writer = context;
    struct pipeline *pipeline = writer->pipeline;
    struct outbox outbox = {0};
    while (!outbox.stopped) {
        struct jobs batch = {0};
        jobs_join(&batch, &writer->unwritten);
        struct jobs arrived =
            mailbox_take(&pipeline->writer, batch.first != NULL ? RETRY_NS : WAIT_FOREVER);
        jobs_join(&batch, &arrived);

        struct error error;
        bool committed = commit_batch(writer, &batch, &error);
        for (struct job *job; (job = jobs_pop(&batch)) != NULL;) {
            route(writer, job, committed ? NULL : &error, &outbox);
            mailbox_show_progress(&pipeline->writer);
        }
        if (outbox.learner.first != NULL) {
            mailbox_post(&pipeline->learner, &outbox.learner);
        }
        if (outbox.loop.first != NULL) {
            mailbox_post(&pipeline->loop, &outbox.loop);
        }
    }
    jobs_free(&writer->unwritten);
}
