/* The database: one SQLite connection, which writes and checkpoints. docs/storage.md has the
 * format. One thread at a time may use a store. */
#ifndef STORAGE_STORE_H
#define STORAGE_STORE_H

#include <stdint.h>

#include "base/error.h"

struct store;

/* Call it once, before there is a store. SQLite's temporary files, which
 * may be as large as the database and hold as much, then stay in its folder. */
void store_set_up_library(const char *database);

/* Creates the database if there is none, and upgrades an older one after a backup. Refuses one that
 * is in use, damaged, another program's, or from a newer release. */
struct store *store_open(const char *path, const char *backup_folder, struct error *error);
/* Beside a daemon that is using it, and whatever its version up to this one. */
struct store *store_open_to_read(const char *path, struct error *error);
/* NULL is allowed. */
void store_close(struct store *store);

/* Writes happen between these. When store_commit succeeds they are on disk. After any failure to
 * write, call store_rollback. `now_s` stamps the rows. */
bool store_begin(struct store *store, double now_s, struct error *error);
bool store_commit(struct store *store, struct error *error);
void store_rollback(struct store *store);
/* Whether a commit that changes nothing reaches the disk. Call it between transactions. */
bool store_probe(struct store *store, struct error *error);

/* A hint that the id will soon be written or looked up. */
void store_expect_id(const struct store *store, uint32_t detector, const char *id);

/* `show_progress` is called now and then during a long statement, and must return 0. */
void store_watch(struct store *store, int (*show_progress)(void *context), void *context);
/* The database's size, less its free pages. */
bool store_used_bytes(struct store *store, uint64_t *bytes, struct error *error);

/* Whether the error is the database's, as against a refusal of one request. */
static inline bool store_has_failed(const struct error *error)
{
    return error->code == ERROR_IO || error->code == ERROR_DISK_FULL ||
           error->code == ERROR_DAMAGED;
}

#endif
