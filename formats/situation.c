#include "formats/situation.h"

#include <math.h>

#include "base/number.h"
#include "base/timestamp.h"
#include "blp/print.h"
#include "blp/text/parse.h"
#include "situation/entities.h"

const char *const SITUATION_KEYS[] = {SITUATION_KEY_NAMES, NULL};

/* Unknown for what is not a scalar. "NaN" is how many sensors and libraries spell a gap. */
static struct blp_term scalar_term(const cJSON *json)
{
    switch (json->type) {
    case cJSON_String:
        return strcmp(json->valuestring, "NaN") != 0 ? blp_symbol(json->valuestring)
                                                     : (struct blp_term){0};
    case cJSON_Number:
        return json->valuestring != NULL ? blp_symbol(json->valuestring)
                                         : blp_number(json->valuedouble);
    case cJSON_True:
    case cJSON_False:
        return blp_boolean(json->type == cJSON_True);
    default:
        return (struct blp_term){0};
    }
}

static void drop_unknown_items(struct datum *datum)
{
    size_t kept = 0;
    for (size_t i = 0; i < datum->count; i++) {
        const struct datum *item = &datum->items[i];
        if (item->kind != DATUM_VALUE || item->value.kind != BLP_UNKNOWN) {
            datum->items[kept++] = *item;
        }
    }
    datum->count = kept;
}

/* Written with a point or an exponent, such a number has lost digits, and two entities would become
 * one. */
static bool check_entity_id(const struct datum *object, struct error *error)
{
    struct blp_term id = entity_id(object);
    return id.kind != BLP_NUMBER || fabs(id.number) < 0x1p53 ||
           FAIL(error, ERROR_BAD_REQUEST, "id: a number of 2^53 or more must be written in full");
}

static bool read_datum(const cJSON *json, struct arena *arena, struct datum *datum,
                       struct error *error)
{
    if (json->type != cJSON_Object && json->type != cJSON_Array) {
        datum->value = scalar_term(json);
        return datum->value.kind != BLP_NUMBER || isfinite(json->valuedouble) ||
               FAIL(error, ERROR_BAD_REQUEST, "the number is too large to be finite");
    }
    datum->kind = cJSON_IsObject(json) ? DATUM_OBJECT : DATUM_ARRAY;
    datum->items = arena_alloc(arena, (size_t)cJSON_GetArraySize(json), sizeof *datum->items);
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, json) {
        struct datum *item = &datum->items[datum->count++];
        item->key = member->string;
        if (item->key != NULL && strlen(item->key) > SITUATION_MAX_KEY_BYTES) {
            return FAIL(error, ERROR_LIMIT, "the key \"%.40s...\" is over the limit of %d bytes",
                        item->key, SITUATION_MAX_KEY_BYTES);
        }
        if (!read_datum(member, arena, item, error) ||
            (item->kind == DATUM_OBJECT && !check_entity_id(item, error))) {
            return item->key != NULL ? FAIL_AT(error, "%s", item->key)
                                     : FAIL_AT(error, "item %zu", datum->count);
        }
    }
    if (datum->kind == DATUM_OBJECT && !datum_sort(datum, error)) {
        return false;
    }
    drop_unknown_items(datum);
    return true;
}

static bool read_facts(const cJSON *list, struct arena *arena, struct situation *situation,
                       struct error *error)
{
    if (!cJSON_IsArray(list)) {
        return JSON_WRONG_TYPE(list, "an array of strings", error);
    }
    situation->facts =
        arena_alloc(arena, (size_t)cJSON_GetArraySize(list), sizeof *situation->facts);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        struct blp_fact *fact = &situation->facts[situation->fact_count++];
        if (!(cJSON_IsString(item) ? blp_parse_fact(item->valuestring, arena, fact, error)
                                   : JSON_WRONG_TYPE(item, "a string", error))) {
            error->code = ERROR_BAD_REQUEST;
            return FAIL_AT(error, "facts: item %zu", situation->fact_count);
        }
    }
    situation_sort_facts(situation);
    return true;
}

bool id_from_term(struct blp_term term, struct arena *arena, const char **id, struct error *error)
{
    if (term.kind == BLP_SYMBOL) {
        *id = term.text;
        return (term.text[0] != '\0' && strlen(term.text) <= SITUATION_MAX_ID_BYTES) ||
               FAIL(error, ERROR_BAD_REQUEST, "an id must have 1 to %d bytes",
                    SITUATION_MAX_ID_BYTES);
    }
    if (term.kind != BLP_NUMBER || !(fabs(term.number) < 0x1p53) ||
        term.number != floor(term.number)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "an id must be a string or a whole number written in full");
    }
    struct buffer digits = {0};
    buffer_printf(&digits, "%.0f", term.number);
    *id = arena_text(arena, digits.data, digits.length);
    buffer_free(&digits);
    return true;
}

