#include "timeline/event.h"

#include <string.h>

#include "base/hash.h"
#include "base/timestamp.h"
#include "situation/view.h"
#include "timeline/fields.h"
#include "timeline/statistic.h"

/* Squares of larger numbers would not fit a float. */
static const double LARGEST_NUMBER = 1e15;

/* A number may be a time if it is after 1985 and within thirty years of its event. */
static const double EARLIEST_DATE_S = 5e8;
static const double FURTHEST_DATE_S = 1e9;

struct gatherer {
    struct event *event;
    struct slots *slots;
    uint64_t now;
};

uint64_t event_id_hash(struct blp_term id)
{
    return id.kind == BLP_SYMBOL ? hash_bytes(id.text, strlen(id.text))
                                 : hash_bytes(&id.number, sizeof id.number);
}

uint32_t event_code_hash(struct blp_term value)
{
    return value.hash > CODE_MIXED ? value.hash : value.hash + CODE_MIXED + 1;
}

static int slot_for(struct gatherer *gatherer, enum slot_kind kind, const char *name, uint32_t hash)
{
    int slot = slots_find(gatherer->slots, kind, hash);
    return slot == NO_SLOT && gatherer->now > 0
               ? slots_admit(gatherer->slots, kind, name, gatherer->now)
               : slot;
}

static void take_number(struct gatherer *gatherer, int at, struct blp_term value, uint32_t traits)
{
    struct event *event = gatherer->event;
    struct contents *contents = &event->contents;
    struct name_slot *slot = &gatherer->slots->of[SLOT_NUMBER][at];
    double limit = slot->traits & TRAIT_LATITUDE    ? 90
                   : slot->traits & TRAIT_LONGITUDE ? 180
                                                    : LARGEST_NUMBER;
    if (fabs(value.number) > limit) { /* AIS sends 91 and 181 for no position */
        return;
    }
    while (contents->number_count <= at) {
        contents->numbers[contents->number_count++] = NAN;
    }
    contents->numbers[at] = value.number;
    event->latitude =
        event->latitude == NO_SLOT && (slot->traits & TRAIT_LATITUDE) ? at : event->latitude;
    event->longitude =
        event->longitude == NO_SLOT && (slot->traits & TRAIT_LONGITUDE) ? at : event->longitude;
    if (gatherer->now > 0) {
        bool is_dated = value.number > EARLIEST_DATE_S &&
                        fabs(timestamp_of_count(value.number) - event->time_s) < FURTHEST_DATE_S;
        slot->traits |=
            traits | (value.number < 0 ? TRAIT_NEGATIVE : 0) | (is_dated ? TRAIT_DATED : 0);
        slots_note(slot, value.hash, value.hash == slot->last, gatherer->now);
    }
}

static void take_code(struct gatherer *gatherer, int at, uint32_t code, struct blp_term value)
{
    struct contents *contents = &gatherer->event->contents;
    if (at != NO_SLOT && contents->codes[at] == CODE_NONE) {
        contents->codes[at] = code;
        contents->code_count =
            (uint16_t)(at >= contents->code_count ? at + 1 : contents->code_count);
        gatherer->event->texts[at] = value.kind == BLP_SYMBOL ? value.text : NULL;
    }
}

bool event_is_written_time(const char *text, double *seconds)
{
    return text[0] >= '1' && text[0] <= '2' && strpbrk(text, "-T") != NULL &&
           timestamp_parse(text, seconds);
}

static void take_field(void *context, const char *name, struct blp_term value)
{
    struct gatherer *gatherer = context;
    uint32_t hash = statistic_name_hash(name);
    uint32_t traits = 0;
    double seconds = 0;
    if (value.kind == BLP_SYMBOL && event_is_written_time(value.text, &seconds)) {
        value = blp_number(seconds);
        traits = TRAIT_DATED | TRAIT_WRITTEN_TIME;
    } else if (value.kind == BLP_SYMBOL &&
               slots_find(gatherer->slots, SLOT_NUMBER, hash) != NO_SLOT) {
        value = blp_as_number(value);
    }
    int at = slot_for(gatherer, value.kind == BLP_NUMBER ? SLOT_NUMBER : SLOT_CODE, name, hash);
    if (at != NO_SLOT && value.kind == BLP_NUMBER) {
        take_number(gatherer, at, value, traits);
    } else {
        take_code(gatherer, at, event_code_hash(value), value);
    }
}

/* An entity is also a code, which the others meet. */
static void take_entity(struct gatherer *gatherer, const struct entity *entity)
{
    struct event *event = gatherer->event;
    uint32_t hash = statistic_name_hash(entity->role);
    int role = slot_for(gatherer, SLOT_ROLE, entity->role, hash);
    if (role == NO_SLOT) {
        return;
    }
    struct blp_term name = view_entity(entity->id); /* a column has its digits as text */
    uint64_t id = event_id_hash(name);
    event->members[event->member_count++] =
        (struct member){role, id, hash_mix(id + hash), entity->role};
    int code = slot_for(gatherer, SLOT_CODE, entity->role, hash);
    take_code(gatherer, code, event_code_hash(name), entity->id);
    if (gatherer->now > 0) {
        gatherer->slots->of[SLOT_ROLE][role].seen_at = gatherer->now;
    }
    if (gatherer->now > 0 && code != NO_SLOT) {
        gatherer->slots->of[SLOT_CODE][code].traits |= TRAIT_ENTITY;
    }
}

void event_gather(struct event *event, const struct situation *situation, struct entities entities,
                  struct slots *slots, uint64_t now, struct arena *arena)
{
    struct gatherer gatherer = {event, slots, now};

    event->contents = (struct contents){arena_alloc(arena, MOST_NUMBERS, sizeof(double)),
                                        .codes = arena_alloc(arena, MOST_CODES, sizeof(uint32_t))};
    event->texts = arena_alloc(arena, MOST_CODES, sizeof *event->texts);
    event->latitude = event->longitude = NO_SLOT;
    event->members = arena_alloc(arena, entities.count + 1, sizeof *event->members);
    event->member_count = 1;
    for (size_t i = 0; i < entities.count; i++) {
        take_entity(&gatherer, &entities.items[i]);
    }
    fields_visit(situation, take_field, &gatherer);
    if (event->latitude == NO_SLOT || event->longitude == NO_SLOT) {
        event->latitude = event->longitude = NO_SLOT;
    }
}
