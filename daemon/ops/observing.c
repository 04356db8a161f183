#include "daemon/ops/observing.h"

#include <math.h>

#include "config/time.h"
#include "daemon/ops/backpressure.h"
#include "daemon/ops/spooling.h"
#include "daemon/system/clock.h"
#include "daemon/system/journal.h"
#include <stdlib.h>

/* Timelines are saved once their events take as much room as they do, and at least this much. */
enum { LEAST_UNSAVED_BYTES = 4 << 20 };
static const uint64_t LONGEST_UNSAVED_NS = UINT64_C(3600000000000);

bool observing_open(struct served_detector *detector, struct store *store, struct error *error)
{
    struct stored_timelines stored;
    bool read = timelines_read(store, detector->number, &stored, error);
    detector->observer.timelines = stored.timelines;
    detector->observer.judges_novelty = true;
    detector->unsaved_bytes = stored.unsaved_bytes;
    detector->saved_at_ns = uv_hrtime();
    if (read && stored.is_damaged) {
        journal(JOURNAL_WARNING,
                "the timelines of the detector \"%s\" are damaged, and lack earlier events",
                detector->config.name);
    }
    return read;
}

static void save(struct server *server, struct served_detector *detector)
{
    struct job *job = job_new(JOB_TIMELINES);
    job->detector = detector->number;
    job->timelines = timelines_share(detector->observer.timelines);
    detector->unsaved_bytes = 0;
    detector->saved_at_ns = uv_hrtime();
    server->open_run = NULL;
    jobs_push(&server->for_writer, job);
}

static bool has_a_name_being_forgotten(const struct server *server,
                                       const struct situation *situation)
{
    bool has = false;
    for (size_t i = 0; !has && i < server->being_forgotten.count; i++) {
        struct erasure erasure = erasure_of(server->being_forgotten.items[i], 0);
        struct buffer body = {0};
        char *id = situation->id != NULL ? mem_text(situation->id) : NULL;
        situation_encode(situation, &body);
        has = erasure_scrub_encoded(&erasure, &id, &body);
        free(id);
        buffer_free(&body);
    }
    return has;
}

struct observation observing_observe(struct server *server, struct served_detector *detector,
                                     const struct situation *situation,
                                     enum observing_purpose purpose, bool without_clock,
                                     struct arena *arena)
{
    double now_s = without_clock ? NAN : wall_clock_s();
    struct buffer *record = &server->event_record;
    buffer_truncate(record, 0);
    detector->observer.limits = limits_for_timelines(&detector->config);
    detector->observer.novel_share = detector->config.novelty.share;
    struct observation observation = observer_observe(
        &detector->observer, &detector->snapshot->world, situation,
        (struct observing){purpose, now_s, zone_offset_s(&server->config, situation, now_s),
                           &detector->snapshot->statistics,
                           has_a_name_being_forgotten(server, situation), record},
        arena);
    server->observed = detector;
    detector->unsaved_bytes += record->length;
    if (record->length > 0 && !backpressure_drops_decision(server->pipeline)) {
        spooling_submit_event(server, detector->number,
                              timelines_status(detector->observer.timelines).arrivals, record);
    }
    return observation;
}

void observing_settle(struct server *server)
{
    struct served_detector *detector = server->observed;
    if (detector == NULL) {
        return;
    }
    server->observed = NULL;
    observer_settle(&detector->observer);
    if (detector->unsaved_bytes >= LEAST_UNSAVED_BYTES &&
        detector->unsaved_bytes >= timelines_status(detector->observer.timelines).bytes &&
        !backpressure_drops_decision(server->pipeline)) {
        save(server, detector);
    }
}

void observing_forget(struct server *server, const char *name)
{
    struct erasure erasure = erasure_of(name, 0);
    for (size_t i = 0; i < server->detectors.count; i++) {
        timelines_forget(server->detectors.items[i].observer.timelines, &erasure);
    }
    server->open_run = NULL;
    VEC_PUSH(&server->being_forgotten, mem_text(name));
}

void observing_forgotten(struct server *server, const char *name)
{
    for (size_t i = 0; i < server->being_forgotten.count; i++) {
        if (strcmp(server->being_forgotten.items[i], name) == 0) {
            free(server->being_forgotten.items[i]);
            VEC_REMOVE(&server->being_forgotten, i);
            return;
        }
    }
}

void observing_upkeep(struct server *server)
{
    for (size_t i = 0; i < server->detectors.count; i++) {
        struct served_detector *detector = &server->detectors.items[i];
        if (detector->unsaved_bytes > 0 &&
            uv_hrtime() - detector->saved_at_ns > LONGEST_UNSAVED_NS) {
            save(server, detector);
        }
    }
}
