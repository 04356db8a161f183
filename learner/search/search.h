/* Looks for refinements: in one context at a time, the best split on every field.
 *
 * Each round earns the search an allowance of work in proportion to its examples, so the cost of an
 * example does not grow with the history or the program. */
#ifndef LEARNER_SEARCH_SEARCH_H
#define LEARNER_SEARCH_SEARCH_H

#include "learner/search/state.h"

void search_refinements(struct search *search);

#endif
