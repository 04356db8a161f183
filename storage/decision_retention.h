/* Which decisions go first. Each detector's are limited apart. Private to storage/. */
#ifndef STORAGE_DECISION_RETENTION_H
#define STORAGE_DECISION_RETENTION_H

#include "storage/sql.h"

enum { MOST_DELETED_AT_ONCE = 8192 };

/* The detector whose decisions take the most room. */
struct decision_hoard {
    uint32_t detector;
    uint64_t rows, bytes; /* the second is an estimate */
    uint64_t next_at_ms;  /* of the one that would go first */
    uint64_t holders;     /* how many detectors have any */
};

bool decisions_find_hoard(struct store *store, struct decision_hoard *hoard, struct error *error);

/* These delete a bounded number, and set `more` if another call would delete more. */
bool decisions_limit(struct store *store, uint32_t detector, uint64_t most, bool *more,
                     struct error *error);
bool decisions_expire(struct store *store, uint32_t detector, double oldest_ms, bool *more,
                      struct error *error);

#endif
