/* Pages of HTML, with no script and nothing to fetch: the report, and the console's. */
#ifndef REPORT_PAGE_PAGE_H
#define REPORT_PAGE_PAGE_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

/* Appends the page that files/`name`.html makes of an op's reply. `site` is what only the console
 * knows, such as who is signed in. It is NULL for a page that is kept as a file. */
void page_draw(struct buffer *out, const char *name, const cJSON *reply, const cJSON *site);

#endif
