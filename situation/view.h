/* A situation as facts, so that nested data, its own facts and the knowledge base read alike.
 *
 *     "weight": 12                            weight(c17) = 12
 *     "vessel": {"id": "v9", "flag": "PA"}    vessel(c17, v9), flag(v9) = 'PA'
 *     "tags": ["a", "b"]                      tags(c17, a), tags(c17, b), @item(c17, tags, 2) = b
 *
 * The situation is named by its id. In its facts, `this` names it too. Things that share an id are
 * kept apart by the roles of their terms (blp/term.h). */
#ifndef SITUATION_VIEW_H
#define SITUATION_VIEW_H

#include "blp/facts.h"
#include "situation/entities.h"

#define VIEW_SELF "this"
enum { VIEW_SELF_ROLE = 1 };

/* Zero-initialise. The situation's text must outlive it. */
struct view {
    struct blp_facts data;
    struct blp_facts facts;
    struct arena arena;
    struct blp_term self;
    struct entities entities;
};

/* Fails if the situation gives one atom two values. Free the view even then. */
bool view_build(struct view *view, const struct situation *situation, struct error *error);
void view_free(struct view *view);

/* The target's atom for the situation. With several arguments, the id must spell it out. */
bool view_target(struct view *view, const struct situation *situation, struct blp_term name,
                 size_t arity, struct blp_atom *atom, struct error *error);

/* The constant for an id: digits stand for the number, so that 17 and "17" are one entity. */
struct blp_term view_entity(struct blp_term id);
struct blp_term view_self(const struct situation *situation);
bool view_is_self(struct blp_term term, struct blp_term self);
/* Whether the name was made up for an object without an id, and so means nothing elsewhere. */
bool view_is_nameless(struct blp_term entity);

/* Whether it has only plain fields. */
bool situation_is_flat(const struct situation *situation);

/* Whether its ids are all in objects at the top, and its facts all links. Then its view cannot
 * fail, and gives it no field that its data lacks. */
bool situation_is_simple(const struct situation *situation);

#endif
