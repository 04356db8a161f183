#include "daemon/report/clauses.h"

#include "blp/text/print.h"
#include "daemon/report/words.h"

enum { ROWS_SHOWN = 16 };

static double row_p(const struct blp_table *table, size_t row)
{
    return blp_table_row(table, row)[table->outcomes - 1];
}

static bool is_for_target(const struct blp_program *program, const struct blp_clause *clause)
{
    return clause->bayesian && blp_term_equal(clause->head.name, program->target);
}

/* NULL if the target has none. */
static const struct blp_clause *base_clause(const struct blp_program *program)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        if (is_for_target(program, clause) && clause->body.count == 0 && clause->table.rows > 0) {
            return clause;
        }
    }
    return NULL;
}

static double base_rate(const struct blp_program *program)
{
    const struct blp_clause *base = base_clause(program);
    return base != NULL ? row_p(&base->table, 0) : NAN;
}

static void print_outline(struct buffer *out, const struct blp_clause *clause)
{
    buffer_truncate(out, 0);
    blp_print_atom(out, &clause->head, clause->variables);
    for (size_t i = 0; i < clause->body.count; i++) {
        buffer_puts(out, i > 0 ? ", " : clause->bayesian ? " | " : " :- ");
        blp_print_literal(out, &clause->body.literals[i], clause->variables, NULL);
    }
}

