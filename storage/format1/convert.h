/* Rewrites what format 1 stored as bytes. Sections come out at their version 1. */
#ifndef STORAGE_FORMAT1_CONVERT_H
#define STORAGE_FORMAT1_CONVERT_H

#include "storage/format1/layout.h"

/* Appends the settings as keys and values. */
void convert_settings(struct archive *in, struct buffer *out);

/* Moves the entities' history out of a situation's facts and into empty `features`. False if the
 * situation is damaged. */
bool convert_situation(struct buffer *situation, struct buffer *features);

/* `least_models` has for each detector a number below which it may not number a new model. False if
 * the checkpoint is damaged. */
bool convert_checkpoint(const struct buffer *old, const uint64_t *least_models, struct buffer *out);

#endif
