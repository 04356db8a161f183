/* How many situations were scored on each day, with or without an id. */
#ifndef STORAGE_TRAFFIC_H
#define STORAGE_TRAFFIC_H

#include "base/memory.h"
#include "storage/store.h"
#include "storage/strays.h"

struct traffic {
    uint64_t scored, alarms, audits, novel;
};

struct traffic_day {
    uint64_t day; /* since 1970, UTC */
    struct traffic traffic;
};

typedef VEC(struct traffic_day) traffic_days;

/* Adds to today's counts. */
bool traffic_write(struct store *store, uint32_t detector, struct traffic traffic,
                   struct error *error);
/* The latest `limit` days that had any, oldest first. The caller frees their `items`. */
bool traffic_read(struct store *store, uint32_t detector, uint64_t limit, traffic_days *days,
                  struct error *error);

/* For a decision that has been written. If it is sampled, it goes to the log and to `added`. */
bool traffic_sample(struct store *store, const struct decision *decision, entry_list *added,
                    struct error *error);

#endif