/* Its columns in words, or else the literals that only say where it applies. */
static void write_literals(struct json *json, const char *key, const struct blp_clause *clause,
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

/* Null stands for anything. */
static void write_patterns(struct json *json, const struct blp_clause *clause, size_t row)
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

/* How much the row moves the scores, over all the examples that met it. */
static double influence(const struct row_record *records, size_t row)
{
    return records != NULL
               ? ((double)records[row].examples + 1) * fmin(fabs(records[row].shift), 30)
               : -(double)row;
}

static int compare_descending(const void *left, const void *right)
{
    return (*(const double *)left < *(const double *)right) -
           (*(const double *)left > *(const double *)right);
}

/* `records` is NULL for an expert's clause. `base` is NaN where rows do not multiply the odds. */
static void write_rows(struct json *json, const struct blp_clause *clause,
                       const struct row_record *records, double base)
{
    const struct blp_table *table = &clause->table;
    double *ranked = mem_alloc(table->rows, sizeof *ranked);
    for (size_t row = 0; row < table->rows; row++) {
        ranked[row] = influence(records, row);
    }
    mem_sort(ranked, table->rows, sizeof *ranked, compare_descending);
    size_t shown = 0;
    json_begin_array(json, "rows");
    for (size_t row = 0; row < table->rows && shown < ROWS_SHOWN; row++) {
        if (table->rows > ROWS_SHOWN && influence(records, row) < ranked[ROWS_SHOWN - 1]) {
            continue;
        }
        shown++;
        json_begin_object(json, NULL);
        write_patterns(json, clause, row);
        json_number(json, "p", row_p(table, row));
        json_number(json, "odds_factor", exp(blp_logit(row_p(table, row)) - blp_logit(base)));
        if (records != NULL) {
            json_whole(json, "examples", records[row].examples);
            json_whole(json, "anomalies", records[row].anomalies);
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_whole(json, "rows_omitted", table->rows - shown);
    free(ranked);
}

static void write_evidence(struct json *json, const struct reported_column *columns, size_t count)
{
    static const char *const warrants[] = {
        [WARRANT_NONE] = "none", [WARRANT_BET] = "bet", [WARRANT_EXPERT] = "expert"};
    json_begin_array(json, "evidence");
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        json_text(json, "warrant", warrants[columns[i].warrant]);
        json_number(json, "won_at",
                    columns[i].warrant == WARRANT_BET ? (double)columns[i].cleared_at : NAN);
        json_end_object(json);
    }
    json_end_array(json);
}

void clauses_to_json(struct json *json, const struct report *report)
{
    if (report->candidate.model == NULL) {
        json_text(json, "program", NULL);
        return;
    }
    const struct blp_program *program = report->candidate.model->program;
    const struct blp_predicate *target =
        blp_program_find(program, program->target, program->target_arity);
    const struct reported_column *columns = report->columns.items;
    const struct row_record *records = report->rows.items;
    struct buffer text = {0};
    json_begin_object(json, "program");
    json_whole(json, "frozen_at", report->candidate.began);
    json_number(json, "threshold", program->threshold);
    json_number(json, "base_rate", base_rate(program));
    json_begin_array(json, "clauses");
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        bool learned = i + report->learned_clauses >= program->clauses.count;
        if (clause == base_clause(program)) {
            continue;
        }
        print_outline(&text, clause);
        json_begin_object(json, NULL);
        json_text(json, "text", text.data);
        json_bool(json, "learned",
                  learned || (clause->body.count == 0 && is_for_target(program, clause) &&
                              !clause->pinned));
        write_literals(json, "columns", clause, true);
        write_literals(json, "conditions", clause, false);
        bool adds_up = is_for_target(program, clause) && target->rule == BLP_LOG_ODDS;
        write_rows(json, clause, learned ? records : NULL, adds_up ? base_rate(program) : NAN);
        if (learned) {
            write_evidence(json, columns, clause->table.columns);
            columns += clause->table.columns;
            records += clause->table.rows;
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    buffer_free(&text);
}

static bool patterns_equal(const struct blp_pattern *left, const struct blp_pattern *right,
                           size_t count)
{
    bool equal = true;
    for (; equal && count-- > 0; left++, right++) {
        equal = left->kind == right->kind &&
                (left->kind == BLP_MATCH_VALUE
                     ? blp_term_equal(left->value, right->value)
                     : left->kind == BLP_MATCH_ANY || (left->range.low == right->range.low &&
                                                       left->range.high == right->range.high));
    }
    return equal;
}

static size_t find_row(const struct blp_table *table, const struct blp_pattern *patterns)
{
    for (size_t row = 0; row < table->rows; row++) {
        if (patterns_equal(&table->patterns[row * table->columns], patterns, table->columns)) {
            return row;
        }
    }
    return BLP_NO_ROW;
}

static void write_table_change(struct json *json, const struct blp_clause *before,
                               const struct blp_clause *after)
{
    size_t shared = 0;
    size_t moved[2] = {0};
    double largest = 0;
    for (size_t row = 0; row < after->table.rows; row++) {
        size_t old = find_row(&before->table, &after->table.patterns[row * after->table.columns]);
        double change =
            old != BLP_NO_ROW
                ? fabs(blp_logit(row_p(&after->table, row)) - blp_logit(row_p(&before->table, old)))
                : 0;
        shared += old != BLP_NO_ROW;
        if (change > largest) {
            largest = change;
            moved[0] = old;
            moved[1] = row;
        }
    }
    json_whole(json, "rows_added", after->table.rows - shared);
    json_whole(json, "rows_removed", before->table.rows > shared ? before->table.rows - shared : 0);
    if (largest > 0) {
        json_begin_object(json, "largest");
        write_patterns(json, after, moved[1]);
        json_number(json, "before", row_p(&before->table, moved[0]));
        json_number(json, "after", row_p(&after->table, moved[1]));
        json_end_object(json);
    }
}

/* The first clause with the same head and body that has not been paired yet, or NULL. */
static const struct blp_clause *pair_up(const struct blp_clause *clause,
                                        const struct blp_program *other, bool *paired)
{
    struct buffer wanted = {0};
    struct buffer outline = {0};
    const struct blp_clause *twin = NULL;
    print_outline(&wanted, clause);
    for (size_t i = 0; twin == NULL && i < other->clauses.count; i++) {
        print_outline(&outline, &other->clauses.items[i]);
        if (!paired[i] && strcmp(outline.data, wanted.data) == 0 &&
            other->clauses.items[i].table.columns == clause->table.columns) {
            paired[i] = true;
            twin = &other->clauses.items[i];
        }
    }
    buffer_free(&wanted);
    buffer_free(&outline);
    return twin;
}

/* One of the two may be NULL. */
static void write_change(struct json *json, const struct blp_clause *before,
                         const struct blp_clause *after)
{
    const struct blp_clause *clause = after != NULL ? after : before;
    if (clause == NULL || clause->body.count == 0) {
        return;
    }
    struct buffer text = {0};
    print_outline(&text, clause);
    json_begin_object(json, NULL);
    json_text(json, "change", before == NULL ? "added" : after == NULL ? "removed" : "kept");
    json_text(json, "text", text.data);
    write_literals(json, "columns", clause, true);
    if (before != NULL && after != NULL) {
        write_table_change(json, before, after);
    }
    json_end_object(json);
    buffer_free(&text);
}

void changes_to_json(struct json *json, const struct report *report)
{
    if (report->candidate.model == NULL || report->approved.model == NULL) {
        json_text(json, "changes", NULL);
        return;
    }
    const struct blp_program *before = report->approved.model->program;
    const struct blp_program *after = report->candidate.model->program;
    json_begin_object(json, "changes");
    json_number(json, "base_rate_before", base_rate(before));
    json_number(json, "only_candidate_alarms",
                report->comparison.only_candidate / report->comparison.examples);
    json_number(json, "only_approved_alarms",
                report->comparison.only_approved / report->comparison.examples);
    bool *paired = mem_alloc(before->clauses.count, sizeof *paired);
    json_begin_array(json, "clauses");
    for (size_t i = 0; i < after->clauses.count; i++) {
        write_change(json, pair_up(&after->clauses.items[i], before, paired),
                     &after->clauses.items[i]);
    }
    for (size_t i = 0; i < before->clauses.count; i++) {
        write_change(json, paired[i] ? NULL : &before->clauses.items[i], NULL);
    }
    json_end_array(json);
    json_end_object(json);
    free(paired);
}
