/* The parts of the page, each made from the report's JSON. Private to report/page/. */
#ifndef REPORT_PAGE_SECTIONS_H
#define REPORT_PAGE_SECTIONS_H

#include <math.h>

#include "formats/json/read.h"
#include "report/page/html.h"

extern const char PAGE_STYLE[];

void section_approved_clauses(struct buffer *out, const cJSON *report);
void section_clauses(struct buffer *out, const cJSON *report);
void section_changes(struct buffer *out, const cJSON *report);
void section_plots(struct buffer *out, const cJSON *report);

/* NaN if the member is missing or null. */
static inline double figure(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(json_member(object, key));
}

static inline bool has_items(const cJSON *array)
{
    return array != NULL && array->child != NULL;
}

#endif
