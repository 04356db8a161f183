/* How the candidate differs from the approved model. */
#include "report/clause.h"
#include "report/sections.h"

static bool patterns_equal(const struct blp_pattern *left, const struct blp_pattern *right,
                           size_t count)
{
    bool equal = true;
    for (; equal && count-- > 0; left++, right++) {
        const struct blp_term *values = NULL;
        size_t named = blp_pattern_values(left, &values);
        equal = left->kind == right->kind &&
                named == blp_pattern_values(right, &(const struct blp_term *){NULL}) &&
                (left->kind != BLP_MATCH_RANGE ||
                 (left->range.low == right->range.low && left->range.high == right->range.high));
        for (size_t i = 0; equal && i < named; i++) {
            equal = blp_pattern_matches(right, values[i]);
        }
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
        double change = old != BLP_NO_ROW ? fabs(blp_logit(clause_row_p(&after->table, row)) -
                                                 blp_logit(clause_row_p(&before->table, old)))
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
        clause_write_patterns(json, after, moved[1]);
        json_number(json, "before", clause_row_p(&before->table, moved[0]));
        json_number(json, "after", clause_row_p(&after->table, moved[1]));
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
    clause_print_outline(&wanted, clause);
    for (size_t i = 0; twin == NULL && i < other->clauses.count; i++) {
        clause_print_outline(&outline, &other->clauses.items[i]);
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
    clause_print_outline(&text, clause);
    json_begin_object(json, NULL);
    json_text(json, "change", before == NULL ? "added" : after == NULL ? "removed" : "kept");
    json_text(json, "text", text.data);
    clause_write_literals(json, "columns", clause, true);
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
    json_number(json, "base_rate_before", clause_base_rate(before));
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
