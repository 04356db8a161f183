/* What earlier labelled situations said of each entity.
 *
 * An entity is an object with an id, or whatever a fact links to the situation. The table has a
 * fixed size, keeps hashes and not names, and forgets the entities that have been away longest.
 * Copies share their pages until one changes, so a snapshot is cheap. Zero-initialise. */
#ifndef FEATURES_HISTORY_H
#define FEATURES_HISTORY_H

#include "base/archive.h"
#include "situation/situation.h"

enum { PAST_PAGES = 4096 };

struct past {
    struct past_page **pages; /* NULL until an entity is met */
};

/* The predicates that past_stamp states, ending in NULL. */
extern const char *const PAST_PREDICATES[];

/* Adds to the situation's facts what is now known of its entities, unless it has been stamped
 * before. Stamping at the time of the score keeps later labels from ever reaching an example. */
void past_stamp(const struct past *past, struct situation *situation, struct arena *arena);
void past_unstamp(struct situation *situation);
/* Takes in the situation's label, in place of `was`. `now` counts the examples learned. */
void past_record(struct past *past, const struct situation *situation, enum label was,
                 uint64_t now);

void past_forget(struct past *past, struct blp_term entity);
uint64_t past_count(const struct past *past);
struct past past_copy(const struct past *past);
void past_free(struct past *past);
void past_archive(struct archive *archive, struct past *past);

#endif
