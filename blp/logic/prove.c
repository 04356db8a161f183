#include "blp/logic/prove.h"

#include <inttypes.h>

#include "blp/logic/tabling.h"

/* Literals in progress, over all the rules on the way. It bounds the stack. */
enum { DEEPEST_PROOF = 400 };

static bool is_about(const struct blp_atom *fact, const struct blp_atom *pattern)
{
    return pattern->arity == 0 || pattern->args[0].kind == BLP_UNKNOWN ||
           blp_roles_agree(fact->args[0], pattern->args[0]);
}

/* The thing's own fact comes before one about its name. Unknown if things of one name disagree. */
static struct blp_term value_among_roles(const struct blp_facts *facts, const struct blp_atom *atom)
{
    struct blp_term value = {0};
    bool disputed = false;
    struct blp_fact_cursor cursor = blp_facts_seek(facts, atom);
    for (const struct blp_fact *fact; (fact = blp_facts_next(&cursor)) != NULL;) {
        if (blp_atom_compare(&fact->atom, atom) != 0 || !is_about(&fact->atom, atom)) {
            continue;
        }
        if (fact->atom.args[0].role == atom->args[0].role) {
            return fact->value;
        }
        disputed = disputed || (value.kind != BLP_UNKNOWN && !blp_term_equal(value, fact->value));
        value = fact->value;
    }
    return disputed ? (struct blp_term){0} : value;
}

static struct blp_term layer_value(const struct blp_world *world, size_t layer,
                                   const struct blp_atom *atom)
{
    const struct blp_facts *facts = world->layers[layer];
    if (facts == NULL || blp_facts_count(facts) == 0) {
        return (struct blp_term){0};
    }
    return atom->arity > 0 && (facts->has_roles || blp_atom_has_roles(atom))
               ? value_among_roles(facts, atom)
               : blp_facts_value(facts, atom);
}

struct blp_term blp_world_value(const struct blp_world *world, const struct blp_atom *atom)
{
    struct blp_term value = {0};
    for (size_t i = 0; value.kind == BLP_UNKNOWN && i < BLP_WORLD_LAYERS; i++) {
        value = layer_value(world, i, atom);
    }
    return value;
}

void blp_prover_free(struct blp_prover *prover)
{
    blp_tables_free(prover);
    arena_free(&prover->arena);
}

bool blp_prover_spend(struct blp_prover *prover, uint64_t steps)
{
    prover->steps += steps;
    if (prover->steps > prover->max_steps && !prover->failed) {
        prover->failed = true;
        error_set(prover->error, ERROR_LIMIT,
                  "grounding takes more than %" PRIu64 " steps (limits.grounding_steps)",
                  prover->max_steps);
    }
    return !prover->failed;
}

/* A body being proved. */
struct goal {
    struct blp_prover *prover;
    const struct blp_body *body;
    struct blp_term *bindings;
    blp_solution_reader *read;
    void *context;
};

/* How far it has come. */
struct progress {
    uint64_t done;
    uint64_t bound;
};

static bool proceed(const struct goal *goal, struct progress progress);

/* Goes on if the literal holds for these arguments and this value. */
static bool try_match(const struct goal *goal, const struct blp_literal *literal,
                      const struct blp_term *args, struct blp_term value, struct progress progress)
{
    uint64_t added = 0;
    bool holds = args == NULL ||
                 blp_unify(literal->atom.args, args, literal->atom.arity, goal->bindings, &added);
    if (holds && !literal->is_column) {
        holds = literal->comparison == BLP_EQUAL
                    ? value.kind != BLP_UNKNOWN &&
                          blp_unify(&literal->right, &value, 1, goal->bindings, &added)
                    : blp_compare(value, literal->comparison,
                                  blp_resolve(literal->right, goal->bindings));
    }
    progress.bound |= added;
    bool go_on = blp_prover_spend(goal->prover, 1) && (!holds || proceed(goal, progress));
    for (; added != 0; added &= added - 1) {
        goal->bindings[__builtin_ctzll(added)] = (struct blp_term){0};
    }
    return go_on;
}

/* A fact about a name may be hidden for one thing of that name and not for another. */
static bool is_hidden(const struct blp_world *world, size_t layer, const struct blp_atom *fact,
                      const struct blp_atom *pattern)
{
    struct blp_term args[BLP_MAX_ARITY];
    struct blp_atom atom = *fact;
    if (layer > 0 && pattern->args[0].role != BLP_ANY_ROLE) {
        atom.args = memcpy(args, fact->args, fact->arity * sizeof *args);
        args[0].role = pattern->args[0].role;
    }
    for (size_t i = 0; i < layer; i++) {
        if (layer_value(world, i, &atom).kind != BLP_UNKNOWN) {
            return true;
        }
    }
    return false;
}

static bool try_facts(const struct goal *goal, const struct blp_literal *literal,
                      const struct blp_atom *pattern, struct progress progress)
{
    const struct blp_world *world = &goal->prover->world;
    if ((blp_terms_variables(literal->atom.args, literal->atom.arity) & ~progress.bound) == 0) {
        return try_match(goal, literal, NULL, blp_world_value(world, pattern), progress);
    }
    for (size_t layer = 0; layer < BLP_WORLD_LAYERS; layer++) {
        if (world->layers[layer] == NULL || blp_facts_count(world->layers[layer]) == 0) {
            continue;
        }
        struct blp_fact_cursor cursor = blp_facts_seek(world->layers[layer], pattern);
        for (const struct blp_fact *fact; (fact = blp_facts_next(&cursor)) != NULL;) {
            bool go_on = is_about(&fact->atom, pattern)
                             ? is_hidden(world, layer, &fact->atom, pattern) ||
                                   try_match(goal, literal, fact->atom.args, fact->value, progress)
                             : blp_prover_spend(goal->prover, 1);
            if (!go_on) {
                return false;
            }
        }
    }
    return true;
}

