#include "learner/expert/adopt.h"

#include <float.h>
#include <stdio.h>

#include "base/sort.h"

/* How far the expert's log-odds are trusted: about as much as twenty balanced examples. */
static const double EXPERT_VARIANCE = 0.2;

static const double FIRST_WORTH = 30;

/* Builds a tree that gives what the table gives, by testing each column in turn on whatever the
 * rows that are still in play tell apart. */
struct converter {
    struct model *model;
    struct window *window;
    const struct start *start;
    const struct blp_clause *clause;
    uint32_t columns[BLP_MAX_COLUMNS];
    struct blp_term subjects[BLP_MAX_COLUMNS];
};

typedef VEC(double) cut_list;

static struct blp_term other_value(void)
{
    return blp_symbol("\xff");
}

static void set_subject(struct converter *converter, size_t at, struct blp_term value)
{
    for (size_t i = at; i < converter->clause->body.count; i++) {
        converter->subjects[i] =
            converter->columns[i] == converter->columns[at] ? value : converter->subjects[i];
    }
}

static double shift_now(const struct converter *converter)
{
    const struct blp_clause *clause = converter->clause;
    struct blp_term values[BLP_MAX_COLUMNS];
    for (size_t i = 0; i < clause->body.count; i++) {
        values[i] = blp_column_value(&clause->body.literals[i], converter->subjects[i]);
    }
    size_t row = blp_table_match(&clause->table, values);
    double shift = row == BLP_NO_ROW ? 0
                                     : blp_logit(blp_table_row(&clause->table, row)[1]) -
                                           converter->start->reference;
    return log_odds_within(shift, FURTHEST_BASE);
}

struct distinctions {
    cut_list cuts; /* a number is on one side if it is at most the cut */
    VEC(struct blp_term) symbols;
};

static void note_value(struct distinctions *found, struct blp_term value, bool below, bool above)
{
    if (value.kind == BLP_SYMBOL) {
        VEC_PUSH(&found->symbols, value);
    } else if (value.kind == BLP_NUMBER && fabs(value.number) < FLT_MAX) {
        if (below) {
            VEC_PUSH(&found->cuts, nextafter(value.number, -INFINITY));
        }
        if (above) {
            VEC_PUSH(&found->cuts, value.number);
        }
    }
}

static void note_column(const struct converter *converter, size_t at, size_t column,
                        struct distinctions *found)
{
    const struct blp_clause *clause = converter->clause;
    const struct blp_literal *literal = &clause->body.literals[column];
    if (literal->comparison != BLP_BARE) {
        enum blp_comparison how = literal->comparison;
        note_value(found, literal->right, how != BLP_AT_MOST && how != BLP_GREATER,
                   how != BLP_LESS && how != BLP_AT_LEAST);
        return;
    }
    for (size_t row = 0; row < clause->table.rows; row++) {
        const struct blp_pattern *patterns = &clause->table.patterns[row * clause->table.columns];
        bool in_play = true;
        for (size_t i = 0; i < at; i++) {
            in_play = in_play &&
                      blp_pattern_matches(&patterns[i], blp_column_value(&clause->body.literals[i],
                                                                         converter->subjects[i]));
        }
        const struct blp_range *range = &patterns[column].range;
        if (in_play && patterns[column].kind == BLP_MATCH_VALUE) {
            note_value(found, patterns[column].value, true, true);
        } else if (in_play && patterns[column].kind == BLP_MATCH_RANGE) {
            note_value(found, blp_number(range->low), range->includes_low, !range->includes_low);
            note_value(found, blp_number(range->high), !range->includes_high, range->includes_high);
        }
    }
}

static struct fork *convert(struct converter *converter, size_t at, double above);

/* Adds the cell for one outcome, with the later columns below it. */
static void add_cell(struct converter *converter, struct fork *fork, uint32_t outcome, size_t at,
                     struct blp_term value, double above)
{
    struct window *window = converter->window;
    set_subject(converter, at, value);
    double shift = shift_now(converter);
    struct fork *below = convert(converter, at + 1, shift);
    set_subject(converter, at, other_value());
    struct cell *cell = fork_reach(fork, outcome, window);
    if (cell == NULL) {
        fork_free(below, window);
        return;
    }
    cell->weight.mean = shift - above;
    cell->mass = 1 / EXPERT_VARIANCE;
    fork_graft(fork, cell, below, window);
}

