/* What one detector remembers of its traffic, labelled or not: a timeline for each entity in its
 * role, one for the stream, and the norms that novelty is judged by. It has no clock and does no
 * I/O. Its state is a pure function of the sightings that were entered and the names that were
 * forgotten, in order. One thread owns it.
 */
#ifndef TIMELINE_TIMELINES_H
#define TIMELINE_TIMELINES_H

#include "base/error.h"
#include "novelty/novelty.h"
#include "situation/entities.h"
#include "situation/erasure.h"
#include "timeline/values.h"

struct timelines;

/* The clock says nothing of behaviour until it has run for this long: before that, it may be timing
 * a file that is being sent. */
static const double TRUSTED_CLOCK_S = 600;

/* A time beyond this is taken for none. */
static const double FURTHEST_TIME_S = 1e14;

struct timeline_limits {
    uint64_t bytes;      /* for the entities */
    uint64_t candidates; /* statistics that the learner may choose from */
};

/* A situation as it arrives. It borrows. */
struct incoming {
    const struct situation *situation;
    double time_s;   /* its own, or the clock's, or NaN */
    double offset_s; /* of the local time from that */
    uint64_t digest; /* of its id and content, or 0 if it has no id */
    struct timeline_limits limits;
    bool is_plain;            /* a row with no behaviour, which only novelty takes in */
    struct entities entities; /* the situation's */
};

/* What is wanted of an arrival. */
struct inquiry {
    const statistic_list *statistics; /* may be NULL */
    bool candidates;                  /* those too */
    bool enters;                      /* and is not a what-if */
    /* Novelty is skipped, and left behind, if this is NULL. From a novelty of `explained_from` up,
     * it has words. */
    struct novelty *novelty;
    double explained_from;
};

struct timelines *timelines_new(void);
void timelines_free(struct timelines *timelines);

/* Adds the values to `values`, in `arena`. They count the arrival itself and all that entered
 * before it. Returns NULL unless it is to enter: one that comes again is not. */
const struct entrance *timelines_observe(struct timelines *timelines,
                                         const struct incoming *incoming, struct inquiry inquiry,
                                         struct statistic_values *values, struct arena *arena);

/* The rest of that work, for which a score need not wait. It comes before any other change, and
 * while the situation and the arena last. NULL is allowed. */
void timelines_enter(struct timelines *timelines, const struct entrance *entrance);

/* Takes out the entity in all its roles, and its meetings with others. Returns how many timelines
 * went. */
uint64_t timelines_forget(struct timelines *timelines, const struct erasure *erasure);

struct timelines_status {
    uint64_t arrivals; /* the events, and the plain rows */
    uint64_t events, entities, bytes;
    uint64_t dropped;   /* entities, for want of memory */
    uint64_t untracked; /* values, for want of a slot */
    uint64_t candidates;
    uint64_t aspects; /* that novelty follows */
};

struct timelines_status timelines_status(const struct timelines *timelines);

/* A copy that later changes do not reach, for another thread to save. It shares the entities'
 * timelines. */
struct timelines *timelines_share(const struct timelines *timelines);

/* In parts of a few megabytes. `*next` starts at 0, and is TIMELINES_END after the last part. */
#define TIMELINES_END SIZE_MAX
void timelines_save_part(struct timelines *timelines, size_t *next, struct buffer *out);
bool timelines_load_part(struct timelines *timelines, size_t *next, const struct buffer *bytes,
                         struct error *error);

/* An arrival that has entered, as a record from which it can enter again. */
void incoming_encode(const struct incoming *incoming, const struct buffer *situation,
                     struct buffer *out);

/* Enters each of some records, passing over the events that it has already. `first` is the count of
 * arrivals that the first of them made. False if they are damaged. */
bool timelines_replay(struct timelines *timelines, uint64_t first, const struct buffer *records);

#endif
