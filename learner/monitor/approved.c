#include "learner/monitor/approved.h"

enum { PAST_RECORDS = 16 };

static bool is_of(const struct watch *watch, const struct frozen *model)
{
    return model != NULL && watch->model != NULL && watch->model->number == model->number;
}

static void shelve_record(struct approved *approved)
{
    const struct watch *watch = &approved->watch;
    if (watch->model == NULL || coverage_is_lopsided(&watch->coverage)) {
        return;
    }
    if (approved->past.count >= PAST_RECORDS) {
        VEC_REMOVE(&approved->past, 0);
    }
    VEC_PUSH(&approved->past,
             (struct past_record){watch->model->number, {watch->counts[0], watch->counts[1]}});
}

static void fetch_record(struct approved *approved)
{
    struct watch *watch = &approved->watch;
    for (size_t i = approved->past.count; watch->model != NULL && i-- > 0;) {
        if (approved->past.items[i].model == watch->model->number) {
            memcpy(watch->counts, approved->past.items[i].counts, sizeof watch->counts);
            VEC_REMOVE(&approved->past, i);
            return;
        }
    }
}

void approved_replace(struct approved *approved, struct frozen *model, struct approval_date date,
                      const struct watch *candidate, struct window *window, bool selective)
{
    struct watch *watch = &approved->watch;
    if (is_of(watch, model)) {
        frozen_release(watch->model);
    } else {
        shelve_record(approved);
        watch_begin(watch, model, window);
        fetch_record(approved);
        approved->comparison = (struct comparison){0};
    }
    if (is_of(candidate, model)) {
        *watch = *candidate;
        for (size_t slot = 0; slot < window_size(window); slot++) {
            window->rows[slot].approved_alarm = window->rows[slot].candidate_alarm;
        }
    }
    watch->model = model;
    watch->began = date.examples < window->seen ? date.examples : window->seen;
    approved->at_s = date.at_s;
    profile_release(approved->profile);
    approved->profile = model != NULL ? profile_new(model, window, selective) : NULL;
}

void approved_free(struct approved *approved)
{
    frozen_release(approved->watch.model);
    profile_release(approved->profile);
    free(approved->past.items);
}

void approved_archive(struct archive *archive, struct approved *approved,
                      const struct window *window, bool selective)
{
    watch_archive(archive, &approved->watch);
    archive_double(archive, &approved->at_s);
    archive_double(archive, &approved->comparison.examples);
    archive_double(archive, &approved->comparison.only_candidate);
    archive_double(archive, &approved->comparison.only_approved);
    const struct frozen *model = approved->watch.model;
    if (archive->version == 1) {
        approved->profile = model != NULL ? profile_new(model, window, selective) : NULL;
        return;
    }
    profile_archive(archive, &approved->profile);
    archive_require(archive, (approved->profile != NULL) == (model != NULL));
    ARCHIVE_VEC(archive, &approved->past);
    for (size_t i = 0; i < approved->past.count && !archive->failed; i++) {
        archive_u64(archive, &approved->past.items[i].model);
        errors_archive(archive, &approved->past.items[i].counts[0]);
        errors_archive(archive, &approved->past.items[i].counts[1]);
    }
}
