#include "formats/json/reply.h"

static struct json begin(struct buffer *out, const char *tag, bool ok)
{
    struct json json = {.out = out};
    json_begin_object(&json, NULL);
    json_bool(&json, "ok", ok);
    if (tag != NULL) {
        json_raw(&json, "tag", tag);
    }
    return json;
}

struct json reply_begin(struct buffer *out, const char *tag)
{
    return begin(out, tag, true);
}

void reply_end(struct json *json)
{
    json_end_object(json);
    buffer_put(json->out, '\n');
}

void reply_error(struct buffer *out, const char *tag, const struct error *error)
{
    struct json json = begin(out, tag, false);
    json_begin_object(&json, "error");
    json_text(&json, "code", error_code_name(error->code));
    json_text(&json, "message", error->message);
    json_end_object(&json);
    reply_end(&json);
}
