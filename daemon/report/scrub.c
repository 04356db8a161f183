#include "daemon/report/scrub.h"

#include "daemon/json/write.h"

/* Given the opening quote, returns what follows the closing one. */
static const char *read_string(const char *at, struct buffer *value)
{
    buffer_truncate(value, 0);
    for (at++; *at != '"' && *at != '\0'; at++) {
        if (*at == '\\' && at[1] == 'u' && strnlen(at, 6) == 6) {
            buffer_put(value, (char)strtoul((char[]){at[4], at[5], '\0'}, NULL, 16));
            at += 5;
        } else if (*at == '\\' && at[1] != '\0') {
            at++;
            buffer_append(value, *at == 'n' ? "\n" : at, 1);
        } else {
            buffer_put(value, *at);
        }
    }
    return at + (*at == '"');
}

bool report_scrub(const struct erasure *erasure, const char *text, struct buffer *out)
{
    struct buffer value = {0};
    struct buffer renamed = {0};
    struct buffer scrubbed = {0};
    const char *rest = text;
    for (const char *at = text, *end; (at = strchr(at, '"')) != NULL; at = end) {
        end = read_string(at, &value);
        buffer_truncate(&renamed, 0);
        buffer_truncate(&scrubbed, 0);
        /* A string may quote the name as a program does, or have it as plain text. */
        bool quoted = *end != ':' && erasure_rename(erasure, buffer_text(&value), &renamed);
        if (*end != ':' &&
            (erasure_scrub_prose(erasure, buffer_text(&renamed), &scrubbed) || quoted)) {
            buffer_append(out, rest, (size_t)(at - rest));
            json_text(&(struct json){.out = out}, NULL, scrubbed.data);
            rest = end;
        }
    }
    buffer_puts(out, rest);
    buffer_free(&value);
    buffer_free(&renamed);
    buffer_free(&scrubbed);
    return rest != text;
}
