#include "learner/fit/split.h"

#include <stdlib.h>

#include "base/number.h"

/* Nats for a new weight, beside those that say where it applies. */
static const double WEIGHT_COST = 1.5;
/* Neighbouring thresholds are much alike, so choosing one costs only this share of its full price.
 */
static const double THRESHOLD_COST = 0.6;
enum { MOST_SHARPENED = 2048 };

static struct tally tally_less(struct tally whole, struct tally part)
{
    return (struct tally){whole.gradient - part.gradient,
                          fmax(0, whole.curvature - part.curvature)};
}

static double gain_of(struct tally yes, struct tally total, double stiffness)
{
    return tally_gain(yes, stiffness) + tally_gain(tally_less(total, yes), stiffness) -
           tally_gain(total, stiffness);
}

static bool occurs(struct tally tally)
{
    return tally.curvature > 0 || tally.gradient != 0;
}

struct finder {
    const struct tally *cells;
    size_t span;
    double inflation;
    struct tally total, numbers;
    size_t bins, others; /* cells that occur */
};

static struct finder survey(const histogram *cells, double inflation)
{
    struct finder finder = {cells->items, cells->count, .inflation = inflation};
    for (uint32_t cell = 0; cell < cells->count; cell++) {
        tally_add(&finder.total, cells->items[cell]);
        tally_add(&finder.numbers, cell_is_number(cell) ? cells->items[cell] : (struct tally){0});
        *(cell_is_number(cell) ? &finder.bins : &finder.others) += occurs(cells->items[cell]);
    }
    return finder;
}

static void find_threshold(const struct finder *finder, const struct cuts *cuts, struct split *best)
{
    struct tally low = {0};
    size_t passed = 0;
    for (size_t bin = 0; bin < cuts->count; bin++) {
        if (!occurs(finder->cells[CELL_FIRST_BIN + bin])) {
            continue;
        }
        if (++passed == finder->bins) {
            break;
        }
        tally_add(&low, finder->cells[CELL_FIRST_BIN + bin]);
        for (int above = 0; above <= (finder->others > 0); above++) {
            struct tally yes = above ? tally_less(finder->numbers, low) : low;
            double gain = gain_of(yes, finder->total, finder->inflation);
            if (gain > best->gain) {
                best->kind = above ? SPLIT_ABOVE : SPLIT_AT_MOST;
                best->threshold = cuts->at[bin];
                best->gain = gain;
                best->yes = yes;
            }
        }
    }
    best->rest_is_known = finder->others == 0;
    best->cost =
        finder->inflation * (WEIGHT_COST + THRESHOLD_COST * log(fmax(1, (double)finder->bins - 1)));
}

struct ranked {
    double key;
    uint16_t cell;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *first = left;
    const struct ranked *second = right;
    return first->key != second->key ? (first->key < second->key ? -1 : 1)
                                     : first->cell - second->cell;
}

/* The cells that say most by themselves, from the safest to the riskiest. Returns how many. */
static size_t rank_others(const struct finder *finder, struct ranked *ranked)
{
    size_t count = 0;
    for (uint32_t cell = 0; cell < finder->span;
         cell = cell == 0 ? CELL_FIRST_CATEGORY : cell + 1) {
        struct ranked own = {tally_gain(finder->cells[cell], finder->inflation), (uint16_t)cell};
        if (!occurs(finder->cells[cell]) ||
            (count == MOST_AMONG && own.key <= ranked[count - 1].key)) {
            continue;
        }
        size_t at = count < MOST_AMONG ? count++ : count - 1;
        for (; at > 0 && ranked[at - 1].key < own.key; at--) {
            ranked[at] = ranked[at - 1];
        }
        ranked[at] = own;
    }
    for (size_t i = 0; i < count; i++) {
        struct tally tally = finder->cells[ranked[i].cell];
        ranked[i].key = tally.gradient / (tally.curvature + finder->inflation);
    }
    mem_sort(ranked, count, sizeof *ranked, compare_ranked);
    return count;
}

