#include "config/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum { CHUNK_BYTES = 65536, AHEAD_BYTES = 4 << 20, AHEAD_MS = 1000, DOS_END_OF_FILE = 0x1a };

static const struct arguments *command_line;

/* What --encoding names for this file, or else for all. */
static const char *encoding_of(const char *path)
{
    const char *name = NULL;
    for (size_t i = 0; command_line != NULL && i < command_line->options.count; i++) {
        const struct argument *option = &command_line->options.items[i];
        const char *sign = strrchr(option->value, '=');
        if (strcmp(option->name, "encoding") != 0) {
            continue;
        }
        if (sign == option->value + strlen(path) &&
            strncmp(option->value, path, strlen(path)) == 0) {
            return sign + 1;
        }
        name = sign == NULL ? option->value : name;
    }
    return name;
}

bool input_use_encodings(const struct arguments *arguments, struct error *error)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct argument *option = &arguments->options.items[i];
        const char *sign = strrchr(option->value, '=');
        const char *name = sign != NULL ? sign + 1 : option->value;
        if (strcmp(option->name, "encoding") == 0 && !encoding_is_known(name)) {
            return FAIL(error, ERROR_BAD_REQUEST,
                        "--encoding: unknown encoding \"%.40s\"; iconv -l lists them", name);
        }
    }
    command_line = arguments;
    return true;
}

bool input_open(struct input *input, const char *path, size_t longest_item, struct error *error)
{
    bool standard = strcmp(path, "-") == 0;
    int descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    *input = (struct input){.name = standard ? "stdin" : path,
                            .descriptor = descriptor,
                            .decoder.encoding = encoding_of(path),
                            .line = 1,
                            .longest_item = longest_item};
    input->reader = descriptor >= 0 ? byte_reader_new(descriptor) : NULL;
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0) {
        return FAIL(error, ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    }
    input->is_pipe = !S_ISREG(file.st_mode);
    input->decoder.marks_faults = input->is_pipe;
    input->bytes_total = input->is_pipe ? 0 : (uint64_t)file.st_size;
    /* The first character that is not space tells the format. */
    do {
        if (!input_fill(input, error)) {
            return FAIL_AT(error, "%s%s", input->name, error->code != ERROR_IO ? ":1" : "");
        }
    } while (!input->ended && input->decoder.fault[0] == '\0' &&
             strspn(input->bytes.data, " \t\r\n") == input->bytes.length);
    return true;
}

void input_close(struct input *input)
{
    byte_reader_free(input->reader);
    decoder_free(&input->decoder);
    buffer_free(&input->bytes);
}

struct input input_of_text(const struct buffer *text)
{
    return (struct input){.bytes = *text, .ended = true, .longest_item = text->length};
}

static bool check_length(const struct input *input, size_t length, struct error *error)
{
    return length <= input->longest_item ||
           FAIL(error, ERROR_LIMIT, "too long: the limit is %zu bytes (limits.line_bytes)",
                input->longest_item);
}

static bool read_chunk(struct input *input, struct error *error)
{
    if (input->decoder.fault[0] != '\0') {
        return FAIL(error, ERROR_BAD_REQUEST, "%s", input->decoder.fault);
    }
    char chunk[CHUNK_BYTES];
    size_t length = 0;
    if (!byte_reader_next(input->reader, chunk, sizeof chunk, &length, error)) {
        return false;
    }
    struct buffer *bytes = &input->bytes;
    decoder_feed(&input->decoder, chunk, length, bytes);
    input->ended = length == 0 && input->decoder.fault[0] == '\0';
    if (input->ended && bytes->length > input->start &&
        bytes->data[bytes->length - 1] == DOS_END_OF_FILE) {
        buffer_truncate(bytes, bytes->length - 1);
    }
    return true;
}

