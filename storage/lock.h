/* The file DATABASE.lock, which keeps a second writer away. Private to storage/.
 *
 * It also records that the database has been in service, which tells a database that was cut to
 * nothing from a new, empty file. */
#ifndef STORAGE_LOCK_H
#define STORAGE_LOCK_H

#include "base/error.h"

/* A descriptor that holds the lock until it is closed, or -1. */
int lock_take(const char *database, struct error *error);
/* A database that has been deleted starts afresh, so its record is cleared. */
bool lock_read_service(int lock, const char *database, bool *has_served, struct error *error);
bool lock_record_service(int lock, struct error *error);

#endif
