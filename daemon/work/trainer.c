#include "daemon/work/trainer.h"

#include <inttypes.h>

#include "daemon/system/journal.h"
#include "daemon/work/news.h"
#include "formats/json/reply.h"
#include "storage/restore.h"

/* Snapshots take at most this share of the thread's time, and wait at least this long. */
enum { SNAPSHOT_TIME_PARTS = 20, SNAPSHOT_GAP_NS = 10000000 };
/* Each waking gets in the way of a score, so a trickle of entries is taken in batches. */
enum { ENTRY_GAP_NS = 10000000 };
enum { ENTRIES_BETWEEN_WAKEUPS = 256 };

static void send_news(void *context, const struct roster *roster, const struct entry *entry,
                      struct learner_news news)
{
    struct trainer *trainer = context;
    struct jobs records = {0};
    news_to_records(roster->detectors[entry->detector]->learner, entry->detector, entry->seq, news,
                    &records);
    if (records.first != NULL) {
        mailbox_post(&trainer->pipeline->writer, &records);
    }
}

bool trainer_restore(struct trainer *trainer, struct store *store, struct error *error)
{
    struct restored restored;
    if (!restore_roster(store, send_news, trainer, &restored, error)) {
        return false;
    }
    if (restored.damaged_checkpoints > 0) {
        journal(JOURNAL_WARNING, "a checkpoint is damaged (%s), so more of the log was replayed",
                restored.damage.message);
    }
    if (restored.checkpoint_seq == 0 && restored.seq > 0) {
        journal(JOURNAL_INFO, "replayed the whole log, of %" PRIu64 " entries", restored.seq);
    } else if (restored.seq > 0) {
        journal(JOURNAL_INFO,
                "loaded the checkpoint at entry %" PRIu64 " and replayed %" PRIu64 " entries",
                restored.checkpoint_seq, restored.seq - restored.checkpoint_seq);
    }
    trainer->roster = restored.roster;
    trainer->pipeline->stored_seq = trainer->seq = restored.seq;
    trainer->checkpoint_seq = restored.checkpoint_seq;
    return true;
}

static void send_checkpoint(struct trainer *trainer)
{
    if (atomic_exchange(&trainer->pipeline->checkpoint_lost, false) ||
        trainer->seq > trainer->checkpoint_seq) {
        struct job *job = job_new(JOB_CHECKPOINT);
        job->record = record_checkpoint(&trainer->roster, trainer->seq);
        job->as_of = trainer->checkpoint_seq = trainer->seq;
        mailbox_post_one(&trainer->pipeline->writer, job);
    }
}

/* A checkpoint holds every lasting fact, so at a fixed pace the cost of an entry would grow with
 * them. Replaying an entry takes about as long as loading this many. */
enum { FACTS_PER_ENTRY = 10 };

static bool is_checkpoint_due(const struct trainer *trainer)
{
    uint64_t entries = trainer->seq - trainer->checkpoint_seq;
    if (entries < trainer->pipeline->checkpoint_every) {
        return false;
    }
    uint64_t facts = 0;
    for (size_t i = 0; i < MAX_DETECTORS; i++) {
        const struct detector *detector = trainer->roster.detectors[i];
        facts += detector != NULL ? blp_facts_count(&detector->world.knowledge->facts) : 0;
    }
    return entries >= facts / FACTS_PER_ENTRY;
}

static void send_snapshots(struct trainer *trainer)
{
    if (trainer->changed == 0) {
        return;
    }
    uint64_t started = uv_hrtime();
    struct jobs snapshots = {0};
    for (uint32_t detector = 0; detector < MAX_DETECTORS; detector++) {
        if ((trainer->changed >> detector & 1) && trainer->roster.detectors[detector] != NULL) {
            struct job *job = job_new(JOB_SNAPSHOT);
            job->detector = detector;
            job->snapshot = snapshot_take(trainer->roster.detectors[detector], trainer->seq);
            jobs_push(&snapshots, job);
        }
    }
    mailbox_post(&trainer->pipeline->loop, &snapshots);
    uint64_t now = uv_hrtime();
    trainer->changed = 0;
    trainer->snapshot_due_ns = now + SNAPSHOT_GAP_NS + (now - started) * SNAPSHOT_TIME_PARTS;
}

