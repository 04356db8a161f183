/* A refinement on probation. It runs beside the program on examples that neither has seen, and
 * enters only once it has predicted them better and its field has won the shuffle bet. */
#ifndef LEARNER_SEARCH_TRIAL_H
#define LEARNER_SEARCH_TRIAL_H

#include "learner/fit/evidence.h"
#include "learner/search/state.h"
#include "situation/erasure.h"

/* Starts a trial on the rows of the context, if it is new and among the most promising. */
void trials_offer(struct search *search, const struct context *context, struct finding finding,
                  double merit, const sample *rows);
/* Bets and scores every trial on the round that has just ended, and ends those that are lost. */
void trials_run(struct search *search);
/* Moves the trials that have succeeded into the program. */
void trials_admit(struct search *search);
/* Takes the name out of their tables, and ends those that ask for it. */
void trials_forget(struct search *search, const struct erasure *erasure);
void trials_clear(struct search *search);
bool trials_use(const struct search *search, uint32_t column);

void trials_archive(struct archive *archive, struct search *search);

#endif
