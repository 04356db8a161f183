/* The report as one HTML page, with no script and nothing to fetch. */
#ifndef REPORT_PAGE_PAGE_H
#define REPORT_PAGE_PAGE_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

void page_write(struct buffer *out, const cJSON *report);

#endif
