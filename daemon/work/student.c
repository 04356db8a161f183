#include "daemon/work/student.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "daemon/journal.h"
#include "daemon/json/report.h"
#include "daemon/reply.h"
#include "storage/restore.h"

/* Snapshots take at most this share of the thread's time, and wait at least this long. */
enum { SNAPSHOT_TIME_PARTS = 20, SNAPSHOT_GAP_NS = 2000000 };
enum { ENTRIES_BETWEEN_EXTENSIONS = 4096, LESSONS_BETWEEN_BELLS = 256 };

static void send_record(struct student *student, struct record record)
{
    struct job *job = job_new(JOB_RECORD);
    job->record = record;
    mailbox_post_one(&student->pipeline->writer, job);
}

static void send_news(struct student *student, const struct learner *learner,
                      struct learner_news news)
{
    if (news.structure) {
        send_record(student, record_structure(learner));
    }
    if (news.model) {
        send_record(student, record_model(learner));
    }
    if (news.report) {
        struct report report = learner_report(learner);
        struct record record = {RECORD_REPORT, .learned = report.examples};
        struct json json = {.out = &record.bytes};
        json_begin_object(&json, NULL);
        report_to_json(&json, &report,
                       report.examples - 1); /* earlier breaches are in earlier ones */
        json_end_object(&json);
        send_record(student, record);
        report_free(&report);
    }
}

static void on_replayed(void *student, const struct learner *learner, uint64_t seq,
                        struct learner_news news)
{
    news.model = news.model || seq == 1; /* model 0 is the program that knows nothing */
    send_news(student, learner, news);
    if (seq % ENTRIES_BETWEEN_EXTENSIONS == 0) {
        sd_notifyf(0, "EXTEND_TIMEOUT_USEC=60000000\nSTATUS=Replaying entry %" PRIu64, seq);
    }
}

bool student_restore(struct student *student, struct store *store,
                     const struct learner_settings *settings, struct error *error)
{
    struct restored restored;
    sd_notify(0, "EXTEND_TIMEOUT_USEC=60000000\nSTATUS=Loading the checkpoint");
    if (!restore_learner(store, on_replayed, student, &restored, error)) {
        return false;
    }
    if (restored.damaged_checkpoints > 0) {
        journal(JOURNAL_WARNING, "a checkpoint is damaged, so more of the log was replayed");
    }
    if (restored.learner != NULL) {
        journal(JOURNAL_INFO,
                "loaded the checkpoint at entry %" PRIu64 " and replayed %" PRIu64 " entries",
                restored.checkpoint_seq, restored.seq - restored.checkpoint_seq);
    }
    student->learner = restored.learner != NULL ? restored.learner : learner_new(settings);
    student->seq = student->snapshot_seq = restored.seq;
    student->pipeline->stored_seq = restored.seq;
    student->checkpoint_seq = restored.checkpoint_seq;
    if (restored.seq == 0) {
        send_record(student, record_model(student->learner));
    }
    if (restored.seq == 0 ||
        !learner_settings_equal(settings, learner_settings(student->learner))) {
        struct job *job = job_new(JOB_SETTINGS);
        job->entry = entry_for_settings(*settings);
        mailbox_post_one(&student->pipeline->writer, job);
    }
    return true;
}

static void send_checkpoint(struct student *student)
{
    if (student->seq > student->checkpoint_seq) {
        send_record(student, record_checkpoint(student->learner, student->seq));
        student->checkpoint_seq = student->seq;
    }
}

static void send_snapshot(struct student *student)
{
    if (student->seq == student->snapshot_seq) {
        return;
    }
    uint64_t started = uv_hrtime();
    struct job *job = job_new(JOB_SNAPSHOT);
    job->snapshot = snapshot_take(student->learner, student->seq);
    mailbox_post_one(&student->pipeline->loop, job);
    uint64_t now = uv_hrtime();
    student->snapshot_seq = student->seq;
    student->snapshot_due_ns = now + SNAPSHOT_GAP_NS + (now - started) * SNAPSHOT_TIME_PARTS;
}

static void take_lesson(struct student *student, const struct job *job)
{
    struct learner_news news;
    struct error error;
    if (!entry_apply(&job->entry, student->learner, &student->scratch, &news, &error)) {
        journal(JOURNAL_ERROR, "%s", error.message);
        abort(); /* skipping it would part the model from its log */
    }
    student->seq = job->entry.seq;
    send_news(student, student->learner, news);
    if (news.structure) {
        struct learner_status status = learner_status(student->learner);
        journal(JOURNAL_INFO,
                "new structure after %" PRIu64 " examples: model %" PRIu64 ", clauses: %" PRIu64,
                status.learned, status.model, status.clauses);
    }
    if (student->seq - student->checkpoint_seq >= student->pipeline->checkpoint_every) {
        send_checkpoint(student);
    }
    student->pipeline->lesson_backlog -= job->charge;
    if (student->seq % LESSONS_BETWEEN_BELLS == 0) { /* clients may be waiting for room */
        mailbox_post(&student->pipeline->loop, &(struct jobs){0});
    }
}

static void answer_sync(struct student *student, struct job *job)
{
    send_snapshot(student);
    if (job->kind == JOB_SYNC) { /* an approval has its reply already */
        struct json json = reply_begin(&job->reply, job->tag);
        json_whole(&json, "examples", learner_status(student->learner).examples);
        reply_end(&json);
    }
    mailbox_post_one(&student->pipeline->loop, job);
}

static uint64_t time_to_snapshot(const struct student *student)
{
    uint64_t now = uv_hrtime();
    return student->seq == student->snapshot_seq ? WAIT_FOREVER
           : student->snapshot_due_ns > now      ? student->snapshot_due_ns - now
                                                 : 0;
}

void student_run(void *context)
{
    struct student *student = context;
    struct pipeline *pipeline = student->pipeline;
    struct jobs jobs = {0};
    for (;;) {
        if (jobs.first == NULL) {
            jobs = mailbox_take(&pipeline->learner, time_to_snapshot(student));
        }
        struct job *job = jobs_pop(&jobs);
        if (job != NULL && job->kind == JOB_STOP) {
            send_checkpoint(student);
            job->kind = JOB_STOPPED;
            mailbox_post_one(&pipeline->writer, job);
            jobs_free(&jobs);
            return;
        }
        if (job != NULL && job->kind != JOB_LESSON) {
            answer_sync(student, job);
        } else if (job != NULL) {
            take_lesson(student, job);
            job_free(job);
        }
        mailbox_show_progress(&pipeline->learner);
        if (time_to_snapshot(student) == 0) {
            send_snapshot(student);
        }
    }
}

void student_free(struct student *student)
{
    learner_free(student->learner);
    arena_free(&student->scratch);
}
