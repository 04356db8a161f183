/* The forms in which a template writes a value. None can make markup of users' text. */
#ifndef REPORT_PAGE_FORMS_H
#define REPORT_PAGE_FORMS_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

/* ""        as it is              n, p, g, i, c   as in html.h
 * share     a whole percentage    odds            a factor, with an arrow
 * log_odds  the same, from its logarithm          time   to the minute
 * code      with backticks around commands        url    for a query
 * fault     the words for a field's fault
 * `value` may be NULL. */
void form_write(struct buffer *out, const char *form, const cJSON *value);

#endif