static void list_the_rest(const struct finder *finder, struct split *split)
{
    split->rest_count = 0;
    split->rest_is_known = finder->bins == 0 && finder->others - split->among_count <= MOST_IN_REST;
    for (uint32_t cell = 0; split->rest_is_known && cell < finder->span; cell++) {
        bool among = false;
        for (size_t i = 0; i < split->among_count; i++) {
            among |= split->among[i] == cell;
        }
        if (!among && occurs(finder->cells[cell])) {
            split->rest[split->rest_count++] = (uint16_t)cell;
        }
    }
}

/* A set is a run from either end of the ranking, and costs the logarithm of the sets of its size.
 */
static void find_set(const struct finder *finder, struct split *best)
{
    struct ranked ranked[MOST_AMONG];
    size_t count = rank_others(finder, ranked);
    for (int from_top = 0; from_top < 2; from_top++) {
        struct split set = {best->column, .kind = SPLIT_AMONG};
        double choice = finder->others == 2 ? -M_LN2 : 0;
        for (size_t size = 1; size <= count && (size < finder->others || finder->bins > 0);
             size++) {
            uint16_t cell = set.among[set.among_count++] =
                ranked[from_top ? count - size : size - 1].cell;
            tally_add(&set.yes, finder->cells[cell]);
            choice += log((double)(finder->others + 1 - size) / (double)size);
            set.gain = gain_of(set.yes, finder->total, finder->inflation);
            set.cost = finder->inflation * (WEIGHT_COST + choice);
            double lead = set.gain - set.cost - (best->gain - best->cost);
            /* Of a set and its complement, the shorter reads better. */
            if (best->kind == SPLIT_NONE || lead > 1e-6 ||
                (lead > -1e-6 && best->kind == SPLIT_AMONG && size < best->among_count)) {
                *best = set;
            }
        }
    }
    if (best->kind == SPLIT_AMONG) {
        list_the_rest(finder, best);
    }
}

struct split split_find(const histogram *cells, const struct column *values, uint32_t column,
                        double inflation)
{
    struct finder finder = survey(cells, inflation);
    /* A count is unknown only in the rows from before its column. */
    finder.others =
        values->feature != NULL && feature_is_count(values->feature) ? 0 : finder.others;
    struct split best = {.column = column, .gain = -1e-9};
    find_threshold(&finder, &values->cuts, &best);
    if (finder.others > 0) {
        find_set(&finder, &best);
    }
    best.no = tally_less(finder.total, best.yes);
    return best;
}

struct split split_in_half(const histogram *cells, const struct window *window, uint32_t column)
{
    struct finder finder = survey(cells, 1);
    const struct cuts *cuts = &window->columns.items[column].cuts;
    struct split half = {.column = column, .cost = WEIGHT_COST};
    struct tally low = {0};
    double nearest = finder.total.curvature / 2;
    for (uint32_t cell = 0; cell < finder.span; cell++) {
        bool number = cell_is_number(cell);
        tally_add(&low, number ? finder.cells[cell] : (struct tally){0});
        struct tally yes = number ? low : finder.cells[cell];
        double distance = fabs(yes.curvature - finder.total.curvature / 2);
        if (distance < nearest * (1 - 1e-9) && (!number || cell - CELL_FIRST_BIN < cuts->count)) {
            nearest = distance;
            half.kind = number ? SPLIT_AT_MOST : SPLIT_AMONG;
            half.threshold = number ? cuts->at[cell - CELL_FIRST_BIN] : 0;
            half.among[0] = (uint16_t)cell;
            half.among_count = !number;
            half.yes = yes;
        }
    }
    half.rest_is_known = finder.others == 0;
    if (half.kind == SPLIT_AMONG) {
        list_the_rest(&finder, &half);
    }
    half.no = tally_less(finder.total, half.yes);
    return half;
}

struct neighbour {
    double number;
    float gradient, curvature;
};

static int compare_neighbours(const void *left, const void *right)
{
    double first = ((const struct neighbour *)left)->number;
    double second = ((const struct neighbour *)right)->number;
    return (first > second) - (first < second);
}

