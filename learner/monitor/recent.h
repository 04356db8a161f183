/* A copy of the latest examples, with the features that some models read, on which a report can try
 * those models. It never changes, and any thread may hold and release one. */
#ifndef LEARNER_MONITOR_RECENT_H
#define LEARNER_MONITOR_RECENT_H

#include "learner/publish/frozen.h"
#include "learner/window/window.h"

struct recent_row {
    uint64_t example; /* how many were learned before it */
    float weight;     /* over 0; it makes the rows typical of the traffic */
    bool anomaly;
};

struct recent_column {
    uint64_t key;            /* of its feature */
    uint64_t born;           /* earlier examples have no value */
    struct blp_term *values; /* by row */
};

struct recent {
    atomic_size_t holders;
    uint64_t end; /* examples */
    VEC(struct recent_row) rows;
    VEC(struct recent_column) columns;
    struct arena arena;
};

/* Replaces `*recent`, which may be NULL, if it is out of date or is for other features. Any of the
 * models may be NULL. The result depends on the window alone, and not on when it was last made. */
void recent_refresh(struct recent **recent, const struct window *window,
                    const struct frozen *const *models, size_t model_count);

/* NULL if the window had no column for it. */
const struct recent_column *recent_find(const struct recent *recent, const struct feature *feature);

struct recent *recent_hold(struct recent *recent);
/* Allows NULL, and leaves it. */
void recent_release(struct recent **recent);

#endif
