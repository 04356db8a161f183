#include "config/text_file.h"

#include <ctype.h>

#include "config/input.h"

enum { LARGEST_FILE = 512 << 20 };

char *read_text_file(const char *path, struct error *error)
{
    struct input input;
    struct buffer text = {0};
    bool opened = input_open(&input, path, LARGEST_FILE, error);
    enum input_result result = opened ? INPUT_ITEM : INPUT_ERROR;
    const char *line = NULL;
    size_t length = 0;
    while (opened && text.length < LARGEST_FILE &&
           (result = input_line(&input, &line, &length, error)) == INPUT_ITEM) {
        buffer_append(&text, line, length);
        buffer_puts(&text, line[length] != '\0' ? "\n" : "");
    }
    if (result == INPUT_ITEM || (result == INPUT_ERROR && error->code == ERROR_LIMIT)) {
        error_set(error, ERROR_LIMIT, "%s is over the limit of 512 MiB", path);
    } else if (opened && result == INPUT_ERROR) {
        error->code = error->code == ERROR_IO ? ERROR_IO : ERROR_BAD_PROGRAM;
        error_locate(error, "%s:%zu", input.name, input.line);
    }
    char *whole = result == INPUT_END ? buffer_take(&text) : NULL;
    buffer_free(&text);
    input_close(&input);
    return whole;
}

void error_in_file(struct error *error, const char *path)
{
    bool has_place = isdigit((unsigned char)error->message[0]);
    error_set(error, error->code, "%.200s:%s%s", path, has_place ? "" : " ", error->message);
}
