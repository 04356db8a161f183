/* The tables, and their version. Private to storage/. */
#ifndef STORAGE_SCHEMA_H
#define STORAGE_SCHEMA_H

#include "storage/store.h"

/* Refuses a database that is not blpd's, or is from a newer release. It changes nothing. */
bool schema_check(struct store *store, bool must_exist, struct error *error);
/* As of that check, or of the upgrade after it. */
bool schema_is_current(const struct store *store);
/* Creates or upgrades the tables of a database that has passed the check. An upgrade is one
 * transaction, after a backup into the folder. */
bool schema_prepare(struct store *store, const char *backup_folder, struct error *error);
/* Writes the version, in a transaction. Unlike an UPDATE, it always writes a page. */
bool schema_stamp(struct store *store, struct error *error);

#endif
