/* The knowledge base of lasting facts. Snapshots share it, and it is copied only when it changes
 * while shared. Any thread may hold and release one. */
#ifndef SITUATION_KNOWLEDGE_H
#define SITUATION_KNOWLEDGE_H

#include <stdatomic.h>

#include "base/archive.h"
#include "blp/facts.h"

struct knowledge {
    atomic_size_t holders;
    struct blp_facts facts;
};

struct knowledge *knowledge_new(void);
struct knowledge *knowledge_hold(struct knowledge *knowledge);
void knowledge_release(struct knowledge *knowledge);

/* It may replace `*knowledge`. */
void knowledge_change(struct knowledge **knowledge, const struct blp_fact *facts, size_t count,
                      bool retract);
/* Loads only into one that is not shared. */
void knowledge_archive(struct archive *archive, struct knowledge *knowledge);

#endif
