#include "blp/check.h"

struct checker {
    const struct blp_program *program;
    const struct blp_clause *clause;
    struct error *error;
};

/* Not counting those inside an aggregate. */
static uint64_t own_variables(const struct blp_literal *literal)
{
    uint64_t right = blp_terms_variables(&literal->right, 1);
    if (literal->subject == BLP_OF_ATOM) {
        return right | blp_terms_variables(literal->atom.args, literal->atom.arity) |
               blp_terms_variables(&literal->owner, 1);
    }
    return right | (literal->subject == BLP_OF_TERM ? blp_terms_variables(&literal->term, 1) : 0);
}

static uint64_t inner_variables(const struct blp_literal *literal)
{
    if (literal->subject != BLP_OF_AGGREGATE) {
        return 0;
    }
    const struct blp_aggregate *aggregate = &literal->aggregate;
    uint64_t variables = blp_terms_variables(aggregate->tuple, aggregate->width);
    for (size_t i = 0; i < aggregate->body.count; i++) {
        const struct blp_literal *inner = &aggregate->body.literals[i];
        variables |= own_variables(inner) | inner_variables(inner);
    }
    return variables;
}

static uint64_t anonymous_variables(const struct blp_clause *clause)
{
    uint64_t variables = 0;
    for (size_t i = 0; i < clause->variable_count; i++) {
        variables |= strcmp(clause->variables[i], "_") == 0 ? UINT64_C(1) << i : 0;
    }
    return variables;
}

/* `outer` has the variables that occur outside any aggregate of this body. */
static void find_modes(const struct blp_clause *clause, struct blp_literal *literal, uint64_t outer)
{
    uint64_t own = own_variables(literal);
    uint64_t right = blp_terms_variables(&literal->right, 1);
    literal->binds = literal->negated ? 0 : own;
    literal->needs = inner_variables(literal) & outer;
    if (literal->function != BLP_NO_FUNCTION) {
        literal->needs = blp_terms_variables(literal->atom.args, literal->atom.arity) |
                         blp_terms_variables(&literal->owner, 1);
        literal->binds &= ~literal->needs;
    }
    if (literal->negated) {
        literal->needs |=
            literal->subject == BLP_OF_ATOM ? own & ~anonymous_variables(clause) : own;
        return;
    }
    literal->needs |= literal->comparison == BLP_EQUAL ? 0 : right;
    if (literal->subject == BLP_OF_TERM) {
        literal->needs |= blp_terms_variables(&literal->term, 1);
    }
}

static bool resolve_body(const struct checker *checker, const struct blp_body *body, uint64_t outer,
                         bool has_table);

static bool resolve_literal(const struct checker *checker, struct blp_literal *literal,
                            uint64_t outer, bool has_table)
{
    /* In `north != X`, the name is a constant unless it is a predicate. */
    if (literal->subject == BLP_OF_ATOM && literal->atom.arity == 0 &&
        literal->right.kind == BLP_VARIABLE &&
        blp_program_find(checker->program, literal->atom.name, 0) == NULL) {
        literal->subject = BLP_OF_TERM; /* the term lies where the atom's name does */
    }
    bool atom = literal->subject == BLP_OF_ATOM;
    literal->predicate =
        atom ? blp_program_find(checker->program, literal->atom.name, literal->atom.arity) : NULL;
    bool valued = literal->subject == BLP_OF_AGGREGATE ||
                  (literal->predicate != NULL && literal->predicate->kind != BLP_LOGICAL);
    literal->is_column =
        has_table && valued && !literal->negated && literal->right.kind != BLP_VARIABLE;
    find_modes(checker->clause, literal, outer);

    if (blp_is_random(literal) && !literal->is_column) {
        return BLP_FAIL_AT(checker->error, literal->place,
                           "%s is Bayesian, so it can only be a column of a table, without 'not' "
                           "or a variable for its value",
                           literal->atom.name.text);
    }
    if (blp_is_random(literal) && literal->comparison != BLP_BARE &&
        literal->comparison <= BLP_UNEQUAL &&
        blp_outcome_of(literal->predicate, literal->right) == SIZE_MAX) {
        return BLP_FAIL_AT(checker->error, literal->place, "that value is not in the domain of %s",
                           literal->atom.name.text);
    }
    if (literal->subject != BLP_OF_AGGREGATE) {
        return true;
    }
    if (!literal->is_column && literal->comparison == BLP_BARE) {
        return BLP_FAIL_AT(checker->error, literal->place,
                           "outside a table, an aggregate must be compared with something");
    }
    return resolve_body(checker, &literal->aggregate.body, outer, false);
}

