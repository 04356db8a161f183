/* The refinement that removes a literal: it goes if the rest of the program can take over its work.
 *
 * A fork's own account cannot show this. After a change in the world, two tables may each look
 * useful only because they cancel each other. */
#ifndef LEARNER_SEARCH_SIMPLIFY_H
#define LEARNER_SEARCH_SIMPLIFY_H

#include "learner/search/state.h"

/* Tries the literals in turn, within an allowance of work. */
void simplify_program(struct search *search);

#endif
