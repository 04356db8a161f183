#include "novelty/marginal.h"

#include <math.h>
#include <stdlib.h>

#include "base/sort.h"

enum { DRIFT_VALUES = 512, FADING_CHANGES = 256, COUNTER_CHANGES = 3, MEAN_POINTS = 64 };

/* An aspect counts in full up to the first drift, and not at all from the second. */
static const double SETTLED_DRIFT = 0.1, RESTLESS_DRIFT = 0.3;
/* Steps are looked at if they span at most this share of what the values do. */
static const double SMOOTH_SHARE = 0.5;

struct marginal *marginal_new(const struct aspect *aspect)
{
    struct marginal *marginal = mem_alloc(1, sizeof *marginal);
    marginal->kind = aspect->kind;
    marginal->key = aspect->key;
    marginal->name = mem_text(aspect->name);
    for (size_t row = 0; row < SAMPLE_ROWS; row++) {
        marginal->values[row] = marginal->steps[row] = marginal->recent[row % RECENT_VALUES] = NAN;
    }
    return marginal;
}

struct marginal *marginal_copy(const struct marginal *marginal)
{
    struct marginal *copy = mem_copy(marginal, 1, sizeof *copy);
    copy->name = mem_text(marginal->name);
    VEC_COPY(&copy->codes.seen, &marginal->codes.seen);
    return copy;
}

void marginal_free(struct marginal *marginal)
{
    free(marginal->name);
    free(marginal->codes.seen.items);
    free(marginal);
}

double marginal_surprise(const struct marginal *marginal, double value)
{
    if (aspect_is_code(marginal->kind)) {
        const struct code_count *seen = codes_find(&marginal->codes, value);
        return seen != NULL ? seen->surprise : marginal->codes.unseen;
    }
    /* Of a burst, a silence and the like, only much is unusual. */
    bool is_one_sided = marginal->kind > ASPECT_OWN_LEVEL;
    return is_one_sided && value <= tails_median(&marginal->tails)
               ? 0
               : tails_surprise(&marginal->tails, value);
}

double marginal_weight(const struct marginal *marginal)
{
    bool is_counter =
        !aspect_is_behaviour(marginal->kind) &&
        marginal->rises + marginal->falls >= COUNTER_CHANGES &&
        (marginal->falls == 0 || (marginal->rises == 0 && marginal->kind == ASPECT_NUMBER));
    return is_counter || marginal->drift >= RESTLESS_DRIFT ? 0
           : marginal->drift <= SETTLED_DRIFT
               ? 1
               : (RESTLESS_DRIFT - marginal->drift) / (RESTLESS_DRIFT - SETTLED_DRIFT);
}

double marginal_level(const struct marginal *marginal)
{
    const double *recent = marginal->recent;
    double low = recent[0] < recent[1] ? recent[0] : recent[1];
    double high = recent[0] < recent[1] ? recent[1] : recent[0];
    return recent[2] < low ? low : recent[2] > high ? high : recent[2];
}

void marginal_follow(struct marginal *marginal, const struct aspect *aspect)
{
    double value = aspect->number;
    double last = marginal->recent[0];
    bool is_code = aspect_is_code(marginal->kind);
    if (marginal->is_fitted) {
        bool is_outside = is_code ? codes_find(&marginal->codes, value) == NULL
                          : marginal->kind == ASPECT_OWN_LEVEL
                              ? aspect->is_record
                              : !tails_span(&marginal->tails, value);
        marginal->checked += marginal->checked < DRIFT_VALUES;
        marginal->drift += (is_outside - marginal->drift) / marginal->checked;
        marginal->rises += is_code && value != last && is_outside;
        marginal->falls += is_code && value != last && !is_outside;
    }
    marginal->rises += !is_code && value > last;
    marginal->falls += !is_code && value < last;
    if (marginal->rises + marginal->falls >= FADING_CHANGES) {
        marginal->rises /= 2;
        marginal->falls /= 2;
    }
    marginal->recent[2] = marginal->recent[1];
    marginal->recent[1] = last;
    marginal->recent[0] = value;
}

size_t sort_known(const double *values, size_t rows, double *sorted)
{
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        sorted[count] = values[row];
        count += isnan(values[row]) ? 0 : 1;
    }
    sort_doubles(sorted, count);
    return count;
}

static double width(const struct tails *tails)
{
    struct usual_range usual = tails_usual(tails);
    return usual.high - usual.low;
}

