/* The fields whose codes name entities. A file says so with --entity, and its rows come with a link
 * beside the field. A client that sends the same record later says nothing, and means the same. */
#ifndef SITUATION_CODES_H
#define SITUATION_CODES_H

#include "base/archive.h"
#include "situation/erasure.h"
#include "situation/situation.h"

enum { MOST_ENTITY_FIELDS = 32 };

/* Zero-initialise. */
struct entity_fields {
    uint64_t names[MOST_ENTITY_FIELDS]; /* hashes of their roles, and then zeros */
    char id_role[64];                   /* of the situation's id, if that names one too */
};

/* Remembers each field that the situation has a link for. */
void entity_fields_note(struct entity_fields *fields, const struct situation *situation);

void entity_fields_forget(struct entity_fields *fields, const struct erasure *erasure);
void entity_fields_archive(struct archive *archive, struct entity_fields *fields);

/* The situation as --entity would have made it. It borrows from the other, and from `arena`. */
struct situation entity_fields_link(const struct entity_fields *fields,
                                    const struct situation *situation, struct arena *arena);

/* A number's digits. Any other value stays. */
struct blp_term code_of(struct blp_term value, struct arena *arena);

/* role(this, code), in `arena`. */
struct blp_fact code_link(const char *role, struct blp_term code, struct arena *arena);

#endif
