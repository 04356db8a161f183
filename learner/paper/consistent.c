#include "learner/paper/consistent.h"

#include "blp/combine.h"
#include "learner/guard/series.h"
#include <float.h>

/* Conflicts that one example may check while it looks for the fewest fields. */
enum { SEARCH_STEPS = 20000000 };

/* A smallest set of tests that tells the new row from every row that it conflicts with. */
struct cover {
    const struct window *window;
    struct random *random;
    uint32_t slot;
    VEC(uint32_t) conflicts;
    VEC(struct test) candidates;
    size_t chosen[BLP_MAX_COLUMNS];
    size_t best[BLP_MAX_COLUMNS];
    size_t ties;
    size_t steps;
};

static struct test middle_test(const struct window *window, uint32_t column)
{
    const struct cuts *cuts = &window->columns.items[column].cuts;
    return (struct test){column, cuts->count > 0 ? cuts->at[cuts->count / 2] : NAN};
}

/* A cell, in which the numbers on each side of the threshold have one bin. */
static uint32_t outcome(const struct window *window, struct test test, uint32_t slot)
{
    const struct column *column = &window->columns.items[test.column];
    return cell_is_number(column->cells[slot])
               ? CELL_FIRST_BIN + (column->numbers[slot] > test.threshold)
               : column->cells[slot];
}

static bool separates(const struct cover *cover, struct test test, uint32_t other)
{
    return outcome(cover->window, test, other) != outcome(cover->window, test, cover->slot);
}

static bool is_separated(const struct cover *cover, const size_t *tests, size_t count,
                         uint32_t other)
{
    for (size_t i = 0; i < count; i++) {
        if (separates(cover, cover->candidates.items[tests[i]], other)) {
            return true;
        }
    }
    return false;
}

static void try_subsets(struct cover *cover, size_t filled, size_t size)
{
    if (filled == size) {
        for (size_t i = 0; i < cover->conflicts.count; i++) {
            cover->steps++;
            if (!is_separated(cover, cover->chosen, size, cover->conflicts.items[i])) {
                return;
            }
        }
        if (random_below(cover->random, ++cover->ties) == 0) {
            memcpy(cover->best, cover->chosen, size * sizeof *cover->best);
        }
        return;
    }
    size_t next = filled > 0 ? cover->chosen[filled - 1] + 1 : 0;
    for (; next < cover->candidates.count && cover->steps < SEARCH_STEPS; next++) {
        cover->chosen[filled] = next;
        try_subsets(cover, filled + 1, size);
    }
}

static void find_conflicts(struct cover *cover, const struct consistent *paper)
{
    const struct window_row *rows = cover->window->rows;
    for (uint32_t other = 0; other < window_size(cover->window); other++) {
        bool conflict =
            rows[other].label != LABEL_NONE && rows[other].label != rows[cover->slot].label;
        for (size_t i = 0; conflict && i < paper->count; i++) {
            conflict = !separates(cover, paper->tests[i], other);
        }
        if (conflict) {
            VEC_PUSH(&cover->conflicts, other);
        }
    }
}

/* A number counts as above or below its middle cut. Returns whether all the candidates together
 * would resolve the conflicts. */
static bool find_candidates(struct cover *cover, const struct consistent *paper)
{
    const struct model *model = paper->model;
    for (uint32_t index = 0; index < cover->window->columns.count; index++) {
        const struct column *column = &cover->window->columns.items[index];
        struct test test = middle_test(cover->window, index);
        if (feature_is_ordinary(column->feature) && !model_uses(model, index) &&
            domain_allows(paper->domain, model, cover->window, &(struct body){1, {index}})) {
            VEC_PUSH(&cover->candidates, test);
        }
    }
    for (size_t i = 0; i < cover->conflicts.count; i++) {
        bool separable = false;
        for (size_t j = 0; !separable && j < cover->candidates.count; j++) {
            separable = separates(cover, cover->candidates.items[j], cover->conflicts.items[i]);
        }
        if (!separable) {
            return false;
        }
    }
    return true;
}

/* Returns whether the body grew. */
static bool restore_fit(struct consistent *paper, uint32_t slot)
{
    struct cover cover = {.window = paper->window, .random = paper->random, .slot = slot};
    find_conflicts(&cover, paper);
    size_t size = 0;
    if (cover.conflicts.count > 0 && find_candidates(&cover, paper)) {
        while (cover.ties == 0 &&
               paper->count + size < body_limit(paper->settings, paper->window)) {
            try_subsets(&cover, 0, ++size);
        }
    }
    for (size_t i = 0; cover.ties > 0 && i < size; i++) {
        paper->tests[paper->count++] = cover.candidates.items[cover.best[i]];
    }
    paper->exhausted = cover.conflicts.count > 0 && cover.ties == 0;
    free(cover.conflicts.items);
    free(cover.candidates.items);
    return cover.ties > 0;
}

/* Whoever drops the clause drops its body. */
static void follow_model(struct consistent *paper)
{
    paper->count = paper->model->clauses.count > 0 ? paper->count : 0;
}

