#include "daemon/work/upkeep.h"

#include "daemon/system/clock.h"
#include "daemon/system/journal.h"
#include "storage/outbox.h"
#include <inttypes.h>

static const uint64_t CHECKPOINT_REQUEST_GAP_NS = 250000000;
enum { ROWS_BETWEEN_TRIMS = 4096 };

void upkeep_note_health(struct pipeline *pipeline, const struct error *failure)
{
    bool was_failing = atomic_exchange(&pipeline->store_failing, failure != NULL);
    if (failure != NULL && !was_failing) {
        journal(JOURNAL_ERROR, "%s; scoring carries on", failure->message);
    } else if (failure == NULL && was_failing) {
        journal(JOURNAL_NOTICE, "the database can be written again");
    }
}

/* Ends a transaction that serves no request, so that its failure is only worth a warning. */
static bool end_transaction(struct writer *writer, bool good, const char *otherwise,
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

bool upkeep_write_checkpoint(struct writer *writer, const struct record *checkpoint)
{
    struct error error;
    bool written = store_begin(writer->store, wall_clock_s(), &error) &&
                   record_write(writer->store, checkpoint, &error);
    return end_transaction(writer, written, "no checkpoint was written", &error);
}

void upkeep_write_timelines(struct writer *writer, const struct job *job)
{
    struct error error;
    bool written = store_begin(writer->store, wall_clock_s(), &error) &&
                   timelines_write(writer->store, job->detector, job->timelines, &error);
    end_transaction(writer, written, "the timelines were not saved, so their events are kept",
                    &error);
}

void upkeep_probe(struct writer *writer)
{
    struct error error;
    upkeep_note_health(writer->pipeline, store_probe(writer->store, &error) ? NULL : &error);
}

void upkeep_run(struct writer *writer)
{
    struct pipeline *pipeline = writer->pipeline;
    writer->must_trim = true;
    /* Clients may stay away from an unhealthy daemon, so recovery cannot wait for a request. */
    if (pipeline->store_failing && writer->unwritten.first == NULL) {
        upkeep_probe(writer);
    }
    if (pipeline->checkpoint_lost && !pipeline->store_failing) {
        jobs_push(&writer->for_trainer, job_new(JOB_UPKEEP));
    }
    struct error error;
    if (!spool_mend(pipeline->spool, &error) && !pipeline->store_failing) {
        journal(JOURNAL_WARNING, "%s; a crash could lose the latest decisions", error.message);
    }
    forgetting_tidy(writer->store, pipeline, &writer->erasures);
}

static bool trim_for_the_fleet(struct writer *writer, bool *more, struct error *error)
{
    uint64_t dropped = 0;
    bool good = writer->role == FLEET_GATE
                    ? outbox_trim(writer->store, &writer->retention, more, error)
                    : writer->role == FLEET_NONE || !writer->must_trim ||
                          strays_trim(writer->store, &writer->retention, &dropped, error);
    if (dropped > 0) {
        journal(
            JOURNAL_ERROR,
            "%" PRIu64
            " labels that could not be learned are past the limits of retention, and are deleted",
            dropped);
    }
    return good;
}

void upkeep_trim(struct writer *writer)
{
    if (!writer->must_trim && writer->written_since_trim < ROWS_BETWEEN_TRIMS) {
        return;
    }
    struct error error;
    struct trimming trimming = {0};
    bool good = store_begin(writer->store, wall_clock_s(), &error) &&
                retention_apply(writer->store, &writer->retention, &trimming, &error) &&
                trim_for_the_fleet(writer, &trimming.more, &error) &&
                (!writer->must_trim ||
                 retention_apply_to_history(writer->store, &writer->retention, &error));
    writer->must_trim =
        end_transaction(writer, good, "old rows were not deleted", &error) && trimming.more;
    if (trimming.wants_checkpoint && !writer->stopped &&
        uv_hrtime() >= writer->next_checkpoint_request_ns) {
        writer->next_checkpoint_request_ns = uv_hrtime() + CHECKPOINT_REQUEST_GAP_NS;
        mailbox_post_one(&writer->pipeline->trainer, job_new(JOB_UPKEEP));
    }
    writer->written_since_trim = 0;
    uint64_t bytes = 0;
    if (store_used_bytes(writer->store, &bytes, &error)) {
        writer->pipeline->database_bytes = bytes;
    }
}
