#include "blp/infer/query.h"

#include "base/text.h"
#include "blp/infer/explain.h"
#include "blp/infer/graphviz.h"

const char *blp_nearest_predicate(const struct blp_program *program, const char *name)
{
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < program->predicates.count; i++) {
        nearest_offer(&nearest, program->predicates.items[i].name.text);
    }
    return nearest.best != NULL ? nearest.best : "none";
}

static bool note_proof(void *proved, struct blp_term *bindings)
{
    (void)bindings;
    *(bool *)proved = true;
    return false;
}

static bool is_mentioned(const struct blp_world *world, const struct blp_atom *atom)
{
    for (size_t i = 0; i < BLP_WORLD_LAYERS; i++) {
        if (world->layers[i] != NULL && blp_facts_mention(world->layers[i], atom)) {
            return true;
        }
    }
    return false;
}

static bool body_mentions(const struct blp_body *body, const struct blp_atom *atom)
{
    bool found = false;
    for (size_t i = 0; !found && i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        found = literal->subject == BLP_OF_AGGREGATE
                    ? body_mentions(&literal->aggregate.body, atom)
                    : literal->subject == BLP_OF_ATOM && literal->atom.arity == atom->arity &&
                          blp_term_equal(literal->atom.name, atom->name);
    }
    return found;
}

bool blp_check_known(const struct blp_program *program, const struct blp_atom *atom,
                     struct error *error)
{
    bool known = blp_program_find(program, atom->name, atom->arity) != NULL ||
                 blp_facts_mention(&program->facts, atom);
    for (size_t i = 0; !known && i < program->clauses.count; i++) {
        known = body_mentions(&program->clauses.items[i].body, atom);
    }
    return known ||
           FAIL(error, ERROR_BAD_REQUEST,
                "the program has no predicate %.80s/%zu; the nearest name is %s", atom->name.text,
                atom->arity, blp_nearest_predicate(program, atom->name.text));
}

static bool ask_logic(const struct blp_query *query, struct blp_prover *prover,
                      const struct blp_predicate *predicate, struct blp_answer *answer)
{
    const struct blp_atom *atom = &query->atom;
    if (!is_mentioned(&prover->world, atom) &&
        !blp_check_known(query->program, atom, prover->error)) {
        return false;
    }
    struct blp_term value = blp_world_value(&prover->world, atom);
    if (value.kind == BLP_UNKNOWN && (predicate == NULL || predicate->kind == BLP_LOGICAL)) {
        struct blp_literal literal = {.atom = *atom, .predicate = predicate};
        bool proved = false;
        blp_prove(prover, &(struct blp_body){&literal, 1}, NULL, 0, note_proof, &proved);
        value = blp_boolean(proved);
    }
    bool truth = blp_term_equal(value, blp_boolean(true));
    if (truth || blp_term_equal(value, blp_boolean(false))) {
        VEC_PUSH(&answer->values, blp_boolean(false));
        VEC_PUSH(&answer->posterior, !truth);
        value = blp_boolean(true);
    }
    answer->highest = answer->values.count;
    VEC_PUSH(&answer->values, value);
    VEC_PUSH(&answer->posterior, answer->highest == 0 || truth);
    return !prover->failed;
}

static bool ask_network(const struct blp_query *query, const struct blp_network *network,
                        struct blp_answer *answer, struct error *error)
{
    const struct blp_node *node = &network->nodes.items[0];
    if (node->count == 0 && node->observed == BLP_NONE) {
        blp_blame_node(network, 0, "no clause applies to ",
                       ": no body can be proved with all its Bayesian atoms", ERROR_BAD_REQUEST,
                       error);
        return false;
    }
    struct blp_combiner combiner = blp_combiner_for(node->predicate);
    answer->highest = blp_ranked(&combiner, combiner.outcomes - 1);
    for (size_t i = 0; i < combiner.outcomes; i++) {
        VEC_PUSH(&answer->values, blp_outcome_value(node->predicate, i));
        VEC_PUSH(&answer->posterior, 0);
    }
    struct blp_solution solution;
    bool solved = blp_solve(&solution, network, query->limits.cells, BLP_POSTERIOR_ONLY,
                            answer->posterior.items, error);
    blp_solution_free(&solution);
    if (solved && query->wants_graphviz) {
        blp_print_graphviz(&answer->graphviz, network);
    }
    return solved &&
           (!query->wants_reasons || blp_find_reasons(network, query->limits.cells, answer, error));
}

bool blp_ask(const struct blp_query *query, struct blp_answer *answer, struct error *error)
{
    *answer = (struct blp_answer){0};
    struct blp_prover prover = {
        .world = query->world, .max_steps = query->limits.steps, .error = error};
    prover.world.layers[BLP_WORLD_LAYERS - 1] = &query->program->facts;
    const struct blp_predicate *predicate =
        blp_program_find(query->program, query->atom.name, query->atom.arity);
    struct blp_network network = {0};
    bool good = predicate == NULL || predicate->kind != BLP_BAYESIAN
                    ? ask_logic(query, &prover, predicate, answer)
                    : blp_network_build(&network, query->program, &prover, &query->atom,
                                        query->hide_atom) &&
                          ask_network(query, &network, answer, error);
    blp_network_free(&network);
    blp_prover_free(&prover);
    return good;
}

void blp_answer_free(struct blp_answer *answer)
{
    for (size_t i = 0; i < answer->reasons.count; i++) {
        free(answer->reasons.items[i].clause);
    }
    free(answer->reasons.items);
    free(answer->values.items);
    free(answer->posterior.items);
    buffer_free(&answer->graphviz);
    *answer = (struct blp_answer){0};
}
