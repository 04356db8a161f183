#include "storage/format1/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "blp/codec.h"
#include "blp/combine.h"
#include "learner/model/model.h"

/* A test's outcomes. A category's is its code, and a step's its number, both from FIRST. */
enum { UNKNOWN, FIRST = 2, LOW = FIRST, HIGH };
enum { DEEPEST = 64, MOST_STEPS = 12 };

/* A category that deviated less than this had no row of its own. */
static const double FAINTEST_DEVIATION = 0.03;

struct cell {
    uint32_t outcome;
    double weight;
    struct fork *below;
    const char *name;
    double rank;
};

struct fork {
    uint32_t column;
    bool by_value, is_curve;
    double threshold;
    double edges[MOST_STEPS];
    struct cell *cells;
    size_t count;
};

struct tabulator {
    const struct old_program *program;
    struct arena arena;
    struct body body;
    struct blp_pattern way[BLP_MAX_COLUMNS];
    double reference; /* the log-odds that the printed rows are relative to */
    struct buffer rows;
    size_t count;
};

static double take_double(struct archive *in)
{
    double value = 0;
    archive_double(in, &value);
    return value;
}

static void read_curve(struct archive *in, struct fork *fork)
{
    struct archive scale = *in;
    layout_take(in, "C");
    size_t steps = archive_small(&scale, 0, MOST_STEPS);
    layout_repeat(&scale, "d", steps);
    for (size_t i = 0; i < MOST_STEPS; i++) {
        fork->edges[i] = i + 1 < steps ? take_double(&scale) : INFINITY;
    }
}

static struct fork *read_fork(struct archive *in, struct tabulator *rows, size_t depth)
{
    struct fork *fork = arena_alloc(&rows->arena, 1, sizeof *fork);
    archive_u32(in, &fork->column);
    archive_bool(in, &fork->by_value);
    fork->threshold = take_double(in);
    layout_take(in, "ddd");
    archive_bool(in, &fork->is_curve);
    if (!archive_require(in, depth < DEEPEST && fork->column < rows->program->column_count &&
                                 body_add(&rows->body, fork->column))) {
        return fork;
    }
    if (fork->is_curve) {
        read_curve(in, fork);
    }
    const struct old_column *column = &rows->program->columns[fork->column];
    fork->count = archive_count(in, 0);
    fork->cells = arena_alloc(&rows->arena, fork->count, sizeof *fork->cells);
    for (size_t i = 0; i < fork->count && !in->failed; i++) {
        struct cell *cell = &fork->cells[i];
        archive_u32(in, &cell->outcome);
        cell->weight = take_double(in);
        layout_take(in, "dddddu");
        size_t place = (size_t)cell->outcome - FIRST;
        cell->name =
            fork->by_value && place < column->names.count ? column->names.items[place] : NULL;
        archive_require(in, cell->outcome == UNKNOWN || cell->name != NULL ||
                                (!fork->by_value && place < MOST_STEPS));
        /* Ranges ascend, categories go from the riskiest down, and unknown comes last. */
        cell->rank = cell->outcome == UNKNOWN ? INFINITY
                     : fork->by_value         ? -cell->weight
                                              : cell->outcome;
        cell->below = archive_small(in, 0, 1) ? read_fork(in, rows, depth + 1) : NULL;
    }
    return fork;
}

static int compare_cells(const void *left, const void *right)
{
    const struct cell *first = left;
    const struct cell *second = right;
    return first->rank != second->rank                   ? (first->rank < second->rank ? -1 : 1)
           : first->name != NULL && second->name != NULL ? strcmp(first->name, second->name)
                                                         : 0;
}

static void put_double(struct buffer *out, double value)
{
    buffer_append(out, &value, sizeof value);
}

/* Its probability, variance, lift, effect and guess. */
static void add_row(struct tabulator *rows, double probability)
{
    double effect = fmax(-25, fmin(25, blp_logit(probability) - rows->reference));
    for (size_t i = 0; i < rows->body.count; i++) {
        blp_archive_pattern(&(struct archive){.out = &rows->rows}, &rows->way[i], &rows->arena);
    }
    buffer_append(&rows->rows, (double[]){probability, 0, effect, effect, effect},
                  5 * sizeof(double));
    rows->count++;
}

