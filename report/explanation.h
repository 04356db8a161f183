/* A score's reasons in a sentence or two, which name each cause once. Both append. */
#ifndef REPORT_EXPLANATION_H
#define REPORT_EXPLANATION_H

#include "blp/infer/query.h"
#include "detector/decision.h"

void explanation_of_answer(struct buffer *out, const struct blp_answer *answer);
/* It needs the decision's id, body and reasons. */
void explanation_of_decision(struct buffer *out, const struct decision *decision);

#endif
