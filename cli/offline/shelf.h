/* Bytes by key, for a file of any length: all but the latest go to a nameless temporary file. */
#ifndef CLI_OFFLINE_SHELF_H
#define CLI_OFFLINE_SHELF_H

#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/index.h"

struct shelved {
    uint64_t key, offset;
};

/* Zero-initialise. */
struct shelf {
    VEC(struct shelved) places;
    struct index index;
    FILE *file;
    uint64_t filed_bytes;
    struct buffer latest;
};

/* Keys are hashes. */
bool shelf_put(struct shelf *shelf, uint64_t key, const struct buffer *bytes, struct error *error);
/* Replaces the buffer's content by what was last put, or by nothing. */
bool shelf_get(const struct shelf *shelf, uint64_t key, struct buffer *bytes, struct error *error);
void shelf_free(struct shelf *shelf);

#endif
