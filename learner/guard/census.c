#include "learner/guard/census.h"

#include "base/number.h"
#include "base/sort.h"

/* Each look has this many times the examples of the one before. */
static const double LOOK_GROWTH = 1.3;
enum { FIRST_LOOK = 24, LOOKS = 16, PAIR_GROUPS = 4 };
/* Pairs take work in proportion to fields squared times rows. */
static const double MOST_PAIR_WORK = 2e5;
static const double CONCENTRATION = 4;

double census_factor(const struct contingency *table, double concentration)
{
    double rows = 0;
    double anomalies = 0;
    for (size_t group = 0; group < CENSUS_GROUPS; group++) {
        rows += table->rows[group];
        anomalies += table->anomalies[group];
    }
    bool flipped = 2 * anomalies > rows;
    double rare = flipped ? rows - anomalies : anomalies;
    /* A Dirichlet-multinomial over a hypergeometric. Their multinomial coefficients cancel. */
    double log_factor = number_log_gamma(concentration) - number_log_gamma(concentration + rare) +
                        number_log_gamma(rows + 1) - number_log_gamma(rows - rare + 1);
    for (size_t group = 0; group < CENSUS_GROUPS; group++) {
        double size = table->rows[group];
        double own = flipped ? size - table->anomalies[group] : table->anomalies[group];
        if (own > 0) {
            double prior = concentration * size / rows;
            log_factor += number_log_gamma(prior + own) - number_log_gamma(prior) -
                          number_log_gamma(size + 1) + number_log_gamma(size - own + 1);
        }
    }
    return log_factor;
}

/* Groups follow from which values occur, and not from the rows that have them. */

/* By the share of the numbers that are smaller, so that equal ones stay together. Whatever is not a
 * number counts as the smallest. */
static void group_numbers(const struct column *column, size_t rows, uint8_t *groups)
{
    double *sorted = mem_alloc(rows, sizeof *sorted);
    for (size_t slot = 0; slot < rows; slot++) {
        sorted[slot] = column->bins[slot] >= CODE_FIRST ? column->numbers[slot] : -INFINITY;
    }
    sort_doubles(sorted, rows);
    for (size_t slot = 0; slot < rows; slot++) {
        double value = column->bins[slot] >= CODE_FIRST ? column->numbers[slot] : -INFINITY;
        groups[slot] = 0;
        for (size_t edge = 1; edge < CENSUS_GROUPS; edge++) {
            double below = sorted[edge * rows / CENSUS_GROUPS - 1];
            bool crowds_the_top = value == below && value == sorted[rows - 1];
            groups[slot] = value > below || crowds_the_top ? (uint8_t)edge : groups[slot];
        }
    }
    free(sorted);
}

/* The commonest categories get a group each, spaced so that merging neighbours keeps the first few
 * apart. Ties go by hash, since codes follow the order of the rows. */
static void group_categories(const struct column *column, size_t rows, uint8_t *groups)
{
    static const uint8_t places[CENSUS_GROUPS - 1] = {7, 5, 3, 1, 2, 4, 6};
    size_t span = dictionary_span(&column->dictionary);
    uint64_t *ranks = mem_alloc(span, sizeof *ranks);
    uint8_t *group_of = mem_alloc(span, 1);
    for (size_t slot = 0; slot < rows; slot++) {
        uint32_t code = column->codes[slot];
        ranks[code] =
            (ranks[code] + (UINT64_C(1) << 32)) |
            (code < CODE_FIRST ? code : dictionary_symbol(&column->dictionary, code).hash);
    }
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        size_t best = 0;
        for (size_t code = 1; code < span; code++) {
            best = ranks[code] > ranks[best] ? code : best;
        }
        group_of[best] = ranks[best] > 0 ? places[place] : group_of[best];
        ranks[best] = 0;
    }
    for (size_t slot = 0; slot < rows; slot++) {
        groups[slot] = group_of[column->codes[slot]];
    }
    free(ranks);
    free(group_of);
}

struct census {
    size_t rows, fields;
    uint8_t *groups; /* fields x rows */
    uint8_t *anomalous;
};