static void add_row(struct consistent *paper, struct clause *clause, uint32_t slot, bool anomaly)
{
    struct blp_pattern patterns[BLP_MAX_COLUMNS];
    for (size_t i = 0; i < paper->count; i++) {
        struct test test = paper->tests[i];
        uint32_t cell = outcome(paper->window, test, slot);
        double threshold = isnan(test.threshold) ? FLT_MAX : test.threshold;
        struct blp_range range = {cell > CELL_FIRST_BIN ? threshold : -INFINITY,
                                  cell > CELL_FIRST_BIN ? INFINITY : threshold, false, true};
        patterns[i] =
            cell_is_number(cell)
                ? (struct blp_pattern){BLP_MATCH_RANGE, .range = range}
                : (struct blp_pattern){
                      BLP_MATCH_VALUE,
                      .value = column_symbol(&paper->window->columns.items[test.column], cell)};
    }
    clause_add_row(clause, patterns, 0);
    clause_print_row(clause, clause->table.rows - 1, anomaly, paper->model->reference);
}

/* A row for each combination of outcomes in the window, by its majority.  */
static void recount(struct consistent *paper)
{
    const struct window *window = paper->window;
    size_t size = paper->count > 0 ? window_size(window) : 0;
    model_clear(paper->model);
    model_set_base(paper->model,
                   blp_logit(((double)window->anomalies + 0.5) / ((double)window->examples + 1)),
                   NAN);
    uint64_t *keys = mem_alloc(size, sizeof *keys);
    uint32_t *combinations = mem_alloc(size, sizeof *combinations);
    int *votes = mem_alloc(size, sizeof *votes);
    struct clause clause = {0};
    for (size_t i = 0; i < paper->count; i++) {
        body_add(&clause.body, paper->tests[i].column);
        for (uint32_t slot = 0; slot < size; slot++) {
            keys[slot] = hash_mix(keys[slot] + outcome(window, paper->tests[i], slot) + 1);
        }
    }
    number_keys(keys, size, combinations);
    for (size_t slot = 0; slot < size; slot++) {
        votes[combinations[slot]] += (window->rows[slot].label == LABEL_ANOMALY) -
                                     (window->rows[slot].label == LABEL_NORMAL);
    }
    for (uint32_t slot = 0, next = 0; slot < size; slot++) {
        if (combinations[slot] == next) {
            add_row(paper, &clause, slot, votes[next++] > 0);
        }
    }
    if (clause.table.rows > 0) {
        model_add_clause(paper->model, &clause);
    }
    free(keys);
    free(combinations);
    free(votes);
}

void consistent_recount(struct consistent *paper)
{
    follow_model(paper);
    recount(paper);
}

void consistent_adopt(struct consistent *paper)
{
    const struct clause *first =
        paper->model->clauses.count > 0 ? &paper->model->clauses.items[0] : &(struct clause){0};
    struct body taken = {0};
    paper->count = 0;
    for (size_t i = 0; i < first->body.count; i++) {
        struct test test = {first->body.columns[i], NAN};
        for (size_t row = first->table.rows; row-- > 0;) {
            const struct blp_pattern *pattern = &first->table.patterns[row * first->body.count + i];
            test.threshold =
                pattern->kind == BLP_MATCH_RANGE
                    ? (isinf(pattern->range.high) ? pattern->range.low : pattern->range.high)
                : pattern->kind == BLP_MATCH_VALUE && pattern->value.kind == BLP_NUMBER
                    ? fmin(test.threshold, pattern->value.number)
                    : test.threshold;
        }
        if (!body_has(&taken, test.column) && body_add(&taken, test.column)) {
            paper->tests[paper->count++] = test;
        }
    }
    if (window_size(paper->window) > 0) {
        recount(paper);
    }
}

void consistent_learn(struct consistent *paper)
{
    struct model *model = paper->model;
    uint32_t slot = window_slot(paper->window, paper->window->seen - 1);
    follow_model(paper);
    bool grew = !paper->exhausted && restore_fit(paper, slot);
    size_t row = model->clauses.count > 0 ? clause_match(&model->clauses.items[0], paper->window)
                                          : BLP_NO_ROW;
    /* Recounting once a window also forgets the categories that have left it. */
    if (grew || slot == 0 || row == BLP_NO_ROW ||
        (model->clauses.items[0].rows.items[row].shift > 0) !=
            (paper->window->rows[slot].label == LABEL_ANOMALY)) {
        recount(paper);
    }
}

void consistent_archive(struct archive *archive, struct consistent *paper)
{
    archive_bool(archive, &paper->exhausted);
    follow_model(paper);
    paper->count = archive_small(archive, (unsigned)paper->count, BLP_MAX_COLUMNS);
    for (size_t i = 0; i < paper->count; i++) {
        archive_u32(archive, &paper->tests[i].column);
        archive_array(archive, &paper->tests[i].threshold, 1, sizeof(double));
        archive_require(archive, !isinf(paper->tests[i].threshold) &&
                                     model_uses(paper->model, paper->tests[i].column));
    }
}
