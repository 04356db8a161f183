#include "timeline/aspects.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "situation/view.h"

enum { MOST_ASPECTS = 1024, LONGEST_NAME = 255 };

/* An entity has habits after so many events. */
enum { FEWEST_EVENTS = 8 };
static const double BURST_WINDOWS_S[] = {60, 3600, 86400};
/* In standard deviations: a step away from values that were all the same, and the usual range. */
static const double FURTHEST_DEVIATION = 50, USUAL_DEVIATION = 2;
/* Beyond this, the squares of a fit would overflow. */
static const double LARGEST_NUMBER = 1e30;

struct collector {
    struct aspects list;
    size_t room;
    struct arena *arena;
    const struct norms *norms;
};

static uint32_t key_of(enum aspect_kind kind, uint64_t names)
{
    return (uint32_t)hash_mix(names + ((uint64_t)kind << 60)) | 1;
}

static struct aspect *add(struct collector *collector, enum aspect_kind kind, uint64_t names,
                          const char *name, double number)
{
    if (collector->list.count == collector->room || isnan(number)) {
        return NULL;
    }
    struct aspect *aspect = &collector->list.items[collector->list.count++];
    aspect->kind = kind;
    aspect->key = key_of(kind, names);
    aspect->name = name;
    aspect->name_hash =
        kind == ASPECT_NUMBER || kind == ASPECT_CODE ? (uint32_t)names : statistic_name_hash(name);
    aspect->number = number;
    return aspect;
}

/* As in id, ship_id, shipId and "Ship ID". */
static bool names_an_id(const char *name, size_t length)
{
    if (length < 2 || (name[length - 1] | ' ') != 'd' || (name[length - 2] | ' ') != 'i') {
        return false;
    }
    return length == 2 || strchr("._- ", name[length - 3]) != NULL ||
           (name[length - 2] == 'I' && name[length - 3] >= 'a');
}

static void add_value(struct collector *collector, const char *name, struct blp_term value)
{
    double seconds = 0;
    if (names_an_id(name, strlen(name)) ||
        (value.kind == BLP_SYMBOL && event_is_written_time(value.text, &seconds))) {
        return;
    }
    uint32_t hash = statistic_name_hash(name);
    if (value.kind == BLP_SYMBOL && norms_follow(collector->norms, key_of(ASPECT_NUMBER, hash))) {
        value = blp_as_number(value);
    }
    struct aspect *aspect =
        value.kind == BLP_NUMBER
            ? add(collector, ASPECT_NUMBER, hash, name,
                  fabs(value.number) < LARGEST_NUMBER ? value.number
                                                      : copysign(LARGEST_NUMBER, value.number))
            : add(collector, ASPECT_CODE, hash, name,
                  value.kind == BLP_SYMBOL ? (double)event_code_hash(value) : NAN);
    if (aspect != NULL) {
        aspect->value = value;
    }
}

static size_t count_data(const struct datum *datum)
{
    size_t count = datum->kind != DATUM_OBJECT;
    for (size_t i = 0; datum->kind != DATUM_VALUE && i < datum->count && count < MOST_ASPECTS;
         i++) {
        count += count_data(&datum->items[i]);
    }
    return count;
}

/* `name` is empty at the top. */
static void add_datum(struct collector *collector, const char *name, const struct datum *datum)
{
    if (datum->kind == DATUM_VALUE) {
        add_value(collector, name, datum->value);
        return;
    }
    if (datum->kind == DATUM_ARRAY) {
        add(collector, ASPECT_LENGTH, statistic_name_hash(name), name, (double)datum->count);
    }
    for (size_t i = 0; i < datum->count && collector->list.count < collector->room; i++) {
        const struct datum *item = &datum->items[i];
        const char *path = datum->kind == DATUM_ARRAY ? name
                           : name[0] == '\0'          ? item->key
                                             : entity_role(name, item->key, collector->arena);
        if (strnlen(path, LONGEST_NAME + 1) <= LONGEST_NAME) {
            add_datum(collector, path, item);
        }
    }
}

/* A bit for each field, so that one that a list repeats counts once. */
static double shape_of(struct aspects fields)
{
    uint64_t bits[16] = {0};
    for (size_t i = 0; i < fields.count; i++) {
        bits[fields.items[i].key >> 28] |= UINT64_C(1) << (fields.items[i].key >> 22 & 63);
    }
    return (uint32_t)hash_bytes(bits, sizeof bits);
}

struct aspects aspects_of_fields(const struct situation *situation, const struct norms *norms,
                                 struct arena *arena)
{
    size_t room = count_data(&situation->data) + situation->fact_count;
    room = room < MOST_ASPECTS ? room : MOST_ASPECTS;
    struct collector collector = {
        {arena_alloc(arena, room + 1, sizeof(struct aspect)), 0}, room, arena, norms};
    add_datum(&collector, "", &situation->data);
    for (size_t i = 0; i < situation->fact_count; i++) {
        const struct blp_fact *fact = &situation->facts[i];
        if (fact->atom.arity == 1 && view_is_self(fact->atom.args[0], view_self(situation)) &&
            strlen(fact->atom.name.text) <= LONGEST_NAME) {
            add_value(&collector, fact->atom.name.text, fact->value);
        }
    }
    collector.room++;
    add(&collector, ASPECT_SHAPE, 0, "", shape_of(collector.list));
    return collector.list;
}

