/* What has been promised to a client and is not yet in the database. It is copied into a file that
 * is mapped into memory, DATABASE-spool, so it outlives the process at the cost of no system call.
 *
 * Records get rising serials. The transaction that stores them also stores the last serial, so a
 * start finds each of the others exactly once. A process has one spool. Any thread may call. */
#ifndef STORAGE_SPOOL_H
#define STORAGE_SPOOL_H

#include "base/archive.h"
#include "storage/store.h"

struct spool;

/* The values are stored. To change a record's layout, add a kind. */
enum spool_kind { SPOOL_DECISION = 1, SPOOL_EVENT = 2 };

/* Borrows the archive, and may not call the spool. */
typedef void spool_reader(void *context, uint64_t serial, enum spool_kind kind,
                          struct archive *record);

/* Reads, in order, the records that the database lacks. On a full disk it succeeds, and has no
 * room until spool_mend finds some. */
struct spool *spool_open(struct store *store, spool_reader *read, void *context,
                         struct error *error);
/* Call it before the store is closed. Removes the file if all is stored. NULL is allowed. */
void spool_close(struct spool *spool);

/* Returns the record's serial, or 0 if there is no room. */
uint64_t spool_append(struct spool *spool, enum spool_kind kind, const struct buffer *record);
/* In the transaction that stores the records up to `serial`. */
bool spool_mark(struct store *store, uint64_t serial, struct error *error);
/* Once that has been committed. */
void spool_release(struct spool *spool, uint64_t serial);

/* Overwrites all that has been released, on the disk too. */
bool spool_wipe(struct spool *spool, struct error *error);
/* Makes the file usable, if the disk was full or has failed. */
bool spool_mend(struct spool *spool, struct error *error);

#endif
