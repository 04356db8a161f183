/* The bytes of a file or a pipe as they come, unpacked if they are gzip. */
#ifndef CONFIG_BYTES_H
#define CONFIG_BYTES_H

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

struct byte_reader;

/* Takes over the descriptor. */
struct byte_reader *byte_reader_new(int descriptor);
/* NULL is allowed. */
void byte_reader_free(struct byte_reader *reader);

/* Waits for some bytes, and gives up to `room`. No bytes mean the end. A failure is final. */
bool byte_reader_next(struct byte_reader *reader, char *out, size_t room, size_t *length,
                      struct error *error);
/* Whether there is something to read within that time. */
bool byte_reader_is_ready(const struct byte_reader *reader, int timeout_ms);
/* How far into the file it has come. */
uint64_t byte_reader_position(const struct byte_reader *reader);

#endif