static void add_pace(struct collector *collector, struct answerer *answerer, const char *role)
{
    const struct timeline *timeline = answerer->timeline;
    uint64_t names = statistic_name_hash(role);
    struct question question = {.role = NO_SLOT, .number = NO_SLOT, .code = NO_SLOT};
    const char *unused = NULL;
    for (size_t i = 0; i < COUNT_OF(BURST_WINDOWS_S); i++) {
        question.is = (struct statistic){STAT_COUNT, .window_s = BURST_WINDOWS_S[i]};
        struct aspect *burst = add(collector, ASPECT_BURST, names | i << 32, role,
                                   answer(answerer, &question, &unused));
        if (burst != NULL) {
            burst->seconds = BURST_WINDOWS_S[i];
        }
    }
    question.is = (struct statistic){.kind = STAT_SPEED};
    double speed = answer(answerer, &question, &unused);
    add(collector, ASPECT_SPEED, names, role, speed < LARGEST_NUMBER ? speed : NAN);

    question.is.kind = STAT_SINCE_LAST;
    double gap_s =
        timeline->events >= FEWEST_EVENTS
            ? (timeline->marks.last_s - timeline->first_s) / (double)(timeline->events - 1)
            : 0;
    struct aspect *silence = add(collector, ASPECT_SILENCE, names, role,
                                 gap_s > 0 ? answer(answerer, &question, &unused) / gap_s : NAN);
    if (silence != NULL) {
        silence->seconds = gap_s;
    }
}

/* Positions have their speed instead. */
static void add_own_level(struct collector *collector, struct answerer *answerer, const char *role,
                          const struct aspect *field, uint64_t names)
{
    int slot = slots_find(answerer->slots, SLOT_NUMBER, field->name_hash);
    if (slot == NO_SLOT || slot == answerer->event->latitude ||
        slot == answerer->event->longitude) {
        return;
    }
    struct summary past = answer_summary(answerer, slot, INFINITY);
    double step = field->number - past.mean;
    double spread = past.count >= FEWEST_EVENTS ? sqrt(past.squares / (past.count - 1)) : NAN;
    double least = fabs(step) / FURTHEST_DEVIATION + 1e-6 * fabs(past.mean) + 1e-300;
    struct aspect *aspect =
        add(collector, ASPECT_OWN_LEVEL, names, role, step / (spread < least ? least : spread));
    if (aspect != NULL) {
        aspect->field = field;
        aspect->is_record = field->number > past.high;
        aspect->low = fmax(past.low, past.mean - USUAL_DEVIATION * spread);
        aspect->high = fmin(past.high, past.mean + USUAL_DEVIATION * spread);
    }
}

static void add_own_code(struct collector *collector, const struct answerer *answerer,
                         const char *role, const struct aspect *field, uint64_t names)
{
    const struct timeline *timeline = answerer->timeline;
    int slot = slots_find(answerer->slots, SLOT_CODE, field->name_hash);
    size_t met = slot != NO_SLOT ? timeline_seek(timeline, (size_t)slot + 1, 0) -
                                       timeline_seek(timeline, (size_t)slot, 0)
                                 : 0;
    if (met == 0) {
        return;
    }
    const struct meeting *meeting =
        timeline_meeting(timeline, (size_t)slot, (uint32_t)field->number);
    bool is_new = meeting == NULL || meeting->times == answerer->event->is_repeat;
    struct aspect *aspect =
        add(collector, ASPECT_OWN_CODE, names, role,
            is_new && met < MOST_MET ? (double)timeline->events / (double)met : 0);
    if (aspect != NULL) {
        aspect->field = field;
    }
}

struct aspects aspects_with_behaviour(struct aspects fields, const struct event *event,
                                      struct answerer *answerers, bool trusts_time,
                                      struct arena *arena)
{
    size_t room = fields.count;
    for (size_t i = 1; i < event->member_count && room < 2 * (size_t)MOST_ASPECTS; i++) {
        room += COUNT_OF(BURST_WINDOWS_S) + 2 +
                (answerers[i].timeline->events >= FEWEST_EVENTS ? fields.count : 0);
    }
    if (room == fields.count) {
        return fields;
    }
    struct collector collector = {
        {arena_alloc(arena, room, sizeof(struct aspect)), fields.count}, room, .arena = arena};
    struct aspect *items = memcpy(collector.list.items, fields.items, fields.count * sizeof *items);
    for (size_t i = 1; i < event->member_count && collector.list.count < room; i++) {
        const char *role = event->members[i].name;
        uint64_t role_hash = (uint64_t)statistic_name_hash(role) << 28;
        if (trusts_time) {
            add_pace(&collector, &answerers[i], role);
        }
        for (size_t at = 0; answerers[i].timeline->events >= FEWEST_EVENTS && at < fields.count;
             at++) {
            if (items[at].kind == ASPECT_NUMBER) {
                add_own_level(&collector, &answerers[i], role, &items[at],
                              role_hash ^ items[at].name_hash);
            } else if (items[at].kind == ASPECT_CODE) {
                add_own_code(&collector, &answerers[i], role, &items[at],
                             role_hash ^ items[at].name_hash);
            }
        }
    }
    return collector.list;
}
