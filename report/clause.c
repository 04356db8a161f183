#include "report/clause.h"

#include <math.h>

#include "blp/print.h"
#include "report/words.h"

double clause_row_p(const struct blp_table *table, size_t row)
{
    return blp_table_row(table, row)[table->outcomes - 1];
}

bool clause_is_for_target(const struct blp_program *program, const struct blp_clause *clause)
{
    return clause->bayesian && blp_term_equal(clause->head.name, program->target);
}

const struct blp_clause *clause_of_base_rate(const struct blp_program *program)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        if (clause_is_for_target(program, clause) && clause->body.count == 0 &&
            clause->table.rows > 0) {
            return clause;
        }
    }
    return NULL;
}

double clause_base_rate(const struct blp_program *program)
{
    const struct blp_clause *base = clause_of_base_rate(program);
    return base != NULL ? clause_row_p(&base->table, 0) : NAN;
}

void clause_print_outline(struct buffer *out, const struct blp_clause *clause)
{
    buffer_truncate(out, 0);
    blp_print_atom(out, &clause->head, clause->variables);
    for (size_t i = 0; i < clause->body.count; i++) {
        buffer_puts(out, i > 0 ? ", " : clause->bayesian ? " | " : " :- ");
        blp_print_literal(out, &clause->body.literals[i], clause->variables, NULL);
    }
}

void clause_write_literals(struct json *json, const char *key, const struct blp_clause *clause,
                           bool columns)
{
    struct buffer text = {0};
    json_begin_array(json, key);
    for (size_t i = 0; i < clause->body.count; i++) {
        if (clause->body.literals[i].is_column == columns) {
            buffer_truncate(&text, 0);
            words_for_column(&text, clause, &clause->body.literals[i]);
            json_text(json, NULL, text.data);
        }
    }
    json_end_array(json);
    buffer_free(&text);
}

void clause_write_patterns(struct json *json, const struct blp_clause *clause, size_t row)
{
    const struct blp_pattern *pattern = &clause->table.patterns[row * clause->table.columns];
    struct buffer text = {0};
    json_begin_array(json, "when");
    for (size_t i = 0; i < clause->body.count; i++) {
        if (clause->body.literals[i].is_column) {
            buffer_truncate(&text, 0);
            if (pattern->kind != BLP_MATCH_ANY) {
                words_for_pattern(&text, &clause->body.literals[i], pattern);
            }
            json_text(json, NULL, pattern++->kind != BLP_MATCH_ANY ? text.data : NULL);
        }
    }
    json_end_array(json);
    buffer_free(&text);
}
