/* Takes an entity out of everything that the learner remembers. What it taught about other fields
 * stays in their tables, and no error budget is refunded. */
#ifndef LEARNER_ERASE_FORGET_H
#define LEARNER_ERASE_FORGET_H

#include "learner/learner.h"
#include "learner/state.h"
#include "situation/erasure.h"

struct forgotten {
    uint64_t facts; /* of the knowledge base */
    uint64_t rows;  /* of the live tables */
    uint64_t fields;
};

/* Adds to `forgotten`. It fails if the name is a word of the language, which a frozen model cannot
 * do without; the learner must then be discarded. */
bool learner_forget(struct learner *learner, const struct erasure *erasure,
                    struct forgotten *forgotten, struct learner_news *news, struct error *error);

#endif
