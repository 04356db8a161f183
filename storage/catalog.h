/* What a database knows about itself: its detectors, and a secret of its own. */
#ifndef STORAGE_CATALOG_H
#define STORAGE_CATALOG_H

#include "base/buffer.h"
#include "storage/store.h"

/* The detector's number, which it is given if it is new. */
bool catalog_enrol(struct store *store, const char *name, uint32_t *number, struct error *error);
/* Appends it. */
bool catalog_name(struct store *store, uint32_t number, struct buffer *name, struct error *error);
/* Random, and the same for the database's whole life. */
bool catalog_secret(struct store *store, uint64_t *secret, struct error *error);

#endif
