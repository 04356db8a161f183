/* A clause's table while it is being learned: a tree of forks.
 *
 * A fork applies one split and has a cell for each outcome met so far. A cell holds a deviation
 * from the cell above it, shrunk towards zero, so a rare or new value backs off to its parent. A
 * row of the printed table is the base rate plus the deviations on the way to one cell. */
#ifndef LEARNER_MODEL_FORK_H
#define LEARNER_MODEL_FORK_H

#include "base/hash.h"
#include "learner/model/curve.h"
#include "learner/window/sample.h"

/* How much a context has gathered that the search has not looked at. */
struct attention {
    double unsearched; /* summed curvature */
    uint64_t searched_at;
};

struct cell {
    uint32_t outcome;
    uint32_t mark; /* scratch; 0 between calls */
    struct weight weight;
    double mass; /* curvature of its rows, fading with age */
    struct attention attention;
    struct fork *fork; /* NULL at a leaf */
};

struct fork {
    struct split split;
    double prior_variance; /* of a new cell */
    struct curve *curve;   /* NULL unless it is smooth. Then its first cells are its steps */
    VEC(struct cell) cells;
    struct index index; /* by outcome, for splits by value */
    uint8_t
        sides[OUTCOME_HIGH + 1]; /* for other splits: by outcome, 1 + its cell's position, or 0 */
    size_t branches;             /* cells that have a fork */
    double centre;               /* mean of the cells by mass: the part that a parent could carry */
    double worth;                /* nats that it has saved lately, less its rent */
};

struct fork *fork_new(struct split split, double prior_variance);
/* A smooth fork, with a flat cell for each step. It is a whole clause, and has no forks below. */
struct fork *fork_new_curve(uint32_t column, const struct scale *scale,
                            const struct curve_prior *prior);
/* Frees the forks below it too. NULL is allowed. */
void fork_free(struct fork *fork, struct window *window);

/* NULL if there is none. Pointers to cells last until the fork gains or loses one. */
static inline struct cell *fork_find(const struct fork *fork, uint32_t outcome)
{
    if (fork->curve != NULL && outcome >= CODE_FIRST) {
        return &fork->cells.items[outcome - CODE_FIRST];
    }
    if (!fork->split.by_value) {
        size_t side = fork->sides[outcome];
        return side > 0 ? &fork->cells.items[side - 1] : NULL;
    }
    struct index_cursor cursor = index_find(&fork->index, hash_small(outcome));
    uint32_t at = 0;
    return index_next(&cursor, &at) ? &fork->cells.items[at] : NULL;
}

void fork_update_curve(struct fork *fork, struct cell *cell, struct step step);

/* Absorbs an example that met the cell. */
static inline void fork_update(struct fork *fork, struct cell *cell, struct step step)
{
    if (fork->curve != NULL && cell->outcome >= CODE_FIRST) {
        fork_update_curve(fork, cell, step);
    } else {
        weight_update(&cell->weight, step);
    }
}

/* Makes a curve as certain as its prior and these tallies of its steps would. */
void fork_set_certainty(struct fork *fork, const struct tally *tallies);

/* Finds or adds the cell. NULL for CODE_OTHER, which always backs off. */
struct cell *fork_reach(struct fork *fork, uint32_t outcome, struct window *window);
/* Sets or removes the fork below a cell, freeing any that was there. */
void fork_graft(struct fork *fork, struct cell *cell, struct fork *below, struct window *window);
/* Hands the fork below a cell, if any, to the caller. */
struct fork *fork_detach(struct fork *fork, struct cell *cell);
/* The deviations on the way of one row of the window. */
double fork_sum(const struct fork *fork, const struct window *window, uint32_t slot);
/* The same for every row, by slot. */
void fork_sum_all(const struct fork *fork, const struct window *window, float *sums);
/* A copy of the rows, which the caller frees, in the order of their cells. Cell i's end at
 * `ends[i]`, which is zeroed and has one more item than there are cells. */
struct sample_row *fork_deal(const struct fork *fork, const struct window *window,
                             const sample *rows, size_t *ends);
/* Drops the lightest leaves of a fork that has more than `most` cells. */
void fork_trim(struct fork *fork, size_t most, struct window *window);
/* With whatever is below it. */
void fork_drop_cell(struct fork *fork, size_t at, struct window *window);
/* Drops the cells for categories that have the name, and returns how many. */
uint64_t fork_forget(struct fork *fork, const struct erasure *erasure, struct window *window);

/* This fork and all below it. */
size_t fork_count(const struct fork *fork);

/* Loading leaves in `*fork` whatever must be freed, even on failure. */
void fork_archive(struct archive *archive, struct fork **fork, struct window *window, size_t depth);
void attention_archive(struct archive *archive, struct attention *attention);

#endif
