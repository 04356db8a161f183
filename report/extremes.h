/* Where a clause gives its highest chance and its lowest, over its whole table. */
#ifndef REPORT_EXTREMES_H
#define REPORT_EXTREMES_H

#include "blp/program.h"
#include "formats/json/write.h"

/* The members `highest` and `lowest`, unless they are the same. `base` is the chance where no row
 * matches, or NaN. */
void extremes_to_json(struct json *json, const struct blp_clause *clause, double base);

#endif
