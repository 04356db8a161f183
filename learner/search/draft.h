/* The tables that a fit tries. Private to the files beside it. */
#ifndef LEARNER_SEARCH_DRAFT_H
#define LEARNER_SEARCH_DRAFT_H

#include "learner/fit/tree.h"
#include "learner/search/fit.h"

/* How a tree may grow on these columns. */
struct growth growth_on(struct fit *fit, const uint32_t *columns, size_t count);

/* Grows the tree on the fit's points, and gives the better of its table and a smooth one. */
struct draft draft_grow(struct fit *fit, const struct growth *growth, struct tree *tree);

/* Nats that it must save to be worth keeping as it is. */
double clause_cost(const struct fit *fit, const struct clause *clause);

/* The rows of a withdrawn clause, with their effects revised. */
struct draft draft_again(struct fit *fit, size_t at);

/* Keeps the better in `best`, and frees the other. */
void draft_choose(struct draft *best, struct draft other);

/* Grows a new clause, and returns whether it has entered the program. */
bool offer_clause(struct fit *fit, const struct growth *growth);

#endif
