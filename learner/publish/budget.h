/* A sample of recent traffic, labelled or not. Where few items get labels, only this can say how
 * many alarms a threshold would raise. */
#ifndef LEARNER_PUBLISH_BUDGET_H
#define LEARNER_PUBLISH_BUDGET_H

#include "features/observation.h"
#include "learner/example/selection.h"
#include "learner/publish/publish.h"

struct sampled {
    char *id;
    struct buffer body, features;
};

/* Set what it borrows, and zero the rest. */
struct budget {
    const struct publisher *live;
    const struct world *world;
    bool is_selective;       /* few observations get labels; its owner sets it */
    uint64_t typical, novel; /* examples that did not stand out, and that were picked as novel */

    VEC(struct sampled) sample; /* oldest first */
    size_t bytes;
};

void budget_note_example(struct budget *budget, const struct selection *selection);

/* The share of the traffic that may raise an alarm. A site that has begun from novel items has
 * nothing to measure a false rate on at first, so until it does, the limit on that rate is a budget
 * too. */
double budget_share(const struct budget *budget);

/* Whether the observation with this place in the stream is for the sample. */
bool budget_samples(uint64_t position);

void budget_add(struct budget *budget, const char *id, const struct buffer *body,
                const struct buffer *features);

/* Whether the sample, and not the examples, says what the budget allows. */
bool budget_rules(const struct budget *budget);

/* For the live program. */
struct alarm_floor budget_floor(const struct budget *budget);

void budget_forget(struct budget *budget, const struct erasure *erasure);
void budget_free(struct budget *budget);
void budget_archive(struct archive *archive, struct budget *budget);

#endif
