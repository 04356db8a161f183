/* The aspects of an observation, for novelty: its fields, and how its entities behave. */
#ifndef TIMELINE_ASPECTS_H
#define TIMELINE_ASPECTS_H

#include "novelty/norms.h"
#include "timeline/answer.h"

/* All that are not ids or written times, and the shape. A number in quotes is a number where the
 * norms know of such. They borrow from the situation and `arena`.
 */
struct aspects aspects_of_fields(const struct situation *situation, const struct norms *norms,
                                 struct arena *arena);

/* The same with those of the entities, given an answerer for each of the event's members. */
struct aspects aspects_with_behaviour(struct aspects fields, const struct event *event,
                                      struct answerer *answerers, bool trusts_time,
                                      struct arena *arena);

#endif
