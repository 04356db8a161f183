/* All that a gate needs to score as its hub does, for one detector. It comes in parts that are
 * replaced one by one, so that a label sends neither the lasting facts nor most entities again. */
#ifndef FLEET_EDITION_H
#define FLEET_EDITION_H

#include "detector/snapshot.h"

enum { PART_MODELS, PART_FACTS, PART_FIRST_ENTITIES, PARTS = PART_FIRST_ENTITIES + HISTORY_PARTS };

/* The hub's settings that govern a score, beside the learner's. */
struct terms {
    bool serve_latest;
    double audit_share;
    uint64_t audit_seed;
    double novel_share;
};

/* The hub's side. It holds the snapshot. */
struct offer {
    struct snapshot *snapshot;
    struct terms terms;
};

/* False if it is sure to be as it was. `before` may have no snapshot. */
bool offer_may_differ(const struct offer *offer, const struct offer *before, size_t part);

/* Appends the part, which may be empty. Any thread may call. */
void offer_write(const struct offer *offer, size_t part, struct buffer *out);

/* 0 for an empty part. */
uint64_t part_digest(const struct buffer *bytes);

/* The gate's side. Zero-initialise. */
struct edition {
    uint64_t digests[PARTS];
    struct buffer models;
    struct knowledge *knowledge;
    struct entity_history history;
};

/* Changes nothing if the part is damaged. But the models are only read by edition_open. */
bool edition_take(struct edition *edition, size_t part, const struct buffer *bytes,
                  struct error *error);

/* A snapshot to score from, whose report has only the verdict and the approved model. */
bool edition_open(const struct edition *edition, struct offer *offer, struct error *error);

void edition_free(struct edition *edition);

#endif
