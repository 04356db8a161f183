#include "blp/program.h"

#include <strings.h>

#include "blp/check.h"

struct blp_program *blp_program_new(void)
{
    struct blp_program *program = mem_alloc(1, sizeof *program);
    program->threshold = BLP_DEFAULT_THRESHOLD;
    return program;
}

void blp_program_free(struct blp_program *program)
{
    if (program == NULL) {
        return;
    }
    for (size_t i = 0; i < program->predicates.count; i++) {
        free(program->predicates.items[i].clauses.items);
    }
    arena_free(&program->arena);
    free(program->predicates.items);
    index_free(&program->predicate_index);
    free(program->clauses.items);
    free(program->dynamic.items);
    blp_facts_free(&program->facts);
    free(program);
}

struct blp_predicate *blp_program_find(const struct blp_program *program, struct blp_term name,
                                       size_t arity)
{
    struct index_cursor cursor = index_find(&program->predicate_index, name.hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        struct blp_predicate *predicate = &program->predicates.items[at];
        if (predicate->arity == arity && blp_term_equal(predicate->name, name)) {
            return predicate;
        }
    }
    return NULL;
}

struct blp_predicate *blp_program_declare(struct blp_program *program, struct blp_term name,
                                          size_t arity, enum blp_predicate_kind kind)
{
    struct blp_predicate *known = blp_program_find(program, name, arity);
    if (known != NULL) {
        return known;
    }
    struct blp_predicate added = {
        .name = blp_term_copy(&program->arena, name), .arity = arity, .kind = kind, .outcomes = 2};
    index_add(&program->predicate_index, name.hash, program->predicates.count);
    VEC_PUSH(&program->predicates, added);
    return &program->predicates.items[program->predicates.count - 1];
}

/* A measure needs no declaration. */
static void declare_measures(struct blp_program *program, const struct blp_body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        if (literal->subject == BLP_OF_AGGREGATE) {
            declare_measures(program, &literal->aggregate.body);
        } else if (literal->subject == BLP_OF_ATOM && blp_is_measure(literal->atom.name)) {
            blp_program_declare(program, literal->atom.name, literal->atom.arity, BLP_INPUT);
        }
    }
}

bool blp_program_finish(struct blp_program *program, struct error *error)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        declare_measures(program, &program->clauses.items[i].body);
    }
    for (size_t i = 0; i < program->predicates.count; i++) {
        program->predicates.items[i].clauses.count = 0;
    }
    for (size_t i = 0; i < program->clauses.count; i++) {
        struct blp_clause *clause = &program->clauses.items[i];
        clause->program = program;
        VEC_PUSH(&blp_program_find(program, clause->head.name, clause->head.arity)->clauses,
                 clause);
    }
    return blp_check_bodies(program, error) && blp_check_strata(program, error) &&
           blp_check_tables(program, error);
}

struct blp_term blp_outcome_value(const struct blp_predicate *predicate, size_t outcome)
{
    return predicate->domain != NULL ? predicate->domain[outcome] : blp_boolean(outcome == 1);
}

size_t blp_outcome_of(const struct blp_predicate *predicate, struct blp_term value)
{
    for (size_t outcome = 0; outcome < predicate->outcomes; outcome++) {
        if (blp_term_equal(blp_outcome_value(predicate, outcome), value)) {
            return outcome;
        }
    }
    return SIZE_MAX;
}

struct blp_combiner blp_combiner_for(const struct blp_predicate *predicate)
{
    struct blp_term last = blp_outcome_value(predicate, predicate->outcomes - 1);
    bool ends_off = predicate->outcomes == 2 && last.kind == BLP_SYMBOL &&
                    (strcasecmp(last.text, "false") == 0 || strcasecmp(last.text, "no") == 0);
    return (struct blp_combiner){predicate->rule, predicate->outcomes, ends_off, NULL};
}