bool time_from_term(struct blp_term term, struct situation *situation, struct error *error)
{
    situation->has_time = true;
    if (term.kind == BLP_NUMBER && isfinite(term.number)) {
        situation->time_s = timestamp_of_count(term.number);
    } else if (term.kind == BLP_SYMBOL && timestamp_parse(term.text, &situation->time_s)) {
        situation->zone = timestamp_zone(term.text);
    } else {
        return FAIL(
            error, ERROR_BAD_REQUEST,
            "the time \"%.40s\" is neither like 2026-03-01T08:15:00Z nor seconds since 1970",
            term.kind == BLP_SYMBOL ? term.text : "");
    }
    situation->time_s = timestamp_capped(situation->time_s);
    return true;
}

static bool read_scalar(const cJSON *member, struct blp_term *term, struct error *error)
{
    *term = cJSON_IsString(member) ? blp_symbol(member->valuestring) : scalar_term(member);
    return cJSON_IsString(member) || cJSON_IsNumber(member) ||
           JSON_WRONG_TYPE(member, "a string or a number", error);
}

bool situation_data_from_json(const cJSON *object, bool is_ascii, struct arena *arena,
                              struct situation *situation, struct error *error)
{
    return (object == NULL || read_datum(object, arena, &situation->data, error)) &&
           (is_ascii || situation_compose(situation, arena, error));
}

bool situation_from_json(const cJSON *object, struct arena *arena, struct situation *situation,
                         struct error *error)
{
    *situation = situation_empty();
    const cJSON *id = json_member(object, "id");
    const cJSON *time = json_member(object, "time");
    const cJSON *label = json_member(object, "label");
    const cJSON *data = json_member(object, "data");
    const cJSON *facts = json_member(object, "facts");
    struct blp_term term;
    if (id != NULL &&
        !(read_scalar(id, &term, error) && id_from_term(term, arena, &situation->id, error))) {
        return false;
    }
    if (time != NULL &&
        !(read_scalar(time, &term, error) &&
          time_from_term(cJSON_IsNumber(time) ? blp_number(time->valuedouble) : term, situation,
                         error))) {
        return false;
    }
    if (label != NULL && !cJSON_IsBool(label)) {
        return JSON_WRONG_TYPE(label, "true or false", error);
    }
    situation->label = label == NULL         ? LABEL_NONE
                       : cJSON_IsTrue(label) ? LABEL_ANOMALY
                                             : LABEL_NORMAL;
    if (data != NULL && !cJSON_IsObject(data)) {
        return JSON_WRONG_TYPE(data, "an object", error);
    }
    if (!situation_data_from_json(data, json_is_ascii(object), arena, situation, error)) {
        return FAIL_AT(error, "data");
    }
    return facts == NULL || read_facts(facts, arena, situation, error);
}

static void write_datum(struct json *json, const char *key, const struct datum *datum)
{
    if (datum->kind != DATUM_VALUE) {
        bool array = datum->kind == DATUM_ARRAY;
        (array ? json_begin_array : json_begin_object)(json, key);
        for (size_t i = 0; i < datum->count; i++) {
            write_datum(json, datum->items[i].key, &datum->items[i]);
        }
        (array ? json_end_array : json_end_object)(json);
    } else if (datum->value.kind == BLP_NUMBER) {
        json_number(json, key, datum->value.number);
    } else if (datum->value.kind != BLP_SYMBOL) {
        json_text(json, key, NULL);
    } else if (strcmp(datum->value.text, "true") == 0 || strcmp(datum->value.text, "false") == 0) {
        json_raw(json, key, datum->value.text);
    } else {
        json_text(json, key, datum->value.text);
    }
}

void label_to_json(struct json *json, const char *key, enum label label)
{
    json_raw(json, key, label == LABEL_NONE ? "null" : label == LABEL_ANOMALY ? "true" : "false");
}

/* With its zone, unless milliseconds would change it. */
static void write_time(struct json *json, const struct situation *situation)
{
    struct buffer text = {0};
    double again = NAN;
    if (situation->zone.kind != ZONE_NONE) {
        timestamp_print_in(&text, situation->time_s, situation->zone);
    }
    if (text.length > 0 && timestamp_parse(text.data, &again) && again == situation->time_s) {
        json_text(json, "time", text.data);
    } else {
        json_number(json, "time", situation->time_s);
    }
    buffer_free(&text);
}

void situation_to_json(struct json *json, const struct situation *situation)
{
    if (situation->id != NULL) {
        json_text(json, "id", situation->id);
    }
    if (situation->has_time) {
        write_time(json, situation);
    }
    if (situation->label != LABEL_NONE) {
        label_to_json(json, "label", situation->label);
    }
    write_datum(json, "data", &situation->data);
    if (situation->fact_count == 0) {
        return;
    }
    struct buffer text = {0};
    json_begin_array(json, "facts");
    for (size_t i = 0; i < situation->fact_count; i++) {
        buffer_truncate(&text, 0);
        blp_print_fact(&text, &situation->facts[i]);
        json_text(json, NULL, text.data);
    }
    json_end_array(json);
    buffer_free(&text);
}
