/* Finds where the program is still wrong. A field that would help there is put to the guard.
 * Private to the files beside it. */
#ifndef LEARNER_SEARCH_SCOUT_H
#define LEARNER_SEARCH_SCOUT_H

#include "learner/search/draft.h"

/* Within each leaf of a tree that has just been grown, up to a size. */
void scout_leaves(struct fit *fit, const struct tree *tree, size_t most_points);

#endif
