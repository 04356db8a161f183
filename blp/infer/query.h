/* Answers a query in three steps: all proofs, the support network, exact inference. */
#ifndef BLP_INFER_QUERY_H
#define BLP_INFER_QUERY_H

#include "base/buffer.h"
#include "blp/logic/prove.h"

struct blp_limits {
    uint64_t steps; /* of grounding */
    uint64_t cells; /* of inference */
};

struct blp_query {
    const struct blp_program *program;
    /* The first two layers are this query's evidence. The program's facts go in the last. */
    struct blp_world world;
    struct blp_atom atom; /* ground */
    struct blp_limits limits;
    bool hide_atom; /* answer as if it had not been observed */
    bool wants_reasons;
    bool wants_graphviz;
};

/* One ground clause for the queried atom. With hidden parents the figures are expectations. */
struct blp_reason {
    char *clause;
    double probability; /* that its row gives to the highest outcome, such as true */
    double share;       /* of the log-odds; NaN under another rule */
    /* Where one row applied: a bit for each literal that is a column, and the row's pattern for
     * each of those. They are borrowed. */
    uint64_t columns;
    const struct blp_pattern *patterns;
};

/* It borrows the values' text from the program and the world. */
struct blp_answer {
    VEC(struct blp_term) values;
    VEC(double) posterior;
    size_t highest; /* the outcome that ranks highest: true, if the atom is true or false */
    VEC(struct blp_reason) reasons;
    struct buffer graphviz;
};

/* An atom that is not Bayesian has one value, with certainty. Free the answer even on failure. */
bool blp_ask(const struct blp_query *query, struct blp_answer *answer, struct error *error);
void blp_answer_free(struct blp_answer *answer);

/* The program's predicate whose name is nearest, for a message about a misspelt one. */
const char *blp_nearest_predicate(const struct blp_program *program, const char *name);

/* Fails if the program never mentions the atom's predicate, which is then probably misspelt. */
bool blp_check_known(const struct blp_program *program, const struct blp_atom *atom,
                     struct error *error);

#endif
