/* The labels of the latest observations that have one, in the order that they were observed,
 * whatever the order in which the labels came. Zero-initialise. */
#ifndef FEATURES_LATEST_H
#define FEATURES_LATEST_H

#include "base/archive.h"
#include "situation/situation.h"

enum { LATEST_LABELS = 128 };

struct latest_labels {
    size_t count;
    uint64_t marks[LATEST_LABELS]; /* newest first: twice the position, plus 1 for an anomaly */
};

/* What they were when a situation was observed. */
struct latest_state {
    uint64_t age; /* observations since the newest of them; 0 if there is none */
    uint32_t count;
    uint64_t anomalies[LATEST_LABELS / 64]; /* a bit for each, from the newest */
};

/* Takes in a label, in place of `was`. */
void latest_record(struct latest_labels *latest, uint64_t position, enum label label,
                   enum label was);

struct latest_state latest_state(const struct latest_labels *latest, uint64_t position);

/* Unknown if there have not been so many labels. */
struct blp_term latest_anomalies(const struct latest_state *state, double labels);

void latest_archive(struct archive *archive, struct latest_labels *latest);
void latest_state_archive(struct archive *archive, struct latest_state *state);

#endif
