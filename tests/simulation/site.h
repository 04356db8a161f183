/* A detector that is used as the daemon uses it, for simulations in the tests and the benchmarks.
 */
#ifndef TESTS_SIMULATION_SITE_H
#define TESTS_SIMULATION_SITE_H

#include "base/random.h"
#include "detector/condition.h"
#include "detector/service.h"

struct site {
    struct detector *detector;
    struct snapshot *snapshot;
    struct traffic_watch watch;
    uint64_t seq, position;
    struct arena arena;
};

/* With the default settings but for these. */
struct site site_open(double max_false_rate, double max_missed_rate, uint64_t interval);
void site_close(struct site *site);

/* The fields must be in the order of their keys, and it borrows them. */
struct situation site_situation(struct datum *fields, size_t count, bool anomaly);

void site_teach(struct site *site, const struct situation *situation);

/* Lets the scores and the report catch up with what has been learned. */
void site_sync(struct site *site);

/* Approves the candidate, which there must be. */
void site_approve(struct site *site);

/* Returns whether it raises an alarm. `decision`, which may be NULL, keeps what was scored. */
bool site_score(struct site *site, const struct situation *situation, struct decision *decision);
void site_label(struct site *site, const struct decision *decision, bool anomaly);

double site_gaussian(struct random *random);

#endif
