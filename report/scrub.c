#include "report/scrub.h"

#include "base/text.h"
#include "formats/json/write.h"

/* Their values are the report's own words. */
static const char *const OUR_KEYS[] = {
    "verdict",         "name",    "result", "action",    "warrant", "change",
    "fault",           "rate",    "time",   "at",        "day",     "detector",
    "detector_option", "service", "needs",  "waits_for", NULL};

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
    bool is_ours = false;
    for (const char *at = text, *end; (at = strchr(at, '"')) != NULL; at = end) {
        end = read_string(at, &value);
        buffer_truncate(&renamed, 0);
        buffer_truncate(&scrubbed, 0);
        /* A string may quote the name as a program does, or have it as plain text. */
        bool is_data = *end != ':' && !(is_ours && at[-1] == ':');
        is_ours = *end == ':' && text_find(OUR_KEYS, buffer_text(&value)) >= 0;
        bool quoted = is_data && erasure_rename(erasure, buffer_text(&value), &renamed);
        if (is_data && (erasure_scrub_prose(erasure, buffer_text(&renamed), &scrubbed) || quoted)) {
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
