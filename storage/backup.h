/* Copies of the database. A backup is a whole database in one file. */
#ifndef STORAGE_BACKUP_H
#define STORAGE_BACKUP_H

#include <stdint.h>

#include "base/error.h"

/* Copies what has been committed, through a connection of its own, so any thread may call it while
 * the daemon writes. The copy is checked and on disk before it gets its name, which must be new.
 * One backup of a database may run at a time. */
bool backup_write(const char *database, const char *path, uint64_t *bytes, struct error *error);
/* Removes what a backup_write into this folder left if it was killed. None may be running. */
void backup_discard_draft(const char *database, const char *folder);

/* Puts a checked copy of the backup in the database's place, unless a daemon is using that. The
 * files that were there are kept; `*kept` gets their new name or NULL, and the caller frees it. */
bool backup_restore(const char *backup, const char *database, char **kept, struct error *error);

/* It may be there already. */
bool backup_make_folder(const char *folder, struct error *error);

#endif
