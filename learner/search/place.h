/* Where a new fork would go in the program, and putting it there. */
#ifndef LEARNER_SEARCH_PLACE_H
#define LEARNER_SEARCH_PLACE_H

#include "learner/fit/evidence.h"
#include "learner/model/model.h"
#include "learner/search/state.h"

enum { CLAUSE_MAX_FORKS = 64 };

enum placement_kind {
    PLACE_NOWHERE,
    PLACE_IN_TABLE,   /* finer rows over fields that the clause has: no change of structure */
    PLACE_AS_LITERAL, /* one more field in a clause's body */
    PLACE_AS_CLAUSE,  /* a new clause, which repeats the context */
};

struct placement {
    enum placement_kind kind;
    size_t literals; /* that the program gains */
    size_t clause;
    struct fork *fork;
    struct cell *cell;
};

/* A clause that has a cell for the context. */
struct spot {
    struct placement place;
    bool has_room;
};

/* What all placements in one context have in common. Zero-initialise, and free the spots' items. */
struct site {
    const struct context *context;
    struct body body;
    VEC(struct spot) spots;
};

/* Sites and placements are valid until the model changes. */
void site_find(struct site *site, const struct search *search, const struct context *context);
struct placement site_place(const struct site *site, const struct search *search,
                            struct split split);
/* Both at once. */
struct placement place_find(const struct search *search, const struct context *context,
                            struct split split);

/* What to look for in the context. */
enum search_goal place_goal(const struct search *search, const struct context *context);

/* Counts the best evidence that a search found for dividing one row of a table. */
void place_note_division(struct search *search, double evidence);
/* The evidence that dividing a row needs now. */
double place_table_bar(const struct search *search);
/* learner.min_gain, in nats over the window. */
double place_least_gain(const struct search *search);

/* What the refinement is worth by the settings' measure, less their penalty and minimum gain.
 * It is worthwhile when this is positive. */
double place_merit(const struct search *search, struct placement placement,
                   const struct finding *finding);

/* Takes over the fork, and brings the window's scores up to date with it. */
void place_fork(struct search *search, struct placement placement, const struct context *context,
                struct fork *fork);

#endif