static void apply_entry(struct trainer *trainer, const struct job *job)
{
    const struct entry *entry = &job->entry;
    struct learner_news news;
    struct error error;
    if (!roster_apply(&trainer->roster, entry, &trainer->scratch, &news, &error)) {
        journal(JOURNAL_ERROR, "%s", error.message);
        abort(); /* skipping it would part the model from its log */
    }
    trainer->seq = entry->seq;
    trainer->changed |= UINT64_C(1) << entry->detector;
    send_news(trainer, &trainer->roster, entry, news);
    if (news.structure) {
        struct job *change = job_new(JOB_STRUCTURE);
        change->record = record_structure(trainer->roster.detectors[entry->detector]->learner);
        change->detector = entry->detector;
        mailbox_post_one(&trainer->pipeline->loop, change);
    }
    if (is_checkpoint_due(trainer)) {
        send_checkpoint(trainer);
    }
    trainer->pipeline->learning_backlog -= job->charge;
    if (trainer->seq % ENTRIES_BETWEEN_WAKEUPS == 0) { /* clients may be waiting for room */
        mailbox_post(&trainer->pipeline->loop, &(struct jobs){0});
    }
}

/* The job leaves with the old learners, and frees them. */
static void adopt_erased_learners(struct trainer *trainer, struct forget_request *forget)
{
    struct roster old = trainer->roster;
    trainer->roster = *forget->roster;
    *forget->roster = old;
    trainer->seq = trainer->checkpoint_seq = forget->seq;
    trainer->changed = UINT64_MAX;
}

/* Requests come this way so that their replies follow the snapshots that reflect them. */
static void answer(struct trainer *trainer, struct job *job)
{
    if (job->kind == JOB_FORGET && job->forget.roster != NULL) {
        adopt_erased_learners(trainer, &job->forget);
    }
    send_snapshots(trainer);
    if (job->kind == JOB_SYNC) {
        const struct detector *detector = trainer->roster.detectors[job->detector];
        struct json json = reply_begin(&job->reply, job->tag);
        json_whole(&json, "examples",
                   job->examples == 0 && detector != NULL
                       ? learner_status(detector->learner).examples
                       : job->examples);
        reply_end(&json);
    }
    mailbox_post_one(&trainer->pipeline->loop, job);
}

static uint64_t time_to_snapshot(const struct trainer *trainer)
{
    uint64_t now = uv_hrtime();
    return trainer->changed == 0            ? WAIT_FOREVER
           : trainer->snapshot_due_ns > now ? trainer->snapshot_due_ns - now
                                            : 0;
}

void trainer_take(struct trainer *trainer, struct job *job)
{
    switch (job->kind) {
    case JOB_APPLY:
        apply_entry(trainer, job);
        job_free(job);
        break;
    case JOB_UPKEEP:
        send_checkpoint(trainer);
        job_free(job);
        break;
    case JOB_STOP:
        send_checkpoint(trainer);
        trainer->stopped = true;
        job->kind = JOB_STOPPED;
        mailbox_post_one(&trainer->pipeline->writer, job);
        break;
    default:
        answer(trainer, job);
        break;
    }
}

void trainer_run(void *context)
{
    struct trainer *trainer = context;
    struct mailbox *mailbox = &trainer->pipeline->trainer;
    struct jobs jobs = {0};
    while (!trainer->stopped) {
        if (time_to_snapshot(trainer) == 0) {
            send_snapshots(trainer);
        }
        if (jobs.first == NULL) {
            mailbox_linger(mailbox, ENTRY_GAP_NS);
            jobs = mailbox_take(mailbox, time_to_snapshot(trainer));
        }
        if (jobs.first != NULL) {
            trainer_take(trainer, jobs_pop(&jobs));
        }
        mailbox_show_progress(mailbox);
    }
    jobs_free(&jobs);
}

void trainer_free(struct trainer *trainer)
{
    roster_free(&trainer->roster);
    arena_free(&trainer->scratch);
}
