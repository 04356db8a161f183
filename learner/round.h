/* The work between rounds. Rounds are counted in examples, and only here does the structure change,
 * which is what lets a bet treat the program as fixed. */
#ifndef LEARNER_ROUND_H
#define LEARNER_ROUND_H

#include "learner/learner.h"

void round_begin_first(struct learner *learner);
/* Settles the round that the newest example ended, and begins the next. */
void round_finish(struct learner *learner);
/* Gives first cuts to numeric columns that have none. */
void round_cut_new_columns(struct learner *learner);

#endif
