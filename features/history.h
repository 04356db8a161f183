/* What earlier labelled situations said of each entity.
 *
 * The table has a fixed size, keeps hashes and not names, and forgets the entities that have been
 * away longest. Copies share their pages until one changes, so a snapshot is cheap. */
#ifndef FEATURES_HISTORY_H
#define FEATURES_HISTORY_H

#include "base/archive.h"
#include "situation/situation.h"

/* Zero-initialise. */
struct entity_history {
    struct history_page **pages; /* NULL until an entity is met */
};

/* What is now known of the situation's entities, as facts in `arena`. Returns how many. */
size_t history_state(const struct entity_history *history, const struct situation *situation,
                     struct arena *arena, struct blp_fact **facts);

/* Their predicates, ending in NULL. */
extern const char *const HISTORY_PREDICATES[];

/* Whether those facts have a predicate of this name. */
bool history_has_predicate(const char *name);

/* Takes in the situation's label, in place of `was`. `now` counts the examples learned. */
void history_record(struct entity_history *history, const struct situation *situation,
                    enum label was, uint64_t now);

void history_forget(struct entity_history *history, struct blp_term entity);
uint64_t history_count(const struct entity_history *history);

struct entity_history history_share(const struct entity_history *history);
void history_release(struct entity_history *history);
void history_archive(struct archive *archive, struct entity_history *history);

#endif
