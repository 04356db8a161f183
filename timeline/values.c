#include "timeline/values.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"

enum { SIGNIFICANT_DIGITS = 6, LEAST_ROOM = 16 };

static uint32_t *place_of(const struct statistic_values *values, uint64_t key)
{
    size_t mask = 2 * values->room - 1;
    size_t at = (key * 0x9e3779b97f4a7c15U) >> 40 & mask;
    while (values->places[at] != 0 && values->items[values->places[at] - 1].key != key) {
        at = (at + 1) & mask;
    }
    return &values->places[at];
}

void values_reserve(struct statistic_values *values, size_t more, struct arena *arena)
{
    if (values->count + more <= values->room) {
        return;
    }
    struct statistic_values old = *values;
    *values = (struct statistic_values){.room = LEAST_ROOM};
    while (values->room < old.count + more) {
        values->room *= 2;
    }
    values->items = arena_alloc(arena, values->room, sizeof *values->items);
    values->places = arena_alloc(arena, 2 * values->room, sizeof *values->places);
    for (size_t i = 0; i < old.count; i++) {
        values_put(values, old.items[i], arena);
    }
}

void values_put(struct statistic_values *values, struct statistic_value value, struct arena *arena)
{
    if (value.text == NULL && !isfinite(value.number)) {
        return;
    }
    values_reserve(values, 1, arena);
    uint32_t *place = place_of(values, value.key);
    if (*place == 0) {
        values->items[values->count++] = value;
        *place = (uint32_t)values->count;
    }
}

const struct statistic_value *values_find(const struct statistic_values *values, uint64_t key)
{
    uint32_t place = values->count > 0 ? *place_of(values, key) : 0;
    return place != 0 ? &values->items[place - 1] : NULL;
}

/* A float's 0.1 is a little more than a threshold's. */
static double as_decimal(float number)
{
    static const float POWERS[] = {1e5F,  1e4F,  1e3F,  1e2F,  1e1F,  1,
                                   1e-1F, 1e-2F, 1e-3F, 1e-4F, 1e-5F, 1e-6F};
    int places = 0;
    while (places < (int)COUNT_OF(POWERS) && fabsf(number) < POWERS[places]) {
        places++;
    }
    _Static_assert(SIGNIFICANT_DIGITS == 6, "the first power has no decimal places");
    return number_round(number, places);
}

struct blp_term values_get(const struct statistic_values *values, uint64_t key)
{
    const struct statistic_value *value = values_find(values, key);
    return value == NULL         ? (struct blp_term){0}
           : value->text != NULL ? blp_symbol(value->text)
                                 : blp_number(as_decimal(value->number));
}

/* Each value is the low 16 bits of its key and a float. Neighbours mostly share the rest of the
 * key, which comes first where this bit is set. Text follows a NaN. */
enum { HAS_NAMES = 1 << 9 };

static void save_values(struct archive *archive, const struct statistic_values *values)
{
    uint32_t names = 0;
    for (size_t i = 0; i < values->count; i++) {
        const struct statistic_value *value = &values->items[i];
        unsigned char bytes[6];
        bool is_new = value->key >> 16 != names;
        uint16_t low = (uint16_t)(value->key | (is_new ? HAS_NAMES : 0));
        float number = value->text != NULL ? NAN : value->number;
        names = (uint32_t)(value->key >> 16);
        memcpy(bytes, &low, sizeof low);
        memcpy(bytes + 2, &number, sizeof number);
        buffer_append(archive->out, bytes, sizeof bytes);
        if (is_new) {
            buffer_append(archive->out, &names, sizeof names);
        }
        if (value->text != NULL) {
            archive_text(archive, value->text);
        }
    }
}

void values_archive(struct archive *archive, struct statistic_values *values, struct arena *arena)
{
    size_t count = archive_count(archive, values->count);
    if (count > 0 && !archive_loading(archive)) {
        save_values(archive, values);
        return;
    }
    values_reserve(values, count, arena);
    uint32_t names = 0;
    const unsigned char *bytes = NULL;
    for (size_t i = 0; i < count && (bytes = archive_take(archive, 6)) != NULL; i++) {
        uint16_t low = 0;
        struct statistic_value value = {0};
        memcpy(&low, bytes, sizeof low);
        memcpy(&value.number, bytes + 2, sizeof value.number);
        if (low & HAS_NAMES) {
            archive_array(archive, &names, 1, sizeof names);
        }
        value.key = (uint64_t)names << 16 | (low & ~(unsigned)HAS_NAMES);
        value.text = isnan(value.number) ? archive_text(archive, NULL) : NULL;
        values_put(values, value, arena);
    }
}
