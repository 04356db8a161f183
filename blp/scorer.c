#include "blp/scorer.h"

struct compiled_clause {
    const struct blp_clause *clause;
    double *shifts; /* for each row, its log-odds less the base rate's */
};

struct blp_scorer {
    struct arena arena;
    double base_log_odds;
    VEC(struct compiled_clause) clauses;
};

static bool is_about_the_situation(const struct blp_atom *atom)
{
    return atom->arity == 1 && blp_term_equal(atom->args[0], blp_variable(0));
}

static bool is_flat(const struct blp_program *program, const struct blp_clause *clause)
{
    for (size_t i = 0; i < clause->body_count; i++) {
        const struct blp_atom *atom = &clause->body[i];
        if (!is_about_the_situation(atom) ||
            blp_program_find(program, atom->name, 1)->kind != BLP_INPUT) {
            return false;
        }
    }
    return is_about_the_situation(&clause->head);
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
    struct blp_scorer *scorer = mem_alloc(1, sizeof *scorer);
    size_t base_rates = 0;
    bool flat = true;
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        if (!blp_term_equal(clause->head.name, program->target)) {
            continue;
        }
        flat = flat && is_flat(program, clause);
        if (clause->body_count > 0) {
            VEC_PUSH(&scorer->clauses, (struct compiled_clause){.clause = clause});
        } else if (clause->table.rows > 0) {
            scorer->base_log_odds = blp_logit(blp_table_row(&clause->table, 0)[1]);
            base_rates++;
        }
    }
    if (!flat || base_rates != 1 || isinf(scorer->base_log_odds)) {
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

double blp_scorer_score(const struct blp_scorer *scorer, blp_input_reader *read,
                        const void *situation)
{
    double log_odds = scorer->base_log_odds;
    struct blp_term values[BLP_MAX_COLUMNS];
    for (size_t i = 0; i < scorer->clauses.count; i++) {
        const struct compiled_clause *compiled = &scorer->clauses.items[i];
        const struct blp_clause *clause = compiled->clause;
        for (size_t column = 0; column < clause->body_count; column++) {
            values[column] = read(situation, clause->body[column].name.text);
        }
        size_t row = blp_table_match(&clause->table, values);
        log_odds += row != BLP_NO_ROW ? compiled->shifts[row] : 0;
    }
    return blp_sigmoid(log_odds);
}
