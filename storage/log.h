/* The typed log. Each append fills in the entry's seq. */
#ifndef STORAGE_LOG_H
#define STORAGE_LOG_H

#include "learner/entry.h"
#include "storage/store.h"

enum log_result {
    LOG_ADDED,
    LOG_REPEATED, /* nothing new; the seq is that of the entry that already says it */
    LOG_FAILED,   /* refused, or the store has failed */
};

enum log_result log_append(struct store *store, struct entry *entry, struct error *error);
/* An id counts once with the same content, and is refused with other content. */
enum log_result log_add_example(struct store *store, struct entry *entry, struct error *error);
/* Given an id and a label, completes the entry: as an example if the id has only been scored, and
 * as a correction if it has had a label. */
enum log_result log_add_label(struct store *store, struct entry *entry, struct error *error);

/* Borrows the entry. Returning false, with the error set, stops the reading. */
typedef bool log_reader(const struct entry *entry, void *context, struct error *error);

/* Every entry after `seq`, in order. Fails on a gap or a wrong checksum. */
bool log_read_after(struct store *store, uint64_t seq, log_reader *read, void *context,
                    struct error *error);

#endif
