/* The indexes of ids against a scan of the tables, through rollbacks, trimming and restarts. */
#include <unistd.h>

#include "storage/decision.h"
#include "storage/labels.h"
#include "storage/retention.h"
#include "storage/sql.h"
#include "tests/unit/support.h"

enum { IDS = 40, DETECTORS = 2 };

struct trial {
    char folder[32], path[64];
    struct store *store;
    char ids[IDS][16];
    struct error error;
};

static void name_ids(struct trial *trial)
{
    for (int i = 0; i < IDS; i++) {
        snprintf(trial->ids[i], sizeof trial->ids[i], "c%d", i);
    }
    /* The first two get the same 32-bit hash. */
    struct index seen = {0};
    uint32_t earlier = 0;
    for (unsigned number = 0;; number++) {
        snprintf(trial->ids[0], sizeof trial->ids[0], "x%u", number);
        uint32_t hash = (uint32_t)hash_bytes(trial->ids[0], strlen(trial->ids[0]));
        struct index_cursor cursor = index_find(&seen, hash);
        if (index_next(&cursor, &earlier)) {
            break;
        }
        index_add(&seen, hash, number);
    }
    snprintf(trial->ids[1], sizeof trial->ids[1], "x%u", earlier);
    index_free(&seen);
}

static void write_something(struct trial *trial, struct random *random)
{
    uint32_t detector = (uint32_t)random_below(random, DETECTORS);
    char *id = trial->ids[random_below(random, IDS)];
    struct situation situation = situation_empty();
    struct datum field = {"voyage", .value = blp_number((double)random_below(random, 3))};
    situation.data.items = &field;
    situation.data.count = 1;
    struct buffer body = {0};
    situation_encode(&situation, &body);
    if (random_below(random, 2) == 0) {
        struct decision decision = {.detector = detector, .id = id, .body = body};
        decision.selection.kind = random_below(random, 4) == 0 ? SELECTION_ALARM : SELECTION_QUIET;
        assert_true(decision_write(trial->store, &decision, &trial->error));
    } else {
        struct entry entry = {.detector = detector, .id = id, .label = LABEL_NORMAL, .body = body};
        assert_true(labels_add(trial->store, &entry, &(struct remark){0}, &trial->error) !=
                        LOG_FAILED ||
                    trial->error.code == ERROR_CONFLICT);
        body = entry.body;
        buffer_free(&entry.features);
    }
    buffer_free(&body);
}

static void trim(struct trial *trial)
{
    struct trimming trimming;
    assert_true(
        sql_script(trial->store,
                   "DELETE FROM checkpoints;"
                   "INSERT INTO checkpoints SELECT coalesce(max(seq), 0), 0, 0, x'' FROM log",
                   &trial->error));
    assert_true(retention_apply(trial->store, &(struct retention){.entries = 10, .decisions = 30},
                                &trimming, &trial->error));
}

static uint64_t ask(struct trial *trial, const char *query, const struct sql_value *values)
{
    uint64_t answer = 0;
    assert_true(sql_whole(trial->store, query, values, &answer, &trial->error));
    return answer;
}

static void compare_with_scans(struct trial *trial)
{
    static const char *const scans[ID_TABLES] = {
        "SELECT seq FROM examples WHERE detector = ? AND id = ? AND NOT superseded",
        "SELECT max(number) FROM decisions WHERE detector = ? AND id = ?"};
    for (enum id_table table = 0; table < ID_TABLES; table++) {
        uint32_t present = 0;
        for (uint32_t i = 0; i < IDS * DETECTORS; i++) {
            struct id_key key = {table, i / IDS, trial->ids[i % IDS], 0};
            uint64_t row = 0;
            assert_true(ids_find(trial->store, key, &row, &trial->error));
            assert_int_equal(row,
                             ask(trial, scans[table], VALUES(WHOLE(key.detector), TEXT(key.id))));
            present += row != 0;
        }
        /* A start also lists a decision whose successor has gone. */
        static const char *const others[ID_TABLES] = {
            "SELECT total(superseded) FROM examples",
            "SELECT count(*) FROM decisions WHERE number NOT IN (SELECT previous FROM decisions)"
            " AND number NOT IN (SELECT max(number) FROM decisions GROUP BY detector, id)"};
        uint64_t most = present + ask(trial, others[table], NULL);
        assert_in_range(trial->store->ids[table].rows.count,
                        table == IDS_OF_EXAMPLES ? most : present, most);
    }
    assert_int_equal(0, ask(trial,
                            "SELECT count(*) FROM examples WHERE seq < (SELECT min(seq) FROM log)"
                            " AND seq NOT IN (SELECT example FROM decisions)",
                            NULL));
    const struct decision_counts *counts = &trial->store->decision_counts;
    for (uint32_t i = 0; counts->loaded && i < 2 * DETECTORS; i++) {
        assert_int_equal(counts->of[i / 2][i % 2],
                         ask(trial,
                             "SELECT count(*) FROM decisions WHERE detector = ? AND awaited = ?",
                             VALUES(WHOLE(i / 2), WHOLE(i % 2))));
    }
}

TEST(ids_are_found_as_a_scan_finds_them)
{
    struct trial trial = {.folder = "/tmp/blpd-ids-XXXXXX"};
    struct random random = random_seeded(1);
    assert_non_null(mkdtemp(trial.folder));
    snprintf(trial.path, sizeof trial.path, "%s/db", trial.folder);
    name_ids(&trial);
    trial.store = store_open(trial.path, NULL, &trial.error);
    /* The log's numbers pass 2^32 on the way. */
    assert_true(sql_script(
        trial.store,
        "INSERT INTO log VALUES (4294967200, 0, 0, 3, NULL, 0, 0, 0, x'', x'', 0, x'', 0)",
        &trial.error));
    for (int round = 0; round < 200; round++) {
        assert_true(store_begin(trial.store, 1, &trial.error));
        for (int i = 0; i < 8; i++) {
            write_something(&trial, &random);
        }
        trim(&trial);
        if (random_below(&random, 3) == 0) {
            store_rollback(trial.store);
        } else {
            assert_true(store_commit(trial.store, &trial.error));
        }
        compare_with_scans(&trial);
        if (round % 20 == 0) {
            store_close(trial.store);
            trial.store = store_open(trial.path, NULL, &trial.error);
        }
    }
    assert_true(ask(&trial, "SELECT min(seq) FROM log", NULL) > UINT32_MAX);
    store_close(trial.store);
    unlink(trial.path);
    snprintf(trial.path, sizeof trial.path, "%s/db.lock", trial.folder);
    unlink(trial.path);
    rmdir(trial.folder);
}

RUN_TESTS(CASE(ids_are_found_as_a_scan_finds_them))
