/* Bets on every field by itself, whatever the search is doing.
 *
 * These bets use no score of the program, so they are valid under greedy admission too, and they
 * can run over spans long enough for a slow sensor to vary. */
#ifndef LEARNER_GUARD_SCREEN_H
#define LEARNER_GUARD_SCREEN_H

#include "learner/learner.h"
#include "learner/window/sample.h"

/* Settles the span that ends now. Cuts must not have been chosen again since it began. */
void screen_fields(struct learner *learner);

/* Finds the columns whose sample is entities. With `look`, their probes also bet. */
void screen_entities(struct learner *learner, bool look);
/* Appends how the probe of a plain field begins. */
void screen_print_plain_probe(struct buffer *out, const char *field);

/* Replaces the program's scores by the sample's own rate, which it returns as log-odds. */
double screen_rebase(sample *rows);

#endif
