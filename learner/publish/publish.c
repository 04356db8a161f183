#include "learner/publish/publish.h"

#include <assert.h>

#include "base/number.h"
#include "features/feature.h"
#include "learner/publish/skeleton.h"

/* A category that deviates less than this gets no row of its own. */
static const double FAINTEST_DEVIATION = 0.03;

double publish_probability(double log_odds)
{
    double probability = blp_sigmoid(log_odds_within(log_odds, FURTHEST_PRINTED));
    double tail = probability < 1 - probability ? probability : 1 - probability;
    /* The usual cases are counted without a branch to mispredict. */
    int places = 4 + (tail < 1e-1) + (tail < 1e-2) + (tail < 1e-3) + (tail < 1e-4);
    double scaled = tail * 1e5;
    while (scaled < 1) {
        scaled *= 10;
        places++;
    }
    return number_round(probability, places);
}

static double row_probability(double log_odds, enum table_kind kind)
{
    if (kind == TABLES_BINARY) {
        return log_odds > 0 ? 1 : 0;
    }
    return publish_probability(log_odds);
}

static bool has_rows(const struct fork *fork, const struct cell *cell)
{
    return !fork->split.by_value || cell->fork != NULL ||
           fabs(cell->weight.mean) >= FAINTEST_DEVIATION;
}

/* Rows are relative to the first base rate, which is the expert's while any of their clauses stay.
 * The learner's own base rate is then a second clause without a body. */
static double reference_of(const struct publisher *publisher)
{
    return publisher->start->kept != NULL ? publisher->start->reference
                                          : publisher->model->base.mean;
}

static double reference_probability(const struct publisher *publisher)
{
    const struct start *start = publisher->start;
    return start->kept != NULL ? blp_sigmoid(start->reference)
                               : publish_probability(publisher->model->base.mean);
}

static double clause_log_odds(const struct fork *fork, const struct window *window, double log_odds)
{
    while (fork != NULL) {
        const struct cell *cell = fork_find(fork, split_reading(window, fork->split));
        if (cell == NULL || !has_rows(fork, cell)) {
            break;
        }
        log_odds += cell->weight.mean;
        fork = cell->fork;
    }
    return log_odds;
}

/* Sums in the order that the evaluator does, so that the two agree to the last bit. */
double publish_log_odds(const struct publisher *publisher)
{
    const struct model *model = publisher->model;
    double base = blp_logit(reference_probability(publisher));
    double total = model->base_is_fixed || publisher->start->kept == NULL
                       ? base
                       : blp_logit(publish_probability(model->base.mean));
    /* Stage by stage, so that the processor overlaps the clauses' long chains of arithmetic. */
    double rows[16];
    for (size_t first = 0; first < model->clauses.count; first += COUNT_OF(rows)) {
        size_t left = model->clauses.count - first;
        size_t count = left < COUNT_OF(rows) ? left : COUNT_OF(rows);
        for (size_t i = 0; i < count; i++) {
            rows[i] = clause_log_odds(model->clauses.items[first + i].root, publisher->window,
                                      reference_of(publisher));
        }
        for (size_t i = 0; i < count; i++) {
            rows[i] = row_probability(rows[i], publisher->settings->tables);
        }
        for (size_t i = 0; i < count; i++) {
            total += blp_logit(rows[i]) - base;
        }
    }
    return total;
}

/* Turns one clause's forks into rows, depth first, with each fork's fallback after its cells. */
struct tabulator {
    const struct window *window;
    const struct body *body;
    enum table_kind kind;
    struct arena *arena;
    struct blp_pattern way[BLP_MAX_COLUMNS];
    VEC(struct blp_pattern) patterns;
    VEC(double) probabilities;
};

static void add_row(struct tabulator *rows, double probability)
{
    for (size_t i = 0; i < rows->body->count; i++) {
        VEC_PUSH(&rows->patterns, rows->way[i]);
    }
    VEC_PUSH(&rows->probabilities, 1 - probability);
    VEC_PUSH(&rows->probabilities, probability);
}

/* Narrows a pattern to an outcome of `split`. False if no value meets both. */
static bool narrow(struct tabulator *rows, struct blp_pattern *pattern, struct split split,
                   uint32_t outcome)
{
    if (split.by_value || outcome == CODE_UNKNOWN) {
        const struct column *column = &rows->window->columns.items[split.column];
        struct blp_term value = dictionary_symbol(&column->dictionary, outcome);
        if (pattern->kind != BLP_MATCH_ANY) {
            return pattern->kind == BLP_MATCH_VALUE && blp_term_equal(pattern->value, value);
        }
        *pattern =
            (struct blp_pattern){BLP_MATCH_VALUE, .value = blp_term_copy(rows->arena, value)};
        return true;
    }
    if (pattern->kind == BLP_MATCH_ANY) {
        *pattern =
            (struct blp_pattern){BLP_MATCH_RANGE, .range = {-INFINITY, INFINITY, false, true}};
    }
    if (pattern->kind != BLP_MATCH_RANGE) {
        return false;
    }
    struct blp_range *range = &pattern->range;
    if (split.scale != NULL) {
        range->low =
            outcome > CODE_FIRST ? split.scale->edges[outcome - CODE_FIRST - 1] : -INFINITY;
        range->high = split.scale->edges[outcome - CODE_FIRST];
        return range->low < range->high;
    }
    /* An expert's "at least 5" is kept as "above the double before 5", and printed as written. */
    double next = nextafter(split.threshold, INFINITY);
    bool from_next =
        number_round(next, 9) == next && number_round(split.threshold, 9) != split.threshold;
    double bound = from_next ? next : split.threshold;
    if (outcome == OUTCOME_HIGH && (bound > range->low || (bound == range->low && !from_next))) {
        range->low = bound;
        range->includes_low = from_next;
    } else if (outcome == OUTCOME_LOW &&
               (bound < range->high || (bound == range->high && from_next))) {
        range->high = bound;
        range->includes_high = !from_next;
    }
    return range->low < range->high ||
           (range->low == range->high && range->includes_low && range->includes_high);
}

