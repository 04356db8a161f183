/* The experimental learner of Jändel, Svenson and Wadströmer: one clause with a binary table that
 * fits every example. When an example contradicts it, the fewest fields that restore the fit are
 * added, ties at random, and none is ever removed. An example costs a pass over the window. */
#ifndef LEARNER_PAPER_CONSISTENT_H
#define LEARNER_PAPER_CONSISTENT_H

#include "learner/learner.h"
#include "learner/window/sample.h"

/* Zero-initialise. */
struct consistent {
    size_t count;
    struct test tests[CONTEXT_MAX_DEPTH];
    bool exhausted; /* no body within the cap fits; each row then follows its majority */
};

/* Takes in the newest example of the window. */
void consistent_learn(struct learner *learner);
/* Takes its first body from the first clause of a starting program. */
void consistent_adopt(struct learner *learner);
/* Counts the table afresh, after a correction. */
void consistent_recount(struct learner *learner);

void consistent_archive(struct archive *archive, struct learner *learner);

#endif
