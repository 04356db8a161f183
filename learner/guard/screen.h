/* Bets on every field by itself, whatever the search is doing.
 *
 * These bets use no score of the program, so they are valid under greedy admission too, and they
 * can run over spans long enough for a slow sensor to vary. */
#ifndef LEARNER_GUARD_SCREEN_H
#define LEARNER_GUARD_SCREEN_H

#include "learner/guard/guard.h"

/* Settles the span that ends now. Cuts must not have been chosen again since it began. */
void screen_fields(struct guard *guard);

/* Finds the columns whose sample is entities. With `look`, their probes also bet. */
void screen_entities(struct guard *guard, bool look);
#endif
