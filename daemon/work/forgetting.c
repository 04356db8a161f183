#include "daemon/work/forgetting.h"

#include <inttypes.h>

#include "daemon/system/clock.h"
#include "daemon/system/journal.h"
#include "daemon/work/news.h"
#include "formats/json/reply.h"
#include "report/scrub.h"
#include "storage/erase.h"
#include "storage/files.h"
#include "storage/fleet.h"
#include "storage/restore.h"

static const uint64_t REMEMBERED_NS = UINT64_C(60000000000);
static const uint64_t READERS_AWAITED_NS = UINT64_C(5000000000);

struct forgetting {
    struct store *store;
    struct pipeline *pipeline;
    struct restored restored;
    struct jobs records; /* that the live learners may not have sent yet */
    struct entry marker;
    struct forgotten forgotten;
    struct erased erased;
    uint64_t timelines;
};

static void on_replayed(void *context, const struct roster *roster, const struct entry *entry,
                        struct learner_news news)
{
    struct forgetting *work = context;
    news_to_records(roster->detectors[entry->detector]->learner, entry->detector, entry->seq, news,
                    &work->records);
    mailbox_show_progress(&work->pipeline->writer);
}

static bool rewrite(struct forgetting *work, const struct forget_request *request,
                    struct error *error)
{
    struct roster *roster = &work->restored.roster;
    bool good = log_append(work->store, &work->marker, error) == LOG_ADDED;
    /* A gate uses the hub's alias, so that an id still meets its label. */
    struct erasure erasure =
        erasure_of(request->name, request->order != 0 ? request->order_seq : work->marker.seq);
    for (uint32_t detector = 0; good && detector < MAX_DETECTORS; detector++) {
        struct learner_news news = {0};
        struct detector *one = roster->detectors[detector];
        if (one != NULL &&
            (good = detector_forget(one, &erasure, &work->forgotten, &news, error))) {
            news_to_records(one->learner, detector, work->marker.seq, news, &work->records);
        }
    }
    for (const struct job *job = work->records.first; good && job != NULL; job = job->next) {
        good = record_write(work->store, &job->record, error);
    }
    struct record checkpoint =
        good ? record_checkpoint(roster, work->marker.seq) : (struct record){0};
    good = good && erase_rows(work->store, &erasure, report_scrub, &work->erased, error) &&
           timelines_erase(work->store, &erasure, &work->timelines, error) &&
           record_write(work->store, &checkpoint, error);
    record_free(&checkpoint);
    return good;
}

/* A gate has taken the hub's state without the name by now. Any other daemon has no use for one. */
static bool tell_the_fleet(struct forgetting *work, enum fleet_role role,
                           const struct forget_request *request, struct error *error)
{
    if (role == FLEET_GATE) {
        return orders_note_done(work->store, request->order, error);
    }
    return parts_keep_only(work->store, &(field_list){0}, error) &&
           (role == FLEET_HUB ? orders_add(work->store, request->name, work->marker.seq, error)
                              : orders_remove(work->store, INT64_MAX, error));
}

static void begin_reply(struct job *job, const struct forgetting *work)
{
    struct json json = reply_begin(&job->reply, job->tag);
    json_whole(&json, "seq", work->marker.seq);
    json_begin_object(&json, "erased");
    json_whole(&json, "entries", work->erased.entries);
    json_whole(&json, "decisions", work->erased.decisions);
    json_whole(&json, "facts", work->forgotten.facts);
    json_whole(&json, "timelines", work->timelines);
    json_whole(&json, "table_rows", work->forgotten.rows);
    json_whole(&json, "fields", work->forgotten.fields);
    json_whole(&json, "models", work->erased.models);
    json_whole(&json, "reports", work->erased.reports);
    json_whole(&json, "approvals", work->erased.approvals);
    json_end_object(&json);
}

static void end_reply(struct job *job)
{
    struct json json = {&job->reply, .needs_comma = true};
    paths copies = files_copies(job->forget.database, job->forget.backup_folder);
    json_texts(&json, "backups", copies.items, copies.count);
    paths_free(&copies);
    reply_end(&json);
}