/* Narrows a pattern to a cell. False if no value meets both. */
static bool narrow(struct blp_pattern *pattern, const struct fork *fork, const struct cell *cell)
{
    if (fork->by_value || cell->outcome == UNKNOWN) {
        struct blp_term value = cell->name != NULL ? blp_symbol(cell->name) : (struct blp_term){0};
        bool possible = pattern->kind == BLP_MATCH_ANY ||
                        (pattern->kind == BLP_MATCH_VALUE && blp_term_equal(pattern->value, value));
        *pattern = (struct blp_pattern){BLP_MATCH_VALUE, .value = value};
        return possible;
    }
    if (pattern->kind == BLP_MATCH_ANY) {
        *pattern =
            (struct blp_pattern){BLP_MATCH_RANGE, .range = {-INFINITY, INFINITY, false, true}};
    }
    if (pattern->kind != BLP_MATCH_RANGE) {
        return false;
    }
    struct blp_range *range = &pattern->range;
    if (fork->is_curve) {
        range->low = cell->outcome > FIRST ? fork->edges[cell->outcome - FIRST - 1] : -INFINITY;
        range->high = fork->edges[cell->outcome - FIRST];
        return range->low < range->high;
    }
    /* An expert's "at least 5" was kept as "above the double before 5", and printed as written. */
    double next = nextafter(fork->threshold, INFINITY);
    bool from_next =
        number_round(next, 9) == next && number_round(fork->threshold, 9) != fork->threshold;
    double bound = from_next ? next : fork->threshold;
    if (cell->outcome == HIGH && (bound > range->low || (bound == range->low && !from_next))) {
        range->low = bound;
        range->includes_low = from_next;
    } else if (cell->outcome == LOW &&
               (bound < range->high || (bound == range->high && from_next))) {
        range->high = bound;
        range->includes_high = !from_next;
    }
    return range->low < range->high ||
           (range->low == range->high && range->includes_low && range->includes_high);
}

static double row_probability(const struct tabulator *rows, double log_odds)
{
    return rows->program->binary ? log_odds > 0 : rounded_probability(log_odds);
}

/* Depth first, with each fork's fallback after its cells. `inherited` is what a value gets if it
 * matches none of the rows added here. */
static void tabulate(struct tabulator *rows, struct fork *fork, double log_odds, double inherited)
{
    struct blp_pattern *pattern = rows->way;
    while (rows->body.columns[pattern - rows->way] != fork->column) {
        pattern++;
    }
    struct blp_pattern before = *pattern;
    bool never_unknown = rows->program->columns[fork->column].is_count;
    size_t sides = 0;
    for (size_t i = 0; i < fork->count; i++) {
        sides += fork->cells[i].outcome == LOW || fork->cells[i].outcome == HIGH;
    }
    double fallback = row_probability(rows, log_odds);
    bool falls_back =
        !((before.kind == BLP_MATCH_RANGE || never_unknown) && !fork->by_value && sides == 2) &&
        fallback != inherited;
    mem_sort(fork->cells, fork->count, sizeof *fork->cells, compare_cells);
    for (size_t j = 0; j < fork->count; j++) {
        const struct cell *cell = &fork->cells[j];
        bool shown =
            (!fork->by_value || cell->below != NULL || fabs(cell->weight) >= FAINTEST_DEVIATION) &&
            !(never_unknown && cell->outcome == UNKNOWN) && narrow(pattern, fork, cell);
        if (shown && cell->below != NULL) {
            tabulate(rows, cell->below, log_odds + cell->weight, falls_back ? fallback : inherited);
        } else if (shown) {
            add_row(rows, row_probability(rows, log_odds + cell->weight));
        }
        *pattern = before;
    }
    if (falls_back) {
        add_row(rows, fallback);
    }
}

void convert_model(struct archive *in, const struct old_program *program, struct buffer *out)
{
    double mean = take_double(in);
    layout_take(in, "ddd");
    bool is_fixed = take_whole(in) != 0;
    layout_take(in, "dddu");
    bool has_expert = !isnan(program->reference);
    double rate = rounded_probability(mean);
    double reference = has_expert ? program->reference : blp_logit(rate);
    buffer_append(out, (double[]){rate, is_fixed ? reference : blp_logit(rate), reference, mean},
                  4 * sizeof(double));
    size_t clauses = archive_count(in, 0);
    put_whole(out, clauses);
    for (size_t i = 0; i < clauses && !in->failed; i++) {
        struct tabulator rows = {program, .reference = reference};
        layout_take(in, "dd");
        struct fork *root = read_fork(in, &rows, 0);
        if (!in->failed) {
            tabulate(&rows, root, has_expert ? reference : mean,
                     has_expert ? blp_sigmoid(reference) : rate);
        }
        put_whole(out, rows.body.count);
        for (size_t j = 0; j < rows.body.count; j++) {
            put_whole(out, rows.body.columns[j]);
        }
        put_whole(out, true); /* inherited, with no merit or price yet */
        put_double(out, 0);
        put_double(out, 0);
        put_whole(out, rows.count);
        buffer_append(out, rows.rows.data, rows.rows.length);
        buffer_free(&rows.rows);
        arena_free(&rows.arena);
    }
}
