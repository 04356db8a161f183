/* Bookkeeping after a change. Private to learner/. */
#ifndef LEARNER_STOCK_H
#define LEARNER_STOCK_H

#include "learner/learner.h"

void stock_choose_threshold(struct learner *learner);
double stock_threshold(const struct learner *learner);
/* Notes a new structure, and numbers a new model if one is due or `renewed`. */
struct learner_news stock_take(struct learner *learner, bool renewed);
/* The clauses with a body that scores come from, an expert's included. */
size_t stock_clauses(const struct learner *learner);

#endif
