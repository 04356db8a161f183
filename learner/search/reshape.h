/* Chooses again between a curve and thresholds, for each clause over one number whose cuts are new.
 * A curve also moves to the new steps. The structure stays as it is. */
#ifndef LEARNER_SEARCH_RESHAPE_H
#define LEARNER_SEARCH_RESHAPE_H

#include "learner/search/state.h"

void reshape_tables(struct search *search);

#endif
