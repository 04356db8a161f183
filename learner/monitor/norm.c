#include "learner/monitor/norm.h"

#include <math.h>

/* The level is the log-likelihood ratio of the sign's odds having risen by this factor. */
static const double FACTOR = 10;
/* A sign that is rarer than this is taken to have this share, so that stray cases do not add up. */
static const double LEAST_SHARE = 0.01;

/* The bar is the highest of: the nats that independent situations reach less than once in a
 * million; a number of situations with the sign; and a multiple of the examples' own peak. */
static const double LEAST_NATS = 13;
static const double LEAST_SITUATIONS = 150;
static const double TIMES_THE_PEAK = 2;

/* A peak that came only once is no cycle, unless it took this share of the stream. */
static const double LONG_PEAK_SHARE = 0.15;

enum { FEWEST_EXAMPLES = 200, FEWEST_WITHOUT = 5 };

struct peak {
    double level, situations;
};

/* A rise that is still going on may be a fault, so it is left out. */
static double usual_peak(const showings *list, struct norm norm, double situations)
{
    struct peak highest = {0};
    struct peak second = {0};
    struct peak own = {0};
    struct peak now = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct showing *at = &list->items[i];
        now.level += at->situations * (at->shows ? norm.up : -norm.down);
        now.situations += at->situations;
        own = now.level > own.level ? now : own;
        if (now.level <= 0) {
            second = own.level > highest.level ? highest : own.level > second.level ? own : second;
            highest = own.level > highest.level ? own : highest;
            own = now = (struct peak){0};
        }
    }
    highest = own.level > highest.level && now.level < own.level ? own : highest;
    return highest.situations > LONG_PEAK_SHARE * situations
               ? highest.level
               : fmin(highest.level, 1.5 * second.level);
}

struct norm norm_learn(const showings *list, bool unbroken)
{
    double situations[2] = {0};
    double without = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct showing *at = &list->items[i];
        situations[at->shows] += at->situations;
        without += !at->shows;
    }
    if (list->count < FEWEST_EXAMPLES || without < FEWEST_WITHOUT) {
        return (struct norm){0};
    }
    /* Where the sign is nearly always there, its share rests on the few examples without it. */
    double all = situations[0] + situations[1];
    double share = fmax(LEAST_SHARE, 1 - situations[0] / all * (1 - 1 / sqrt(without)));
    double scale = 1 - share + share * FACTOR;
    struct norm norm = {unbroken ? -log(share) : log(FACTOR / scale),
                        .down = unbroken ? HUGE_VAL : log(scale)};
    norm.bar = fmax(fmax(LEAST_NATS, LEAST_SITUATIONS * norm.up),
                    TIMES_THE_PEAK * usual_peak(list, norm, all));
    return norm;
}

void norm_archive(struct archive *archive, struct norm *norm)
{
    archive_double(archive, &norm->up);
    archive_double(archive, &norm->down);
    archive_double(archive, &norm->bar);
}
