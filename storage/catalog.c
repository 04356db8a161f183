#include "storage/catalog.h"

#include "detector/roster.h"
#include "storage/sql.h"

bool catalog_enrol(struct store *store, const char *name, uint32_t *number, struct error *error)
{
    uint64_t found = UINT64_MAX;
    if (!sql_whole(store, "SELECT number FROM detectors WHERE name = ?", VALUES(TEXT(name)), &found,
                   error)) {
        return false;
    }
    bool good =
        found != UINT64_MAX ||
        (sql_whole(store, "SELECT count(*) FROM detectors", NULL, &found, error) &&
         (found < MAX_DETECTORS ||
          FAIL(error, ERROR_LIMIT, "a database holds at most %d detectors, past ones included",
               MAX_DETECTORS)) &&
         sql_run(store, "INSERT INTO detectors (number, name) VALUES (?, ?)",
                 VALUES(WHOLE(found), TEXT(name)), error));
    *number = (uint32_t)found;
    return good && (found < MAX_DETECTORS ||
                    FAIL(error, ERROR_DAMAGED, "the table of detectors is damaged"));
}

bool catalog_name(struct store *store, uint32_t number, struct buffer *name, struct error *error)
{
    return sql_text(store, "SELECT name FROM detectors WHERE number = ?", VALUES(WHOLE(number)),
                    name, error);
}

bool catalog_secret(struct store *store, uint64_t *secret, struct error *error)
{
    return sql_whole(store, "SELECT secret FROM housekeeping", NULL, secret, error);
}
