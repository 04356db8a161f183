#include "formats/files/record.h"

#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "formats/files/roles.h"
#include "formats/files/words.h"
#include "formats/situation.h"
#include "situation/codes.h"

enum { REMEMBERED_PATHS = 256 };

/* The way through one record's data. It goes on after a fault, so as to find the id. */
struct walk {
    struct record_reader *reader;
    struct arena *arena;
    struct situation *situation;
    bool has_own_label, has_own_id;
    bool failed;
    struct error *error; /* the first */
};

void record_reader_free(struct record_reader *reader)
{
    buffer_free(&reader->path);
    for (size_t i = 0; i < reader->paths.count; i++) {
        free(reader->paths.items[i]);
    }
    free(reader->paths.items);
}

/* The situation's key that the member could be, in any letter case, or NULL. */
static const char *own_key(const cJSON *member)
{
    const char *const *key = SITUATION_KEYS;
    while (*key != NULL && strcasecmp(member->string, *key) != 0) {
        key++;
    }
    bool fits = *key == NULL || cJSON_IsNull(member) ||
                (strcmp(*key, "data") == 0 ? cJSON_IsObject(member) : !cJSON_IsObject(member));
    return fits ? *key : NULL;
}

/* The first member that a situation cannot have, or NULL. */
static const cJSON *foreign_member(const cJSON *record)
{
    const cJSON *member = record->child;
    while (member != NULL && own_key(member) != NULL) {
        member = member->next;
    }
    return member;
}

/* A record may spell the label and the time more freely than the protocol may, so this takes the
 * member's value and leaves a null in its place. */
static struct blp_term take_own(cJSON *record, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(record, key);
    bool is_text = cJSON_IsString(member);
    if (!is_text && !(cJSON_IsNumber(member) && isfinite(member->valuedouble))) {
        return (struct blp_term){0};
    }
    member->type = cJSON_NULL;
    return is_text ? blp_symbol(member->valuestring) : blp_number(member->valuedouble);
}

static bool read_situation(struct record_reader *reader, cJSON *record, struct arena *arena,
                           struct situation *situation, struct error *error)
{
    for (cJSON *member = record->child; member != NULL; member = member->next) {
        memcpy(member->string, own_key(member), strlen(member->string));
    }
    reader->met_situation = true;
    reader->is_bare = json_member(record, "id") == NULL || /* --id takes it from the data */
                      (cJSON_HasObjectItem(record, "label") &&
                       json_member(record, "data") == NULL && json_member(record, "facts") == NULL);
    struct blp_term label = take_own(record, "label");
    struct blp_term time = take_own(record, "time");
    return json_check_keys(record, SITUATION_KEYS, NULL, error) &&
           situation_from_json(record, arena, situation, error) &&
           role_assign(reader->columns, ROLE_LABEL, label, arena, situation, error) &&
           role_assign(reader->columns, ROLE_TIME, time, arena, situation, error);
}

