/* Predicates that a body names and nothing defines. They are false, which is likely a slip of the
 * pen. It is no error, since a later situation or `assert` may give them facts. */
#ifndef BLP_UNDEFINED_H
#define BLP_UNDEFINED_H

#include "blp/program.h"

/* The message is one printable line. */
typedef void blp_warner(const char *message);

/* Warns once of each, at its first use, with a message that starts "PATH:LINE:COLUMN: ". A fact in
 * any of the `count` sets defines its predicate too. */
void blp_warn_of_undefined(const struct blp_program *program, const char *path,
                           const struct blp_facts *sets, size_t count, blp_warner *warn);

#endif
