#include "learner/model/publish.h"

#include <assert.h>

#include "base/number.h"

/* A category that deviates less than this gets no row of its own. */
static const double FAINTEST_DEVIATION = 0.03;
static const double FURTHEST_LOG_ODDS = 25;

double publish_probability(double log_odds)
{
    double held = log_odds < -FURTHEST_LOG_ODDS  ? -FURTHEST_LOG_ODDS
                  : log_odds > FURTHEST_LOG_ODDS ? FURTHEST_LOG_ODDS
                                                 : log_odds;
    double probability = blp_sigmoid(held);
    double tail = held < 0 ? probability : 1 - probability;
    int places = 4;
    while (tail < 0.1) {
        tail *= 10;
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
    return !fork->test.by_value || cell->fork != NULL ||
           fabs(cell->weight.mean) >= FAINTEST_DEVIATION;
}

double publish_score(const struct model *model, const struct window *window, enum table_kind kind)
{
    double base = blp_logit(publish_probability(model->base.mean));
    double total = base;
    for (size_t i = 0; i < model->clauses.count; i++) {
        double log_odds = model->base.mean;
        const struct cell *cell = NULL;
        for (const struct fork *fork = model->clauses.items[i].root; fork; fork = cell->fork) {
            cell = fork_find(fork, test_reading(window, fork->test));
            if (cell == NULL || !has_rows(fork, cell)) {
                break;
            }
            log_odds += cell->weight.mean;
        }
        total += blp_logit(row_probability(log_odds, kind)) - base;
    }
    return blp_sigmoid(total);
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

/* Narrows a pattern to an outcome of `test`. False if no value meets both. */
static bool narrow(struct tabulator *rows, struct blp_pattern *pattern, struct test test,
                   uint32_t outcome)
{
    if (test.by_value || outcome == CODE_UNKNOWN) {
        const struct column *column = &rows->window->columns.items[test.column];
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
    range->low = outcome == OUTCOME_HIGH ? fmax(range->low, test.threshold) : range->low;
    range->high = outcome == OUTCOME_LOW ? fmin(range->high, test.threshold) : range->high;
    return range->low < range->high;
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
static struct ranked_cell rank_cell(const struct window *window, struct test test,
                                    const struct cell *cell)
{
    if (cell->outcome == CODE_UNKNOWN || !test.by_value) {
        double rank = cell->outcome == CODE_UNKNOWN ? INFINITY : (double)cell->outcome;
        return (struct ranked_cell){rank, "", cell};
    }
    const struct dictionary *dictionary = &window->columns.items[test.column].dictionary;
    return (struct ranked_cell){-cell->weight.mean,
                                dictionary_symbol(dictionary, cell->outcome).text, cell};
}

/* `inherited` is what a value gets if it matches none of the rows added here. */
static void tabulate(struct tabulator *rows, const struct fork *fork, double log_odds,
                     double inherited)
{
    struct blp_pattern *pattern = rows->way;
    while (rows->body->columns[pattern - rows->way] != fork->test.column) {
        pattern++;
    }
    struct blp_pattern before = *pattern;
    double fallback = row_probability(log_odds, rows->kind);
    bool covered = before.kind == BLP_MATCH_RANGE && !fork->test.by_value &&
                   fork_find(fork, OUTCOME_LOW) != NULL && fork_find(fork, OUTCOME_HIGH) != NULL;
    bool falls_back = !covered && fallback != inherited;

    VEC(struct ranked_cell) cells = {0};
    for (size_t i = 0; i < fork->cells.count; i++) {
        if (has_rows(fork, &fork->cells.items[i])) {
            VEC_PUSH(&cells, rank_cell(rows->window, fork->test, &fork->cells.items[i]));
        }
    }
    VEC_SORT(&cells, compare_ranks);
    for (size_t i = 0; i < cells.count; i++) {
        const struct cell *cell = cells.items[i].cell;
        double below = log_odds + cell->weight.mean;
        if (narrow(rows, pattern, fork->test, cell->outcome)) {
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

static struct blp_atom about_the_situation(struct blp_program *program, struct blp_term name)
{
    struct blp_term situation = blp_variable(0);
    return (struct blp_atom){name, arena_copy(&program->arena, &situation, 1, sizeof situation), 1};
}

/* Takes over the tabulator's rows. */
static void add_clause(struct blp_program *program, struct tabulator *rows)
{
    static const char *const variables[] = {"S"};
    size_t count = rows->body->count;
    struct blp_atom *body = arena_alloc(&program->arena, count, sizeof *body);
    for (size_t i = 0; i < count; i++) {
        struct blp_term name = blp_symbol(rows->window->columns.items[rows->body->columns[i]].name);
        body[i] = about_the_situation(program, blp_program_find(program, name, 1)->name);
    }
    struct blp_clause clause = {
        .head = about_the_situation(program, program->target),
        .body = body,
        .body_count = count,
        .variables = variables,
        .variable_count = 1,
        .table = {.rows = rows->probabilities.count / 2,
                  .columns = count,
                  .outcomes = 2,
                  .patterns = ARENA_COPY_VEC(&program->arena, &rows->patterns),
                  .probabilities = ARENA_COPY_VEC(&program->arena, &rows->probabilities)}};
    VEC_PUSH(&program->clauses, clause);
    free(rows->patterns.items);
    free(rows->probabilities.items);
}

static void declare_predicates(struct blp_program *program, const struct model *model,
                               const struct window *window)
{
    for (size_t i = 0; i < model->clauses.count; i++) {
        const struct body *body = &model->clauses.items[i].body;
        for (size_t j = 0; j < body->count; j++) {
            const char *name = window->columns.items[body->columns[j]].name;
            blp_program_declare(program, blp_symbol(name), 1, BLP_INPUT);
        }
    }
    struct buffer head = {0};
    buffer_puts(&head, "anomalous");
    while (blp_program_find(program, blp_symbol(head.data), 1) != NULL) {
        buffer_put(&head, '_'); /* a field has the name */
    }
    program->target = blp_program_declare(program, blp_symbol(head.data), 1, BLP_BAYESIAN)->name;
    buffer_free(&head);
}

struct blp_program *publish_program(const struct model *model, const struct window *window,
                                    enum table_kind kind, double threshold)
{
    struct blp_program *program = blp_program_new();
    program->threshold = threshold;
    declare_predicates(program, model, window);

    const struct tabulator blank = {
        .window = window, .body = &(struct body){0}, .kind = kind, .arena = &program->arena};
    double base_rate = publish_probability(model->base.mean);
    struct tabulator rows = blank;
    add_row(&rows, base_rate);
    add_clause(program, &rows);
    for (size_t i = 0; i < model->clauses.count; i++) {
        rows = blank;
        rows.body = &model->clauses.items[i].body;
        tabulate(&rows, model->clauses.items[i].root, model->base.mean, base_rate);
        add_clause(program, &rows);
    }
    struct error error;
    bool sound = blp_program_finish(program, &error);
    assert(sound);
    (void)sound;
    return program;
}
