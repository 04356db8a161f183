#include "base/archive.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are stored in memory order");

const unsigned char *archive_take(struct archive *archive, size_t length)
{
    if (!archive_require(archive, length <= archive->remaining)) {
        return NULL;
    }
    archive->in += length;
    archive->remaining -= length;
    return archive->in - length;
}

void archive_array(struct archive *archive, void *items, size_t count, size_t size)
{
    if (count == 0) {
        return;
    }
    if (!archive_loading(archive)) {
        buffer_append(archive->out, items, count * size);
        return;
    }
    const unsigned char *bytes = archive_take(archive, count * size);
    if (bytes != NULL) {
        memcpy(items, bytes, count * size);
    } else {
        memset(items, 0, count * size);
    }
}

static uint64_t any_whole(struct archive *archive, uint64_t value, uint64_t most)
{
    if (!archive_loading(archive)) {
        uint64_t rest = value;
        for (; rest >= 0x80; rest >>= 7) {
            buffer_put(archive->out, (char)(rest | 0x80));
        }
        buffer_put(archive->out, (char)rest);
        return value;
    }
    value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const unsigned char *byte = archive_take(archive, 1);
        if (byte == NULL) {
            break;
        }
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80) {
            return archive_require(archive, value <= most) ? value : 0;
        }
    }
    archive->failed = true;
    return 0;
}

/* Most are kinds and lengths, which take one byte. */
static inline uint64_t whole(struct archive *archive, uint64_t value, uint64_t most)
{
    if (!archive_loading(archive) && value < 0x80) {
        buffer_put(archive->out, (char)value);
        return value;
    }
    if (archive_loading(archive) && !archive->failed && archive->remaining > 0 &&
        *archive->in < 0x80 && *archive->in <= most) {
        archive->remaining--;
        return *archive->in++;
    }
    return any_whole(archive, value, most);
}

void archive_u64(struct archive *archive, uint64_t *value)
{
    *value = whole(archive, *value, UINT64_MAX);
}

void archive_u32(struct archive *archive, uint32_t *value)
{
    *value = (uint32_t)whole(archive, *value, UINT32_MAX);
}

void archive_bool(struct archive *archive, bool *value)
{
    *value = whole(archive, !archive_loading(archive) && *value, 1) != 0;
}

void archive_double(struct archive *archive, double *value)
{
    archive_array(archive, value, 1, sizeof *value);
    if (archive_loading(archive) && !archive_require(archive, !isnan(*value))) {
        *value = 0;
    }
}

unsigned archive_small(struct archive *archive, unsigned value, unsigned most)
{
    return (unsigned)whole(archive, value, most);
}

size_t archive_count(struct archive *archive, size_t count)
{
    return (size_t)whole(archive, count, archive->remaining);
}

const char *archive_text(struct archive *archive, const char *text)
{
    size_t size = archive_count(archive, text != NULL ? strlen(text) + 1 : 0);
    if (size == 0) {
        return NULL;
    }
    if (!archive_loading(archive)) {
        buffer_append(archive->out, text, text != NULL ? size : 0);
        return text;
    }
    const char *bytes = (const char *)archive_take(archive, size);
    bool terminated = bytes != NULL && strnlen(bytes, size) == size - 1;
    return archive_require(archive, terminated) ? bytes : NULL;
}

void archive_owned_text(struct archive *archive, char **text)
{
    const char *borrowed = archive_text(archive, *text);
    if (archive_loading(archive)) {
        *text = borrowed != NULL ? mem_text(borrowed) : NULL;
    }
}

void *archive_vec(struct archive *archive, void *items, size_t *count, size_t *capacity,
                  size_t size)
{
    *count = archive_count(archive, *count);
    if (!archive_loading(archive)) {
        return items;
    }
    free(items);
    *capacity = *count;
    return mem_alloc(*count, size);
}

void archive_buffer(struct archive *archive, struct buffer *buffer)
{
    size_t length = archive_count(archive, buffer->length);
    if (archive_loading(archive)) {
        const unsigned char *bytes = archive_take(archive, length);
        buffer_append(buffer, bytes, bytes != NULL ? length : 0);
    } else {
        buffer_append(archive->out, buffer->data, length);
    }
}
