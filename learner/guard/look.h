/* One look at a column: gathers its series, finds the entities that it may belong to, and bets. */
#ifndef LEARNER_GUARD_LOOK_H
#define LEARNER_GUARD_LOOK_H

#include "learner/guard/probe.h"
#include "learner/guard/proof.h"
#include "learner/window/window.h"

/* The rows that are bet on: those of the slots that are in the first ring, from example `since` on.
 */
struct evidence {
    const struct window *window;
    const slot_list *slots; /* in the order of the stream */
    const float *scores;    /* by slot, from a program that does not use the field; NULL for none */
    uint64_t since;
    const bool *part; /* by slot, whether it is bet on; NULL for all */
    const struct probe
        *probe; /* if not NULL, only the rows that it has sighted, whose entities it names */
};

/* On what the program gets wrong, or on the labels themselves. */
struct proof look_at_column(struct evidence evidence, const probes *list, uint32_t column,
                            double bar);
bool column_looks_independent(struct evidence evidence, uint32_t column);

/* Whether the second column wins its bets on the first, as if that were the label. */
bool columns_go_together(struct evidence evidence, uint32_t first, uint32_t second, double bar);

/* Whether the second wins its bets on the labels, among the rows with the first's commonest value.
 */
bool column_acts_within(struct evidence evidence, const probes *list, uint32_t first,
                        uint32_t second, double bar);

#endif
