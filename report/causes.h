/* What raises an alarm, in a few sentences. */
#ifndef REPORT_CAUSES_H
#define REPORT_CAUSES_H

#include "base/buffer.h"
#include "learner/monitor/recent.h"

/* Appends a JSON object. The model has learned from no example after `frozen_at`. */
void causes_summarise(struct buffer *out, const struct frozen *model, uint64_t frozen_at,
                      const struct recent *recent);

#endif
