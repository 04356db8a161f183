/* The live scores' errors in each maintenance interval: equations 1 to 4 of Jändel, Svenson and
 * Wadströmer. Zero-initialise. */
#ifndef LEARNER_MONITOR_INTERVALS_H
#define LEARNER_MONITOR_INTERVALS_H

#include "learner/settings/settings.h"

enum { REMEMBERED_BREACHES = 1000 };

/* Intervals in a row in which a rate reached its limit. */
struct breach {
    uint64_t from, to; /* examples learned */
    bool missed;
    double worst_rate, limit;
};

struct interval_rates {
    double trials, errors;              /* in this interval, weighted */
    double last;                        /* the rate in the latest interval that had one */
    uint64_t measured, rises, breached; /* intervals */
};

struct intervals {
    uint64_t start;
    struct interval_rates rates[2]; /* false alarms, and missed ones */
    VEC(struct breach) breaches;    /* the latest */
};

/* Ends the interval if it is over, and says so. Rates that are not `credible` are dropped. */
bool intervals_advance(struct intervals *intervals, const struct learner_settings *settings,
                       uint64_t now, bool credible);
void intervals_archive(struct archive *archive, struct intervals *intervals);

#endif
