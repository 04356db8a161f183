/* Bets on every field by itself, whatever the search is doing.
 *
 * These bets use no score of the program, so they are valid under greedy admission too, and they
 * can run over spans long enough for a slow sensor to vary. */
#ifndef LEARNER_GUARD_SCREEN_H
#define LEARNER_GUARD_SCREEN_H

#include "learner/learner.h"

/* Settles the span that ends now. Cuts must not have been chosen again since it began. */
void screen_fields(struct learner *learner);

#endif