struct job *forgetting_run(struct store *store, struct pipeline *pipeline,
                           struct recent_erasures *erasures, enum fleet_role role, struct job *job)
{
    struct forgetting work = {store, pipeline, .marker.kind = ENTRY_ERASURE};
    struct error error;
    bool committed =
        restore_roster(store, on_replayed, &work, &work.restored, &error) &&
        store_begin(store, wall_clock_s(), &error) && rewrite(&work, &job->forget, &error) &&
        tell_the_fleet(&work, role, &job->forget, &error) && store_commit(store, &error);
    jobs_free(&work.records);
    if (!committed) {
        store_rollback(store);
        roster_free(&work.restored.roster);
        job_refuse(job, &error);
        return NULL;
    }
    struct job *learners = job_new(JOB_FORGET);
    learners->forget.roster = mem_copy(&work.restored.roster, 1, sizeof(struct roster));
    pipeline->stored_seq = erasures->last_seq = learners->forget.seq = work.marker.seq;
    pipeline->last_erasure = work.marker.seq;
    erasures->in_spool = true;
    begin_reply(job, &work);
    if (role == FLEET_HUB) {
        json_bool(&(struct json){&job->reply, .needs_comma = true}, "pending", true);
    }
    job->forget.deadline_ns = uv_hrtime() + READERS_AWAITED_NS;
    jobs_push(&erasures->unanswered, job);
    VEC_PUSH(&erasures->list,
             (struct recent_erasure){mem_text(job->forget.name), work.marker.seq, uv_hrtime()});
    journal(JOURNAL_NOTICE, "an entity was erased at entry %" PRIu64, work.marker.seq);
    return learners;
}

void forgetting_answer(struct store *store, struct pipeline *pipeline,
                       struct recent_erasures *erasures, bool may_wait)
{
    if (erasures->unanswered.first == NULL) {
        return;
    }
    struct error error;
    erasures->in_spool = erasures->in_spool && !spool_wipe(pipeline->spool, &error);
    bool is_blocked = !erasures->in_spool;
    bool is_clean =
        !erasures->in_spool &&
        (pipeline->backups == 0 || FAIL(&error, ERROR_CONFLICT, "a backup is running")) &&
        erase_remnants(store, &is_blocked, &error);
    if (!is_clean) {
        error_set(
            &error, error.code,
            "the entity is out of every table, but old copies remain in the files' free space: %s; "
            "the daemon keeps trying, and forget may be repeated to see that it has succeeded",
            error.message);
    }
    for (size_t i = 0; i < erasures->list.count; i++) {
        erasures->list.items[i].at_ns = uv_hrtime(); /* decisions queued up during the rewrite */
    }
    while (
        erasures->unanswered.first != NULL &&
        !(is_blocked && may_wait && uv_hrtime() < erasures->unanswered.first->forget.deadline_ns)) {
        struct job *job = jobs_pop(&erasures->unanswered);
        if (is_clean) {
            end_reply(job);
        } else {
            job_refuse(job, &error);
        }
        mailbox_post_one(&pipeline->trainer, job);
    }
}

void forgetting_tidy(struct store *store, struct pipeline *pipeline,
                     struct recent_erasures *erasures)
{
    while (erasures->list.count > 0 &&
           uv_hrtime() - erasures->list.items[0].at_ns > REMEMBERED_NS &&
           !pipeline->store_failing) {
        free(erasures->list.items[0].name);
        VEC_REMOVE(&erasures->list, 0);
    }
    struct error error;
    if (pipeline->backups == 0 && erasures->unanswered.first == NULL &&
        !erase_remnants(store, &(bool){false}, &error)) {
        journal(JOURNAL_WARNING, "an erased name is still in the files' free space: %s",
                error.message);
    }
}

void forgetting_tidy_spool(struct pipeline *pipeline, struct recent_erasures *erasures)
{
    erasures->in_spool = erasures->in_spool && !spool_wipe(pipeline->spool, &(struct error){0});
}

void erasures_scrub_decision(struct recent_erasures *erasures, uint64_t as_of,
                             struct decision *decision)
{
    for (size_t i = 0; decision->id != NULL && i < erasures->list.count; i++) {
        if (as_of < erasures->list.items[i].seq) {
            struct erasure erasure =
                erasure_of(erasures->list.items[i].name, erasures->list.items[i].seq);
            erasures->in_spool |= decision_scrub(decision, &erasure);
        }
    }
}

void erasures_scrub_report(const struct recent_erasures *erasures, uint64_t as_of,
                           struct buffer *report)
{
    for (size_t i = 0; i < erasures->list.count; i++) {
        if (as_of < erasures->list.items[i].seq) {
            struct erasure erasure =
                erasure_of(erasures->list.items[i].name, erasures->list.items[i].seq);
            struct buffer scrubbed = {0};
            report_scrub(&erasure, report->data, &scrubbed);
            buffer_free(report);
            *report = scrubbed;
        }
    }
}

void erasures_free(struct recent_erasures *erasures)
{
    for (size_t i = 0; i < erasures->list.count; i++) {
        free(erasures->list.items[i].name);
    }
    free(erasures->list.items);
    jobs_free(&erasures->unanswered);
}
