/* The fields whose codes name entities. A file says so with --entity, and its rows come with a link
 * beside the field. A client that sends the same record later says nothing, and means the same. */
#ifndef SITUATION_CODES_H
#define SITUATION_CODES_H

#include "situation/situation.h"

enum { MOST_ENTITY_FIELDS = 32 };

/* Zero-initialise. It is saved as it is. */
struct entity_fields {
    uint64_t names[MOST_ENTITY_FIELDS]; /* hashes of their roles, and then zeros */
};

/* Remembers each field that the situation has a link for. */
void entity_fields_note(struct entity_fields *fields, const struct situation *situation);

/* The situation as --entity would have made it. It borrows from the other, and from `arena`. */
struct situation entity_fields_link(const struct entity_fields *fields,
                                    const struct situation *situation, struct arena *arena);

/* A number's digits. Any other value stays. */
struct blp_term code_of(struct blp_term value, struct arena *arena);

/* role(this, code), in `arena`. */
struct blp_fact code_link(const char *role, struct blp_term code, struct arena *arena);

#endif
