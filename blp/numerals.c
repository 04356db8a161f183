#include "blp/numerals.h"

static const struct blp_literal *literal_of(const struct blp_clause *clause, size_t column)
{
    const struct blp_literal *literal = clause->body.literals;
    while (!literal->is_column || column-- > 0) {
        literal++;
    }
    return literal;
}

/* Whether they read the same predicates in the same order. */
static bool is_same_field(const struct blp_literal *left, const struct blp_literal *right)
{
    if (left->subject != BLP_OF_AGGREGATE || right->subject != BLP_OF_AGGREGATE) {
        return left->subject == right->subject &&
               (left->subject != BLP_OF_ATOM || blp_term_equal(left->atom.name, right->atom.name));
    }
    bool same = left->aggregate.body.count == right->aggregate.body.count;
    for (size_t i = 0; same && i < left->aggregate.body.count; i++) {
        same = is_same_field(&left->aggregate.body.literals[i], &right->aggregate.body.literals[i]);
    }
    return same;
}

static bool has_row_for(const struct blp_table *table, size_t column, struct blp_term value)
{
    for (size_t row = 0; row < table->rows; row++) {
        const struct blp_pattern *pattern = &table->patterns[row * table->columns + column];
        if (pattern->kind != BLP_MATCH_ANY && blp_pattern_matches(pattern, value)) {
            return true;
        }
    }
    return false;
}

static bool is_code(const struct blp_program *program, const struct blp_literal *field,
                    struct blp_term value)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        for (size_t column = 0; clause->table.rows > 0 && column < clause->table.columns;
             column++) {
            if (is_same_field(literal_of(clause, column), field) &&
                has_row_for(&clause->table, column, value)) {
                return true;
            }
        }
    }
    return false;
}

void blp_read_numeral(const struct blp_clause *clause, size_t column, struct blp_term *value)
{
    struct blp_term number = blp_as_number(*value);
    if (number.kind == BLP_NUMBER &&
        !is_code(clause->program, literal_of(clause, column), *value)) {
        *value = number;
    }
}
