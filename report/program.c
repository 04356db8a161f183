/* The clauses of the candidate and of the approved model, for an operator. */
#include "report/clause.h"
#include "report/extremes.h"
#include "report/sections.h"

enum { ROWS_SHOWN = 16 };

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

/* `records` is NULL where nothing was counted. `base` is NaN where rows do not multiply the odds.
 */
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
        clause_write_patterns(json, clause, row);
        json_number(json, "p", clause_row_p(table, row));
        json_number(json, "odds_factor",
                    exp(blp_logit(clause_row_p(table, row)) - blp_logit(base)));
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

/* The last `learned_clauses` are the candidate's, whose rows have been counted. */
static void write_program(struct json *json, const struct blp_program *program,
                          const struct report *report, size_t learned_clauses)
{
    const struct blp_predicate *target =
        blp_program_find(program, program->target, program->target_arity);
    const struct reported_column *columns = report->columns.items;
    const struct row_record *records = report->rows.items;
    struct buffer text = {0};
    json_number(json, "threshold", program->threshold);
    json_number(json, "base_rate", clause_base_rate(program));
    json_begin_array(json, "clauses");
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        bool learned = i + learned_clauses >= program->clauses.count;
        if (clause == clause_of_base_rate(program)) {
            continue;
        }
        clause_print_outline(&text, clause);
        json_begin_object(json, NULL);
        json_text(json, "text", text.data);
        if (report->candidate.model != NULL && program == report->candidate.model->program) {
            json_bool(json, "learned",
                      learned || (clause->body.count == 0 &&
                                  clause_is_for_target(program, clause) && !clause->pinned));
        }
        clause_write_literals(json, "columns", clause, true);
        clause_write_literals(json, "conditions", clause, false);
        bool adds_up = clause_is_for_target(program, clause) && target->rule == BLP_LOG_ODDS;
        double base = adds_up ? clause_base_rate(program) : NAN;
        write_rows(json, clause, learned ? records : NULL, base);
        extremes_to_json(json, clause, base);
        if (learned) {
            write_evidence(json, columns, clause->table.columns);
            columns += clause->table.columns;
            records += clause->table.rows;
        }
        json_end_object(json);
    }
    json_end_array(json);
    buffer_free(&text);
}

void programs_to_json(struct json *json, const struct report *report)
{
    const struct frozen *models[] = {report->candidate.model, report->approved.model};
    const char *const keys[] = {"program", "approved_program"};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        if (models[i] == NULL) {
            json_text(json, keys[i], NULL);
            continue;
        }
        json_begin_object(json, keys[i]);
        if (i == 0) {
            json_whole(json, "frozen_at", report->candidate.began);
        }
        write_program(json, models[i]->program, report, i == 0 ? report->learned_clauses : 0);
        json_end_object(json);
    }
}
