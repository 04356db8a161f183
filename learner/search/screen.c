#include "learner/search/screen.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"

/* Of each label. */
enum { DRAWN = 160, FEWEST_ROWS = 12 };

enum { MOST_PAIRS = 6000, SCREENED_EVERY = 4, COUNTED_SLOTS = 2048 };

/* A few pairs at each fit get through those of so many fields soon enough. */
enum { WIDE = 48 };

/* Nats that a pair must have over either of its columns, beside those that name it. */
static const double LEAD = 4;

/* Of the whole variance, the least that one label's is taken to be. */
static const double LEAST_VARIANCE = 1e-3;

/* A column's values in the rows of both labels, with NaN or 0 where there are none. */
struct strip {
    double *numbers, *logarithms;
    uint32_t *codes;
    bool has_numbers, has_codes;
    double alone, logarithm_alone;
};

struct screen {
    const struct screening *screening;
    size_t ends[2];
    struct arena arena;
};

void screen_draw(const sample *points, slot_list *drawn)
{
    double totals[2] = {1e-9, 1e-9};
    double reached[2] = {0.5, 0.5};
    for (size_t i = 0; i < points->count; i++) {
        totals[points->items[i].label > 0] += fabsf(points->items[i].gradient);
    }
    for (uint32_t i = 0; i < points->count; i++) {
        bool side = points->items[i].label > 0;
        reached[side] += fmin(1, DRAWN * fabsf(points->items[i].gradient) / totals[side]);
        if (reached[side] >= 1) {
            reached[side] -= 1;
            VEC_PUSH(&drawn[side], i);
        }
    }
}

/* For left + times * right: the nats that a normal distribution for each label saves over one for
 * both. So a change of spread counts as well as a shift. */
static double contrast(const struct screen *screen, const double *left, const double *right,
                       double times)
{
    double counts[2] = {0};
    double means[2];
    double variances[2];
    double origin = NAN;
    for (size_t side = 0, i = 0; side < 2; side++) {
        double sum = 0;
        double squares = 0;
        double count = 0;
        for (; i < screen->ends[side]; i++) {
            double value = left[i] + times * right[i];
            if (!isnan(value)) {
                origin = isnan(origin) ? value : origin;
                sum += value - origin;
                squares += (value - origin) * (value - origin);
                count++;
            }
        }
        if (count < FEWEST_ROWS) {
            return 0;
        }
        counts[side] = count;
        means[side] = sum / count;
        variances[side] = squares / count - means[side] * means[side];
    }
    double share = counts[1] / (counts[0] + counts[1]);
    double whole = (1 - share) * variances[0] + share * variances[1] +
                   share * (1 - share) * (means[1] - means[0]) * (means[1] - means[0]);
    double nats = 0;
    for (size_t side = 0; whole > 0 && isfinite(whole) && side < 2; side++) {
        nats -= counts[side] / 2 * log(fmax(LEAST_VARIANCE, variances[side] / whole));
    }
    return nats;
}

/* The same for how often two codes are equal, as half a chi-square. */
static double contrast_equality(const struct screen *screen, const uint32_t *left,
                                const uint32_t *right)
{
    double counts[2];
    double equal[2];
    for (size_t side = 0, i = 0; side < 2; side++) {
        unsigned known = 0;
        unsigned same = 0;
        for (; i < screen->ends[side]; i++) {
            known += (left[i] != 0) & (right[i] != 0);
            same += (left[i] != 0) & (left[i] == right[i]);
        }
        counts[side] = known + 1;
        equal[side] = same + 0.5;
    }
    double rate = (equal[0] + equal[1]) / (counts[0] + counts[1]);
    double gap = equal[1] / counts[1] - equal[0] / counts[0];
    return gap * gap / (2 * rate * (1 - rate) * (1 / counts[0] + 1 / counts[1]));
}

static struct strip strip_of(struct screen *screen, const struct column *column)
{
    const struct screening *screening = screen->screening;
    size_t count = screen->ends[1];
    struct strip strip = {arena_alloc(&screen->arena, count, sizeof(double)),
                          arena_alloc(&screen->arena, count, sizeof(double)),
                          .codes = arena_alloc(&screen->arena, count, sizeof(uint32_t))};
    bool halves = screening->kind == SCREEN_HALVES;
    uint32_t commonest = halves ? column_commonest(column, COUNTED_SLOTS) : 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = i < screen->ends[0] ? screening->rows[0].items[i]
                                            : screening->rows[1].items[i - screen->ends[0]];
        uint32_t cell = column->cells[slot];
        bool is_number = cell_is_number(cell);
        bool is_high =
            is_number ? cell > CELL_FIRST_BIN + column->cuts.count / 2 : cell == commonest;
        strip.numbers[i] = is_number ? column->numbers[slot] : NAN;
        strip.logarithms[i] = !halves && strip.numbers[i] > 0 ? log(strip.numbers[i]) : NAN;
        strip.codes[i] = cell == CELL_UNKNOWN || (is_number && !halves) ? 0
                         : halves                                       ? 1U + is_high
                                  : column_symbol(column, cell).hash | 1;
        strip.has_numbers = strip.has_numbers || (is_number && !halves);
        strip.has_codes = strip.has_codes || strip.codes[i] != 0;
    }
    strip.alone = strip.has_numbers ? contrast(screen, strip.numbers, strip.numbers, 0) : 0;
    strip.logarithm_alone =
        strip.has_numbers ? contrast(screen, strip.logarithms, strip.logarithms, 0) : 0;
    return strip;
}

