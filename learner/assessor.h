/* A program with all that it needs to score a situation. It does not change, so threads may share
 * it. */
#ifndef LEARNER_ASSESSOR_H
#define LEARNER_ASSESSOR_H

#include "blp/infer/query.h"
#include "blp/scorer.h"
#include "features/history.h"
#include "situation/knowledge.h"
#include "situation/situation.h"

struct assessor {
    struct blp_program *program;
    struct blp_scorer *scorer; /* NULL if the program has no fast path */
    struct knowledge *knowledge;
    struct past past;
};

/* Takes over the program, and shares the rest. */
struct assessor assessor_new(struct blp_program *program, struct knowledge *knowledge,
                             const struct past *past);
void assessor_free(struct assessor *assessor);

/* Whether the situation can do without the engine. */
bool assessor_is_fast(const struct assessor *assessor, const struct situation *situation);
/* Scores a plain situation without the engine. False if it takes the engine. */
bool assessor_score_fast(const struct assessor *assessor, const struct situation *situation,
                         double *p);

/* Completes `query`, which has its limits and wishes, and answers it in the situation's world. If
 * its atom has no name, it asks about the target. The answer's text is in `arena`. */
bool assessor_ask(const struct assessor *assessor, const struct situation *situation,
                  struct blp_query query, struct blp_answer *answer, struct arena *arena,
                  struct error *error);

#endif