/* Of the thresholds in the two bins that are about as good as the best, it takes the roundest. */
void split_sharpen(struct split *split, const struct window *window, const struct point *points,
                   size_t count)
{
    const struct column *column = &window->columns.items[split->column];
    uint32_t below = CELL_FIRST_BIN + cuts_rank(&column->cuts, split->threshold);
    struct neighbour near[MOST_SHARPENED + 1];
    struct tally total = split->no;
    struct tally yes = split->yes;
    double sign = split->kind == SPLIT_ABOVE ? -1 : 1;
    size_t found = 0;
    tally_add(&total, yes);
    for (size_t i = 0; i < count && found <= MOST_SHARPENED; i++) {
        uint32_t cell = column->cells[points[i].slot];
        if (cell - below < 2 && cell_is_number(cell)) {
            near[found++] = (struct neighbour){column->numbers[points[i].slot], points[i].gradient,
                                               points[i].curvature};
            tally_add(&yes, cell == below ? (struct tally){-sign * points[i].gradient,
                                                           -sign * points[i].curvature}
                                          : (struct tally){0});
        }
    }
    if (found > MOST_SHARPENED) {
        return;
    }
    mem_sort(near, found, sizeof *near, compare_neighbours);
    double gains[MOST_SHARPENED];
    size_t best = found;
    for (size_t i = 0; i + 1 < found; i++) {
        tally_add(&yes, (struct tally){sign * near[i].gradient, sign * near[i].curvature});
        gains[i] = gain_of(yes, total, 1);
        best = near[i].number < near[i + 1].number && (best == found || gains[i] > gains[best])
                   ? i
                   : best;
    }
    if (best == found || gains[best] < gain_of(split->yes, total, 1) + 1) {
        return;
    }
    size_t first = best;
    size_t last = best;
    while (first > 0 && gains[first - 1] > gains[best] - 0.2) {
        first--;
    }
    while (last + 2 < found && gains[last + 1] > gains[best] - 0.2) {
        last++;
    }
    split->threshold = cut_between(near[first].number, near[last + 1].number);
}

uint32_t split_sides(const struct split *split, const struct column *column, bool *sides)
{
    for (size_t i = 0; split->kind == SPLIT_AMONG && i < split->among_count; i++) {
        sides[split->among[i]] = true;
    }
    size_t rank = split->kind != SPLIT_AMONG ? cuts_rank(&column->cuts, split->threshold) : 0;
    for (size_t bin = 0; split->kind != SPLIT_AMONG && bin <= CUTS_MAX; bin++) {
        sides[CELL_FIRST_BIN + bin] = (bin > rank) == (split->kind == SPLIT_ABOVE);
    }
    return split->kind != SPLIT_AMONG && column->cuts.at[rank] != split->threshold
               ? CELL_FIRST_BIN + (uint32_t)rank
               : UINT32_MAX;
}

static int compare_values(const void *left, const void *right)
{
    return blp_term_compare(*(const struct blp_term *)left, *(const struct blp_term *)right);
}

struct blp_pattern pattern_of_cells(const struct column *column, const uint16_t *cells,
                                    size_t count, struct arena *arena)
{
    struct blp_term *values = arena_alloc(arena, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = column_symbol(column, cells[i]);
    }
    mem_sort(values, count, sizeof *values, compare_values);
    return blp_pattern_among(values, count, arena);
}

void split_narrow(const struct split *split, bool yes, const struct window *window,
                  struct blp_pattern *pattern, struct arena *arena)
{
    const struct column *column = &window->columns.items[split->column];
    if (!yes && !split->rest_is_known) {
        return;
    }
    if (split->kind == SPLIT_AMONG) {
        *pattern = yes ? pattern_of_cells(column, split->among, split->among_count, arena)
                       : pattern_of_cells(column, split->rest, split->rest_count, arena);
        return;
    }
    if (pattern->kind != BLP_MATCH_RANGE) {
        *pattern =
            (struct blp_pattern){BLP_MATCH_RANGE, .range = {-INFINITY, INFINITY, false, true}};
    }
    *(yes == (split->kind == SPLIT_ABOVE) ? &pattern->range.low : &pattern->range.high) =
        split->threshold;
}
