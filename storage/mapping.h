/* A private file that is written through memory, and whose failure cannot kill the process. A
 * process has one at a time, which must not move. Private to storage/. */
#ifndef STORAGE_MAPPING_H
#define STORAGE_MAPPING_H

#include <stdatomic.h>
#include <stddef.h>

#include "base/error.h"

struct mapping {
    char *path;
    int descriptor;
    char *bytes;
    size_t size, most; /* the size is 0 until the disk has had room, and then never changes */
    bool is_new;
    atomic_bool is_sound; /* otherwise the bytes can be used, but do not reach the file */
};

/* Keeps what the file holds. A new one gets `most` bytes, a power of two, or fewer on a disk that
 * is nearly full. */
bool mapping_open(struct mapping *mapping, const char *path, size_t most, struct error *error);
void mapping_close(struct mapping *mapping, bool remove);

/* For one that is not sound. */
bool mapping_mend(struct mapping *mapping, struct error *error);
bool mapping_sync(struct mapping *mapping, struct error *error);
/* Takes the pages out of the process's resident memory. */
void mapping_rest(struct mapping *mapping);

#endif
