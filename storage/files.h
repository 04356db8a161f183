/* The files that hold a database's content: its own, and its copies. They have every decision and
 * the audit's secret, so only their owner may open them. */
#ifndef STORAGE_FILES_H
#define STORAGE_FILES_H

#include "base/error.h"
#include "base/memory.h"

enum { PRIVATE_FILE = 0600, PRIVATE_FOLDER = 0700 };

#define DRAFT_MARK ".draft-"
#define SET_ASIDE_MARK ".before-restore-"

typedef VEC(char *) paths;

/* Makes an empty file unless there is one. SQLite would leave its mode to the umask, but gives a
 * WAL the mode of its database. */
bool files_create(const char *path, struct error *error);
/* The folder that the database is really in. The caller frees it. */
char *files_folder(const char *database);

/* The full paths of the backups in `backup_folder`, which may be NULL, and of the copies beside the
 * database. Any thread may call it while the database is open. */
paths files_copies(const char *database, const char *backup_folder);
void paths_free(paths *list);

/* Closes the database's files and those copies to others. After a failure it does the rest. */
bool files_make_private(const char *database, const char *backup_folder, struct error *error);

#endif
