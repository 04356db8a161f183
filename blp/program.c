#include "blp/program.h"

#include "base/text.h"

struct blp_program *blp_program_new(void)
{
    struct blp_program *program = mem_alloc(1, sizeof *program);
    program->threshold = 0.5;
    return program;
}

void blp_program_free(struct blp_program *program)
{
    if (program == NULL) {
        return;
    }
    arena_free(&program->arena);
    free(program->predicates.items);
    index_free(&program->predicate_index);
    free(program->clauses.items);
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
        .name = blp_term_copy(&program->arena, name), .arity = arity, .kind = kind};
    index_add(&program->predicate_index, name.hash, program->predicates.count);
    VEC_PUSH(&program->predicates, added);
    return &program->predicates.items[program->predicates.count - 1];
}

static bool check_body(const struct blp_program *program, const struct blp_clause *clause,
                       struct error *error)
{
    for (size_t i = 0; i < clause->body_count; i++) {
        const struct blp_atom *atom = &clause->body[i];
        if (blp_program_find(program, atom->name, atom->arity) == NULL) {
            return FAIL(error, ERROR_BAD_PROGRAM, "%zu:%zu: %s/%zu is not declared",
                        clause->place.line, clause->place.column, atom->name.text, atom->arity);
        }
    }
    return true;
}

bool blp_program_finish(struct blp_program *program, struct error *error)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        struct blp_clause *clause = &program->clauses.items[i];
        if (!check_body(program, clause, error)) {
            return false;
        }
        blp_table_index(&clause->table, &program->arena);
    }
    return true;
}
