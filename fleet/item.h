/* What a gate forwards to its hub. It is stored as it is sent. */
#ifndef FLEET_ITEM_H
#define FLEET_ITEM_H

#include "detector/decision.h"
#include "detector/entry.h"

/* The values are stored. */
enum item_kind { ITEM_DECISION, ITEM_LABEL, ITEM_TRAFFIC };

/* Zero-initialise. Its kind says which parts count. */
struct item {
    /* When the gate stored it, in microseconds since 1970, but always above its last. So a gate
     * that is restored from a backup does not use a number twice. */
    uint64_t number;
    enum item_kind kind;
    char *detector;
    struct decision decision;
    struct entry entry; /* when it was given, an id, a label, and a `learn`'s body and features */
    struct remark remark;
    uint64_t scored, alarms, audits, novel;
};

typedef VEC(struct item) item_list;

/* All but its number. */
void item_archive(struct archive *archive, struct item *item);

/* NULL if it has none. */
const char *item_id(const struct item *item);

enum item_fate { ITEM_UNCHANGED, ITEM_CHANGED, ITEM_GONE };
enum item_fate item_scrub(struct item *item, const struct erasure *erasure);

void item_free(struct item *item);

/* Appends an archived item to the content of a parcel. */
void items_append(struct buffer *content, uint64_t number, const void *bytes, size_t length);

/* Adds those whose numbers are above `after`, if they can be stored and learned. Returns how many
 * could not. */
size_t items_read(const struct buffer *content, uint64_t after, item_list *items);

void items_free(item_list *items);

#endif
