#include "learner/monitor/watch.h"

/* Labels on quiet items that show a lopsided choice to have ended. */
enum { FAIR_LABELS = 200 };

void watch_begin(struct watch *watch, struct frozen *model, const struct window *window)
{
    frozen_release(watch->model);
    *watch = (struct watch){model, window->seen, .counted_after = window->last_seq};
}

/* Counts from a lopsided choice say nothing, so they start again once the choice is fair. */
static void follow_selection(struct watch *watch, const struct selection *selection, uint64_t seq)
{
    coverage_count(&watch->coverage, selection);
    coverage_count(&watch->lately, selection);
    if (!coverage_is_lopsided(&watch->coverage) || coverage_is_lopsided(&watch->lately)) {
        watch->lately = (struct coverage){0};
    } else if (watch->lately.others >= FAIR_LABELS && coverage_looks_fair(&watch->lately)) {
        *watch = (struct watch){watch->model, watch->began, .counted_after = seq - 1,
                                .coverage = watch->lately};
    }
}

void watch_observe(struct watch *watch, const struct learner_settings *settings,
                   const struct window_row *row, const struct selection *selection, bool alarm)
{
    bool anomaly = row->label == LABEL_ANOMALY;
    if (selection->kind != SELECTION_NONE) {
        follow_selection(watch, selection, row->seq);
    }
    errors_observe(&watch->counts[anomaly],
                   (struct error_trial){row->seq, alarm != anomaly, row->weight},
                   settings_rate_limit(settings, anomaly));
}

void watch_correct(struct watch *watch, const struct learner_settings *settings,
                   const struct window_row *row, enum label was, bool alarm)
{
    for (size_t anomaly = 0; watch->model != NULL && anomaly < 2; anomaly++) {
        enum label label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL;
        int change = (row->label == label) - (was == label);
        if (row->seq > watch->counted_after) {
            errors_amend(
                &watch->counts[anomaly],
                (struct error_trial){row->seq, alarm != anomaly, change * (double)row->weight},
                settings_rate_limit(settings, anomaly));
        }
    }
}

/* In version 1 each kind of error had a start and a coverage of its own. */
void watch_archive(struct archive *archive, struct watch *watch)
{
    frozen_archive(archive, &watch->model);
    archive_u64(archive, &watch->began);
    for (size_t kind = 0; kind < 2; kind++) {
        uint64_t after = watch->counted_after;
        errors_archive(archive, &watch->counts[kind]);
        archive_u64(archive, &after);
        watch->counted_after = after > watch->counted_after ? after : watch->counted_after;
        coverage_archive(archive, kind == 0 ? &watch->lately : &watch->coverage);
    }
}
