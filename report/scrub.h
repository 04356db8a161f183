/* Takes an entity's name out of a stored report. */
#ifndef REPORT_SCRUB_H
#define REPORT_SCRUB_H

#include "situation/erasure.h"

/* A text_scrubber for JSON from json/write.h. It changes only strings that are values. */
bool report_scrub(const struct erasure *erasure, const char *text, struct buffer *out);

#endif
