#include "situation/situation.h"

#include "base/unicode.h"
#include "blp/codec.h"

enum { FEW_KEYS = 64, USUAL_FIELD_BYTES = 20 };

/* Most keys differ in their first byte, which spares a call. */
static int order_of(const char *left, const char *right)
{
    int order = (unsigned char)left[0] - (unsigned char)right[0];
    return order != 0 ? order : strcmp(left, right);
}

static int compare_keys(const void *left, const void *right)
{
    return order_of(((const struct datum *)left)->key, ((const struct datum *)right)->key);
}

struct ranked_key {
    uint64_t prefix; /* the first eight bytes, as a number that sorts as they do */
    const struct datum *item;
};

static struct ranked_key rank_key(const struct datum *item)
{
    struct ranked_key ranked = {.item = item};
    for (size_t i = 0; i < sizeof ranked.prefix && item->key[i] != '\0'; i++) {
        ranked.prefix |= (uint64_t)(unsigned char)item->key[i] << (56 - 8 * i);
    }
    return ranked;
}

static bool precedes(struct ranked_key left, struct ranked_key right)
{
    return left.prefix != right.prefix ? left.prefix < right.prefix
                                       : strcmp(left.item->key, right.item->key) < 0;
}

/* Every request is sorted, and for a few keys insertion is several times as fast as qsort.
 * Returns whether any two keys start alike, and so may be the same. */
static bool sort_few(struct datum *items, size_t count)
{
    struct datum unsorted[FEW_KEYS];
    struct ranked_key order[FEW_KEYS];
    for (size_t i = 0; i < count; i++) {
        unsorted[i] = items[i];
        struct ranked_key next = rank_key(&unsorted[i]);
        size_t at = i;
        for (; at > 0 && precedes(next, order[at - 1]); at--) {
            order[at] = order[at - 1];
        }
        order[at] = next;
    }
    bool alike = false;
    for (size_t i = 0; i < count; i++) {
        items[i] = *order[i].item;
        alike |= i > 0 && order[i].prefix == order[i - 1].prefix;
    }
    return alike;
}

bool datum_sort(struct datum *object, struct error *error)
{
    if (object->count > FEW_KEYS) {
        mem_sort(object->items, object->count, sizeof *object->items, compare_keys);
    } else if (!sort_few(object->items, object->count)) {
        return true;
    }
    for (size_t i = 1; i < object->count; i++) {
        if (compare_keys(&object->items[i - 1], &object->items[i]) == 0) {
            return FAIL(error, ERROR_BAD_REQUEST, "the key \"%.80s\" is given twice",
                        object->items[i].key);
        }
    }
    return true;
}

struct datum *datum_find(const struct datum *object, const char *key)
{
    struct datum wanted = {.key = key};
    return object->count > 0
               ? bsearch(&wanted, object->items, object->count, sizeof wanted, compare_keys)
               : NULL;
}

static int compare_facts(const void *left, const void *right)
{
    const struct blp_fact *first = left;
    const struct blp_fact *second = right;
    int order = blp_atom_compare(&first->atom, &second->atom);
    return order != 0 ? order : blp_term_compare(first->value, second->value);
}

void situation_sort_facts(struct situation *situation)
{
    struct blp_fact *facts = situation->facts;
    mem_sort(facts, situation->fact_count, sizeof *facts, compare_facts);
    size_t kept = 0;
    for (size_t i = 0; i < situation->fact_count; i++) {
        if (kept == 0 || compare_facts(&facts[kept - 1], &facts[i]) != 0) {
            facts[kept++] = facts[i];
        }
    }
    situation->fact_count = kept;
}

void situation_add_facts(struct situation *situation, const struct blp_fact *facts, size_t count,
                         struct arena *arena)
{
    if (count == 0) {
        return;
    }
    size_t own = situation->fact_count;
    struct blp_fact *all = arena_alloc(arena, own + count, sizeof *all);
    for (size_t i = 0; i < own + count; i++) {
        all[i] = i < own ? situation->facts[i] : facts[i - own];
    }
    situation->facts = all;
    situation->fact_count += count;
    situation_sort_facts(situation);
}

