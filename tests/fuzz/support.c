#include "tests/fuzz/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/text.h"

static char folder[PATH_MAX];

void fuzz_fail(const char *property, const char *detail, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s does not hold:\n%s\n", file, line, property, detail);
    abort();
}

char *fuzz_text(const uint8_t *bytes, size_t length)
{
    length = strnlen((const char *)bytes, length);
    return memcpy(mem_alloc(length + 1, 1), bytes, length);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_file(const char *name, const uint8_t *bytes, size_t length)
{
    static char path[2 * PATH_MAX];
    if (folder[0] == '\0') {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/blpd-fuzz-XXXXXX", parent != NULL ? parent : "/tmp");
        REQUIRE(mkdtemp(folder) != NULL && atexit(remove_folder) == 0, folder);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    remove(path); /* truncating it instead would make ext4 write it out */
    FILE *file = fopen(path, "wb");
    REQUIRE(file != NULL && fwrite(bytes, 1, length, file) == length && fclose(file) == 0, path);
    return path;
}

void require_same_text(const char *first, const char *second)
{
    if (strcmp(first, second) != 0) {
        fprintf(stderr, "%s\n--- became ---\n", first);
        fuzz_fail("equality", second, __FILE__, __LINE__);
    }
}

void require_message(const struct error *error)
{
    const char *message = error->message;
    size_t length = strlen(message);
    REQUIRE(length > 0 && text_valid_bytes(message, length) == length, message);
    REQUIRE(strpbrk(message, "\n\r\x1b") == NULL, message);
}

/* Counts every byte that may be part of a line end: YAML also has U+0085, U+2028 and U+2029. */
static size_t most_lines(const uint8_t *bytes, size_t length)
{
    static const uint8_t ends[] = {'\n', '\r', 0x85, 0xa8, 0xa9, 0x28, 0x29};
    size_t lines = 1;
    for (size_t i = 0; i < length; i++) {
        lines += memchr(ends, bytes[i], sizeof ends) != NULL;
    }
    return lines;
}

void require_line(const struct error *error, const char *path, const void *bytes, size_t length)
{
    require_message(error);
    REQUIRE(strncmp(error->message, path, strlen(path)) == 0, error->message);
    char *rest = NULL;
    unsigned long line = strtoul(error->message + strlen(path) + (path[0] != '\0'), &rest, 10);
    /* libyaml blames the end of a file on the line after its last. */
    REQUIRE(line >= 1 && line <= most_lines(bytes, length) + 1 && *rest == ':', error->message);
}

void require_place(const struct error *error, const char *text)
{
    require_line(error, "", text, strlen(text));
    char *rest = NULL;
    unsigned long column = strtoul(strchr(error->message, ':') + 1, &rest, 10);
    REQUIRE(column >= 1 && column <= strlen(text) + 1 && *rest == ':', error->message);
}

void fuzz_edit(struct buffer *state, const uint8_t *bytes, size_t length)
{
    for (size_t added = 0; length >= EDIT_HEAD_BYTES; bytes += added, length -= added) {
        size_t at =
            (bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16) % (state->length + 1);
        size_t removed = bytes[3] < 0x80 ? bytes[3] & 15U : bytes[3] >> 4 & 7U;
        added = bytes[3] & 15U;
        bytes += EDIT_HEAD_BYTES;
        length -= EDIT_HEAD_BYTES;
        added = added < length ? added : length;
        removed = removed < state->length - at ? removed : state->length - at;
        struct buffer edited = {0};
        buffer_append(&edited, state->data, at);
        buffer_append(&edited, bytes, added);
        buffer_append(&edited, state->data + at + removed, state->length - at - removed);
        buffer_free(state);
        *state = edited;
    }
}