/* A counter that starts again now and then takes a great step, which is no news. */
static void fit_steps(struct marginal *marginal, size_t rows, double *sorted)
{
    bool goes_both_ways =
        8 * marginal->rises > marginal->falls && 8 * marginal->falls > marginal->rises;
    size_t count = marginal->kind == ASPECT_NUMBER && goes_both_ways
                       ? sort_known(marginal->steps, rows, sorted)
                       : 0;
    if (count >= FEWEST_VALUES) {
        tails_fit(&marginal->step_tails, sorted, count);
        marginal->is_smooth = width(&marginal->step_tails) < SMOOTH_SHARE * width(&marginal->tails);
    }
}

void marginal_fit(struct marginal *marginal, size_t rows)
{
    double sorted[SAMPLE_ROWS];
    size_t count = sort_known(marginal->values, rows, sorted);
    marginal->is_fitted = count >= FEWEST_VALUES;
    marginal->is_smooth = false;
    marginal->mean_surprise = 0;
    marginal->codes.seen.count = 0;
    marginal->tails = marginal->step_tails = (struct tails){0};
    if (!marginal->is_fitted) {
        return;
    }
    if (aspect_is_code(marginal->kind)) {
        codes_fit(&marginal->codes, sorted, count);
    } else {
        tails_fit(&marginal->tails, sorted, count);
    }
    for (size_t i = 0; i < MEAN_POINTS; i++) {
        marginal->mean_surprise +=
            marginal_surprise(marginal, sorted[(2 * i + 1) * count / 2 / MEAN_POINTS]) /
            MEAN_POINTS;
    }
    fit_steps(marginal, rows, sorted);
}

bool marginal_forget(struct marginal *marginal, double value)
{
    bool found = codes_find(&marginal->codes, value) != NULL;
    for (size_t row = 0; row < SAMPLE_ROWS; row++) {
        if (marginal->values[row] == value) {
            marginal->values[row] = marginal->steps[row] = NAN;
            found = true;
        }
    }
    for (size_t i = 0; i < RECENT_VALUES; i++) {
        marginal->recent[i] = marginal->recent[i] == value ? NAN : marginal->recent[i];
    }
    for (size_t i = 0; i < TAIL_KNOTS; i++) {
        found = found || marginal->tails.high.knots[i] == value ||
                marginal->tails.low.knots[i] == -value;
    }
    return found;
}

static void archive_fit(struct archive *archive, struct marginal *marginal)
{
    archive_bool(archive, &marginal->is_fitted);
    archive_bool(archive, &marginal->is_smooth);
    archive_double(archive, &marginal->mean_surprise);
    archive_array(archive, &marginal->tails, 1, sizeof marginal->tails);
    archive_array(archive, &marginal->step_tails, 1, sizeof marginal->step_tails);
    ARCHIVE_VEC(archive, &marginal->codes.seen);
    archive_array(archive, marginal->codes.seen.items, marginal->codes.seen.count,
                  sizeof(struct code_count));
    archive_double(archive, &marginal->codes.unseen);
    archive_array(archive, &marginal->guide, 1, sizeof marginal->guide);
    archive_require(archive, marginal->guide.group_count <= MOST_GROUPS);
}

void marginal_archive(struct archive *archive, struct marginal **marginal, size_t rows)
{
    struct aspect about = *marginal != NULL ? (struct aspect){(*marginal)->kind, (*marginal)->key,
                                                              .name = (*marginal)->name}
                                            : (struct aspect){0};
    about.kind = archive_small(archive, about.kind, ASPECT_KINDS - 1);
    archive_u32(archive, &about.key);
    about.name = archive_text(archive, about.name);
    about.name = archive_require(archive, about.name != NULL) ? about.name : "";
    struct marginal *own = *marginal = *marginal != NULL ? *marginal : marginal_new(&about);
    archive_u64(archive, &own->seen_at);
    archive_array(archive, own->values, rows, sizeof(double));
    archive_array(archive, own->steps, own->kind == ASPECT_NUMBER ? rows : 0, sizeof(double));
    archive_array(archive, own->recent, RECENT_VALUES, sizeof(double));
    archive_u32(archive, &own->rises);
    archive_u32(archive, &own->falls);
    archive_u32(archive, &own->checked);
    archive_within(archive, &own->drift, 0, 1);
    archive_fit(archive, own);
}
