#include "storage/labels.h"

#include <inttypes.h>

#include "base/hash.h"
#include "storage/decision.h"
#include "storage/sql.h"

/* An exported situation has its entities' history among its facts, and is still the same one. */
static uint64_t content_digest(const struct entry *entry)
{
    struct arena arena = {0};
    struct buffer bare = {0};
    struct observation observation = {0};
    const struct buffer *body = &entry->body;
    const char *sign = HISTORY_PREDICATES[0];
    if (memmem(buffer_text(body), body->length, sign, strlen(sign)) != NULL &&
        situation_decode(body->data, body->length, &arena, &observation.situation)) {
        observation_lift_history(&observation, &arena);
        situation_encode(&observation.situation, &bare);
        body = &bare;
    }
    uint64_t digest = hash_bytes(buffer_text(body), body->length);
    buffer_free(&bare);
    arena_free(&arena);
    return digest;
}

/* What is known about an id that has had a label. `seq` is 0 if it has had none. */
struct labelled {
    uint64_t seq, digest, label_seq;
    enum label first_label, label;
};

static bool read_example(sqlite3_stmt *row, void *example, struct error *error)
{
    (void)error;
    *(struct labelled *)example =
        (struct labelled){column_whole(row, 0), column_whole(row, 1), column_whole(row, 2),
                          (enum label)column_whole(row, 3), (enum label)column_whole(row, 4)};
    return true;
}

static struct id_key key_of(const struct entry *entry)
{
    return (struct id_key){IDS_OF_EXAMPLES, entry->detector, entry->id};
}

static bool find_example(struct store *store, const struct entry *entry, struct labelled *example,
                         struct error *error)
{
    uint64_t seq = 0;
    *example = (struct labelled){0};
    return (entry->id == NULL || ids_find(store, key_of(entry), &seq, error)) &&
           (seq == 0 || sql_query(store,
                                  "SELECT seq, digest, label_seq, first_label, label FROM examples"
                                  " WHERE seq = ?",
                                  VALUES(WHOLE(seq)), read_example, example, error));
}

bool labels_find(struct store *store, uint32_t detector, const char *id, enum label *label,
                 struct error *error)
{
    struct labelled known;
    bool read =
        find_example(store, &(struct entry){.detector = detector, .id = (char *)id}, &known, error);
    *label = known.label;
    return read;
}

static enum log_result append_example(struct store *store, struct entry *entry, struct error *error)
{
    entry->kind = ENTRY_EXAMPLE;
    enum log_result result = log_append(store, entry, error);
    if (result != LOG_ADDED || entry->id == NULL) {
        return result;
    }
    ids_add(store, key_of(entry), entry->seq);
    bool added = sql_run(store, "INSERT INTO examples VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?1)",
                         VALUES(WHOLE(entry->seq), WHOLE(entry->detector), TEXT(entry->id),
                                WHOLE(content_digest(entry)), WHOLE(entry->label)),
                         error);
    return added ? LOG_ADDED : LOG_FAILED;
}

static bool join_decision(struct store *store, struct entry *entry, struct error *error)
{
    struct decision decision = {.detector = entry->detector, .id = entry->id};
    bool read = entry->id == NULL || decision_find(store, &decision, error);
    decision_join(&decision, entry);
    decision.id = NULL;
    decision_free(&decision);
    return read;
}

enum log_result labels_add_example(struct store *store, struct entry *entry, struct error *error)
{
    struct labelled known;
    if (!find_example(store, entry, &known, error)) {
        return LOG_FAILED;
    }
    if (known.seq == 0) {
        return join_decision(store, entry, error) ? append_example(store, entry, error)
                                                  : LOG_FAILED;
    }
    bool same_body = known.digest == content_digest(entry);
    if (same_body && (entry->label == known.first_label || entry->label == known.label)) {
        entry->seq = entry->label == known.first_label ? known.seq : known.label_seq;
        return LOG_REPEATED;
    }
    error_set(error, ERROR_CONFLICT, "the id \"%.200s\" was already learned with %s", entry->id,
              same_body ? "the other label; the label op corrects one" : "other content");
    return LOG_FAILED;
}

static bool take_body(const struct entry *example, void *entry, struct error *error)
{
    (void)error;
    struct entry *correction = entry;
    buffer_append(&correction->body, example->body.data, example->body.length);
    buffer_append(&correction->features, example->features.data, example->features.length);
    correction->served = example->served;
    return true;
}

static enum log_result label_scored(struct store *store, struct entry *entry, struct error *error)
{
    if (!join_decision(store, entry, error)) {
        return LOG_FAILED;
    }
    if (entry->body.length == 0) {
        error_set(error, ERROR_UNKNOWN_ID,
                  "no situation with the id \"%.200s\" was scored or learned, or it is past the "
                  "limits of retention",
                  entry->id);
        return LOG_FAILED;
    }
    if (entry->label != LABEL_NONE) {
        return append_example(store, entry, error);
    }
    /* There is no label to withdraw, as the log stands. */
    return sql_whole(store, "SELECT max(seq) FROM log", NULL, &entry->seq, error) ? LOG_REPEATED
                                                                                  : LOG_FAILED;
}

enum log_result labels_add_label(struct store *store, struct entry *entry, struct error *error)
{
    struct labelled known;
    /* A transaction that was rolled back may have filled it in already. */
    buffer_free(&entry->body);
    buffer_free(&entry->features);
    *entry = (struct entry){.detector = entry->detector, .id = entry->id, .label = entry->label};
    if (!find_example(store, entry, &known, error)) {
        return LOG_FAILED;
    }
    if (known.seq == 0) {
        return label_scored(store, entry, error);
    }
    if (known.label == entry->label) {
        entry->seq = known.label_seq;
        return LOG_REPEATED;
    }
    entry->kind = ENTRY_CORRECTION;
    entry->was = known.label;
    entry->corrects = known.seq;
    if (!log_read(store, known.seq - 1, known.seq, take_body, entry, error)) {
        return LOG_FAILED;
    }
    if (entry->body.length == 0) {
        error_set(error, ERROR_UNKNOWN_ID,
                  "the label of \"%.200s\" is past the limits of retention, and cannot be changed",
                  entry->id);
        return LOG_FAILED;
    }
    bool added = log_append(store, entry, error) == LOG_ADDED &&
                 sql_run(store, "UPDATE examples SET label = ?, label_seq = ? WHERE seq = ?",
                         VALUES(WHOLE(entry->label), WHOLE(entry->seq), WHOLE(known.seq)), error);
    return added ? LOG_ADDED : LOG_FAILED;
}
