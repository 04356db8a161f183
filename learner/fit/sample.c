#include "learner/fit/sample.h"

#include <string.h>

/* Until the window has so many rows, fewer of them are left out. */
static const float WHOLE_ROWS = 1500;

void sample_draw(sample *points, const struct window *window, const slot_list *order)
{
    struct point *items = VEC_RESERVE(points, order->count);
    float least = fminf(1, WHOLE_ROWS / (float)(order->count + 1));
    size_t count = 0;
    for (size_t i = 0; i < order->count; i++) {
        uint32_t slot = order->items[i];
        const struct window_row *row = &window->rows[slot];
        float chance = window_interest(window, row);
        chance = chance < least && slot < WINDOW_ROWS ? least : chance;
        items[count] =
            (struct point){slot, 1 / chance, row->label == LABEL_ANOMALY ? 1.0F : 0, .odds = 1};
        count += row_luck(row) < chance;
    }
    points->count = count;
}

double tally_shift(struct tally tally, double stiffness)
{
    return copysign(log1p(fabs(tally.gradient) / (tally.curvature + stiffness)), tally.gradient);
}

void histogram_fill(histogram *cells, const struct column *column, const struct point *points,
                    size_t count)
{
    VEC_RESIZE(cells, column_span(column));
    struct tally *tallies = memset(cells->items, 0, cells->count * sizeof *tallies);
    const uint16_t *by_slot = column->cells;
    for (size_t i = 0; i < count; i++) {
        tally_add(&tallies[by_slot[points[i].slot]],
                  (struct tally){points[i].gradient, points[i].curvature});
    }
}

/* Four points at a time, which every processor can do at once. */
enum { LANES = 4, FOLDED_EVERY = 256 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t whole_lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

#define GATHER(four, member) \
    ((lanes){(four)[0].member, (four)[1].member, (four)[2].member, (four)[3].member})

static double fold(lanes sums)
{
    return (double)sums[0] + sums[1] + sums[2] + sums[3];
}

/* The last few points, beside some of no weight. */
static void pad(struct point *four, const struct point *points, size_t count)
{
    for (size_t i = 0; i < LANES; i++) {
        four[i] = i < count ? points[i] : (struct point){.odds = 1};
    }
}

/* To about five digits, for numbers from 1 up. */
static inline lanes quick_log(lanes numbers)
{
    whole_lanes exponents =
        ((whole_lanes)numbers - 0x3f3504f3) >> 23; /* leaves from 1/sqrt(2) to sqrt(2) */
    lanes rests = (lanes)((whole_lanes)numbers - (exponents << 23));
    lanes ratios = (rests - 1) / (rests + 1);
    lanes squares = ratios * ratios;
    return __builtin_convertvector(exponents, lanes) * (float)M_LN2 +
           ratios * (2 + squares * (2.0F / 3 + squares * 0.4F));
}

/* A label's chance is 1 / (1 + odds) or odds / (1 + odds). */
static inline lanes losses_of(const struct point *four)
{
    lanes odds = GATHER(four, odds);
    lanes labels = GATHER(four, label);
    return GATHER(four, weight) * quick_log((1 + odds) / (1 - labels + labels * odds));
}

double points_loss(const struct point *points, size_t count)
{
    double loss = 0;
    size_t i = 0;
    while (i + LANES <= count) {
        lanes sums = {0};
        for (size_t end = i + FOLDED_EVERY < count ? i + FOLDED_EVERY : count; i + LANES <= end;
             i += LANES) {
            sums += losses_of(points + i);
        }
        loss += fold(sums);
    }
    struct point last[LANES];
    pad(last, points + i, count - i);
    return loss + fold(losses_of(last));
}

static inline lanes choose(whole_lanes where, float value, lanes otherwise)
{
    return (lanes)((where & (whole_lanes)(value - (lanes){0})) | (~where & (whole_lanes)otherwise));
}

static inline void scale_four(struct point *four, float factor, lanes *sums)
{
    lanes odds = GATHER(four, odds) * factor;
    odds = choose(odds < 1e-15F, 1e-15F, choose(odds > 1e15F, 1e15F, odds));
    lanes labels = GATHER(four, label);
    lanes normal = 1 / (1 + odds);
    lanes weighted = GATHER(four, weight) * normal;
    lanes gradients = weighted * (labels - (1 - labels) * odds);
    lanes curvatures = weighted * odds * normal;
    for (size_t i = 0; i < LANES; i++) {
        four[i].odds = odds[i];
        four[i].gradient = gradients[i];
        four[i].curvature = curvatures[i];
    }
    sums[0] += gradients;
    sums[1] += curvatures;
}

struct tally points_scale(struct point *points, size_t count, float factor)
{
    struct tally tally = {0};
    for (size_t i = 0; i < count;) {
        lanes sums[2] = {0};
        for (size_t end = i + FOLDED_EVERY < count ? i + FOLDED_EVERY : count; i + LANES <= end;
             i += LANES) {
            scale_four(points + i, factor, sums);
        }
        if (i < count && i + LANES > count) {
            struct point last[LANES];
            pad(last, points + i, count - i);
            scale_four(last, factor, sums);
            memcpy(points + i, last, (count - i) * sizeof *last);
            i = count;
        }
        tally_add(&tally, (struct tally){fold(sums[0]), fold(sums[1])});
    }
    return tally;
}

double points_settle(struct point *points, size_t count, double guess, double stiffness)
{
    double shift = 0;
    double step = guess;
    for (int pass = 0; pass < 12; pass++) {
        struct tally tally = points_scale(points, count, odds_factor(step));
        shift += step;
        double root = sqrt(1 + shift * shift);
        tally.gradient -= stiffness * shift / root;
        step = tally.gradient /
               (tally.curvature + stiffness / (root * root * root) + fabs(tally.gradient) / 3);
        if (step * tally.gradient < 0.1 + 1e-5 * (double)count && fabs(step) < 0.25) {
            break;
        }
    }
    return shift;
}
