#include "blp/check.h"
#include "blp/print.h"

static const double SUM_TOLERANCE = 1e-6;
/* Larger tables are checked for gaps when a query meets one. */
enum { MOST_COMBINATIONS = 4096 };

struct columns {
    const struct blp_literal *at[BLP_MAX_COLUMNS];
    size_t count;
};

static struct blp_place row_place(const struct blp_clause *clause, size_t row)
{
    return clause->table.lines != NULL ? (struct blp_place){clause->table.lines[row], 1}
                                       : clause->place;
}

/* A single probability was read as that of true, but here it is that of the only value. */
static void keep_written_probabilities(struct blp_table *table)
{
    for (size_t row = 0; row < table->rows; row++) {
        table->probabilities[row] = blp_table_row(table, row)[1];
    }
    table->outcomes = 1;
    table->abridged = false;
}

static bool check_shape(const struct blp_predicate *head, struct blp_clause *clause,
                        const struct columns *columns, struct error *error)
{
    struct blp_table *table = &clause->table;
    if (table->rows == 0) {
        table->columns = columns->count;
        table->outcomes = head->outcomes;
    }
    if (table->abridged && head->outcomes == 1) {
        keep_written_probabilities(table);
    }
    if (table->columns != columns->count) {
        return BLP_FAIL_AT(error, row_place(clause, 0),
                           "the rows have %zu values before ':', but the body has %zu columns; "
                           "an atom has one only if it is Bayesian or declared as an input",
                           table->columns, columns->count);
    }
    if (table->outcomes != head->outcomes || (table->abridged && head->domain != NULL)) {
        return BLP_FAIL_AT(error, row_place(clause, 0),
                           "each row needs %zu probabilities, one for each value of %s",
                           head->outcomes, head->name.text);
    }
    return true;
}

static bool value_can_occur(const struct blp_literal *column, struct blp_term value)
{
    if (column->comparison != BLP_BARE) {
        return value.kind == BLP_UNKNOWN || blp_term_equal(value, blp_boolean(true)) ||
               blp_term_equal(value, blp_boolean(false));
    }
    return !blp_is_random(column) || blp_outcome_of(column->predicate, value) != SIZE_MAX;
}

static bool can_occur(const struct blp_literal *column, const struct blp_pattern *pattern)
{
    const struct blp_term *values = NULL;
    bool can = true;
    for (size_t i = blp_pattern_values(pattern, &values); can && i > 0; i--) {
        can = value_can_occur(column, values[i - 1]);
    }
    return can;
}

static bool check_row(const struct blp_clause *clause, const struct columns *columns, size_t row,
                      struct error *error)
{
    const struct blp_table *table = &clause->table;
    double sum = 0;
    for (size_t outcome = 0; outcome < table->outcomes; outcome++) {
        sum += blp_table_row(table, row)[outcome];
    }
    if (!(fabs(sum - 1) <= SUM_TOLERANCE)) {
        return BLP_FAIL_AT(error, row_place(clause, row), "this row of %s sums to %.9g, not to 1",
                           clause->head.name.text, sum);
    }
    for (size_t i = 0; i < columns->count; i++) {
        const struct blp_pattern *pattern = &table->patterns[row * table->columns + i];
        if (!can_occur(columns->at[i], pattern)) {
            struct buffer text = {0};
            blp_print_term(&text, pattern->value, NULL);
            buffer_puts(&text, " is not a value of ");
            blp_print_literal(&text, columns->at[i], clause->variables, NULL);
            error_set(error, ERROR_BAD_PROGRAM, "%s", text.data);
            buffer_free(&text);
            return FAIL_AT(error, "%zu:1", row_place(clause, row).line);
        }
    }
    return true;
}

static bool check_coverage(const struct blp_clause *clause, const struct columns *columns,
                           struct error *error)
{
    size_t combinations = 1;
    for (size_t i = 0; i < columns->count; i++) {
        if (!blp_is_random(columns->at[i]) || columns->at[i]->comparison != BLP_BARE ||
            (combinations *= columns->at[i]->predicate->outcomes) > MOST_COMBINATIONS) {
            return true;
        }
    }
    struct blp_term values[BLP_MAX_COLUMNS];
    for (size_t combination = 0; combination < combinations; combination++) {
        for (size_t i = columns->count, rest = combination; i-- > 0;) {
            const struct blp_predicate *parent = columns->at[i]->predicate;
            values[i] = blp_outcome_value(parent, rest % parent->outcomes);
            rest /= parent->outcomes;
        }
        if (blp_table_match(&clause->table, values) == BLP_NO_ROW) {
            blp_complain_of_gap(clause, values, error);
            return FAIL_AT(error, "%zu:%zu", clause->place.line, clause->place.column);
        }
    }
    return true;
}

static bool check_table(struct blp_program *program, struct blp_clause *clause, struct error *error)
{
    const struct blp_predicate *head =
        blp_program_find(program, clause->head.name, clause->head.arity);
    struct columns columns = {.count = 0};
    for (size_t i = 0; i < clause->body.count; i++) {
        if (clause->body.literals[i].is_column) {
            columns.at[columns.count++] = &clause->body.literals[i];
        }
    }
    bool good = check_shape(head, clause, &columns, error);
    for (size_t row = 0; good && row < clause->table.rows; row++) {
        good = check_row(clause, &columns, row, error);
    }
    if (good && clause->table.index == NULL) {
        blp_table_index(&clause->table, &program->arena);
    }
    return good && (head->rule == BLP_LOG_ODDS || check_coverage(clause, &columns, error));
}

bool blp_check_tables(struct blp_program *program, struct error *error)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        struct blp_clause *clause = &program->clauses.items[i];
        if (clause->bayesian && !check_table(program, clause, error)) {
            return false;
        }
    }
    return true;
}
