#include "cli/offline/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LATEST_BYTES = 8 << 20 };

/* Not /tmp, which is often memory. */
static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen != NULL && chosen[0] != '\0' ? chosen : "/var/tmp";
}

static bool complain(struct error *error)
{
    return FAIL(error, ERROR_IO, "cannot keep the rows that have ids in %s (set TMPDIR): %s",
                folder(), strerror(errno));
}

static bool file_latest(struct shelf *shelf, struct error *error)
{
    if (shelf->file == NULL) {
        struct buffer path = {0};
        buffer_printf(&path, "%s/blpctl-XXXXXX", folder());
        int descriptor = mkostemp(path.data, O_CLOEXEC);
        if (descriptor >= 0) {
            unlink(path.data);
            shelf->file = fdopen(descriptor, "w");
        }
        buffer_free(&path);
    }
    if (shelf->file == NULL ||
        fwrite(shelf->latest.data, shelf->latest.length, 1, shelf->file) != 1 ||
        fflush(shelf->file) != 0) {
        return complain(error);
    }
    shelf->filed_bytes += shelf->latest.length;
    buffer_truncate(&shelf->latest, 0);
    return true;
}

static struct shelved *find(const struct shelf *shelf, uint64_t key)
{
    struct index_cursor cursor = index_find(&shelf->index, (uint32_t)key);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (shelf->places.items[at].key == key) {
            return &shelf->places.items[at];
        }
    }
    return NULL;
}

bool shelf_put(struct shelf *shelf, uint64_t key, const struct buffer *bytes, struct error *error)
{
    struct shelved place = {key, shelf->filed_bytes + shelf->latest.length};
    struct shelved *old = find(shelf, key);
    if (old != NULL) {
        *old = place;
    } else {
        index_add(&shelf->index, (uint32_t)key, shelf->places.count);
        VEC_PUSH(&shelf->places, place);
    }
    buffer_append(&shelf->latest, &bytes->length, sizeof bytes->length);
    buffer_append(&shelf->latest, bytes->data, bytes->length);
    return shelf->latest.length < MOST_LATEST_BYTES || file_latest(shelf, error);
}

static bool read_at(const struct shelf *shelf, uint64_t offset, void *out, size_t length)
{
    if (offset < shelf->filed_bytes) {
        return pread(fileno(shelf->file), out, length, (off_t)offset) == (ssize_t)length;
    }
    memcpy(out, shelf->latest.data + (offset - shelf->filed_bytes), length);
    return true;
}

bool shelf_get(const struct shelf *shelf, uint64_t key, struct buffer *bytes, struct error *error)
{
    const struct shelved *place = find(shelf, key);
    size_t length = 0;
    buffer_truncate(bytes, 0);
    if (place == NULL) {
        return true;
    }
    if (!read_at(shelf, place->offset, &length, sizeof length)) {
        return complain(error);
    }
    buffer_reserve(bytes, length);
    bytes->length = length;
    bytes->data[length] = '\0';
    return read_at(shelf, place->offset + sizeof length, bytes->data, length) || complain(error);
}

void shelf_free(struct shelf *shelf)
{
    if (shelf->file != NULL) {
        fclose(shelf->file);
    }
    free(shelf->places.items);
    index_free(&shelf->index);
    buffer_free(&shelf->latest);
}
