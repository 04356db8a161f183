/* Reply lines. `tag` is the request's tag as JSON, or NULL. */
#ifndef FORMATS_JSON_REPLY_H
#define FORMATS_JSON_REPLY_H

#include "base/error.h"
#include "formats/json/write.h"

/* Opens a successful reply, for the caller to add members to. */
struct json reply_begin(struct buffer *out, const char *tag);
void reply_end(struct json *json);

void reply_error(struct buffer *out, const char *tag, const struct error *error);

#endif
