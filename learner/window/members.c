#include "learner/window/members.h"

#include <stdlib.h>
#include <string.h>

#include "features/compound.h"

/* Over all tables, and in one example. */
enum { MOST_FIELDS = 128, MOST_MEMBERS = 512 };

/* A field is given up once it has taken more steps for each example than this, and a first
 * allowance. */
enum { STEPS = 20000, MEAN_STEPS = 8 * MOST_MEMBERS, FIRST_ALLOWANCE = 50000 };

static void drop_field(member_tables *tables, size_t at, size_t field)
{
    struct member_table *table = &tables->items[at];
    column_free(&table->fields.items[field].column);
    free(table->fields.items[field].owners);
    VEC_REMOVE(&table->fields, field);
}

static void drop_empty_tables(member_tables *tables)
{
    for (size_t at = tables->count; at-- > 0;) {
        if (tables->items[at].fields.count == 0) {
            free(tables->items[at].fields.items);
            free(tables->items[at].examples);
            VEC_REMOVE(tables, at);
        }
    }
}

void members_free(member_tables *tables)
{
    for (size_t at = 0; at < tables->count; at++) {
        for (size_t i = tables->items[at].fields.count; i-- > 0;) {
            drop_field(tables, at, i);
        }
    }
    drop_empty_tables(tables);
    free(tables->items);
    *tables = (member_tables){0};
}

void members_add_field(member_tables *tables, struct feature_text text, bool is_ordered,
                       const struct background *background, uint64_t now)
{
    size_t fields = 0;
    for (size_t at = 0; at < tables->count; at++) {
        for (size_t i = 0; i < tables->items[at].fields.count; i++, fields++) {
            if (feature_text_equal(tables->items[at].fields.items[i].column.feature->text, text)) {
                return;
            }
        }
    }
    struct feature *feature = fields < MOST_FIELDS ? feature_new(text, background) : NULL;
    if (feature == NULL || !is_member_field(feature)) {
        feature_release(feature);
        return;
    }
    size_t at = 0;
    while (at < tables->count &&
           !members_are_the_same(tables->items[at].fields.items->column.feature, feature)) {
        at++;
    }
    if (at == tables->count) {
        VEC_PUSH(tables,
                 (struct member_table){.is_ordered = is_ordered,
                                       .since = now,
                                       .examples = mem_alloc(WINDOW_SLOTS, sizeof(uint64_t))});
    }
    VEC_PUSH(&tables->items[at].fields,
             (struct member_field){{feature, .born = now, .last_known = now,
                                    .cells = mem_alloc(WINDOW_SLOTS, sizeof(uint16_t))},
                                   mem_alloc(WINDOW_SLOTS, sizeof(uint32_t))});
}

struct reading {
    struct member_table *table;
    struct member_field *field;
    struct blp_term self;
    uint64_t now, first; /* the example, and its first member */
    struct blp_term members[MOST_MEMBERS];
    size_t next; /* each field mostly meets the members in the same order */
};

static void add_member(struct member_table *table, uint64_t example)
{
    uint32_t slot = member_slot(table->count);
    table->since = table->count++ >= WINDOW_SLOTS ? table->examples[slot] / 2 + 1 : table->since;
    table->examples[slot] = 2 * example;
    for (size_t i = 0; i < table->fields.count; i++) {
        column_store(&table->fields.items[i].column, slot, (struct blp_term){0});
    }
}

static uint32_t owner_key(struct blp_term entity)
{
    return entity.hash | 1;
}

static bool store_value(void *context, struct blp_term *bindings)
{
    struct reading *reading = context;
    struct column *column = &reading->field->column;
    const struct blp_aggregate *aggregate = &column->feature->literal->aggregate;
    struct blp_term member = blp_resolve(aggregate->tuple[0], bindings);
    size_t count = (size_t)(reading->table->count - reading->first);
    size_t at = count;
    for (size_t i = 0; !member_is_plain(column->feature) && at == count && i < count; i++) {
        at = blp_term_equal(reading->members[(reading->next + i) % count], member)
                 ? (reading->next + i) % count
                 : at;
    }
    if (at == MOST_MEMBERS) {
        return false;
    }
    if (at == count) {
        reading->members[at] = member;
        add_member(reading->table, reading->now);
    }
    reading->next = at + 1;
    uint32_t slot = member_slot(reading->first + at);
    /* A member that has several values is not one row. */
    column->abandoned = column->abandoned || column->cells[slot] != CELL_UNKNOWN;
    column_store(column, slot,
                 column_read_numeral(column, blp_resolve(aggregate->tuple[1], bindings)));
    column->health.values++;
    column->last_known = reading->now;
    struct blp_term owner =
        blp_resolve(aggregate->body.literals[aggregate->body.count - 1].atom.args[0], bindings);
    uint32_t key =
        view_is_nameless(owner) || blp_term_equal(owner, reading->self) ? 0 : owner_key(owner);
    if (reading->field->owners[slot] != key) { /* pages that stay 0 are never touched */
        reading->field->owners[slot] = key;
    }
    return true;
}

