#include "detector/observer.h"

#include <math.h>

#include "base/hash.h"
#include "detector/occurrence.h"
#include "situation/view.h"
#include <assert.h>

static uint64_t digest_of(const struct situation *situation, const struct buffer *body)
{
    return situation->id != NULL ? hash_mix(hash_bytes(situation->id, strlen(situation->id))) ^
                                       occurrence_digest(body)
                                 : 0;
}

static void read_timelines(struct observer *observer, struct observing observing,
                           struct observation *observation, struct arena *arena)
{
    const struct situation *situation = &observation->situation;
    struct inquiry inquiry = {
        observing.wanted, observing.purpose >= OBSERVE_TO_DECIDE,
        observing.purpose != OBSERVE_WHAT_IF && !observing.stays_out,
        observer->judges_novelty ? &observation->novelty : NULL,
        observing.purpose == OBSERVE_TO_LEARN ? INFINITY
        : observing.purpose == OBSERVE_TO_DECIDE
            ? fmin(REMARKABLE_NOVELTY, pick_least_novelty(observer->novel_share))
            : REMARKABLE_NOVELTY};
    /* A plain table of rows has no behaviour, unless an expert asks for the row before. */
    bool is_plain = observing.wanted->count == 0 &&
                    (isnan(observation->time_s) || !inquiry.enters) && situation_is_flat(situation);
    if (!observer->judges_novelty &&
        (is_plain || (observing.wanted->count == 0 && !inquiry.enters))) {
        return;
    }
    buffer_truncate(&observer->scratch, 0);
    if (situation->id != NULL || (observing.records != NULL && inquiry.enters)) {
        situation_encode(situation, &observer->scratch);
    }
    struct incoming incoming = {situation,
                                observation->time_s,
                                observing.offset_s,
                                digest_of(situation, &observer->scratch),
                                observer->limits,
                                is_plain,
                                observation->entities};
    observer->entrance =
        timelines_observe(observer->timelines, &incoming, inquiry, &observation->statistics, arena);
    if (observer->entrance != NULL && observing.records != NULL) {
        incoming_encode(&incoming, &observer->scratch, observing.records);
    }
}

struct observation observer_observe(struct observer *observer, const struct world *world,
                                    const struct situation *situation, struct observing observing,
                                    struct arena *arena)
{
    assert(observer->entrance == NULL);
    bool is_placed =
        observing.purpose == OBSERVE_TO_SCORE || observing.purpose == OBSERVE_TO_DECIDE;
    struct situation linked = entity_fields_link(&world->entity_fields, situation, arena);
    struct observation observation = world_observe(
        world, &linked, (struct arrival){observing.now_s, is_placed ? &observer->position : NULL},
        arena);
    read_timelines(observer, observing, &observation, arena);
    if (observing.purpose != OBSERVE_TO_LEARN) {
        world_read_shares(world, observing.wanted, observing.purpose == OBSERVE_TO_DECIDE,
                          &observation, arena);
    }
    return observation;
}

void observer_settle(struct observer *observer)
{
    timelines_enter(observer->timelines, observer->entrance);
    observer->entrance = NULL;
}

void observer_free(struct observer *observer)
{
    timelines_free(observer->timelines);
    buffer_free(&observer->scratch);
}

void observation_encode_part(const struct observation *observation, struct buffer *out)
{
    if (observation->statistics.count > 0 || !isnan(observation->time_s)) {
        observation_encode(&(struct observation){.time_s = observation->time_s,
                                                 .statistics = observation->statistics,
                                                 .knowledge_version = OBSERVED_IN_PART},
                           out);
    }
}
