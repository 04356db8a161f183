/* A decision's reasons, as they are stored. There are two forms.
 *
 * Reasons are kept as text. If only the data's own fields were read, they are kept in brief, as the
 * names of those that each clause read: the decision's input has their values, and printing them
 * would cost more than the score did.
 *
 * Both keep which columns each row tested, and the cut-offs of a row that raised the chance, but no
 * pattern's values. Format 1 kept neither, and an empty text at the start says that they are there.
 */
#ifndef DETECTOR_REASONS_H
#define DETECTOR_REASONS_H

#include "blp/infer/query.h"
#include "detector/decision.h"
#include "features/evaluator.h"
#include "situation/erasure.h"

/* It may have, under a rule that gives no share. */
static inline bool reason_raises(const struct blp_reason *reason)
{
    return !(reason->share <= 0);
}

/* Appends one reason as text. The clause may call the situation `this`. */
void reasons_add(struct buffer *reasons, const struct blp_reason *reason);
/* Fills an empty buffer in brief, given the rows that matched. Only top-level fields were read. */
void reasons_note(struct buffer *reasons, const struct evaluator *evaluator, const size_t *rows);
/* The same as text, for any values. The target has one argument. */
void reasons_spell(struct buffer *reasons, const struct evaluator *evaluator,
                   const struct blp_term *values, const size_t *rows);

/* The reason's text lasts only for the call. */
typedef void reason_reader(void *context, const struct blp_reason *reason);
/* Gives the reasons as blp_ask would have, with the situation's id. */
void reasons_read(const struct decision *decision, reason_reader *read, void *context);
/* The same, but the situation may be called `this`. `input` is the decision's body. */
void reasons_read_unnamed(const struct buffer *reasons, const struct buffer *input,
                          reason_reader *read, void *context);
/* False if the name cannot be in them unless it is in the decision's input too. It is quick. */
bool reasons_may_name(const struct buffer *reasons, const char *name);
/* Turns them into text without the name, and returns whether it was there. `input` is the
 * decision's body as it was scored. */
bool reasons_scrub(struct buffer *reasons, const struct buffer *input,
                   const struct erasure *erasure);

#endif
