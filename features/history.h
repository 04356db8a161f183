/* What earlier labelled situations said of each entity.
 *
 * The table has a fixed size, and keeps hashes and not names. When it is full, entities compete
 * only with their like, so a flood of ids that never recur leaves the others alone. Copies share
 * their pages until one changes, so a snapshot is cheap. */
#ifndef FEATURES_HISTORY_H
#define FEATURES_HISTORY_H

#include "base/archive.h"
#include "situation/entities.h"
#include "timeline/timeline.h"

/* Zero-initialise. */
struct entity_history {
    struct history_page **pages; /* NULL until an entity is met */
};

enum { HISTORY_FACTS = 3 };

/* A hint that these will soon be looked up. */
void history_prefetch(const struct entity_history *history, struct entities entities);

/* What is now known of the entity, as up to HISTORY_FACTS facts whose arguments are in `arena`.
 * Returns how many. Where its id is shared they name its role, as in times_seen(1, sender). */
size_t history_state(const struct entity_history *history, const struct entity *entity,
                     struct arena *arena, struct blp_fact *facts);
/* Whom such a fact is about, or unknown. */
struct blp_term history_subject(const struct blp_atom *atom, struct entities entities);

/* Takes in the situation's label, in place of `was`. `now` counts the examples learned.
 * Format 1 had one history for an id in all its roles. Its examples are not recorded `by_role`, and
 * each role goes on from what they left. */
void history_record(struct entity_history *history, const struct situation *situation,
                    enum label was, uint64_t now, bool by_role);

/* The times of an entity's labels, which may be NULL; and where they are kept, once its history has
 * been recorded. */
const struct timeline *history_labels(const struct entity_history *history,
                                      const struct entity *entity);
struct timeline **history_reach_labels(struct entity_history *history, const struct entity *entity);
void history_archive_labels(struct archive *archive, struct timeline **labels);

/* In all its roles. */
void history_forget(struct entity_history *history, const char *name);
uint64_t history_count(const struct entity_history *history);

struct entity_history history_share(const struct entity_history *history);
void history_release(struct entity_history *history);
void history_archive(struct archive *archive, struct entity_history *history);

/* The table can also be copied a part at a time. An empty one takes no bytes, and loading replaces
 * it. */
enum { HISTORY_PARTS = 32 };
void history_archive_part(struct archive *archive, struct entity_history *history, size_t part);

/* Whether two copies still have the same pages in that part. */
bool history_shares_part(const struct entity_history *left, const struct entity_history *right,
                         size_t part);

#endif
