/* One thing about an observation that can be unusual. */
#ifndef NOVELTY_ASPECT_H
#define NOVELTY_ASPECT_H

#include <stdbool.h>
#include <stdint.h>

#include "blp/term.h"

/* The values are stored. */
enum aspect_kind {
    ASPECT_NUMBER,    /* a field's value */
    ASPECT_CODE,      /* likewise */
    ASPECT_LENGTH,    /* of a list */
    ASPECT_SHAPE,     /* which fields there are */
    ASPECT_OWN_LEVEL, /* a number, in standard deviations from its entity's mean */
    ASPECT_OWN_CODE, /* for a code that is new to an entity, its events for each one that it has had
                      */
    ASPECT_BURST,    /* an entity's events in a window */
    ASPECT_SILENCE,  /* the time since its last one, over its mean gap */
    ASPECT_SPEED,    /* from its last position */
    ASPECT_KINDS,
};

/* It borrows. Under a list, or in a role with several entities, aspects share a key. */
struct aspect {
    enum aspect_kind kind;
    uint32_t key;
    double number;              /* or a code's hash */
    const char *name;           /* of the field, or of the role if it is about an entity */
    struct blp_term value;      /* a field's */
    uint32_t name_hash;         /* as the timelines have it */
    const struct aspect *field; /* what is compared with the entity's past, if anything */
    bool is_record;             /* that number is above all the entity's earlier ones */
    double low, high;           /* where that number usually is */
    double seconds;             /* a burst's window, or a silence's usual gap */
};

static inline bool aspect_is_code(enum aspect_kind kind)
{
    return kind == ASPECT_CODE || kind == ASPECT_SHAPE;
}

static inline bool aspect_is_behaviour(enum aspect_kind kind)
{
    return kind >= ASPECT_OWN_LEVEL;
}

/* Its memory is an arena's, and does not grow. */
struct aspects {
    struct aspect *items;
    size_t count;
};

#endif