static double score_pair(const struct screen *screen, const struct strip *left,
                         const struct strip *right)
{
    double score = left->has_codes && right->has_codes
                       ? contrast_equality(screen, left->codes, right->codes)
                       : 0;
    if (left->has_numbers && right->has_numbers) {
        double scaled = fmax(contrast(screen, left->logarithms, right->logarithms, -1),
                             contrast(screen, left->logarithms, right->logarithms, 1));
        score = fmax(score, scaled - fmax(left->logarithm_alone, right->logarithm_alone));
        score = fmax(score, contrast(screen, left->numbers, right->numbers, -1) -
                                fmax(left->alone, right->alone));
    }
    return score;
}

static void add_lead(struct pair_leads *leads, struct pair_lead lead)
{
    if (leads->count == MOST_LEADS && lead.score <= leads->items[MOST_LEADS - 1].score) {
        return;
    }
    size_t at = leads->count < MOST_LEADS ? leads->count++ : MOST_LEADS - 1;
    for (; at > 0 && leads->items[at - 1].score < lead.score; at--) {
        leads->items[at] = leads->items[at - 1];
    }
    leads->items[at] = lead;
}

struct pair_leads screen_pairs(struct screening *screening)
{
    const struct screened_column *columns = screening->columns.items;
    size_t count = screening->columns.count;
    struct screen screen = {
        screening,
        .ends = {screening->rows[0].count, screening->rows[0].count + screening->rows[1].count}};
    struct strip *strips = arena_alloc(&screen.arena, count, sizeof *strips);
    for (size_t i = 0; i < count; i++) {
        strips[i] = strip_of(&screen, columns[i].column);
    }
    struct pair_leads leads = {0};
    size_t turns = 1 + count * count / 2 / MOST_PAIRS;
    double bar = LEAD + log((double)(count * count + 1));
    for (size_t first = 0; first < count; first++) {
        for (size_t second = first + 1 + (first + screening->turn) % turns; second < count;
             second += turns) {
            double score = columns[first].is_wanted || columns[second].is_wanted
                               ? score_pair(&screen, &strips[first], &strips[second])
                               : 0;
            /* Some luck keeps the same false leads from coming first every time. */
            double luck =
                1 +
                (double)(hash_mix((screening->turn * count + first) * count + second) >> 56) / 256;
            if (score > bar) {
                add_lead(&leads, (struct pair_lead){columns[first].number, columns[second].number,
                                                    score * luck});
            }
        }
    }
    arena_free(&screen.arena);
    free(screening->columns.items);
    free(screening->rows[0].items);
    free(screening->rows[1].items);
    return leads;
}

struct pair_leads screen_fields(const struct fit *fit, enum screen_kind kind)
{
    const struct window *window = fit->window;
    bool is_wide = window->features.count - window->measures > WIDE;
    if (fit->search->fits % SCREENED_EVERY != 0 || (!is_wide && window->linked == 0)) {
        return (struct pair_leads){0};
    }
    struct screening screening = {kind, .turn = fit->search->fits / SCREENED_EVERY};
    for (uint32_t at = 0; at < window->columns.count; at++) {
        const struct column *column = &window->columns.items[at];
        if (column->is_one_value && !column->is_set_aside && !column->abandoned &&
            (fit_may_use(fit, at) || guard_may_look_within(fit->search->guard, at)) &&
            domain_allows(fit->search->domain, &(struct model){0}, window,
                          &(struct body){1, {at}})) {
            VEC_PUSH(&screening.columns,
                     (struct screened_column){column, at,
                                              is_wide || column->feature->kind == FEATURE_LINK});
        }
    }
    screen_draw(&fit->points, screening.rows);
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < screening.rows[side].count; i++) {
            screening.rows[side].items[i] = fit->points.items[screening.rows[side].items[i]].slot;
        }
    }
    return screen_pairs(&screening);
}
