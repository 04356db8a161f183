/* Each detector's timelines: as they were last saved, and the events that have entered since. */
#ifndef STORAGE_TIMELINES_H
#define STORAGE_TIMELINES_H

#include "storage/store.h"
#include "timeline/timelines.h"

/* Some records from incoming_encode, in a row. */
struct event_run {
    uint64_t first; /* the count of arrivals that the first made */
    struct buffer records;
};

/* These are for inside a transaction. */
bool events_write(struct store *store, uint32_t detector, const struct event_run *run,
                  struct error *error);
bool timelines_write(struct store *store, uint32_t detector, struct timelines *timelines,
                     struct error *error);
bool timelines_erase(struct store *store, const struct erasure *erasure, uint64_t *erased,
                     struct error *error);

struct stored_timelines {
    struct timelines *timelines; /* the caller frees them, even on failure */
    uint64_t unsaved_bytes;
    bool is_damaged; /* and so lacks what could not be read */
};

bool timelines_read(struct store *store, uint32_t detector, struct stored_timelines *stored,
                    struct error *error);

#endif