static size_t depth_of(const struct datum *datum)
{
    size_t deepest = 0;
    for (size_t i = 0; i < datum->count; i++) {
        size_t depth = datum->items[i].kind != DATUM_VALUE ? depth_of(&datum->items[i]) : 0;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static bool read_raw(struct record_reader *reader, const cJSON *record, const cJSON *foreign,
                     struct arena *arena, struct situation *situation, struct error *error)
{
    reader->is_bare = true;
    if (!reader->met_near_situation && json_member(record, "data") != NULL) {
        reader->met_near_situation = true;
        warnings_add(&reader->columns->warnings,
                     "a record with \"data\" is not a situation because of its \"%.80s\", so all "
                     "of it is read as data",
                     foreign->string);
    }
    return situation_data_from_json(record, json_is_ascii(record), arena, situation, error) &&
           (depth_of(&situation->data) < JSON_MAX_DEPTH ||
            FAIL(error, ERROR_LIMIT, "the record is nested deeper than the limit of %d levels",
                 JSON_MAX_DEPTH - 1));
}

static void make_category(struct datum *datum, struct arena *arena)
{
    for (size_t i = 0; datum->kind == DATUM_ARRAY && i < datum->count; i++) {
        make_category(&datum->items[i], arena);
    }
    if (datum->kind == DATUM_VALUE) {
        datum->value = code_of(datum->value, arena);
    }
}

static void warn_of_quoted_number(struct record_reader *reader, const struct datum *field)
{
    double number = 0;
    const char *text = field->value.text;
    if (!reader->met_quoted_number && !word_has_leading_zero(text) && number_parse(text, &number) &&
        !number_is_too_long(text, strlen(text))) {
        reader->met_quoted_number = true;
        warnings_add(&reader->columns->warnings,
                     "\"%.40s\" in \"%.80s\" is in quotes, so it is a category unless the field "
                     "has had numbers; drop the quotes, or name the field in --category",
                     text, field->key);
    }
}

/* Beside the situation's own label or id, a field that merely has that name is only a field. */
static enum column_role role_at(struct walk *walk, const char *path)
{
    struct columns *columns = walk->reader->columns;
    enum column_role role = columns_role(columns, path);
    return (role == ROLE_LABEL && !columns->label_given && walk->has_own_label) ||
                   (role == ROLE_ID && !columns->id_given && walk->has_own_id)
               ? ROLE_FIELD
               : role;
}

static void assign(struct walk *walk, enum column_role role, const struct datum *item,
                   bool in_array)
{
    struct error error;
    bool good = item->kind == DATUM_VALUE && !in_array
                    ? role_assign(walk->reader->columns, role, item->value, walk->arena,
                                  walk->situation, &error)
                    : FAIL(&error, ERROR_BAD_REQUEST, "it must be a single value");
    if (!good && !walk->failed) {
        walk->failed = true;
        *walk->error = error;
        error_locate(walk->error, "field \"%.200s\"", walk->reader->path.data);
    }
}

static void apply_roles(struct walk *walk, struct datum *parent, bool in_array);

/* Returns whether the member, whose path is the reader's, stays in the data. */
static bool apply_role(struct walk *walk, struct datum *item, bool is_top, bool in_array)
{
    struct record_reader *reader = walk->reader;
    enum column_role role = role_at(walk, reader->path.data);
    bool remembers = reader->paths.count < REMEMBERED_PATHS && !reader->columns->is_feed;
    if (remembers) {
        VEC_PUSH(&reader->paths, mem_text(reader->path.data));
    }
    bool is_text = item->kind == DATUM_VALUE && item->value.kind == BLP_SYMBOL;
    if (role == ROLE_IGNORED ||
        (is_text && (is_top || role != ROLE_FIELD) && word_is_missing(item->value.text))) {
        return false;
    }
    if (role != ROLE_FIELD && role != ROLE_CATEGORY) {
        assign(walk, role, item, in_array);
        return false;
    }
    if (role == ROLE_CATEGORY) {
        make_category(item, walk->arena);
    } else if (is_text && is_top) {
        warn_of_quoted_number(reader, item);
    }
    if (item->kind == DATUM_VALUE) {
        return true;
    }
    bool leads_on = columns_name_within(reader->columns, reader->path.data);
    if (leads_on || remembers) {
        apply_roles(walk, item, in_array);
    }
    /* An object that held only the label would tell labelled records from the others. */
    return !leads_on || item->kind == DATUM_ARRAY || item->count > 0;
}

/* The items of an array share its path. */
static void apply_roles(struct walk *walk, struct datum *parent, bool in_array)
{
    struct buffer *path = &walk->reader->path;
    bool is_top = parent == &walk->situation->data;
    size_t prefix = path->length;
    size_t kept = 0;
    for (size_t i = 0; i < parent->count; i++) {
        struct datum *item = &parent->items[i];
        bool stays = true;
        if (parent->kind == DATUM_OBJECT) {
            buffer_puts(path, is_top ? "" : ".");
            buffer_puts(path, item->key);
            stays = apply_role(walk, item, is_top, in_array);
            buffer_truncate(path, prefix);
        } else if (item->kind != DATUM_VALUE) {
            apply_roles(walk, item, true);
        }
        parent->items[kept] = *item;
        kept += stays;
    }
    parent->count = kept;
}

bool record_read(struct record_reader *reader, cJSON *record, struct arena *arena,
                 struct situation *situation, struct error *error)
{
    *situation = situation_empty();
    if (!cJSON_IsObject(record)) {
        return JSON_WRONG_TYPE(record, "a JSON object", error);
    }
    const cJSON *foreign = foreign_member(record);
    if (foreign != NULL ? !read_raw(reader, record, foreign, arena, situation, error)
                        : !read_situation(reader, record, arena, situation, error)) {
        return false;
    }
    struct walk walk = {reader,
                        arena,
                        situation,
                        .has_own_label = situation->label != LABEL_NONE,
                        .has_own_id = situation->id != NULL,
                        .error = error};
    apply_roles(&walk, &situation->data, false);
    return !walk.failed;
}

bool record_check_columns(struct record_reader *reader, struct error *error)
{
    bool may_be_own = reader->met_situation || reader->paths.count == 0;
    for (const char *const *key = SITUATION_KEYS; may_be_own && *key != NULL; key++) {
        columns_role(reader->columns, *key);
    }
    VEC_PUSH(&reader->paths, NULL);
    return columns_check(reader->columns, reader->columns->label_given,
                         (const char *const *)reader->paths.items, error);
}
