/* The typed log. Each append fills in the entry's seq and time. */
#ifndef STORAGE_LOG_H
#define STORAGE_LOG_H

#include "detector/entry.h"
#include "storage/store.h"

enum log_result {
    LOG_ADDED,
    LOG_REPEATED, /* nothing new; the seq is that of the entry that already says it */
    LOG_PENDING,  /* stored, but not yet in the log: at a gate, or as a stray */
    LOG_FAILED,   /* refused, or the store has failed */
};

enum log_result log_append(struct store *store, struct entry *entry, struct error *error);
/* Rewrites an entry's id, body and features. */
bool log_replace(struct store *store, const struct entry *entry, struct error *error);

/* Borrows the entry. Returning false, with the error set, stops the reading. */
typedef bool log_reader(const struct entry *entry, void *context, struct error *error);

#define LOG_END INT64_MAX

/* The entries after `after` up to `last`, in order. Fails on a gap or a wrong checksum. */
bool log_read(struct store *store, uint64_t after, uint64_t last, log_reader *read, void *context,
              struct error *error);
/* The seq of the last erasure after `after`, or 0. */
bool log_last_erasure(struct store *store, uint64_t after, uint64_t *seq, struct error *error);

#endif