/* Half of the stake is on all the groups, and half on the ways to cut them in two. */
static double bet_alone(const struct census *census, size_t field, bool ordered)
{
    struct contingency table = {0};
    for (size_t row = 0; row < census->rows; row++) {
        uint8_t group = census->groups[field * census->rows + row];
        table.rows[group]++;
        table.anomalies[group] += census->anomalous[row];
    }
    double best = census_factor(&table, 2 * CONCENTRATION);
    for (size_t cut = 1; cut < CENSUS_GROUPS; cut++) {
        struct contingency halves = {0};
        for (size_t group = 0; group < CENSUS_GROUPS; group++) {
            size_t side = ordered ? group >= cut : group == cut;
            halves.rows[side] += table.rows[group];
            halves.anomalies[side] += table.anomalies[group];
        }
        best = fmax(best, census_factor(&halves, CONCENTRATION) - log(CENSUS_GROUPS - 1));
    }
    return best - M_LN2;
}

/* Values are dealt only within the other field's groups, so merely resembling it wins nothing. */
static double bet_within(const struct census *census, size_t field, size_t other)
{
    enum { MERGED = CENSUS_GROUPS / PAIR_GROUPS };
    struct contingency tables[PAIR_GROUPS] = {0};
    for (size_t row = 0; row < census->rows; row++) {
        struct contingency *table = &tables[census->groups[other * census->rows + row] / MERGED];
        size_t group = census->groups[field * census->rows + row] / MERGED;
        table->rows[group]++;
        table->anomalies[group] += census->anomalous[row];
    }
    double log_factor = 0;
    for (size_t stratum = 0; stratum < PAIR_GROUPS; stratum++) {
        log_factor += census_factor(&tables[stratum], CONCENTRATION);
    }
    return log_factor;
}

/* The largest of some weighted factors is at most their sum, whose mean is at most 1. */
static double bet_on_field(const struct census *census, size_t field, bool ordered)
{
    double best = bet_alone(census, field, ordered) + log(0.75);
    double others = (double)census->fields - 1;
    for (size_t other = 0;
         others * others * (double)census->rows <= MOST_PAIR_WORK && other < census->fields;
         other++) {
        best = other != field ? fmax(best, bet_within(census, field, other) + log(0.25 / others))
                              : best;
    }
    return best;
}

static bool awaits_a_look(const struct standing *standing)
{
    return standing->share > 0 && !standing->cleared && !standing->by_entity &&
           standing->enrolled_at <= FIRST_LOOK;
}

void census_take(struct guard *guard)
{
    const struct window *window = guard->window;
    if (guard->looks == LOOKS || window->seen > WINDOW_ROWS ||
        (double)window->seen < FIRST_LOOK * pow(LOOK_GROWTH, (double)guard->looks)) {
        return;
    }
    guard->looks++;
    bool any = false;
    for (size_t field = 0; field < guard->standings.count; field++) {
        any = any || awaits_a_look(&guard->standings.items[field]);
    }
    if (!any) {
        return;
    }
    struct census census = {window_size(window), guard->standings.count, NULL, NULL};
    census.groups = mem_alloc(census.fields, census.rows);
    census.anomalous = mem_alloc(census.rows, 1);
    for (size_t row = 0; row < census.rows; row++) {
        census.anomalous[row] = window->rows[row].first_label == LABEL_ANOMALY;
    }
    for (size_t field = 0; field < census.fields; field++) {
        const struct column *column = &window->columns.items[field];
        if (column->bins != NULL || column->codes != NULL) {
            (column->bins != NULL ? group_numbers : group_categories)(
                column, census.rows, census.groups + field * census.rows);
        }
    }
    for (size_t field = 0; field < census.fields; field++) {
        struct standing *standing = &guard->standings.items[field];
        double stake = guard->settings->alpha * standing->share * CENSUS_SHARE / LOOKS;
        if (awaits_a_look(standing)) {
            guard->spent += stake;
            if (log(stake) +
                    bet_on_field(&census, field, window->columns.items[field].bins != NULL) >=
                0) {
                standing_clear(standing, window->seen);
            }
        }
    }
    free(census.groups);
    free(census.anomalous);
}