static bool try_atom(const struct goal *goal, const struct blp_literal *literal,
                     struct progress progress)
{
    struct blp_term args[BLP_MAX_ARITY];
    struct blp_atom pattern = blp_atom_resolve(&literal->atom, goal->bindings, args);
    if (!try_facts(goal, literal, &pattern, progress)) {
        return false;
    }
    if (literal->predicate == NULL || literal->predicate->clauses.count == 0) {
        return true;
    }
    const struct blp_atoms *answers = blp_answers(goal->prover, literal->predicate, &pattern);
    struct blp_term truth = blp_boolean(true);
    for (size_t i = 0; i < answers->list.count; i++) { /* the list may grow, and move */
        struct blp_atom answer = answers->list.items[i];
        if (blp_world_value(&goal->prover->world, &answer).kind == BLP_UNKNOWN &&
            !try_match(goal, literal, answer.args, truth, progress)) {
            return false;
        }
    }
    return !goal->prover->failed;
}

static bool try_positive(const struct goal *goal, const struct blp_literal *literal,
                         struct progress progress)
{
    if (literal->subject == BLP_OF_ATOM && literal->function == BLP_NO_FUNCTION) {
        return try_atom(goal, literal, progress);
    }
    return try_match(goal, literal, NULL, blp_subject_value(goal->prover, literal, goal->bindings),
                     progress);
}

static bool stop(void *context, struct blp_term *bindings)
{
    (void)context;
    (void)bindings;
    return false;
}

static bool try_literal(const struct goal *goal, const struct blp_literal *literal,
                        struct progress progress)
{
    /* A ground column filters nothing. Whether its random variable exists is settled with the
     * network, where a cycle can be told from a gap, unless an enumeration is relying on it. */
    if (literal->is_column && (literal->binds & ~progress.bound) == 0 &&
        (goal->prover->agenda == NULL || !blp_is_random(literal))) {
        return proceed(goal, progress);
    }
    if (literal->is_column && (literal->binds & ~progress.bound) == 0) {
        struct blp_term args[BLP_MAX_ARITY];
        struct blp_atom atom = blp_atom_resolve(&literal->atom, goal->bindings, args);
        bool exists = blp_world_value(&goal->prover->world, &atom).kind != BLP_UNKNOWN ||
                      blp_answers(goal->prover, literal->predicate, &atom)->list.count > 0;
        return exists ? proceed(goal, progress) : !goal->prover->failed;
    }
    if (!literal->negated) {
        return try_positive(goal, literal, progress);
    }
    struct goal alone = {goal->prover, &(struct blp_body){0}, goal->bindings, stop, NULL};
    bool unproved = try_positive(&alone, literal, (struct progress){0, progress.bound});
    return unproved ? proceed(goal, progress) : !goal->prover->failed;
}

/* Tests first, then atoms that have a known argument, and columns only when nothing else can bind
 * their variables. Zero if the literal cannot run yet. */
static int priority(const struct blp_literal *literal, uint64_t bound)
{
    if ((literal->needs & ~bound) != 0) {
        return 0;
    }
    if ((literal->binds & ~bound) == 0 || literal->subject == BLP_OF_TERM ||
        literal->function != BLP_NO_FUNCTION) {
        return literal->subject == BLP_OF_AGGREGATE ? 5 : 6;
    }
    if (literal->is_column) {
        return 1;
    }
    return literal->subject == BLP_OF_ATOM && (literal->binds & bound) == 0 ? 2 : 3;
}

static bool proceed(const struct goal *goal, struct progress progress)
{
    struct blp_prover *prover = goal->prover;
    size_t best = 0;
    int best_priority = 0;
    for (size_t i = 0; i < goal->body->count; i++) {
        int mine = progress.done >> i & 1 ? 0 : priority(&goal->body->literals[i], progress.bound);
        if (mine > best_priority) {
            best = i;
            best_priority = mine;
        }
    }
    if (best_priority == 0) { /* the body is safe, so nothing is left */
        return goal->read(goal->context, goal->bindings);
    }
    if (prover->depth == DEEPEST_PROOF) {
        prover->failed = true;
        return FAIL(prover->error, ERROR_LIMIT, "rules call each other more than %d literals deep",
                    DEEPEST_PROOF);
    }
    progress.done |= UINT64_C(1) << best;
    prover->depth++;
    bool go_on = try_literal(goal, &goal->body->literals[best], progress);
    prover->depth--;
    return go_on;
}

bool blp_prove(struct blp_prover *prover, const struct blp_body *body, struct blp_term *bindings,
               uint64_t bound, blp_solution_reader *read, void *context)
{
    return !prover->failed && proceed(&(struct goal){prover, body, bindings, read, context},
                                      (struct progress){0, bound});
}

bool blp_prove_clause(struct blp_prover *prover, const struct blp_clause *clause,
                      const struct blp_atom *goal, blp_solution_reader *read, void *context)
{
    struct blp_term bindings[BLP_MAX_VARIABLES];
    memset(bindings, 0, clause->variable_count * sizeof *bindings);
    uint64_t bound = 0;
    return blp_prover_spend(prover, 1) &&
           (!blp_unify(clause->head.args, goal->args, goal->arity, bindings, &bound) ||
            blp_prove(prover, &clause->body, bindings, bound, read, context));
}
