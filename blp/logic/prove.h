/* All proofs of a body, from facts and stratified rules.
 *
 * Proof is top-down, so only what the question touches is computed. Every call of a predicate with
 * rules is tabled, so recursion ends. */
#ifndef BLP_LOGIC_PROVE_H
#define BLP_LOGIC_PROVE_H

#include "blp/logic/atoms.h"
#include "blp/program.h"

enum { BLP_WORLD_LAYERS = 4 };

/* What is known, most specific first: an atom has the value of the first layer that holds it.
 * Unused layers are NULL. */
struct blp_world {
    const struct blp_facts *layers[BLP_WORLD_LAYERS];
};

/* A fact holds of the thing that its first argument names. Its other arguments match by name alone,
 * so a rule can ask whether the sender is the receiver. */
struct blp_term blp_world_value(const struct blp_world *world, const struct blp_atom *atom);

/* Set the first three members and zero the rest. One thread owns a prover, and the world must not
 * change while it lives. */
struct blp_prover {
    struct blp_world world;
    uint64_t max_steps;
    struct error *error;

    bool failed; /* sticky */
    uint64_t steps;
    size_t depth;
    struct arena arena;
    struct blp_atoms calls;
    VEC(struct blp_call *) tables; /* by call */
    struct blp_agenda *agenda;
};

void blp_prover_free(struct blp_prover *prover);

/* Counts work against the limit. False once the prover has failed. */
bool blp_prover_spend(struct blp_prover *prover, uint64_t steps);

/* Called for each solution. Returning false stops the search. */
typedef bool blp_solution_reader(void *context, struct blp_term *bindings);

/* Free variables are unknown in `bindings`, which are left as they were. False if the search was
 * stopped or has failed. */
bool blp_prove(struct blp_prover *prover, const struct blp_body *body, struct blp_term *bindings,
               uint64_t bound, blp_solution_reader *read, void *context);
/* The same for the bodies of the clauses whose heads match `goal`. */
bool blp_prove_clause(struct blp_prover *prover, const struct blp_clause *clause,
                      const struct blp_atom *goal, blp_solution_reader *read, void *context);

/* The value of a literal's subject, whose variables from outside are bound. */
struct blp_term blp_subject_value(struct blp_prover *prover, const struct blp_literal *literal,
                                  struct blp_term *bindings);
/* What a column shows for its subject's value: that value, or the truth of its comparison. */
struct blp_term blp_column_value(const struct blp_literal *literal, struct blp_term subject);

#endif
