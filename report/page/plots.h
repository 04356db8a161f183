/* The report's plots, as figures with inline SVG. */
#ifndef REPORT_PAGE_PLOTS_H
#define REPORT_PAGE_PLOTS_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

void plots_of_structures(struct buffer *out, const cJSON *report);
void plots_of_errors(struct buffer *out, const cJSON *report);

#endif