bool input_fill(struct input *input, struct error *error)
{
    buffer_consume(&input->bytes, input->start);
    input->start = 0;
    if (!check_length(input, input->bytes.length, error)) {
        return false;
    }
    input->is_broken = !read_chunk(input, error);
    return !input->is_broken;
}

void input_skip(struct input *input, size_t length)
{
    for (; length > 0; length--) {
        char byte = input->bytes.data[input->start++];
        input->line += byte == '\r' || (byte == '\n' && !input->after_cr);
        input->after_cr = byte == '\r';
    }
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool read_before(struct input *input, int64_t deadline_ms)
{
    struct error ignored;
    int64_t left_ms = deadline_ms - now_ms();
    return (!input->is_pipe ||
            (left_ms > 0 && byte_reader_is_ready(input->reader, (int)left_ms))) &&
           read_chunk(input, &ignored);
}

struct input input_look_ahead(struct input *input, size_t lines)
{
    int64_t deadline_ms = now_ms() + AHEAD_MS;
    size_t end = input->start; /* of the last whole line */
    while (lines > 0 && end - input->start < AHEAD_BYTES) {
        const char *text = input->bytes.data;
        size_t stop = end + strcspn(text + end, "\r\n");
        if (text[stop] != '\0' && (text[stop] == '\n' || stop + 1 < input->bytes.length)) {
            end = stop + 1 + (text[stop] == '\r' && text[stop + 1] == '\n');
            lines--;
        } else if (input->ended && stop + 1 >= input->bytes.length) {
            end = input->bytes.length;
            break;
        } else if (input->ended || input->bytes.length - end > input->longest_item ||
                   !read_before(input, deadline_ms)) {
            break;
        }
    }
    struct input view = *input;
    view.is_partial = !input->ended || end < input->bytes.length;
    view.is_waiting = view.is_partial && input->is_pipe && now_ms() >= deadline_ms;
    view.ended = true;
    view.bytes.length = end;
    return view;
}

static bool check_text(const struct input *input, const char *line, size_t length,
                       struct error *error)
{
    if (!input->decoder.has_marked || memchr(line, DECODER_FAULT_MARK, length) == NULL) {
        return true;
    }
    return FAIL(
        error, ERROR_BAD_REQUEST,
        "the text is not valid UTF-8, or has a NUL byte; name its encoding with --encoding");
}

/* Drops the rest of a line that was too long, a chunk at a time. */
static bool pass_long_line(struct input *input, struct error *error)
{
    for (;;) {
        input->start += strcspn(input->bytes.data + input->start, "\r\n");
        if (input->ended || input->start < input->bytes.length) {
            input->in_long_line = false;
            return true;
        }
        if (!input_fill(input, error)) {
            return false;
        }
    }
}

enum input_result input_line(struct input *input, const char **line, size_t *length,
                             struct error *error)
{
    if (input->in_long_line && !pass_long_line(input, error)) {
        return INPUT_ERROR;
    }
    for (size_t end = 0;;) {
        const char *text = input->bytes.data + input->start;
        size_t available = input->bytes.length - input->start;
        if (available == 0 && input->ended) {
            return INPUT_END;
        }
        end += strcspn(text + end, "\r\n");
        /* A CR at the end of a chunk may be half of a CRLF. */
        if (input->ended ||
            end + (text[end] == '\r' && input->decoder.fault[0] == '\0') < available) {
            /* Joined files have a byte-order mark at each seam. */
            size_t mark = text[0] == '\xef' ? text_bom_bytes(text, end) : 0;
            *line = text + mark;
            *length = end - mark;
            input->start += end + (end < available) + (text[end] == '\r' && text[end + 1] == '\n');
            input->line++;
            bool good = check_length(input, end, error) && check_text(input, text, end, error);
            return good ? INPUT_ITEM : INPUT_ERROR;
        }
        if (!input_fill(input, error)) {
            input->in_long_line = !input->is_broken;
            return INPUT_ERROR;
        }
        end -= end > 0; /* the last byte may have been dropped, as the end-of-file mark */
    }
}
