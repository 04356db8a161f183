/* A numbered model, kept to be measured on examples. Zero-initialise for none. */
#ifndef LEARNER_MONITOR_FROZEN_H
#define LEARNER_MONITOR_FROZEN_H

#include "learner/learner.h"

struct frozen {
    uint64_t number;
    uint64_t born; /* examples learned when it was frozen */
    struct blp_program *program;
    struct blp_scorer *scorer;
};

/* The live program, which has just been given its number. */
struct frozen frozen_now(const struct learner *learner);
void frozen_free(struct frozen *frozen);

/* NaN if the situation cannot be scored. It must have been stamped with its history. */
double frozen_score(const struct frozen *frozen, const struct learner *learner,
                    const struct situation *situation);

void frozen_archive(struct archive *archive, struct frozen *frozen);

#endif
