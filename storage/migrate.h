/* From format 1 to format 2. */
#ifndef STORAGE_MIGRATE_H
#define STORAGE_MIGRATE_H

#include "storage/store.h"

/* Converts the rows, in the transaction that has just changed the tables. */
bool migrate_format1(struct store *store, struct error *error);

#endif
