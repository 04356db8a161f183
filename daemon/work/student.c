#include "daemon/work/student.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "daemon/journal.h"
#include "daemon/work/news.h"
#include "formats/json/reply.h"
#include "storage/restore.h"

/* Snapshots take at most this share of the thread's time, and wait at least this long. */
enum { SNAPSHOT_TIME_PARTS = 20, SNAPSHOT_GAP_NS = 10000000 };
/* Each waking gets in the way of a score, so a trickle of lessons is taken in batches. */
enum { LESSON_GAP_NS = 10000000 };
enum { ENTRIES_BETWEEN_EXTENSIONS = 4096, LESSONS_BETWEEN_BELLS = 256 };

static void send_news(struct student *student, const struct roster *roster,
                      const struct entry *entry, struct learner_news news)
{
    struct jobs records = {0};
    news_to_records(roster->learners[entry->detector], entry->detector, entry->seq, news, &records);
    if (records.first != NULL) {
        mailbox_post(&student->pipeline->writer, &records);
    }
}

static void on_replayed(void *student, const struct roster *roster, const struct entry *entry,
                        struct learner_news news)
{
    send_news(student, roster, entry, news);
    if (entry->seq % ENTRIES_BETWEEN_EXTENSIONS == 0) {
        sd_notifyf(0, "EXTEND_TIMEOUT_USEC=60000000\nSTATUS=Replaying entry %" PRIu64, entry->seq);
    }
}

bool student_restore(struct student *student, struct store *store, struct error *error)
{
    struct restored restored;
    sd_notify(0, "EXTEND_TIMEOUT_USEC=60000000\nSTATUS=Loading the checkpoint");
    if (!restore_roster(store, on_replayed, student, &restored, error)) {
        return false;
    }
    if (restored.damaged_checkpoints > 0) {
        journal(JOURNAL_WARNING, "a checkpoint is damaged, so more of the log was replayed");
    }
    if (restored.checkpoint_seq == 0 && restored.seq > 0) {
        journal(JOURNAL_INFO, "replayed the whole log, of %" PRIu64 " entries", restored.seq);
    } else if (restored.seq > 0) {
        journal(JOURNAL_INFO,
                "loaded the checkpoint at entry %" PRIu64 " and replayed %" PRIu64 " entries",
                restored.checkpoint_seq, restored.seq - restored.checkpoint_seq);
    }
    student->roster = restored.roster;
    student->pipeline->stored_seq = student->seq = restored.seq;
    student->checkpoint_seq = restored.checkpoint_seq;
    return true;
}

static void send_checkpoint(struct student *student)
{
    if (atomic_exchange(&student->pipeline->checkpoint_lost, false) ||
        student->seq > student->checkpoint_seq) {
        struct job *job = job_new(JOB_CHECKPOINT);
        job->record = record_checkpoint(&student->roster, student->seq);
        job->as_of = student->checkpoint_seq = student->seq;
        mailbox_post_one(&student->pipeline->writer, job);
    }
}

static void send_snapshots(struct student *student)
{
    if (student->changed == 0) {
        return;
    }
    uint64_t started = uv_hrtime();
    struct jobs snapshots = {0};
    for (uint32_t detector = 0; detector < MAX_DETECTORS; detector++) {
        if ((student->changed >> detector & 1) && student->roster.learners[detector] != NULL) {
            struct job *job = job_new(JOB_SNAPSHOT);
            job->detector = detector;
            job->snapshot = snapshot_take(student->roster.learners[detector], student->seq);
            jobs_push(&snapshots, job);
        }
    }
    mailbox_post(&student->pipeline->loop, &snapshots);
    uint64_t now = uv_hrtime();
    student->changed = 0;
    student->snapshot_due_ns = now + SNAPSHOT_GAP_NS + (now - started) * SNAPSHOT_TIME_PARTS;
}

static void take_lesson(struct student *student, const struct job *job)
{
    const struct entry *entry = &job->entry;
    struct learner_news news;
    struct error error;
    if (!roster_apply(&student->roster, entry, &student->scratch, &news, &error)) {
        journal(JOURNAL_ERROR, "%s", error.message);
        abort(); /* skipping it would part the model from its log */
    }
    student->seq = entry->seq;
    student->changed |= UINT64_C(1) << entry->detector;
    send_news(student, &student->roster, entry, news);
    if (news.structure) {
        struct job *change = job_new(JOB_STRUCTURE);
        change->record = record_structure(student->roster.learners[entry->detector]);
        change->detector = entry->detector;
        mailbox_post_one(&student->pipeline->loop, change);
    }
    if (student->seq - student->checkpoint_seq >= student->pipeline->checkpoint_every) {
        send_checkpoint(student);
    }
    student->pipeline->lesson_backlog -= job->charge;
    if (student->seq % LESSONS_BETWEEN_BELLS == 0) { /* clients may be waiting for room */
        mailbox_post(&student->pipeline->loop, &(struct jobs){0});
    }
}

/* The job leaves with the old learners, and frees them. */
static void adopt_forgetful_learners(struct student *student, struct forget_request *forget)
{
    struct roster old = student->roster;
    student->roster = *forget->roster;
    *forget->roster = old;
    student->seq = student->checkpoint_seq = forget->seq;
    student->changed = UINT64_MAX;
}

/* Requests come this way so that their replies follow the snapshots that reflect them. */
static void answer(struct student *student, struct job *job)
{
    if (job->kind == JOB_FORGET) {
        adopt_forgetful_learners(student, &job->forget);
    }
    send_snapshots(student);
    if (job->kind == JOB_SYNC) {
        const struct learner *learner = student->roster.learners[job->detector];
        struct json json = reply_begin(&job->reply, job->tag);
        json_whole(&json, "examples", learner != NULL ? learner_status(learner).examples : 0);
        reply_end(&json);
    }
    mailbox_post_one(&student->pipeline->loop, job);
}

static uint64_t time_to_snapshot(const struct student *student)
{
    uint64_t now = uv_hrtime();
    return student->changed == 0            ? WAIT_FOREVER
           : student->snapshot_due_ns > now ? student->snapshot_due_ns - now
                                            : 0;
}

void student_take(struct student *student, struct job *job)
{
    switch (job->kind) {
    case JOB_LESSON:
        take_lesson(student, job);
        job_free(job);
        break;
    case JOB_CHORES:
        send_checkpoint(student);
        job_free(job);
        break;
    case JOB_STOP:
        send_checkpoint(student);
        student->stopped = true;
        job->kind = JOB_STOPPED;
        mailbox_post_one(&student->pipeline->writer, job);
        break;
    default:
        answer(student, job);
        break;
    }
}

void student_run(void *context)
{
    struct student *student = context;
    struct mailbox *mailbox = &student->pipeline->student;
    struct jobs jobs = {0};
    while (!student->stopped) {
        if (time_to_snapshot(student) == 0) {
            send_snapshots(student);
        }
        if (jobs.first == NULL) {
            mailbox_nap(mailbox, LESSON_GAP_NS);
            jobs = mailbox_take(mailbox, time_to_snapshot(student));
        }
        if (jobs.first != NULL) {
            student_take(student, jobs_pop(&jobs));
        }
        mailbox_show_progress(mailbox);
    }
    jobs_free(&jobs);
}

void student_free(struct student *student)
{
    roster_free(&student->roster);
    arena_free(&student->scratch);
}
