#include "storage/restore.h"

#include "storage/log.h"
#include "storage/record.h"

struct tail {
    struct restored *restored;
    struct arena scratch;
    restore_observer *notify;
    void *context;
};

static bool load_checkpoint(struct store *store, struct restored *restored, struct error *error)
{
    for (uint64_t before = INT64_MAX;; restored->damaged_checkpoints++) {
        struct record record = {0};
        bool read = record_read_checkpoint(store, before, &record, error);
        bool loaded = read && record.number > 0 &&
                      roster_load(&restored->roster, record.bytes.data, record.bytes.length, error);
        if (read && record.number > 0 && !loaded && restored->damaged_checkpoints == 0) {
            restored->damage = *error;
        }
        before = record.number;
        restored->seq = restored->checkpoint_seq = loaded ? before : 0;
        record_free(&record);
        if (!read || loaded || before == 0) {
            return read;
        }
    }
}

static bool replay_entry(const struct entry *entry, void *context, struct error *error)
{
    struct tail *tail = context;
    struct restored *restored = tail->restored;
    struct learner_news news;
    if (!roster_apply(&restored->roster, entry, &tail->scratch, &news, error)) {
        return false;
    }
    restored->seq = entry->seq;
    if (tail->notify != NULL) {
        tail->notify(tail->context, &restored->roster, entry, news);
    }
    return true;
}

bool restore_roster(struct store *store, restore_observer *notify, void *context,
                    struct restored *restored, struct error *error)
{
    *restored = (struct restored){0};
    struct tail tail = {restored, .notify = notify, .context = context};
    bool good = load_checkpoint(store, restored, error) &&
                log_read(store, restored->seq, LOG_END, replay_entry, &tail, error);
    arena_free(&tail.scratch);
    if (!good && restored->damaged_checkpoints > 0) {
        error_locate(error,
                     "the checkpoint cannot be loaded (%s), and the log cannot stand in for it",
                     restored->damage.message);
    }
    if (!good) {
        roster_free(&restored->roster);
    }
    return good;
}
