/* The search as the learner drives it. */
#ifndef LEARNER_SEARCH_REFINE_H
#define LEARNER_SEARCH_REFINE_H

#include "learner/search/state.h"
#include "learner/window/window.h"

/* After each example. */
void search_observe(struct search *search, const struct window_row *row);

/* Between rounds. Unless `may_remove`, the tables are only added to. */
void search_refine(struct search *search, bool may_remove);

void search_free(struct search *search);
void search_archive(struct archive *archive, struct search *search);

#endif