static bool compose_items(struct datum *datum, struct arena *arena, struct error *error)
{
    bool good = true;
    bool sorted = true;
    for (size_t i = 0; i < datum->count; i++) {
        struct datum *item = &datum->items[i];
        const char *key = item->key;
        item->key = key != NULL ? unicode_compose(key, arena) : NULL;
        sorted = sorted && item->key == key;
        if (item->kind != DATUM_VALUE) {
            good = compose_items(item, arena, error) && good;
        } else if (item->value.kind == BLP_SYMBOL) {
            item->value = blp_term_compose(arena, item->value);
        }
    }
    return (sorted || datum_sort(datum, error)) && good;
}

bool situation_compose(struct situation *situation, struct arena *arena, struct error *error)
{
    situation->id = situation->id != NULL ? unicode_compose(situation->id, arena) : NULL;
    return compose_items(&situation->data, arena, error);
}

struct blp_term situation_field(const struct situation *situation, const char *name)
{
    const struct datum *found = datum_find(&situation->data, name);
    return found != NULL && found->kind == DATUM_VALUE ? found->value : (struct blp_term){0};
}

/* What archive_datum would append for a short key and a number or a short text, which is nearly
 * every field, in one step. False for anything else. */
static bool save_plain_field(struct buffer *out, const struct datum *field)
{
    enum { ONE_BYTE_SIZES = 0x80 };
    const struct blp_term *value = &field->value;
    if (field->kind != DATUM_VALUE || (value->kind != BLP_SYMBOL && value->kind != BLP_NUMBER)) {
        return false;
    }
    bool is_text = value->kind == BLP_SYMBOL;
    size_t key_size = strlen(field->key) + 1;
    size_t value_size = is_text ? strlen(value->text) + 1 : sizeof value->number;
    if (key_size >= ONE_BYTE_SIZES || value_size >= ONE_BYTE_SIZES) {
        return false;
    }
    buffer_reserve(out, key_size + value_size + 4);
    char *at = out->data + out->length;
    *at++ = (char)key_size;
    at = mempcpy(at, field->key, key_size);
    *at++ = DATUM_VALUE;
    *at++ = (char)value->kind;
    if (is_text) {
        *at++ = (char)value_size;
        at = mempcpy(at, value->text, value_size);
    } else {
        at = mempcpy(at, &value->number, sizeof value->number);
    }
    *at = '\0';
    out->length = (size_t)(at - out->data);
    return true;
}

static void archive_datum(struct archive *archive, struct datum *datum, struct arena *arena,
                          int depth)
{
    datum->kind = archive_small(archive, datum->kind, DATUM_ARRAY);
    if (datum->kind == DATUM_VALUE) {
        blp_archive_constant(archive, &datum->value);
        return;
    }
    datum->count = archive_count(archive, datum->count);
    if (archive_loading(archive)) {
        datum->items = arena_alloc(arena, datum->count, sizeof *datum->items);
    }
    for (size_t i = 0; i < datum->count; i++) {
        struct datum *item = &datum->items[i];
        if (depth == 1 && datum->kind == DATUM_OBJECT && !archive_loading(archive) &&
            save_plain_field(archive->out, item)) {
            continue;
        }
        if (datum->kind == DATUM_OBJECT) {
            item->key = archive_text(archive, item->key);
            archive_require(archive, item->key != NULL);
        }
        if (!archive_require(archive, depth <= SITUATION_MAX_DEPTH)) {
            return;
        }
        archive_datum(archive, item, arena, depth + 1);
    }
}

static void archive_situation(struct archive *archive, struct situation *situation,
                              struct arena *arena)
{
    archive_bool(archive, &situation->has_time);
    if (situation->has_time) {
        archive_double(archive, &situation->time_s);
    }
    archive_datum(archive, &situation->data, arena, 1);
    blp_archive_facts(archive, &situation->facts, &situation->fact_count, arena);
}

void situation_encode(const struct situation *situation, struct buffer *out)
{
    struct archive archive = archive_saver(out);
    struct situation copy = *situation;
    buffer_reserve(out, (situation->data.count + 1) * USUAL_FIELD_BYTES);
    archive_situation(&archive, &copy, NULL);
}

bool situation_decode(const void *bytes, size_t length, struct arena *arena,
                      struct situation *situation)
{
    struct archive archive = archive_loader(bytes, length);
    *situation = (struct situation){0};
    archive_situation(&archive, situation, arena);
    if (!archive_require(&archive,
                         archive.remaining == 0 && situation->data.kind == DATUM_OBJECT)) {
        return false;
    }
    /* Format 1 kept text as it was sent. */
    struct error unused;
    situation_compose(situation, arena, &unused);
    situation_sort_facts(situation);
    return true;
}
