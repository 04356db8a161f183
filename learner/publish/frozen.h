/* A numbered model, which never changes. Any thread may hold and release one. */
#ifndef LEARNER_PUBLISH_FROZEN_H
#define LEARNER_PUBLISH_FROZEN_H

#include "blp/infer/query.h"
#include "features/evaluator.h"
#include "features/reader.h"

struct frozen {
    atomic_size_t holders;
    uint64_t number;
    struct blp_program *program;
    struct evaluator evaluator;
};

/* Takes over the program. */
struct frozen *frozen_new(uint64_t number, struct blp_program *program);

/* Both allow NULL. */
struct frozen *frozen_hold(struct frozen *frozen);
void frozen_release(struct frozen *frozen);

/* Asks the engine. `query` has the limits and what it is to give. If its atom has no name, it is
 * about the target. */
bool frozen_ask(const struct frozen *frozen, struct reader *reader, struct blp_query query,
                struct blp_answer *answer, struct error *error);

/* A score, and how it came about. Free `answer` even on failure. */
struct evaluation {
    double p;
    struct blp_term *values; /* the evaluator's, in the arena; NULL if it took the engine */
    size_t *rows;
    struct blp_answer answer; /* the engine's */
};

/* With the evaluator if that can do it, or else by frozen_ask. */
bool frozen_evaluate(const struct frozen *frozen, struct reader *reader, struct blp_query query,
                     struct arena *arena, struct evaluation *evaluation, struct error *error);

/* NaN if the observation cannot be scored. */
double frozen_score(const struct frozen *frozen, const struct observation *observation,
                    const struct world *world, struct blp_limits limits, struct arena *arena);

/* Replaces the model, which may be NULL, if the name is in it. It fails if the name is a word of
 * the language. */
bool frozen_forget(struct frozen **frozen, const struct erasure *erasure, struct error *error);

/* `*frozen` may be NULL. */
void frozen_archive(struct archive *archive, struct frozen **frozen);

#endif
