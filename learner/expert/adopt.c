#include "learner/expert/adopt.h"

#include "blp/combine.h"
#include "learner/settings/log_odds.h"

/* Turns one row into rows about the literals' subjects, without their comparisons. */
struct converter {
    const struct blp_clause *written;
    const struct blp_pattern *row;
    double effect;
    struct blp_pattern patterns[BLP_MAX_COLUMNS];
    struct clause *clause;
};

/* The numbers below the one that it is compared with, that one, and those above, are each wholly in
 * or out. */
static void convert(struct converter *converter, size_t at)
{
    if (at == converter->clause->body.count) {
        clause_add_row(converter->clause, converter->patterns, converter->effect);
        return;
    }
    const struct blp_literal *literal = &converter->written->body.literals[at];
    const struct blp_pattern *wanted = &converter->row[at];
    if (literal->comparison == BLP_BARE || wanted->kind == BLP_MATCH_ANY) {
        converter->patterns[at] = *wanted;
        convert(converter, at + 1);
        return;
    }
    double bound = literal->right.number;
    const struct blp_term probes[] = {blp_number(nextafter(bound, -INFINITY)),
                                      literal->right,
                                      blp_number(nextafter(bound, INFINITY)),
                                      {0}};
    bool in[COUNT_OF(probes)];
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        in[i] = blp_pattern_matches(wanted, blp_column_value(literal, probes[i]));
    }
    const struct blp_pattern parts[] = {
        {BLP_MATCH_RANGE, .range = {-INFINITY, bound, false, in[1]}},
        {BLP_MATCH_VALUE, .value = literal->right},
        {BLP_MATCH_RANGE, .range = {bound, INFINITY, in[1], false}},
        {.kind = BLP_MATCH_VALUE}};
    in[1] = in[1] && !in[0] && !in[2];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        converter->patterns[at] = parts[i];
        if (in[i]) {
            convert(converter, at + 1);
        }
    }
}

static bool find_columns(const struct blp_clause *written, const struct start *start,
                         struct window *window, struct body *body)
{
    for (size_t i = 0; i < written->body.count; i++) {
        /* A copy that will outlast this program. */
        struct feature *borrowed = feature_of_literal(written, &written->body.literals[i]);
        struct feature *feature = feature_new(borrowed->text, &start->background);
        feature_release(borrowed);
        if (feature == NULL) {
            return false;
        }
        uint32_t column = body->columns[body->count++] = window_add_column(window, feature);
        window->columns.items[column].from_expert = true;
    }
    return true;
}

static double effect_of(const struct blp_clause *written, size_t row, const struct start *start)
{
    return log_odds_within(blp_logit(blp_table_row(&written->table, row)[1]) - start->reference,
                           FURTHEST_BASE);
}

void adopt_open_clauses(const struct start *start, struct model *model, struct window *window)
{
    const struct blp_program *program = start->background.program;
    model->intercept = start->reference;
    for (size_t i = 0; program != NULL && i < program->clauses.count; i++) {
        const struct blp_clause *written = &program->clauses.items[i];
        struct clause clause = {.inherited = true};
        if (!start_is_open(start, written) || !find_columns(written, start, window, &clause.body)) {
            continue;
        }
        for (size_t row = 0; clause.body.count > 0 && row < written->table.rows; row++) {
            convert(&(struct converter){written, &written->table.patterns[row * clause.body.count],
                                        effect_of(written, row, start), .clause = &clause},
                    0);
        }
        model->intercept +=
            clause.body.count == 0 && written->table.rows > 0 ? effect_of(written, 0, start) : 0;
        if (clause.table.rows > 0) {
            model_add_clause(model, &clause);
        }
    }
    model_set_base(model, model->intercept, start->kept != NULL ? start->reference : NAN);
    for (size_t j = 0; j < model->clauses.count; j++) {
        struct clause *clause = &model->clauses.items[j];
        for (size_t row = 0; row < clause->rows.count; row++) {
            clause_print_row(clause, row,
                             rounded_probability(model->reference + clause->rows.items[row].effect),
                             model->reference);
        }
    }
}
