/* A frozen model's two error rates, on examples that it has not learned from. Zero-initialise. */
#ifndef LEARNER_MONITOR_WATCH_H
#define LEARNER_MONITOR_WATCH_H

#include "learner/example/selection.h"
#include "learner/monitor/rate.h"
#include "learner/publish/frozen.h"
#include "learner/window/window.h"

struct watch {
    struct frozen *model; /* NULL for none */
    uint64_t began;       /* examples learned by then */
    /* For false alarms and for missed ones: the rate, the last log entry before its count began,
     * and how its labels were chosen. */
    struct rate rates[2];
    uint64_t counted_after[2];
    struct coverage coverage[2];
};

/* Takes over the model, which may be NULL. `window` ends with the last example not to be counted.
 */
void watch_begin(struct watch *watch, struct frozen *model, const struct window *window);
void watch_observe(struct watch *watch, const struct window_row *row,
                   const struct selection *selection, bool alarm);
/* Moves a counted example from the label `was` to the one that its row has now. */
void watch_correct(struct watch *watch, const struct window_row *row, enum label was, bool alarm);
bool watch_is_lopsided(const struct watch *watch);
/* Whether any of its labels were for scored situations. */
bool watch_has_inspections(const struct watch *watch);
void watch_archive(struct archive *archive, struct watch *watch);

#endif
