#include "storage/labels.h"

#include "storage/decision_rows.h"
#include "storage/examples.h"
#include "storage/queue_rows.h"

/* What is looked up for one entry. */
struct labelling {
    struct id_key key;
    struct id_past past;
    struct open_decisions open;
    struct occurrence occurrence;
};

static bool add_example(struct store *store, struct entry *entry, struct labelling *work,
                        struct error *error)
{
    const struct decision *decision = &work->open.decision;
    decision_join(decision, entry);
    if (log_append(store, entry, error) != LOG_ADDED) {
        return false;
    }
    occurrence_apply(&work->occurrence, entry, occurrence_digest(&decision->body));
    return examples_add(store, work->key, &work->occurrence, decision->number,
                        !work->open.leaves_later, error) &&
           decisions_close(store, &work->open, entry->seq, error);
}

static bool take_body(const struct entry *example, void *entry, struct error *error)
{
    (void)error;
    struct entry *correction = entry;
    buffer_truncate(&correction->features, 0);
    buffer_append(&correction->body, example->body.data, example->body.length);
    buffer_append(&correction->features, example->features.data, example->features.length);
    correction->served = example->served;
    return true;
}

static bool add_correction(struct store *store, struct entry *entry, struct error *error)
{
    return log_read(store, entry->corrects - 1, entry->corrects, take_body, entry, error) &&
           (entry->body.length > 0 ||
            FAIL(error, ERROR_UNKNOWN_ID,
                 "the label of \"%.200s\" is past the limits of retention, and cannot be changed",
                 entry->id)) &&
           log_append(store, entry, error) == LOG_ADDED &&
           sql_run(store,
                   "UPDATE examples SET label = ?, label_seq = ?, person = '', note = ''"
                   " WHERE seq = ?",
                   VALUES(WHOLE(entry->label), WHOLE(entry->seq), WHOLE(entry->corrects)), error);
}

static enum log_result carry_out(struct store *store, struct entry *entry, struct labelling *work,
                                 struct error *error)
{
    switch (occurrence_judge(&work->past, work->key.digest, entry, &work->occurrence, error)) {
    case RULING_EXAMPLE:
        return add_example(store, entry, work, error) ? LOG_ADDED : LOG_FAILED;
    case RULING_CORRECTION:
        return add_correction(store, entry, error) ? LOG_ADDED : LOG_FAILED;
    case RULING_REPEAT: /* with no seq, there was no label to withdraw as the log stands */
        return entry->seq != 0 ||
                       sql_whole(store, "SELECT max(seq) FROM log", NULL, &entry->seq, error)
                   ? LOG_REPEATED
                   : LOG_FAILED;
    default:
        return LOG_FAILED;
    }
}

/* Only an id that has been scored can be in the queue. */
static bool review_queue(struct store *store, const struct entry *entry, struct error *error)
{
    uint64_t latest = 0;
    return ids_find(store, (struct id_key){IDS_OF_DECISIONS, entry->detector, entry->id, 0},
                    &latest, error) &&
           (latest == 0 || queue_review(store, latest, error));
}

static bool add_remark(struct store *store, uint64_t seq, const struct remark *remark,
                       struct error *error)
{
    return (remark->by == NULL && remark->note == NULL) ||
           sql_run(store,
                   "UPDATE examples SET person = coalesce(?, person), note = coalesce(?, note)"
                   " WHERE seq = ?",
                   VALUES(TEXT(remark->by), TEXT(remark->note), WHOLE(seq)), error);
}

/* Format 1 took the digest before accents were composed, which decoding does. */
static bool digest_again(const struct entry *stored, void *digest, struct error *error)
{
    (void)error;
    struct arena arena = {0};
    struct situation situation;
    struct buffer composed = {0};
    if (situation_decode(stored->body.data, stored->body.length, &arena, &situation)) {
        situation_encode(&situation, &composed);
        *(uint64_t *)digest = occurrence_digest(&composed);
    }
    buffer_free(&composed);
    arena_free(&arena);
    return true;
}

static bool look_up(struct store *store, struct labelling *work, struct error *error)
{
    struct occurrence *latest = &work->past.latest;
    if (!examples_find(store, work->key, &work->past, error)) {
        return false;
    }
    if (latest->seq == 0) {
        return decisions_find_open(store, work->key, &work->open, error);
    }
    return work->key.digest == 0 || work->key.digest == latest->digest ||
           work->past.earlier.seq != 0 ||
           log_read(store, latest->seq - 1, latest->seq, digest_again, &latest->digest, error);
}

enum log_result labels_add(struct store *store, struct entry *entry, const struct remark *remark,
                           struct error *error)
{
    if (entry->id == NULL) {
        entry->kind = ENTRY_EXAMPLE;
        return log_append(store, entry, error);
    }
    struct labelling work = {
        .key = {IDS_OF_EXAMPLES, entry->detector, entry->id, occurrence_digest(&entry->body)}};
    bool found = look_up(store, &work, error);
    work.past.is_open = work.open.numbers.count > 0;
    enum log_result result = found ? carry_out(store, entry, &work, error) : LOG_FAILED;
    decision_free(&work.open.decision);
    free(work.open.numbers.items);
    bool is_news = result == LOG_ADDED && (work.past.is_open || entry->kind == ENTRY_CORRECTION);
    return result != LOG_FAILED && (!is_news || review_queue(store, entry, error)) &&
                   add_remark(store, work.occurrence.seq, remark, error)
               ? result
               : LOG_FAILED;
}