static bool resolve_body(const struct checker *checker, const struct blp_body *body, uint64_t outer,
                         bool has_table)
{
    for (size_t i = 0; i < body->count; i++) {
        outer |= own_variables(&body->literals[i]);
    }
    for (size_t i = 0; i < body->count; i++) {
        if (!resolve_literal(checker, &body->literals[i], outer, has_table)) {
            return false;
        }
    }
    return true;
}

static uint64_t needs(const struct blp_literal *literal)
{
    return literal->needs |
           (blp_is_random(literal) && !literal->predicate->enumerable ? literal->binds : 0);
}

/* The variables that are bound once every literal that can run has run. */
static uint64_t bind_all(const struct blp_body *body, uint64_t bound)
{
    for (uint64_t before = ~bound; before != bound;) {
        before = bound;
        for (size_t i = 0; i < body->count; i++) {
            bound |= (needs(&body->literals[i]) & ~bound) == 0 ? body->literals[i].binds : 0;
        }
    }
    return bound;
}

/* The variables that something needs and nothing binds. */
static uint64_t unsafe_variables(const struct blp_body *body, uint64_t given, uint64_t wanted)
{
    uint64_t bound = bind_all(body, given);
    uint64_t unsafe = wanted & ~bound;
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        unsafe |= needs(literal) & ~bound;
        if (literal->subject == BLP_OF_AGGREGATE) {
            const struct blp_aggregate *aggregate = &literal->aggregate;
            unsafe |= unsafe_variables(&aggregate->body, literal->needs,
                                       blp_terms_variables(aggregate->tuple, aggregate->width));
        }
    }
    return unsafe;
}

static uint64_t head_variables(const struct blp_clause *clause)
{
    return blp_terms_variables(clause->head.args, clause->head.arity);
}

/* Starts by assuming that every predicate is enumerable, and withdraws that until it holds. */
static void find_enumerable(struct blp_program *program)
{
    for (size_t i = 0; i < program->predicates.count; i++) {
        program->predicates.items[i].enumerable = true;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < program->clauses.count; i++) {
            const struct blp_clause *clause = &program->clauses.items[i];
            struct blp_predicate *head =
                blp_program_find(program, clause->head.name, clause->head.arity);
            if (head->enumerable &&
                unsafe_variables(&clause->body, 0, head_variables(clause)) != 0) {
                head->enumerable = false;
                changed = true;
            }
        }
    }
}

static bool check_safety(struct blp_program *program, const struct blp_clause *clause,
                         struct error *error)
{
    /* A Bayesian clause is only ever asked about a ground atom. */
    uint64_t head = head_variables(clause);
    uint64_t unsafe = unsafe_variables(&clause->body, clause->bayesian ? head : 0, head);
    if (unsafe != 0) {
        return BLP_FAIL_AT(
            error, clause->place,
            "this %s for %s is unsafe: no positive logical atom binds the variable %s",
            clause->bayesian ? "clause" : "rule", clause->head.name.text,
            clause->variables[__builtin_ctzll(unsafe)]);
    }
    for (size_t i = 0; i < clause->body.count; i++) {
        struct blp_literal *literal = &clause->body.literals[i];
        literal->needs = needs(literal);
        if (blp_is_random(literal)) {
            blp_program_find(program, clause->head.name, clause->head.arity)->has_parents = true;
        }
    }
    return true;
}

static void find_functions(const struct blp_clause *clause, const struct blp_body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        struct blp_literal *literal = &body->literals[i];
        const struct blp_atom *atom = &literal->atom;
        if (literal->subject == BLP_OF_AGGREGATE) {
            find_functions(clause, &literal->aggregate.body);
        }
        literal->function =
            literal->subject == BLP_OF_ATOM ? blp_function_of(atom) : BLP_NO_FUNCTION;
        if (literal->function != BLP_NO_FUNCTION && clause->head.arity > 0 &&
            (atom->args[0].kind == BLP_SYMBOL || atom->args[1].kind == BLP_SYMBOL)) {
            literal->owner = clause->head.args[0];
        }
    }
}

bool blp_check_bodies(struct blp_program *program, struct error *error)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        struct checker checker = {program, clause, error};
        find_functions(clause, &clause->body);
        if (!resolve_body(&checker, &clause->body, head_variables(clause), clause->bayesian)) {
            return false;
        }
    }
    find_enumerable(program);
    for (size_t i = 0; i < program->clauses.count; i++) {
        if (!check_safety(program, &program->clauses.items[i], error)) {
            return false;
        }
    }
    return true;
}
