/* A situation with all that was known when it was seen. Features are computed from this alone, so
 * nothing that comes to light later, least of all its own label, can reach its example. */
#ifndef FEATURES_OBSERVATION_H
#define FEATURES_OBSERVATION_H

#include "features/history.h"
#include "features/latest.h"
#include "features/shares.h"
#include "novelty/pick.h"
#include "situation/codes.h"
#include "situation/erasure.h"
#include "situation/knowledge.h"

/* What is known beyond any one situation. */
struct world {
    struct knowledge *knowledge;
    struct entity_history history;
    struct latest_labels latest;
    struct shares shares;
    struct kind_tallies kinds; /* of novelty */
    uint64_t last_position;    /* of any example */
    struct entity_fields entity_fields;
};

/* A copy that later changes do not reach, for another thread. */
struct world world_share(const struct world *world);
void world_release(struct world *world);

struct fixed_value {
    uint64_t key; /* its feature's */
    struct blp_term value;
};

/* What the live tables made of an observation when it was scored, without the latest labels. Labels
 * come late, so only this shows how far the tables can be trusted ahead. */
struct forecast {
    bool is_known;
    float log_odds;
    float effect; /* how far that is from the base rate, before calibration */
};

static inline struct forecast forecast_of(double log_odds, double base, double slope)
{
    return slope > 0 && fabs(log_odds) < 1e3
               ? (struct forecast){true, (float)log_odds, (float)((log_odds - base) / slope)}
               : (struct forecast){0};
}

/* It borrows all that it points to. */
struct observation {
    struct situation situation;
    double time_s;     /* the situation's, or else when it arrived; NaN if neither is known */
    uint64_t position; /* in the stream, from 1; 0 for a what-if */
    struct latest_state latest;
    struct statistic_values statistics;
    struct forecast forecast;
    struct novelty novelty;   /* no feature reads it */
    bool hides_labels;        /* it is read as if none had come lately. That is not stored */
    struct entities entities; /* only as world_observe left them. They are not stored */
    struct blp_fact *history; /* of its entities */
    size_t history_count;
    /* The lasting facts are too many to keep, so features that read them have their values fixed.
     */
    uint64_t knowledge_version;
    struct fixed_value *values; /* by rising key */
    size_t value_count;
};

/* The knowledge version of an observation from format 1, which had neither versions nor roles. */
#define OBSERVED_IN_FORMAT_1 UINT64_MAX

/* That of a `learn` that has only its time and its timelines' statistics. The rest is read when it
 * is learned. */
#define OBSERVED_IN_PART (UINT64_MAX - 1)

static inline bool observation_has_roles(const struct observation *observation)
{
    return observation->knowledge_version != OBSERVED_IN_FORMAT_1;
}

/* When a situation arrives. */
struct arrival {
    double now_s; /* NaN where there is no clock */
    /* The position of the observation before it, which is advanced. NULL for a what-if. */
    uint64_t *position;
};

/* With no value fixed yet. */
struct observation world_observe(const struct world *world, const struct situation *situation,
                                 struct arrival arrival, struct arena *arena);

/* Adds the shares of anomalies that are among `wanted`, which may be NULL, and perhaps the
 * candidates. */
void world_read_shares(const struct world *world, const statistic_list *wanted, bool candidates,
                       struct observation *observation, struct arena *arena);

/* Takes in its situation's label, in place of `was`. `now` counts the examples learned. */
void world_record(struct world *world, const struct observation *observation, enum label was,
                  uint64_t now);

/* A situation is shown and exported with its entities' history among its facts. These move the
 * history there, and back. It is told from a user's facts by having both times_seen and
 * recent_anomalies for one entity. */
void observation_merge_history(struct observation *observation, struct arena *arena);
void observation_lift_history(struct observation *observation, struct arena *arena);

/* Appends all but the situation, which has situation_encode. */
void observation_encode(const struct observation *observation, struct buffer *out);

/* From both encodings, of which the second may be empty. The result points into them and `arena`,
 * and has no id or label. */
bool observation_decode(const struct buffer *situation, const struct buffer *bytes,
                        struct arena *arena, struct observation *observation);

/* From the second encoding alone, which its words point into. */
struct novelty observation_novelty(const struct buffer *bytes);

/* Moves those bytes to a place after `*position`, which is advanced. They keep their own place if
 * it is a little further on, since observations that are not kept take places too. */
void observation_follow(struct buffer *bytes, uint64_t *position);

/* Takes the name out of those bytes, and returns whether it was there. */
bool observation_scrub(struct buffer *bytes, const struct erasure *erasure);

#endif
