/* A numbered model, which never changes. Any thread may hold and release one. */
#ifndef LEARNER_PUBLISH_FROZEN_H
#define LEARNER_PUBLISH_FROZEN_H

#include <stdatomic.h>

#include "learner/learner.h"

struct frozen {
    atomic_size_t holders;
    uint64_t number;
    struct blp_program *program;
    struct blp_scorer *scorer;
};

/* Takes over the program. */
struct frozen *frozen_new(uint64_t number, struct blp_program *program);
/* The live program, which has just been given its number. */
struct frozen *frozen_now(const struct learner *learner);
/* Both allow NULL. */
struct frozen *frozen_hold(struct frozen *frozen);
void frozen_release(struct frozen *frozen);

/* NaN if the situation cannot be scored. It must have been stamped with its history. */
double frozen_score(const struct frozen *frozen, const struct learner *learner,
                    const struct situation *situation);
/* `*frozen` may be NULL. */
void frozen_archive(struct archive *archive, struct frozen **frozen);

#endif
