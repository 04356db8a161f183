#include "storage/examples.h"

static bool read_occurrence(sqlite3_stmt *row, void *occurrence, struct error *error)
{
    (void)error;
    *(struct occurrence *)occurrence = (struct occurrence){column_whole(row, 0),
                                                           column_whole(row, 1),
                                                           column_whole(row, 2),
                                                           column_whole(row, 3),
                                                           (enum label)column_whole(row, 4),
                                                           (enum label)column_whole(row, 5)};
    return true;
}

static struct id_key with_digest(struct id_key key, uint64_t digest)
{
    return (struct id_key){IDS_OF_EXAMPLES, key.detector, key.id, digest};
}

static bool find_one(struct store *store, struct id_key key, struct occurrence *occurrence,
                     struct error *error)
{
    uint64_t seq = 0;
    return ids_find(store, key, &seq, error) &&
           (seq == 0 || sql_query(store,
                                  "SELECT seq, label_seq, digest, scored, first_label, label"
                                  " FROM examples WHERE seq = ?",
                                  VALUES(WHOLE(seq)), read_occurrence, occurrence, error));
}

bool examples_find(struct store *store, struct id_key key, struct id_past *past,
                   struct error *error)
{
    *past = (struct id_past){0};
    return find_one(store, with_digest(key, 0), &past->latest, error) &&
           (key.digest == 0 || find_one(store, key, &past->earlier, error));
}

bool examples_add(struct store *store, struct id_key key, const struct occurrence *occurrence,
                  uint64_t decision, bool is_latest, struct error *error)
{
    ids_add(store, with_digest(key, is_latest ? 0 : occurrence->digest), occurrence->seq);
    return sql_run(store,
                   "INSERT INTO examples VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?1, ?6, ?7, ?8, '', '')",
                   VALUES(WHOLE(occurrence->seq), WHOLE(key.detector), TEXT(key.id),
                          WHOLE(occurrence->digest), WHOLE(occurrence->label),
                          WHOLE(occurrence->scored), WHOLE(decision), WHOLE(!is_latest)),
                   error);
}

static bool set_superseded(struct store *store, struct id_key key,
                           const struct occurrence *occurrence, bool superseded,
                           struct error *error)
{
    if (occurrence->seq == 0) {
        return true;
    }
    ids_remove(store, with_digest(key, superseded ? 0 : occurrence->digest), occurrence->seq);
    ids_add(store, with_digest(key, superseded ? occurrence->digest : 0), occurrence->seq);
    return sql_run(store, "UPDATE examples SET superseded = ? WHERE seq = ?",
                   VALUES(WHOLE(superseded), WHOLE(occurrence->seq)), error);
}

bool examples_note_score(struct store *store, struct id_key key, const struct occurrence *latest,
                         const struct occurrence *scored, uint64_t decision, struct error *error)
{
    return (latest->seq == scored->seq || (set_superseded(store, key, latest, true, error) &&
                                           set_superseded(store, key, scored, false, error))) &&
           (scored->seq == 0 || sql_run(store, "UPDATE examples SET decision = ? WHERE seq = ?",
                                        VALUES(WHOLE(decision), WHOLE(scored->seq)), error));
}

static bool unlist(sqlite3_stmt *row, void *store, struct error *error)
{
    (void)error;
    struct id_key key = {IDS_OF_EXAMPLES, (uint32_t)column_whole(row, 1), column_text(row, 2),
                         column_whole(row, 3)};
    ids_remove(store, key, column_whole(row, 0));
    return true;
}

#define UNNEEDED                                                 \
    " FROM examples WHERE seq BETWEEN ? AND ? AND (decision = 0" \
    " OR NOT EXISTS (SELECT 1 FROM decisions WHERE number = decision AND example = seq))"

bool examples_release(struct store *store, uint64_t first, uint64_t last, struct error *error)
{
    const struct sql_value *range = VALUES(WHOLE(first), WHOLE(last));
    return ids_load(store, error) &&
           sql_query(store, "SELECT seq, detector, id, superseded * digest" UNNEEDED, range, unlist,
                     store, error) &&
           sql_run(store, "DELETE" UNNEEDED, range, error);
}
