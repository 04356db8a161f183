/* The share of anomalies among the labels that have arrived, for an entity's events or the stream's
 * in a window of time. The entities' labels are kept with their history. */
#ifndef FEATURES_SHARES_H
#define FEATURES_SHARES_H

#include "features/history.h"
#include "timeline/slots.h"
#include "timeline/values.h"

/* Zero-initialise. */
struct shares {
    struct timeline *stream;
    double began_s; /* at the first label with a time */
    struct share_role {
        uint32_t name;
        uint32_t rungs; /* a bit for each window that the learner may choose */
        uint64_t gaps;  /* between an entity's labelled events */
        double log_gap; /* their mean */
    } roles[MOST_ROLES];
};

/* Takes in the situation's label, in place of `was`, after its history has. */
void shares_record(struct shares *shares, struct entity_history *history,
                   const struct situation *situation, double time_s, enum label was);

/* Adds the values of those among `wanted`, which may be NULL, and perhaps of the candidates. */
void shares_read(const struct shares *shares, const struct entity_history *history,
                 struct entities entities, double time_s, const statistic_list *wanted,
                 bool candidates, struct statistic_values *values, struct arena *arena);

void shares_archive(struct archive *archive, struct shares *shares);

#endif
