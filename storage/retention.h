/* Keeps the database bounded, by deleting its oldest rows. SQLite uses their pages again. */
#ifndef STORAGE_RETENTION_H
#define STORAGE_RETENTION_H

#include <stdint.h>

#include "storage/store.h"

/* 0 is no limit. */
struct retention {
    uint64_t entries;
    uint64_t decisions; /* for each detector */
    uint64_t history;   /* structures, models and reports: of each, for each detector */
    double days;        /* of entries and decisions */
    uint64_t bytes;     /* beside the checkpoints */
};

struct trimming {
    bool more;             /* another call would delete more */
    bool wants_checkpoint; /* and so would one after a new checkpoint */
};

/* Both work inside a transaction. */

/* Deletes a bounded number of entries and decisions. Entries that a stored checkpoint would have to
 * replay always stay. */
bool retention_apply(struct store *store, const struct retention *limits, struct trimming *trimming,
                     struct error *error);
/* Approvals always stay, and so do the candidate and the models behind approvals and decisions. */
bool retention_apply_to_history(struct store *store, const struct retention *limits,
                                struct error *error);

#endif
