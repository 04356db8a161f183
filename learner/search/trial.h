/* A refinement on probation. It runs beside the program on examples that neither has seen, and
 * enters only once it has predicted them better and its field has won the shuffle bet. */
#ifndef LEARNER_SEARCH_TRIAL_H
#define LEARNER_SEARCH_TRIAL_H

#include "learner/fit/evidence.h"
#include "learner/learner.h"
#include "learner/model/fork.h"

struct trial {
    struct context context;
    struct fork *fork;
    double merit;    /* on the window, when last weighed */
    double evidence; /* likewise */
    double gain;     /* nats saved on unseen examples */
    uint64_t started_at;
};

/* Starts a trial on the rows of the context, if it is new and among the most promising. */
void trials_offer(struct learner *learner, const struct context *context, struct finding finding,
                  double merit, const sample *rows);
/* Bets and scores every trial on the round that has just ended, and ends those that are lost. */
void trials_run(struct learner *learner);
/* Moves the trials that have succeeded into the program. */
void trials_admit(struct learner *learner);
void trials_end(struct learner *learner, size_t at);
void trials_clear(struct learner *learner);
bool trials_use(const struct learner *learner, uint32_t column);

void trials_archive(struct archive *archive, struct learner *learner);

#endif
