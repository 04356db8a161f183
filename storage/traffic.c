#include "storage/traffic.h"

#include "storage/log.h"
#include "storage/sql.h"

bool traffic_write(struct store *store, uint32_t detector, struct traffic traffic,
                   struct error *error)
{
    return sql_run(
        store,
        "INSERT INTO traffic VALUES (?, ? / 86400000, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
        " SET scored = scored + ?3, alarms = alarms + ?4, audits = audits + ?5, novel = novel + ?6",
        VALUES(WHOLE(detector), WHOLE(store->now_ms), WHOLE(traffic.scored), WHOLE(traffic.alarms),
               WHOLE(traffic.audits), WHOLE(traffic.novel)),
        error);
}

static bool read_day(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    traffic_days *days = context;
    VEC_PUSH(days, (struct traffic_day){column_whole(row, 0),
                                        {column_whole(row, 1), column_whole(row, 2),
                                         column_whole(row, 3), column_whole(row, 4)}});
    return true;
}

bool traffic_read(struct store *store, uint32_t detector, uint64_t limit, traffic_days *days,
                  struct error *error)
{
    return sql_query(
        store,
        "SELECT * FROM (SELECT day, scored, alarms, audits, novel FROM traffic WHERE detector = ?"
        " ORDER BY day DESC LIMIT ?) ORDER BY day",
        VALUES(WHOLE(detector), WHOLE(limit)), read_day, days, error);
}

bool traffic_sample(struct store *store, const struct decision *decision, entry_list *added,
                    struct error *error)
{
    if (!decision->is_sampled) {
        return true;
    }
    struct entry entry = {
        .kind = ENTRY_TRAFFIC, .detector = decision->detector, .id = mem_text(decision->id)};
    buffer_append(&entry.body, decision->body.data, decision->body.length);
    buffer_append(&entry.features, decision->features.data, decision->features.length);
    if (log_append(store, &entry, error) != LOG_ADDED) {
        entry_free(&entry);
        return false;
    }
    VEC_PUSH(added, entry);
    return true;
}
