/* What the fuzzers share. A property that does not hold aborts, and libFuzzer keeps the input. */
#ifndef TESTS_FUZZ_SUPPORT_H
#define TESTS_FUZZ_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* Each fuzzer defines this. It returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* `detail` is printed if the property does not hold. */
#define REQUIRE(holds, detail) ((holds) ? (void)0 : fuzz_fail(#holds, (detail), __FILE__, __LINE__))

_Noreturn void fuzz_fail(const char *property, const char *detail, const char *file, int line);

/* The bytes before the first NUL, in a block with no room to spare. The caller frees it. */
char *fuzz_text(const uint8_t *bytes, size_t length);
/* Writes the bytes to a file of this name, in a folder that is removed at exit. The path is valid
 * until the next call. */
const char *fuzz_file(const char *name, const uint8_t *bytes, size_t length);

void require_same_text(const char *first, const char *second);
/* The message is one line of UTF-8, and is not empty. */
void require_message(const struct error *error);
/* It also starts with the LINE:COLUMN of a place in `text`. */
void require_place(const struct error *error, const char *text);
/* It starts with "PATH:LINE:", or with "LINE:" if `path` is empty, for a line of the bytes. */
void require_line(const struct error *error, const char *path, const void *bytes, size_t length);

/* Applies the edits in `bytes`. Each is three bytes of position, one of sizes, and up to 15 that
 * replace up to 15. */
enum { EDIT_HEAD_BYTES = 4 };
void fuzz_edit(struct buffer *state, const uint8_t *bytes, size_t length);

#endif
