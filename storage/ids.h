/* Finding rows by id. Private to storage/.
 *
 * Ids come in no order, so an index on disk would write a page for almost every row. The tables
 * are only appended to, and these indexes are kept in memory instead, at 16 to 32 bytes an id. They
 * are read from the tables at the first ids_find. They hold hashes: the row has the last word. */
#ifndef STORAGE_IDS_H
#define STORAGE_IDS_H

#include "base/index.h"
#include "base/memory.h"
#include "detector/roster.h"
#include "storage/store.h"

/* Of an id's decisions only the latest is indexed, and each names the one before. Of its
 * examples the latest is found by the id alone, and the others by their digest too. */
enum id_table { IDS_OF_EXAMPLES, IDS_OF_DECISIONS, ID_TABLES };

struct id_key {
    enum id_table table;
    uint32_t detector;
    const char *id;
    uint64_t digest; /* or 0 */
};

struct id_change {
    uint64_t row;
    uint32_t hash;
    bool added;
};

struct id_index {
    bool loaded;
    bool unreadable; /* through damage, so that another scan would be in vain */
    struct index rows;
    uint64_t highest_row;
    VEC(struct id_change) uncommitted;
};

/* By detector, and by whether they are awaited. Read afresh after a rollback. */
struct decision_counts {
    bool loaded;
    uint64_t of[MAX_DETECTORS][2];
};

bool ids_load(struct store *store, struct error *error);
/* The id's latest row, or 0. */
bool ids_find(struct store *store, struct id_key key, uint64_t *row, struct error *error);
/* Every row that is written or deleted must be reported, after one of those two calls. */
void ids_add(struct store *store, struct id_key key, uint64_t row);
void ids_remove(struct store *store, struct id_key key, uint64_t row);

/* Keeps or undoes the changes of the transaction that has just ended. */
void ids_conclude(struct store *store, bool committed);
/* Frees the indexes, so that they are read afresh. Look nothing up until the transaction ends. */
void ids_discard(struct store *store);

#endif
