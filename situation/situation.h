/* A situation: what is known about one item at one moment. It borrows all that it points to.
 *
 * Situations are kept in one canonical form, so that the order in which a sender happened to write
 * keys and facts, and how it encodes accents, change neither the digest nor the model. */
#ifndef SITUATION_SITUATION_H
#define SITUATION_SITUATION_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/timestamp.h"
#include "blp/term.h"

enum { SITUATION_MAX_DEPTH = 32 };

/* The values are stored in the log. */
enum label { LABEL_NONE, LABEL_NORMAL, LABEL_ANOMALY };

enum datum_kind { DATUM_VALUE, DATUM_OBJECT, DATUM_ARRAY };

/* Unknown values are left out. An object's items are sorted by key; an array's have no key. */
struct datum {
    const char *key;
    enum datum_kind kind;
    union {
        struct blp_term value;
        struct {
            struct datum *items;
            size_t count;
        };
    };
};

struct situation {
    const char *id; /* NULL if it has none */
    enum label label;

    bool has_time;
    double time_s;            /* since 1970, UTC */
    struct written_zone zone; /* of that time. It is not stored */
    struct datum data;
    struct blp_fact *facts; /* sorted and distinct */
    size_t fact_count;
};

static inline struct situation situation_empty(void)
{
    return (struct situation){.data.kind = DATUM_OBJECT};
}

/* Sorts an object's items. Fails if a key is repeated. */
bool datum_sort(struct datum *object, struct error *error);
/* NULL if the object has no such key. */
struct datum *datum_find(const struct datum *object, const char *key);
/* Sorts the facts and drops repeats. */
void situation_sort_facts(struct situation *situation);
/* Gives it a new list, in `arena`, with these facts too. */
void situation_add_facts(struct situation *situation, const struct blp_fact *facts, size_t count,
                         struct arena *arena);

/* Composes the accents of the id, keys and values. Fails if two keys become one. */
bool situation_compose(struct situation *situation, struct arena *arena, struct error *error);

/* A top-level field's value, or unknown.  */
struct blp_term situation_field(const struct situation *situation, const char *name);

/* Appends the time, data and facts. The log keeps the rest beside them. */
void situation_encode(const struct situation *situation, struct buffer *out);
/* The result points into `bytes` and `arena`, and has no id or label. False if they are damaged. */
bool situation_decode(const void *bytes, size_t length, struct arena *arena,
                      struct situation *situation);

#endif
