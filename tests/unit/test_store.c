/* The store's transactions. */
#include <unistd.h>

#include "storage/sql.h"
#include "tests/unit/support.h"

static int deny_transactions(void *context, int action, const char *first, const char *second,
                             const char *database, const char *trigger)
{
    (void)context, (void)first, (void)second, (void)database, (void)trigger;
    return action == SQLITE_TRANSACTION ? SQLITE_DENY : SQLITE_OK;
}

/* A lack of memory can make ROLLBACK fail. */
TEST(rows_stay_hidden_when_a_rollback_fails)
{
    char folder[] = "/tmp/blpd-store-XXXXXX";
    char path[64];
    struct error error;
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/db", folder);
    struct store *store = store_open(path, NULL, &error);
    assert_true(store_begin(store, 0, &error));
    assert_true(sql_run(store, "INSERT INTO checkpoints VALUES (1, 0, 0, x'')", NULL, &error));

    uint64_t rows = 1;
    sqlite3_set_authorizer(store->db, deny_transactions, NULL);
    store_rollback(store);
    assert_false(sql_whole(store, "SELECT count(*) FROM checkpoints", NULL, &rows, &error));
    sqlite3_set_authorizer(store->db, NULL, NULL);
    assert_true(sql_whole(store, "SELECT count(*) FROM checkpoints", NULL, &rows, &error));
    assert_int_equal(rows, 0);

    store_close(store);
    unlink(path);
    snprintf(path, sizeof path, "%s/db.lock", folder);
    unlink(path);
    rmdir(folder);
}

RUN_TESTS(CASE(rows_stay_hidden_when_a_rollback_fails))