struct ranked_cell {
    double rank;
    const char *text;
    const struct cell *cell;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_cell *first = left;
    const struct ranked_cell *second = right;
    if (first->rank != second->rank) {
        return first->rank < second->rank ? -1 : 1;
    }
    return strcmp(first->text, second->text);
}

/* Ranges ascend, categories go from the riskiest down, and unknown comes last. */
static struct ranked_cell rank_cell(const struct window *window, struct split split,
                                    const struct cell *cell)
{
    if (cell->outcome == CODE_UNKNOWN || !split.by_value) {
        double rank = cell->outcome == CODE_UNKNOWN ? INFINITY : (double)cell->outcome;
        return (struct ranked_cell){rank, "", cell};
    }
    const struct dictionary *dictionary = &window->columns.items[split.column].dictionary;
    return (struct ranked_cell){-cell->weight.mean,
                                dictionary_symbol(dictionary, cell->outcome).text, cell};
}

/* `inherited` is what a value gets if it matches none of the rows added here. */
static void tabulate(struct tabulator *rows, const struct fork *fork, double log_odds,
                     double inherited)
{
    struct blp_pattern *pattern = rows->way;
    while (rows->body->columns[pattern - rows->way] != fork->split.column) {
        pattern++;
    }
    struct blp_pattern before = *pattern;
    double fallback = row_probability(log_odds, rows->kind);
    bool never_unknown = feature_is_count(rows->window->columns.items[fork->split.column].feature);
    bool covered = (before.kind == BLP_MATCH_RANGE || never_unknown) && !fork->split.by_value &&
                   fork_find(fork, OUTCOME_LOW) != NULL && fork_find(fork, OUTCOME_HIGH) != NULL;
    bool falls_back = !covered && fallback != inherited;

    VEC(struct ranked_cell) cells = {0};
    for (size_t i = 0; i < fork->cells.count; i++) {
        const struct cell *cell = &fork->cells.items[i];
        assert(cell != NULL);
        if (has_rows(fork, cell) && !(never_unknown && cell->outcome == CODE_UNKNOWN)) {
            VEC_PUSH(&cells, rank_cell(rows->window, fork->split, cell));
        }
    }
    VEC_SORT(&cells, compare_ranks);
    for (size_t i = 0; i < cells.count; i++) {
        const struct cell *cell = cells.items[i].cell;
        double below = log_odds + cell->weight.mean;
        if (narrow(rows, pattern, fork->split, cell->outcome)) {
            if (cell->fork != NULL) {
                tabulate(rows, cell->fork, below, falls_back ? fallback : inherited);
            } else {
                add_row(rows, row_probability(below, rows->kind));
            }
        }
        *pattern = before;
    }
    free(cells.items);
    if (falls_back) {
        add_row(rows, fallback);
    }
}

/* Takes over the tabulator's rows. */
static void fill_table(struct blp_table *table, struct tabulator *rows)
{
    *table = (struct blp_table){.rows = rows->probabilities.count / 2,
                                .columns = rows->body->count,
                                .outcomes = 2,
                                .patterns = ARENA_COPY_VEC(rows->arena, &rows->patterns),
                                .probabilities = ARENA_COPY_VEC(rows->arena, &rows->probabilities)};
    free(rows->patterns.items);
    free(rows->probabilities.items);
}

struct blp_program *publish_program(const struct publisher *publisher)
{
    const struct model *model = publisher->model;
    struct error error;
    struct blp_program *program = skeleton_parse(publisher);
    assert(program != NULL);
    program->threshold = publish_threshold(publisher);

    struct blp_clause *last = program->clauses.items + program->clauses.count - 1;
    for (size_t i = model->base_is_fixed; publisher->start->adds_up && i <= model->clauses.count;
         i++) {
        struct tabulator rows = {.window = publisher->window,
                                 .body =
                                     i > 0 ? &model->clauses.items[i - 1].body : &(struct body){0},
                                 .kind = publisher->settings->tables,
                                 .arena = &program->arena};
        if (i == 0) {
            add_row(&rows, publish_probability(model->base.mean));
        } else {
            tabulate(&rows, model->clauses.items[i - 1].root, reference_of(publisher),
                     reference_probability(publisher));
        }
        fill_table(&(last - (model->clauses.count - i))->table, &rows);
    }
    bool sound = blp_program_finish(program, &error);
    assert(sound);
    (void)sound;
    return program;
}

size_t publish_clause_count(const struct publisher *publisher)
{
    const struct blp_program *kept = publisher->start->kept;
    size_t count = publisher->model->clauses.count;
    const struct blp_predicate *target =
        kept != NULL ? blp_program_find(kept, kept->target, kept->target_arity) : NULL;
    for (size_t i = 0; target != NULL && i < target->clauses.count; i++) {
        count += target->clauses.items[i]->body.count > 0;
    }
    return count;
}

double publish_threshold(const struct publisher *publisher)
{
    /* Without a clause nothing tells situations apart, so nothing is an alarm. */
    return publish_clause_count(publisher) == 0 ? 1
           : publisher->settings->tables == TABLES_BINARY
               ? 0.5
               : publish_probability(publisher->alarm->log_odds);
}
