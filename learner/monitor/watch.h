/* A frozen model's two error rates, on examples that it has not learned from. Zero-initialise. */
#ifndef LEARNER_MONITOR_WATCH_H
#define LEARNER_MONITOR_WATCH_H

#include "learner/example/selection.h"
#include "learner/monitor/errors.h"
#include "learner/publish/frozen.h"
#include "learner/settings/settings.h"
#include "learner/window/window.h"

struct watch {
    struct frozen *model;         /* NULL for none */
    uint64_t began;               /* examples learned by then */
    struct error_count counts[2]; /* of false alarms, and of missed ones */
    uint64_t counted_after;       /* the last log entry whose correction does not reach them */
    /* How their labels were chosen: all of them, and those since the choice was last lopsided. */
    struct coverage coverage, lately;
};

/* Takes over the model, which may be NULL. `window` ends with the last example not to be counted.
 */
void watch_begin(struct watch *watch, struct frozen *model, const struct window *window);
void watch_observe(struct watch *watch, const struct learner_settings *settings,
                   const struct window_row *row, const struct selection *selection, bool alarm);
/* Moves a counted example from the label `was` to the one that its row has now. */
void watch_correct(struct watch *watch, const struct learner_settings *settings,
                   const struct window_row *row, enum label was, bool alarm);

/* Whether any of its labels were for scored situations. */
static inline bool watch_has_inspections(const struct watch *watch)
{
    return watch->coverage.first.kind != SELECTION_NONE;
}

void watch_archive(struct archive *archive, struct watch *watch);

#endif
