#include "blp/scorer.h"

#include "blp/logic/prove.h"

struct compiled_clause {
    const struct blp_clause *clause;
    double *shifts; /* for each row, its log-odds less the base rate's */
};

struct blp_scorer {
    struct arena arena;
    const struct blp_clause *base;
    double base_log_odds;
    VEC(struct compiled_clause) clauses;
};

static bool is_about_the_situation(const struct blp_atom *atom)
{
    return atom->arity == 1 && blp_term_equal(atom->args[0], blp_variable(0));
}

static bool is_flat(const struct blp_program *program, const struct blp_clause *clause)
{
    for (size_t i = 0; i < clause->body.count; i++) {
        const struct blp_literal *literal = &clause->body.literals[i];
        if (!literal->is_column || literal->subject != BLP_OF_ATOM || blp_is_random(literal) ||
            !is_about_the_situation(&literal->atom)) {
            return false;
        }
    }
    return is_about_the_situation(&clause->head) &&
           blp_term_equal(clause->head.name, program->target);
}

static void compile_shifts(struct blp_scorer *scorer, struct compiled_clause *compiled)
{
    const struct blp_table *table = &compiled->clause->table;
    compiled->shifts = arena_alloc(&scorer->arena, table->rows, sizeof(double));
    for (size_t row = 0; row < table->rows; row++) {
        compiled->shifts[row] = blp_logit(blp_table_row(table, row)[1]) - scorer->base_log_odds;
    }
}

struct blp_scorer *blp_scorer_new(const struct blp_program *program)
{
    const struct blp_predicate *target = blp_program_find(program, program->target, 1);
    struct blp_scorer *scorer = mem_alloc(1, sizeof *scorer);
    bool flat = target != NULL && target->rule == BLP_LOG_ODDS && target->domain == NULL &&
                blp_facts_count(&program->facts) == 0;
    for (size_t i = 0; flat && i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        flat = is_flat(program, clause);
        if (scorer->base != NULL || clause->body.count > 0 || clause->table.rows == 0) {
            VEC_PUSH(&scorer->clauses, (struct compiled_clause){.clause = clause});
        } else {
            scorer->base_log_odds = blp_logit(blp_table_row(&clause->table, 0)[1]);
            scorer->base = clause;
        }
    }
    if (!flat || scorer->base == NULL || isinf(scorer->base_log_odds)) {
        blp_scorer_free(scorer);
        return NULL;
    }
    for (size_t i = 0; i < scorer->clauses.count; i++) {
        compile_shifts(scorer, &scorer->clauses.items[i]);
    }
    return scorer;
}

void blp_scorer_free(struct blp_scorer *scorer)
{
    if (scorer != NULL) {
        arena_free(&scorer->arena);
        free(scorer->clauses.items);
        free(scorer);
    }
}

static size_t match(const struct blp_clause *clause, blp_input_reader *read, const void *situation)
{
    struct blp_term values[BLP_MAX_COLUMNS];
    for (size_t column = 0; column < clause->body.count; column++) {
        const struct blp_literal *literal = &clause->body.literals[column];
        values[column] = blp_column_value(literal, read(situation, literal->atom.name.text));
    }
    return blp_table_match(&clause->table, values);
}

double blp_scorer_score(const struct blp_scorer *scorer, blp_input_reader *read,
                        const void *situation)
{
    double log_odds = scorer->base_log_odds;
    for (size_t i = 0; i < scorer->clauses.count; i++) {
        const struct compiled_clause *compiled = &scorer->clauses.items[i];
        size_t row = match(compiled->clause, read, situation);
        log_odds += row != BLP_NO_ROW ? compiled->shifts[row] : 0;
    }
    return blp_sigmoid(log_odds);
}

void blp_scorer_explain(const struct blp_scorer *scorer, blp_input_reader *read,
                        const void *situation, blp_match_reader *note, void *context)
{
    note(context, scorer->base, blp_table_row(&scorer->base->table, 0)[1], scorer->base_log_odds);
    for (size_t i = 0; i < scorer->clauses.count; i++) {
        const struct compiled_clause *compiled = &scorer->clauses.items[i];
        size_t row = match(compiled->clause, read, situation);
        if (row != BLP_NO_ROW) {
            note(context, compiled->clause, blp_table_row(&compiled->clause->table, row)[1],
                 compiled->shifts[row]);
        }
    }
}
