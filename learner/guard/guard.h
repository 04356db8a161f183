/*
 * The error budget: which fields have won their bets, and what has been staked on them. Each field
 * has a share of alpha, and each look at it stakes a part of that share. A look clears the field if
 * its factor times its stake reaches 1. For a redundant field the factor's mean is at most 1, so by
 * Markov's inequality that happens with probability at most the stake. Nothing is ever refunded.
 */
#ifndef LEARNER_GUARD_GUARD_H
#define LEARNER_GUARD_GUARD_H

#include "learner/guard/look.h"
#include "learner/guard/probe.h"
#include "learner/settings/settings.h"
#include "learner/window/window.h"

struct standing {
    double share;         /* of alpha; 0 until the field is enrolled */
    uint64_t enrolled_at; /* examples, when its column was made */
    uint64_t looks;       /* that the growth of its rows has called for */
    uint64_t stakes;      /* those of them that were due, taken or not */
    uint64_t turns;       /* looks within parts of a table: one for each fit */
    uint64_t rests_until; /* after a look within a part has failed */
    bool has_used_turn;   /* in this fit */
    bool is_due;          /* in this fit */
    bool cleared;
    bool wanders;        /* as it was cleared, its rows were found not to be independent */
    bool unverified;     /* it was cleared by a guard that took all rows for independent */
    uint64_t cleared_at; /* examples */
    enum need need;      /* if it has looked useful and is not cleared */
    double progress;     /* from 0 to 1, at the last look */
};

/* Set the first two members, which it borrows, and zero the rest. */
struct guard {
    const struct learner_settings *settings;
    const struct window *window;

    VEC(struct standing) standings; /* by column */
    uint64_t cohorts;
    double spent;
    probes probes;
};

void guard_free(struct guard *guard);

/* Before each fit: gives the columns that are new their share, and finds whose look is due. */
void guard_begin(struct guard *guard);

/* For columns that are made during a fit. */
void guard_make_room(struct guard *guard);

/* A field that later takes this column starts afresh. */
void guard_retire(struct guard *guard, size_t column);

/* It has nothing against the latest labels. */
bool guard_has_cleared(const struct guard *guard, uint32_t column);

/* Whether a column that came after the others has a look due, and so should not wait for the next
 * fit. */
bool guard_is_impatient(const struct guard *guard);

/* Each returns whether it has cleared the field.  */

/* On all the rows, if that is due. */
bool guard_look(struct guard *guard, uint32_t column, struct evidence evidence);

/* On the rows of one of `parts` parts, which were chosen without regard to the field. */
bool guard_may_look_within(const struct guard *guard, uint32_t column);
bool guard_look_within(struct guard *guard, uint32_t column, struct evidence part, double parts);

/* On all the rows or the latest, though no look is due and the field may be resting. It takes this
 * fit's stake for parts, unless that has gone. */
bool guard_look_early(struct guard *guard, uint32_t column, struct evidence evidence);

/* At a measure of two fields that are not both cleared, which is one of `choices`. */
bool guard_look_at_pair(struct guard *guard, uint32_t column, const uint32_t *operands,
                        struct evidence evidence, double choices);

/* In place of a look within a part: at some members' values of the column's field, which were
 * chosen without regard to it in one of `choices` ways. It must win one of the bets. */
bool guard_look_at_members(struct guard *guard, uint32_t column, const struct probe *bets,
                           size_t count, double choices);

/* For a compound whose fields have all been cleared. */
void guard_clear(struct guard *guard, uint32_t column);

/* Looks again at the fields that are unverified, unless their rows do look independent. */
void guard_verify(struct guard *guard);

void guard_archive(struct archive *archive, struct guard *guard,
                   const struct background *background);

#endif
