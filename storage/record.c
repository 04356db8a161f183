#include "storage/record.h"

#include <inttypes.h>

#include "blp/print.h"
#include "storage/sql.h"

/* SQLite's largest blob is 1 GB, and it makes a copy of each. */
enum { CHECKPOINT_PART_BYTES = 16 << 20 };

struct record record_structure(const struct learner *learner)
{
    return (struct record){RECORD_STRUCTURE, .structure = learner_structure(learner)};
}

struct record record_model(const struct learner *learner)
{
    struct learner_status status = learner_status(learner);
    struct blp_program *program = learner_program(learner);
    struct record record = {.kind = RECORD_MODEL,
                            .number = status.model,
                            .learned = status.learned,
                            .candidate = status.candidate,
                            .threshold = program->threshold,
                            .structure = learner_structure(learner)};
    blp_print_program(&record.bytes, program);
    blp_program_free(program);
    return record;
}

struct record record_checkpoint(const struct roster *roster, uint64_t seq)
{
    struct record record = {RECORD_CHECKPOINT, .number = seq};
    roster_save(roster, &record.bytes);
    return record;
}

void record_free(struct record *record)
{
    fields_free(&record->structure.fields);
    buffer_free(&record->bytes);
}

static bool write_structure(struct store *store, uint32_t detector,
                            const struct structure_record *structure, struct error *error)
{
    bool good =
        sql_run(store, "INSERT OR IGNORE INTO structures VALUES (?, ?, ?, ?, NULL, ?, ?)",
                VALUES(WHOLE(detector), WHOLE(structure->number), WHOLE(store->now_ms),
                       WHOLE(structure->born), WHOLE(structure->size), WHOLE(structure->hop)),
                error) &&
        sql_run(
            store, "UPDATE structures SET lifetime = ? - born WHERE detector = ? AND number = ?",
            VALUES(WHOLE(structure->born), WHOLE(detector), WHOLE(structure->number - 1)), error);
    for (size_t i = 0; good && i < structure->fields.count; i++) {
        good = sql_run(
            store, "INSERT OR IGNORE INTO structure_fields VALUES (?, ?, ?)",
            VALUES(WHOLE(detector), WHOLE(structure->number), TEXT(structure->fields.items[i])),
            error);
    }
    return good;
}

/* The one before is kept too, in case this one is ever damaged. */
static bool write_checkpoint(struct store *store, const struct record *record, struct error *error)
{
    bool cleared = sql_run(store,
                           "DELETE FROM checkpoints WHERE seq < "
                           "(SELECT max(seq) FROM checkpoints WHERE seq < ?)",
                           VALUES(WHOLE(record->number)), error);
    /* A damaged one cannot be deleted, and must not stop new ones. */
    if (!cleared && error->code == ERROR_DAMAGED) {
        store_rollback(store);
        cleared = store_begin(store, (double)store->now_ms / 1000, error);
    }
    bool good = cleared && sql_run(store, "DELETE FROM checkpoints WHERE seq = ?",
                                   VALUES(WHOLE(record->number)), error);
    for (size_t part = 0; good && part <= record->bytes.length / CHECKPOINT_PART_BYTES; part++) {
        size_t left = record->bytes.length - part * CHECKPOINT_PART_BYTES;
        struct buffer bytes = {(char *)buffer_text(&record->bytes) + part * CHECKPOINT_PART_BYTES,
                               .length =
                                   left < CHECKPOINT_PART_BYTES ? left : CHECKPOINT_PART_BYTES};
        good = sql_run(
            store, "INSERT INTO checkpoints VALUES (?, ?, ?, ?)",
            VALUES(WHOLE(record->number), WHOLE(part), WHOLE(store->now_ms), BYTES(&bytes)), error);
    }
    return good;
}

