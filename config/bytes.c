#include "config/bytes.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"

enum { GZIP_ONLY = 16 + MAX_WBITS };

struct byte_reader {
    int descriptor;
    uint64_t bytes_read;
    bool is_gzip, in_member, ended;
    bool may_have_more; /* zlib last stopped for lack of room */
    struct error failure;
    z_stream stream; /* its input is what is left of `raw`, also in a plain file */
    unsigned char raw[65536];
};

struct byte_reader *byte_reader_new(int descriptor)
{
    struct byte_reader *reader = mem_alloc(1, sizeof *reader);
    reader->descriptor = descriptor;
    return reader;
}

void byte_reader_free(struct byte_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    if (reader->is_gzip) {
        inflateEnd(&reader->stream);
    }
    close(reader->descriptor);
    free(reader);
}

static bool is_text(const void *bytes, size_t length)
{
    return memchr(bytes, '\0', length) == NULL && text_valid_bytes(bytes, length) == length;
}

/* Naming these is kinder than a complaint about their encoding. */
static bool check_kind(const unsigned char *start, size_t length, struct error *error)
{
    static const struct {
        const char *mark, *kind, *advice;
    } kinds[] = {
        {"PK\3\4", "a zip archive or a spreadsheet", "save it as CSV, or pipe it from unzip -p"},
        {"\3757zXZ", "compressed with xz", "pipe it from xz -dc"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd", "pipe it from zstd -dc"},
        {"BZh91AY&SY", "compressed with bzip2", "pipe it from bzip2 -dc"},
        {"PAR1\x15", "Parquet", "save it as CSV or JSON Lines"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t bytes = strlen(kinds[i].mark);
        if (length >= bytes && memcmp(start, kinds[i].mark, bytes) == 0 &&
            !is_text(start, length)) {
            return FAIL(error, ERROR_BAD_REQUEST, "the file is %s; %s", kinds[i].kind,
                        kinds[i].advice);
        }
    }
    return true;
}

static bool refill(struct byte_reader *reader, struct error *error)
{
    ssize_t length = TEMP_FAILURE_RETRY(read(reader->descriptor, reader->raw, sizeof reader->raw));
    if (length < 0) {
        return FAIL(error, ERROR_IO, "cannot read: %s", strerror(errno));
    }
    bool is_first = reader->bytes_read == 0;
    reader->bytes_read += (uint64_t)length;
    reader->ended = length == 0;
    reader->stream.next_in = reader->raw;
    reader->stream.avail_in = (uInt)length;
    if (is_first && length >= 2 && memcmp(reader->raw, "\x1f\x8b", 2) == 0) {
        reader->is_gzip = true;
        if (inflateInit2(&reader->stream, GZIP_ONLY) != Z_OK) {
            abort();
        }
    }
    return !is_first || check_kind(reader->raw, (size_t)length, error);
}

/* gzread would be shorter, but it holds back what a live pipe has brought until it has more. */
static bool unpack(struct byte_reader *reader, struct error *error)
{
    z_stream *stream = &reader->stream;
    if (reader->ended) {
        return !reader->in_member || FAIL(error, ERROR_BAD_REQUEST, "the gzip file is cut short");
    }
    int status = inflate(stream, Z_NO_FLUSH);
    reader->in_member = status != Z_STREAM_END;
    reader->may_have_more = reader->in_member && stream->avail_out == 0;
    if (status == Z_STREAM_END) { /* joined files are one file */
        status = inflateReset(stream);
    }
    return status == Z_OK || status == Z_BUF_ERROR ||
           FAIL(error, ERROR_BAD_REQUEST, "the gzip file is damaged: %s",
                stream->msg != NULL ? stream->msg : zError(status));
}

static bool has_unread(const struct byte_reader *reader)
{
    return reader->stream.avail_in > 0 || reader->may_have_more;
}

static void copy(z_stream *stream)
{
    uInt length = stream->avail_in < stream->avail_out ? stream->avail_in : stream->avail_out;
    memcpy(stream->next_out, stream->next_in, length);
    stream->next_in += length;
    stream->avail_in -= length;
    stream->avail_out -= length;
}

bool byte_reader_next(struct byte_reader *reader, char *out, size_t room, size_t *length,
                      struct error *error)
{
    z_stream *stream = &reader->stream;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)room;
    bool good = reader->failure.message[0] == '\0';
    while (good && stream->avail_out == room && !reader->ended) {
        good = has_unread(reader) || refill(reader, &reader->failure);
        if (good && reader->is_gzip) {
            good = unpack(reader, &reader->failure);
        } else if (good) {
            copy(stream);
        }
    }
    *length = room - stream->avail_out;
    if (!good) {
        *error = reader->failure;
    }
    return good;
}

bool byte_reader_is_ready(const struct byte_reader *reader, int timeout_ms)
{
    return has_unread(reader) ||
           poll(&(struct pollfd){reader->descriptor, POLLIN, 0}, 1, timeout_ms) > 0;
}

uint64_t byte_reader_position(const struct byte_reader *reader)
{
    return reader->bytes_read - reader->stream.avail_in;
}
