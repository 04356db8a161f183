/* A score's reasons in a sentence or two, which name each cause once, and say what is unusual if it
 * was picked for that or is remarkable. They append. */
#ifndef REPORT_EXPLANATION_H
#define REPORT_EXPLANATION_H

#include "blp/infer/query.h"
#include "detector/decision.h"

void explanation_of_answer(struct buffer *out, const struct blp_answer *answer,
                           const struct novelty *novelty, bool is_novel);
/* From a decision's reasons and body. */
void explanation_of_reasons(struct buffer *out, const struct buffer *reasons,
                            const struct buffer *input, const struct novelty *novelty,
                            bool is_novel);
/* It needs the decision's selection, body, features and reasons. */
void explanation_of_decision(struct buffer *out, const struct decision *decision);

#endif
