#include "cli/files/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { CHUNK_BYTES = 65536 };

bool input_open(struct input *input, const char *path, size_t longest_item, struct error *error)
{
    bool standard = strcmp(path, "-") == 0;
    *input = (struct input){.name = standard ? "stdin" : path,
                            .descriptor =
                                standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
                            .line = 1,
                            .longest_item = longest_item};
    struct stat file;
    if (input->descriptor < 0 || fstat(input->descriptor, &file) != 0) {
        return FAIL(error, ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    }
    input->bytes_total = S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
    if (!input_fill(input, error)) {
        return FAIL_AT(error, "%s", input->name);
    }
    input->start = text_bom_bytes(input->bytes.data, input->bytes.length);
    return true;
}

void input_close(struct input *input)
{
    if (input->descriptor >= 0) {
        close(input->descriptor);
    }
    buffer_free(&input->bytes);
}

static bool check_length(const struct input *input, size_t length, struct error *error)
{
    return length <= input->longest_item ||
           FAIL(error, ERROR_LIMIT, "too long: the limit is %zu bytes (limits.line_bytes)",
                input->longest_item);
}

bool input_fill(struct input *input, struct error *error)
{
    buffer_consume(&input->bytes, input->start);
    input->start = 0;
    if (!check_length(input, input->bytes.length, error)) {
        return false;
    }
    char chunk[CHUNK_BYTES];
    ssize_t length = TEMP_FAILURE_RETRY(read(input->descriptor, chunk, sizeof chunk));
    if (length < 0) {
        return FAIL(error, ERROR_IO, "cannot read: %s", strerror(errno));
    }
    buffer_append(&input->bytes, chunk, (size_t)length);
    input->bytes_read += (uint64_t)length;
    input->ended = length == 0;
    return true;
}

enum input_result input_line(struct input *input, const char **line, size_t *length,
                             struct error *error)
{
    for (;;) {
        const char *text = input->bytes.data + input->start;
        size_t available = input->bytes.length - input->start;
        size_t end = strcspn(text, "\r\n");
        if (end < available && text[end] == '\0') {
            error_set(error, ERROR_BAD_REQUEST, "a NUL byte: this is not a text file");
            return INPUT_ERROR;
        }
        /* A CR at the end of a chunk may be half of a CRLF. */
        if (input->ended || end + (text[end] == '\r') < available) {
            *line = text;
            *length = end + (end < available) + (text[end] == '\r' && text[end + 1] == '\n');
            if (!check_length(input, end, error)) {
                return INPUT_ERROR;
            }
            input->start += *length;
            input->line++;
            return available > 0 ? INPUT_ITEM : INPUT_END;
        }
        if (!input_fill(input, error)) {
            return INPUT_ERROR;
        }
    }
}

const char *input_rest(struct input *input, struct error *error)
{
    while (!input->ended) {
        if (!input_fill(input, error)) {
            error_locate(error, "%s", input->name);
            return NULL;
        }
    }
    if (strlen(input->bytes.data) != input->bytes.length) {
        error_set(error, ERROR_BAD_REQUEST, "%s has a NUL byte: it is not a text file",
                  input->name);
        return NULL;
    }
    return input->bytes.data + input->start;
}