static struct fork *new_fork(const struct converter *converter, size_t at, bool by_value,
                             double threshold)
{
    column_prepare(&converter->window->columns.items[converter->columns[at]], by_value);
    struct fork *fork = fork_new((struct split){converter->columns[at], by_value, threshold, NULL},
                                 EXPERT_VARIANCE);
    fork->worth = FIRST_WORTH;
    return fork;
}

/* Halves the sorted cuts. A number above all of them stands for the last range. */
static struct fork *convert_ranges(struct converter *converter, size_t at, const double *cuts,
                                   size_t count, double top, double above)
{
    struct window *window = converter->window;
    size_t middle = count / 2;
    struct fork *fork = new_fork(converter, at, false, cuts[middle]);
    const size_t counts[] = {middle, count - middle - 1};
    for (uint32_t side = 0; side < 2; side++) {
        double highest = side == 0 ? cuts[middle] : top;
        if (counts[side] == 0) {
            add_cell(converter, fork, OUTCOME_LOW + side, at, blp_number(highest), above);
        } else {
            struct fork *below = convert_ranges(converter, at, cuts + side * (middle + 1),
                                                counts[side], highest, above);
            fork_graft(fork, fork_reach(fork, OUTCOME_LOW + side, window), below, window);
        }
    }
    return fork;
}

static struct fork *convert(struct converter *converter, size_t at, double above)
{
    size_t count = converter->clause->body.count;
    if (at == count) {
        return NULL;
    }
    struct distinctions found = {0};
    for (size_t column = 0; column < count; column++) {
        if (converter->columns[column] == converter->columns[at] && column < at) {
            return convert(converter, at + 1, above); /* it has been tested */
        }
        if (converter->columns[column] == converter->columns[at]) {
            note_column(converter, at, column, &found);
        }
    }
    sort_doubles(found.cuts.items, found.cuts.count);
    size_t cuts = 0;
    for (size_t i = 0; i < found.cuts.count; i++) {
        found.cuts.items[cuts] = found.cuts.items[i];
        cuts += cuts == 0 || found.cuts.items[cuts - 1] != found.cuts.items[i];
    }
    struct fork *fork = cuts > 0
                            ? convert_ranges(converter, at, found.cuts.items, cuts, FLT_MAX, above)
                        : found.symbols.count > 0 ? new_fork(converter, at, true, 0)
                                                  : convert(converter, at + 1, above);
    struct dictionary *dictionary =
        &converter->window->columns.items[converter->columns[at]].dictionary;
    for (size_t i = 0; cuts == 0 && i < found.symbols.count; i++) {
        uint32_t code = dictionary_acquire(dictionary, found.symbols.items[i]);
        if (fork_find(fork, code) == NULL) {
            add_cell(converter, fork, code, at, found.symbols.items[i], above);
        }
        dictionary_release(dictionary, code);
    }
    if (cuts + found.symbols.count > 0) {
        add_cell(converter, fork, CODE_UNKNOWN, at, (struct blp_term){0}, above);
    }
    free(found.cuts.items);
    free(found.symbols.items);
    return fork;
}

static void adopt_clause(struct converter converter)
{
    const struct blp_clause *clause = converter.clause;
    for (size_t i = 0; i < clause->body.count; i++) {
        /* A copy that will outlast this program. */
        struct feature *written = feature_of_literal(clause, &clause->body.literals[i]);
        struct feature *feature = feature_new(written->text, &converter.start->background);
        feature_release(written);
        if (feature == NULL) {
            return;
        }
        converter.columns[i] = window_add_column(converter.window, feature);
        converter.window->columns.items[converter.columns[i]].from_expert = true;
        converter.subjects[i] = other_value();
    }
    /* What a value outside every pattern gets goes into the base rate, as tables have no row for
     * it. */
    double fallback =
        clause->body.count == 0 || !converter.start->base_is_fixed ? shift_now(&converter) : 0;
    model_shift_base(converter.model, fallback);
    struct fork *root = convert(&converter, 0, fallback);
    if (root != NULL) {
        model_add_clause(converter.model, root);
    }
}

void adopt_open_clauses(const struct start *start, struct model *model, struct window *window)
{
    if (start->background.program == NULL) {
        return;
    }
    model->base_is_fixed = false;
    model->base = (struct weight){.mean = start->reference,
                                  .variance = start->base_is_fixed ? 0 : EXPERT_VARIANCE};
    for (size_t i = 0; i < start->background.program->clauses.count; i++) {
        if (start_is_open(start, &start->background.program->clauses.items[i])) {
            adopt_clause((struct converter){
                model, window, start, .clause = &start->background.program->clauses.items[i]});
        }
    }
    model->base_is_fixed = start->base_is_fixed;
}
