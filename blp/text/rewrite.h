/* Replaces constants in the text of a program or clause, and leaves the rest as it was written. */
#ifndef BLP_TEXT_REWRITE_H
#define BLP_TEXT_REWRITE_H

#include "base/buffer.h"
#include "blp/term.h"

/* Returns what to put in place of a name or number, or unknown to keep it. `is_argument` says that
 * it stands in an atom's brackets. */
typedef struct blp_term blp_constant_rewriter(void *context, struct blp_term constant,
                                              bool is_argument);

/* Appends the result, and returns whether anything was replaced. Whatever follows a token that is
 * not valid is copied. */
bool blp_rewrite(const char *text, blp_constant_rewriter *rewrite, void *context,
                 struct buffer *out);

#endif
