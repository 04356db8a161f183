/* The entities that a situation is about: its objects that have an id, and whatever a fact links to
 * it. */
#ifndef SITUATION_ENTITIES_H
#define SITUATION_ENTITIES_H

#include "situation/situation.h"

typedef VEC(struct blp_term) entities;

/* Sorted and distinct. The caller frees the items. */
entities entities_of(const struct situation *situation);

#endif