static void read_table(struct member_table *table, struct reader *reader, uint64_t now)
{
    struct reading reading; /* `members` is large, and is written before it is read */
    reading.table = table;
    reading.self = reader->head.args[0];
    reading.now = now;
    reading.first = table->count;
    bool whole = true;
    for (size_t i = 0; whole && i < table->fields.count; i++) {
        struct column *column = &table->fields.items[i].column;
        struct allowance allowance = {.limit = STEPS};
        reading.field = &table->fields.items[i];
        reading.next = 0;
        whole = column->abandoned ||
                reader_solutions(reader, column->feature, &allowance, store_value, &reading);
        column->steps += allowance.spent;
        column->abandoned = column->abandoned ||
                            column->steps > FIRST_ALLOWANCE + MEAN_STEPS * (now - column->born);
    }
    if (!whole && table->count == reading.first) {
        add_member(table, now);
    }
    if (!whole) {
        table->examples[member_slot(reading.first)] |= 1;
    }
}

void members_read(member_tables *tables, struct reader *reader, uint64_t now)
{
    for (size_t at = 0; at < tables->count; at++) {
        read_table(&tables->items[at], reader, now);
    }
}

bool members_of(const struct member_table *table, uint64_t example, struct member_range *range)
{
    uint64_t low = table->count - member_slots(table);
    for (uint64_t high = table->count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (table->examples[member_slot(middle)] / 2 < example) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *range = (struct member_range){low, low};
    while (range->end < table->count && table->examples[member_slot(range->end)] == 2 * example) {
        range->end++;
    }
    return example >= table->since &&
           (low == table->count || table->examples[member_slot(low)] != 2 * example + 1);
}

void members_tidy(member_tables *tables, uint64_t now)
{
    for (size_t at = 0; at < tables->count; at++) {
        struct member_table *table = &tables->items[at];
        for (size_t i = table->fields.count; i-- > 0;) {
            struct column *column = &table->fields.items[i].column;
            column_recut(column, member_slots(table));
            if (now - column->last_known > WINDOW_ROWS) {
                drop_field(tables, at, i);
            }
        }
    }
    drop_empty_tables(tables);
}

void members_forget(member_tables *tables, const struct erasure *erasure)
{
    for (size_t at = 0; at < tables->count; at++) {
        struct member_table *table = &tables->items[at];
        for (size_t i = table->fields.count; i-- > 0;) {
            struct member_field *field = &table->fields.items[i];
            for (size_t slot = 0; slot < member_slots(table); slot++) {
                struct blp_term value = column_value(&field->column, slot);
                if (field->owners[slot] == owner_key(erasure->entity) ||
                    (value.kind == BLP_SYMBOL && erasure_is_in(erasure, value.text))) {
                    column_store(&field->column, slot, (struct blp_term){0});
                    field->owners[slot] = 0;
                }
            }
            if (feature_has_name(field->column.feature, erasure)) {
                drop_field(tables, at, i);
            }
        }
    }
    drop_empty_tables(tables);
}

static void archive_field(struct archive *archive, struct member_field *field, size_t slots,
                          const struct background *background)
{
    column_archive(archive, &field->column, background);
    if (!archive_require(archive,
                         field->column.feature != NULL && is_member_field(field->column.feature))) {
        return;
    }
    if (archive_loading(archive)) {
        field->owners = mem_alloc(WINDOW_SLOTS, sizeof *field->owners);
    }
    column_archive_rows(archive, &field->column, slots);
    archive_array(archive, field->owners, slots, sizeof *field->owners);
}

void members_archive(struct archive *archive, member_tables *tables,
                     const struct background *background)
{
    ARCHIVE_VEC(archive, tables);
    archive_require(archive, tables->count <= MOST_FIELDS);
    for (size_t at = 0; at < tables->count && !archive->failed; at++) {
        struct member_table *table = &tables->items[at];
        archive_bool(archive, &table->is_ordered);
        archive_u64(archive, &table->count);
        archive_u64(archive, &table->since);
        if (archive_loading(archive)) {
            table->examples = mem_alloc(WINDOW_SLOTS, sizeof *table->examples);
        }
        archive_array(archive, table->examples, member_slots(table), sizeof *table->examples);
        ARCHIVE_VEC(archive, &table->fields);
        archive_require(archive, table->fields.count > 0 && table->fields.count <= MOST_FIELDS &&
                                     table->count < UINT64_MAX / 2);
        for (size_t i = 0; i < table->fields.count && !archive->failed; i++) {
            archive_field(archive, &table->fields.items[i], member_slots(table), background);
        }
    }
}
