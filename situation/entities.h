/* The entities that a situation is about: its objects that have an id, and whatever a fact links to
 * it. An entity is an id in a role, so vessel 1 and sender 1 are two. */
#ifndef SITUATION_ENTITIES_H
#define SITUATION_ENTITIES_H

#include "situation/situation.h"

struct entity {
    const char *role;   /* the keys that lead to it, as in vessel.crew, or its link's predicate */
    struct blp_term id; /* has a role number if another entity or the situation has the same id */
    bool is_object;
    bool has_twin; /* another object, or the situation, has its id and fields of its own */
};

struct entities {
    const struct entity *items; /* distinct, and sorted by id and then role */
    size_t count;
};

/* They borrow from the situation and `arena`. A flat situation costs no memory. */
struct entities entities_of(const struct situation *situation, struct arena *arena);

/* NULL if there is none. A NULL role finds any with that id. */
const struct entity *entities_find(struct entities entities, struct blp_term id, const char *role);

/* The role of an object under `key`, given its parent's, which is NULL at the top. */
const char *entity_role(const char *parent, const char *key, struct arena *arena);
/* Unknown unless the datum is an object with an id. */
struct blp_term entity_id(const struct datum *datum);
/* Whether the fact links the situation to an entity, which is its second argument. */
bool entity_is_linked(const struct blp_atom *atom, struct blp_term self);

#endif
