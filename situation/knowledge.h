/* The knowledge base of lasting facts. One that is shared never changes: a change makes a
 * successor, which shares all the facts that it does not touch. Any thread may hold and release
 * one. */
#ifndef SITUATION_KNOWLEDGE_H
#define SITUATION_KNOWLEDGE_H

#include <stdatomic.h>

#include "base/archive.h"
#include "blp/facts.h"
#include "situation/erasure.h"

/* The versions in which a predicate's facts first and last changed. */
struct revisions {
    uint32_t predicate; /* its name's hash */
    uint64_t first, last;
};

struct knowledge {
    atomic_size_t holders;
    struct blp_facts facts;
    uint64_t version; /* counts its changes */
    VEC(struct revisions) revisions;
    struct index revision_index;
};

struct knowledge *knowledge_new(void);
struct knowledge *knowledge_hold(struct knowledge *knowledge);
void knowledge_release(struct knowledge *knowledge);

/* Both may replace `*knowledge`, which must be the newest. The second returns how many facts went.
 */
void knowledge_change(struct knowledge **knowledge, const struct blp_fact *facts, size_t count,
                      bool retract);
uint64_t knowledge_forget(struct knowledge **knowledge, const struct erasure *erasure);

/* NULL only if the predicate has never had a fact here. Several may share one record, which then
 * spans the changes of them all. */
struct revisions *knowledge_revisions(const struct knowledge *knowledge, struct blp_term predicate);

/* Loads only into one that is not shared. */
void knowledge_archive(struct archive *archive, struct knowledge *knowledge);

#endif
