/* Finds measures of two fields that would help, and gives them columns. Private to the files beside
 * it. */
#ifndef LEARNER_SEARCH_COMBINE_H
#define LEARNER_SEARCH_COMBINE_H

#include "learner/search/fit.h"

/* Among the fields of the body, and between those and the others that may be used. */
void combine_within(struct fit *fit, const struct body *body);

/* Among all fields, a few pairs at a time. */
void combine_in_turn(struct fit *fit);

/* Retires those that no clause uses, beyond a few. */
void combine_retire(struct fit *fit);

#endif
