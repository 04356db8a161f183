/* The values in a page's query, and in the body of a form. */
#include "base/text.h"
#include "daemon/transport/http/exchange.h"
#include "formats/json/read.h"

enum { MOST_VALUES = 32 };

struct reading {
    cJSON *form;
    bool is_bad;
};

static enum MHD_Result add_value(void *context, enum MHD_ValueKind kind, const char *name,
                                 size_t name_length, const char *value, size_t length)
{
    (void)kind, (void)name_length;
    struct reading *reading = context;
    value = value != NULL ? value : "";
    reading->is_bad = reading->is_bad || strlen(value) != length ||
                      text_valid_bytes(value, length) != length ||
                      cJSON_GetArraySize(reading->form) == MOST_VALUES;
    if (!reading->is_bad && length > 0) {
        cJSON_AddStringToObject(reading->form, name, value);
    }
    return reading->is_bad ? MHD_NO : MHD_YES;
}

bool form_read(struct exchange *exchange, struct error *error)
{
    cJSON_Delete(exchange->form);
    struct reading reading = {.form = exchange->form = cJSON_CreateObject()};
    MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, add_value, &reading);
    char *body = mem_text(buffer_text(&exchange->request));
    for (char *plus = body; (plus = strchr(plus, '+')) != NULL;) {
        *plus = ' ';
    }
    for (char *rest = body, *value; !reading.is_bad && (value = strsep(&rest, "&")) != NULL;) {
        const char *name = strsep(&value, "=");
        add_value(&reading, MHD_POSTDATA_KIND, name, 0, value,
                  value != NULL ? MHD_http_unescape(value) : 0);
    }
    free(body);
    return !reading.is_bad ||
           FAIL(error, ERROR_BAD_REQUEST, "a form may have %d values, which must be text in UTF-8",
                MOST_VALUES);
}

const char *form_text(const struct exchange *exchange, const char *name)
{
    return reply_text(exchange->form, name);
}
