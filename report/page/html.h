/* Writes HTML in which users' text stays text. */
#ifndef REPORT_PAGE_HTML_H
#define REPORT_PAGE_HTML_H

#include "base/buffer.h"

/* Appends `markup`, which must be a literal, filling in
 *     {t}  text, escaped         {n}  a double as a count, with thousands grouped
 *     {p}  a double as a percentage   {g}  a double with three significant digits
 *     {c}  a double as a coordinate   {i}  a double as plain digits
 * A double that is NaN shows as a dash. */
void html(struct buffer *out, const char *markup, ...);

/* Appends text as a value in a URL's query, which is then also safe in an attribute or a header. */
void html_query_value(struct buffer *out, const char *text);

#endif
