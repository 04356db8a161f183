/* Words a fact that the exploration has met as features. Private to features/. */
#ifndef FEATURES_PHRASE_H
#define FEATURES_PHRASE_H

#include "blp/print.h"
#include "features/explore.h"

/* A chain of links from one of the target's arguments to an entity. */
struct path {
    struct buffer body;  /* its literals, each followed by ", " */
    struct buffer field; /* its keys in `data`, each followed by "." */
    char variable[BLP_VARIABLE_BYTES];
    size_t root;
    size_t links;
    bool many;                       /* some link on it is one-to-many */
    char member[BLP_VARIABLE_BYTES]; /* where the last such link leads */
    bool is_ordered;                 /* those links are all lists */
    struct blp_term last_link;
    size_t last_position;
};

struct path path_at_root(size_t root, const char *variable);
void path_free(struct path *path);

/* A fact that has the path's entity at `position`. A slot is an argument, or at the arity its
 * value.
 */
struct phrase {
    const struct exploration *plan;
    const struct path *path;
    const struct blp_fact *fact;
    size_t position;
    bool single; /* no other fact of its predicate has the entity there */
    bool from_data;
    bool is_history;
    const char *variables[BLP_MAX_ARITY]; /* NULL where the argument is free */
};

/* Finds the arguments that are variables already, and returns their positions. */
uint64_t phrase_bind(struct phrase *phrase);

/* How many of the path's entities have such a fact. */
void phrase_offer_truth(const struct phrase *phrase);
/* How many entities the link leads to. */
void phrase_offer_members(const struct phrase *phrase, size_t slot);
/* The slot's one value; or over several, its extremes or how many have this constant. */
void phrase_offer_value(const struct phrase *phrase, size_t slot, bool number);
/* The caller frees the longer path. */
struct path phrase_follow(const struct phrase *phrase, size_t slot);

#endif
