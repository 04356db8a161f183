/* The seven checks behind the verdict. docs/report.md defines them. */
#ifndef LEARNER_MONITOR_CHECKS_H
#define LEARNER_MONITOR_CHECKS_H
#include "learner/monitor/monitor.h"

/* The first three are the rules of thumb of Jändel, Svenson and Wadströmer. */
enum check_kind {
    CHECK_STABLE,
    CHECK_SMALL_HOPS,
    CHECK_GROWING_LIFETIMES,
    CHECK_EVIDENCE,
    CHECK_FALSE_RATE,
    CHECK_MISSED_RATE,
    CHECK_KNOWLEDGE,
    CHECK_COUNT,
};

enum check_result { CHECK_PASS, CHECK_FAIL, CHECK_UNKNOWN };

extern const char *const CHECK_NAMES[CHECK_COUNT];
extern const char *const CHECK_RESULT_NAMES[];

struct check {
    enum check_result result;
    double figure, threshold; /* NaN where there is none */
};

/* Appends the figure, the threshold and what is lacking, in words. With no `detail` it is cheap,
 * and only the result is sure to be set. */
struct check check_run(const struct monitor *monitor, enum check_kind kind, struct buffer *detail);

#endif
