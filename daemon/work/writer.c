#include "daemon/work/writer.h"

#include <math.h>

#include "daemon/system/clock.h"
#include "daemon/work/batch.h"
#include "daemon/work/reads.h"
#include "daemon/work/upkeep.h"
#include "formats/json/reply.h"
#include "storage/outbox.h"

static const uint64_t RETRY_NS = 1000000000;
/* Decisions alone start a commit this often at most. Nobody waits for them, and a sync for each
 * would keep a core and the disk busy. */
static const uint64_t DECISION_GAP_NS = 5000000;

static void send_entry(struct writer *writer, struct job *job)
{
    struct job *applying = job_new(JOB_APPLY);
    applying->entry = job->entry;
    applying->charge = job->charge;
    job->entry = (struct entry){0};
    writer->pipeline->stored_seq = applying->entry.seq;
    jobs_push(&writer->for_trainer, applying);
}

void writer_send_entries(struct writer *writer, entry_list *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        struct job own = {.entry = entries->items[i]};
        own.charge = sizeof own + own.entry.body.capacity + own.entry.features.capacity;
        writer->pipeline->learning_backlog += own.charge;
        send_entry(writer, &own);
    }
    entries->count = 0;
}

bool writer_transact(struct writer *writer, task_function *write, void *context,
                     struct error *error)
{
    if (writer->unwritten.first != NULL) {
        return FAIL(error, ERROR_IO, "the database cannot be written");
    }
    bool good = store_begin(writer->store, wall_clock_s(), error) && write(context, error) &&
                store_commit(writer->store, error);
    if (!good) {
        store_rollback(writer->store);
        upkeep_note_health(writer->pipeline, error);
    }
    return good;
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
        if (job->result != LOG_ADDED) {
            json_bool(&json, job->result == LOG_REPEATED ? "duplicate" : "pending", true);
        }
        reply_end(&json);
    }
    bool added = failure == NULL && job->result == LOG_ADDED;
    if (added) {
        send_entry(writer, job);
        writer_send_entries(writer, &job->released);
    } else {
        writer->pipeline->learning_backlog -= job->charge;
    }
    jobs_push(added && approval != NULL ? &writer->for_trainer : &writer->for_loop, job);
}

static void retire(struct writer *writer, struct job *job, const struct error *failure)
{
    if (failure != NULL) {
        jobs_push(&writer->unwritten, job);
        return;
    }
    if (job->kind == JOB_SETTINGS) {
        send_entry(writer, job);
    }
    writer_send_entries(writer, &job->released);
    writer->pipeline->decision_backlog -= job->charge;
    job_free(job);
}

/* A stored checkpoint may let more of the log go. */
static void keep_checkpoint(struct writer *writer, struct job *job, const struct error *failure)
{
    if (job->as_of >= writer->erasures.last_seq) {
        writer->pipeline->checkpoint_lost =
            failure != NULL || !upkeep_write_checkpoint(writer, &job->record);
        writer->must_trim = true;
    }
    job_free(job);
}

static void forget(struct writer *writer, struct job *job, const struct error *failure)
{
    struct job *learners = NULL;
    if (failure != NULL) {
        job_refuse(job, failure);
    } else {
        learners =
            forgetting_run(writer->store, writer->pipeline, &writer->erasures, writer->role, job);
    }
    jobs_push(learners != NULL ? &writer->for_trainer : &writer->for_loop,
              learners != NULL ? learners : job);
}

