#include "learner/monitor/watch.h"

#include "learner/example/selection.h"
#include "learner/window/window.h"

void watch_begin(struct watch *watch, struct frozen *model, const struct window *window)
{

    frozen_release(watch->model);
    *watch =
        (struct watch){model, window->seen, .counted_after = {window->last_seq, window->last_seq}};
}

void watch_observe(struct watch *watch, const struct window_row *row,
                   const struct selection *selection, bool alarm)
{
    bool anomaly = row->label == LABEL_ANOMALY;
    coverage_count(&watch->coverage[0], selection);
    coverage_count(&watch->coverage[1], selection);
    if (rate_observe(&watch->rates[anomaly], alarm != anomaly, row->weight)) {
        watch->counted_after[anomaly] = row->seq;
        watch->coverage[anomaly] = (struct coverage){0};
    }
}

void watch_correct(struct watch *watch, const struct window_row *row, enum label was, bool alarm)
{
    for (size_t anomaly = 0; watch->model != NULL && anomaly < 2; anomaly++) {
        enum label label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL;
        int change = (row->label == label) - (was == label);
        if (row->seq > watch->counted_after[anomaly]) {
            rate_amend(&watch->rates[anomaly], alarm != anomaly, change * (double)row->weight);
        }
    }
}

bool watch_is_lopsided(const struct watch *watch)
{
    return coverage_is_lopsided(&watch->coverage[0]) || coverage_is_lopsided(&watch->coverage[1]);
}

bool watch_has_inspections(const struct watch *watch)
{
    return watch->coverage[0].first.kind != SELECTION_NONE ||
           watch->coverage[1].first.kind != SELECTION_NONE;
}

void watch_archive(struct archive *archive, struct watch *watch)
{
    frozen_archive(archive, &watch->model);
    archive_u64(archive, &watch->began);
    for (size_t kind = 0; kind < 2; kind++) {
        rate_archive(archive, &watch->rates[kind]);
        archive_u64(archive, &watch->counted_after[kind]);
        coverage_archive(archive, &watch->coverage[kind]);
    }
}
