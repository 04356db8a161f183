/* How often a sign, such as a missing value or an alarm, shows in a sound stream, and how long it
 * may go on. One mechanism serves every sign: a CUSUM level rises while the sign is far more common
 * than usual, and it is a fault once that is well above all that the examples ever reached. So a
 * field that rests every night is left alone, whatever the length of the night. */
#ifndef LEARNER_MONITOR_NORM_H
#define LEARNER_MONITOR_NORM_H

#include "base/archive.h"
#include "base/memory.h"

/* In nats. A zeroed one never finds a fault. */
struct norm {
    double up, down; /* for a situation with the sign, and for one without */
    double bar;
};

/* An example, and the number of situations that it stands for. */
struct showing {
    bool shows;
    float situations;
};

typedef VEC(struct showing) showings;

/* They are in the order of the stream. With `unbroken`, only a run of the sign counts. */
struct norm norm_learn(const showings *list, bool unbroken);

void norm_archive(struct archive *archive, struct norm *norm);

/* Follows a stream against a norm. Zero-initialise. */
struct gauge {
    double level;
    uint64_t situations; /* since the level was last zero */
    bool is_faulty;
};

/* A fault ends within so many sound situations. */
enum { GAUGE_RECOVERY = 500 };

/* Returns whether a fault has begun or ended. */
static inline bool gauge_observe(struct gauge *gauge, const struct norm *norm, bool shows)
{
    if (!shows && gauge->level == 0) {
        return false;
    }
    bool was_faulty = gauge->is_faulty;
    double least_down = was_faulty ? norm->bar / 2 / GAUGE_RECOVERY : 0;
    double level = gauge->level + (shows                     ? norm->up
                                   : norm->down > least_down ? -norm->down
                                                             : -least_down);
    gauge->is_faulty =
        norm->bar > 0 && (level >= norm->bar || (was_faulty && level > norm->bar / 2));
    level = was_faulty && !gauge->is_faulty ? 0 : level;
    gauge->level = level <= 0 ? 0 : level < norm->bar ? level : norm->bar;
    gauge->situations = gauge->level > 0 ? gauge->situations + 1 : 0;
    return gauge->is_faulty != was_faulty;
}

#endif
