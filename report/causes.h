/* What raises an alarm, in a few sentences. */
#ifndef REPORT_CAUSES_H
#define REPORT_CAUSES_H

#include "base/buffer.h"
#include "learner/monitor/recent.h"

/* Appends a JSON object, and returns how many of the latest examples it rests on. The model has
 * learned from no example after `frozen_at`. */
size_t causes_summarise(struct buffer *out, const struct frozen *model, uint64_t frozen_at,
                        size_t most_examples, const struct recent *recent);

#endif
