/* Fits all the tables afresh to the window.
 *
 * One example at a time, weights that overlap never share their work out well, and the window's
 * scores are those of poorer, older programs. But where the world drifts, those old scores know
 * what no one set of weights can. So the fit is kept only if it explains the window better than
 * they did. */
#ifndef LEARNER_SEARCH_REFIT_H
#define LEARNER_SEARCH_REFIT_H

#include "learner/search/state.h"

/* Does so if the history has grown enough since the last time. */
void refit_tables(struct search *search);

#endif