bool record_write(struct store *store, const struct record *record, struct error *error)
{
    switch (record->kind) {
    case RECORD_STRUCTURE:
        return write_structure(store, record->detector, &record->structure, error);
    case RECORD_MODEL:
        return sql_run(store, "INSERT OR IGNORE INTO models VALUES (?, ?, ?, ?, ?, ?, ?)",
                       VALUES(WHOLE(record->detector), WHOLE(record->number), WHOLE(store->now_ms),
                              WHOLE(record->learned), WHOLE(record->structure.number),
                              REAL(record->threshold), TEXT(record->bytes.data)),
                       error) &&
               sql_run(store, "UPDATE detectors SET candidate = ? WHERE number = ?",
                       VALUES(WHOLE(record->candidate), WHOLE(record->detector)), error);
    case RECORD_REPORT:
        return sql_run(store, "INSERT OR IGNORE INTO reports VALUES (?, ?, ?, ?)",
                       VALUES(WHOLE(record->detector), WHOLE(record->learned), WHOLE(store->now_ms),
                              TEXT(record->bytes.data)),
                       error);
    default:
        return write_checkpoint(store, record, error);
    }
}

static bool read_field(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct structure_record *structure = context;
    VEC_PUSH(&structure->fields, mem_text(column_text(row, 0)));
    return true;
}

bool record_read_fields(struct store *store, uint32_t detector, struct structure_record *structure,
                        struct error *error)
{
    return sql_query(
        store,
        "SELECT field FROM structure_fields WHERE detector = ? AND structure = ? ORDER BY field",
        VALUES(WHOLE(detector), WHOLE(structure->number)), read_field, structure, error);
}

static bool read_record(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct record *record = context;
    record->number = column_whole(row, 0);
    column_bytes(row, 1, &record->bytes);
    record->learned = column_whole(row, 2);
    record->structure.number = column_whole(row, 3);
    record->threshold = sqlite3_column_double(row, 4);
    return true;
}

bool record_read_model(struct store *store, uint64_t number, struct record *record,
                       struct error *error)
{
    if (!sql_query(store,
                   "SELECT number, program, learned, structure, threshold FROM models "
                   "WHERE detector = ? AND number = ?",
                   VALUES(WHOLE(record->detector), WHOLE(number)), read_record, record, error)) {
        return false;
    }
    if (record->bytes.length == 0) {
        return FAIL(error, ERROR_UNKNOWN_MODEL, "there is no model %" PRIu64, number);
    }
    return record_read_fields(store, record->detector, &record->structure, error);
}

bool record_read_report(struct store *store, uint64_t learned, struct record *record,
                        struct error *error)
{
    return sql_query(store,
                     "SELECT 0, report, learned, 0, 0 FROM reports"
                     " WHERE detector = ? AND learned <= ? ORDER BY learned DESC LIMIT 1",
                     VALUES(WHOLE(record->detector), WHOLE(learned)), read_record, record, error) &&
           (record->bytes.length > 2 ||
            FAIL(error, ERROR_BAD_REQUEST, "no report was stored by %" PRIu64 " examples",
                 learned));
}

static bool read_part(sqlite3_stmt *row, void *bytes, struct error *error)
{
    (void)error;
    const void *part = sqlite3_column_blob(row, 0);
    buffer_append(bytes, part, (size_t)sqlite3_column_bytes(row, 0));
    return true;
}

bool record_read_checkpoint(struct store *store, uint64_t seq, struct record *record,
                            struct error *error)
{
    if (!sql_whole(store, "SELECT seq FROM checkpoints WHERE seq < ? ORDER BY seq DESC LIMIT 1",
                   VALUES(WHOLE(seq)), &record->number, error)) {
        return false;
    }
    /* A state that cannot be read stays short, and so fails to load. */
    return sql_query(store, "SELECT state FROM checkpoints WHERE seq = ? ORDER BY part",
                     VALUES(WHOLE(record->number)), read_part, &record->bytes, error) ||
           error->code == ERROR_DAMAGED;
}