/* Sends a job on, or frees it. `failure` is NULL if its batch is on disk. */
static void finish(struct writer *writer, struct job *job, const struct error *failure)
{
    switch (job->kind) {
    case JOB_LEARN:
    case JOB_LABEL:
    case JOB_FACTS:
    case JOB_APPROVAL:
        acknowledge(writer, job, failure);
        break;
    case JOB_DECISION:
    case JOB_EVENTS:
    case JOB_TRAFFIC:
    case JOB_SETTINGS:
    case JOB_RECORD:
        retire(writer, job, failure);
        break;
    case JOB_READ_MODEL:
    case JOB_READ_HISTORY:
    case JOB_READ_QUEUE:
    case JOB_READ_REPORT:
        reads_answer(writer->store, job);
        jobs_push(&writer->for_loop, job);
        break;
    case JOB_FORGET:
        forget(writer, job, failure);
        break;
    case JOB_CHECKPOINT:
        keep_checkpoint(writer, job, failure);
        break;
    case JOB_TIMELINES:
        if (failure == NULL) {
            upkeep_write_timelines(writer, job);
        }
        job_free(job);
        break;
    case JOB_TASK:
        task_run(job->task);
        job_free(job);
        break;
    case JOB_UPKEEP:
        writer->retention = job->retention;
        upkeep_run(writer);
        job_free(job);
        break;
    case JOB_STOP:
        forgetting_answer(writer->store, writer->pipeline, &writer->erasures, false);
        /* fall through */
    case JOB_SYNC:
        jobs_push(&writer->for_trainer, job);
        break;
    case JOB_STOPPED:
        writer->stopped = true;
        /* fall through */
    default:
        jobs_push(&writer->for_loop, job);
        break;
    }
}

/* An erasure ends its batch, so that it covers what came before it and nothing after. So does a
 * task, whose entries must follow the batch's. */
static struct jobs cut_batch(struct writer *writer)
{
    struct jobs batch = {0};
    jobs_join(&batch, &writer->unwritten);
    for (struct job *job; (job = jobs_pop(&writer->waiting)) != NULL;) {
        jobs_push(&batch, job);
        if (job->kind == JOB_FORGET || job->kind == JOB_TASK) {
            break;
        }
    }
    return batch;
}

static void post_jobs(struct writer *writer)
{
    if (writer->role == FLEET_GATE) {
        writer->pipeline->unconfirmed_items = outbox_backlog(writer->store);
    }
    if (writer->for_trainer.first != NULL) {
        mailbox_post(&writer->pipeline->trainer, &writer->for_trainer);
    }
    if (writer->for_loop.first != NULL ||
        atomic_exchange(&writer->pipeline->decisions_awaited, false)) {
        mailbox_post(&writer->pipeline->loop, &writer->for_loop);
    }
}

void writer_take(struct writer *writer, struct jobs arrived)
{
    jobs_join(&writer->waiting, &arrived);
    struct jobs batch = cut_batch(writer);
    struct error error;
    bool committed = batch_commit(writer, &batch, &error);
    if (committed) {
        forgetting_tidy_spool(writer->pipeline, &writer->erasures);
    }
    for (struct job *job; (job = jobs_pop(&batch)) != NULL;) {
        if (job_is(job, JOB_IS_SLOW)) {
            post_jobs(writer);
        }
        finish(writer, job, committed ? NULL : &error);
    }
    post_jobs(writer);
    forgetting_answer(writer->store, writer->pipeline, &writer->erasures, true);
    upkeep_trim(writer);
}

static struct jobs await_jobs(const struct writer *writer)
{
    struct mailbox *mailbox = &writer->pipeline->writer;
    if (writer->waiting.first != NULL || writer->must_trim) {
        return mailbox_take(mailbox, 0);
    }
    mailbox_linger(mailbox, DECISION_GAP_NS);
    bool retries = writer->unwritten.first != NULL || writer->erasures.unanswered.first != NULL;
    return mailbox_take(mailbox, retries ? RETRY_NS : WAIT_FOREVER);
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
    writer->erasures.in_spool = writer->pipeline->decision_backlog > 0; /* from the last run */
    upkeep_probe(writer); /* a start may have nothing else to write */
    while (!writer->stopped) {
        writer_take(writer, await_jobs(writer));
    }
}

void writer_free(struct writer *writer)
{
    spool_close(writer->pipeline->spool);
    store_close(writer->store);
    jobs_free(&writer->unwritten);
    jobs_free(&writer->waiting);
    erasures_free(&writer->erasures);
    for (size_t i = 0; i < MAX_DETECTORS; i++) {
        free(writer->detector_names[i]);
    }
}
