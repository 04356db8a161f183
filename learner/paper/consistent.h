/* The experimental learner of Jändel, Svenson and Wadströmer: one clause with a binary table that
 * fits every example. When an example contradicts it, the fewest fields that restore the fit are
 * added, ties at random, and none is ever removed. An example costs a pass over the window. */
#ifndef LEARNER_PAPER_CONSISTENT_H
#define LEARNER_PAPER_CONSISTENT_H

#include "base/random.h"
#include "learner/expert/domain.h"

/* A number counts as above or below the threshold. If that is NaN, each value counts by itself. */
struct test {
    uint32_t column;
    double threshold;
};

/* Set what it borrows, and zero the rest. */
struct consistent {
    const struct learner_settings *settings;
    const domain *domain;
    struct random *random;
    struct window *window;
    struct model *model;

    size_t count; /* of no account while the model has no clause */
    struct test tests[BLP_MAX_COLUMNS];
    bool exhausted; /* no body within the cap fits; each row then follows its majority */
};

/* Takes in the newest example of the window. */
void consistent_learn(struct consistent *paper);
/* Takes its first body from the first clause of a starting program. */
void consistent_adopt(struct consistent *paper);
/* Counts the table afresh, after a correction. */
void consistent_recount(struct consistent *paper);

void consistent_archive(struct archive *archive, struct consistent *paper);

#endif
