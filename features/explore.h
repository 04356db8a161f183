/* Inductive logic programming from one example: walks outwards from the target's arguments along
 * the facts, and generalises each fact that it meets into candidate features.
 *
 * No schema is needed. An argument is an entity if some fact is about it, and otherwise a constant
 * or a number. An argument equal to one of the target's becomes that shared variable. A program's
 * Bayesian predicates are never followed, so no candidate can make a network cyclic. */
#ifndef FEATURES_EXPLORE_H
#define FEATURES_EXPLORE_H

#include "blp/logic/prove.h"
#include "features/feature.h"
#include "features/modes.h"

/* The text lasts only for the call. */
typedef void candidate_reader(void *context, struct feature_text text);

/* A field that each of several members has, as features/compound.h describes. They may be in a
 * list. */
typedef void member_reader(void *context, struct feature_text text, bool is_ordered);

struct exploration {
    const struct blp_world *world; /* its first layer is the situation's data */
    const struct blp_atom *head;
    const struct background *background;
    const modes *modes;
    size_t max_links;
    candidate_reader *read;
    member_reader *read_member;
    void *context;
};

void explore(const struct exploration *exploration);

#endif
