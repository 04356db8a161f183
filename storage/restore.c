#include "storage/restore.h"

#include "storage/log.h"
#include "storage/record.h"

struct tail {
    struct restored *restored;
    struct arena scratch;
    restore_observer *observe;
    void *context;
};

static bool load_checkpoint(struct store *store, struct restored *restored, struct error *error)
{
    for (uint64_t before = INT64_MAX; restored->learner == NULL;) {
        struct record record = {0};
        bool read = record_read_checkpoint(store, before, &record, error);
        if (read && record.number > 0) {
            restored->learner = learner_load(record.bytes.data, record.bytes.length, error);
            restored->damaged_checkpoints += restored->learner == NULL;
        }
        before = record.number;
        record_free(&record);
        if (!read || before == 0) {
            return read;
        }
        restored->seq = restored->checkpoint_seq = restored->learner != NULL ? before : 0;
    }
    return true;
}

static bool replay_entry(const struct entry *entry, void *context, struct error *error)
{
    struct tail *tail = context;
    struct restored *restored = tail->restored;
    if (restored->learner == NULL && entry->kind != ENTRY_SETTINGS) {
        return FAIL(error, ERROR_DAMAGED, "the log does not start with the settings");
    }
    if (restored->learner == NULL) {
        restored->learner = learner_new(&(struct learner_settings){0});
    }
    struct learner_news news;
    if (!entry_apply(entry, restored->learner, &tail->scratch, &news, error)) {
        return false;
    }
    restored->seq = entry->seq;
    tail->observe(tail->context, restored->learner, entry->seq, news);
    return true;
}

bool restore_learner(struct store *store, restore_observer *observe, void *context,
                     struct restored *restored, struct error *error)
{
    *restored = (struct restored){0};
    struct tail tail = {restored, .observe = observe, .context = context};
    bool good = load_checkpoint(store, restored, error) &&
                log_read_after(store, restored->seq, replay_entry, &tail, error);
    arena_free(&tail.scratch);
    if (!good) {
        learner_free(restored->learner);
        restored->learner = NULL;
    }
    return good;
}
