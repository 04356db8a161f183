#include "timeline/timelines.h"

#include <stdlib.h>

#include "timeline/answer.h"
#include "timeline/aspects.h"
#include "timeline/state.h"

/* The candidates are reviewed each time that the events have doubled, and then at this pace. */
enum { FIRST_REVIEW = 32, REVIEWED_EVERY = 4096 };

/* A role or a field that has been away for so many events gives up its slot. */
enum { IDLE_EVENTS = 1 << 17 };

struct timelines *timelines_new(void)
{
    struct timelines *timelines = mem_alloc(1, sizeof *timelines);
    timelines->clock_began_s = NAN;
    return timelines;
}

void timelines_free(struct timelines *timelines)
{
    if (timelines == NULL) {
        return;
    }
    slots_free(&timelines->slots);
    free(timelines->menu.questions.items);
    timeline_release(timelines->stream);
    directory_free(&timelines->entities);
    for (size_t role = 0; role < MOST_ROLES; role++) {
        free(timelines->fixes[role].items);
    }
    digests_free(&timelines->digests);
    norms_free(&timelines->norms);
    free(timelines);
}

/* One inquiry in progress, with an answerer for each of the event's members. */
struct reading {
    struct event *event;
    struct answerer *answerers;
    struct statistic_values *values;
    struct arena *arena;
};

static void ask(const struct reading *reading, const struct question *question)
{
    bool takes_least = STATISTIC_FORMS[question->is.kind].takes_least;
    double best = NAN;
    const char *text = NULL;
    for (size_t i = 0; i < reading->event->member_count && text == NULL; i++) {
        if (reading->event->members[i].role == question->role) {
            double number = answer(&reading->answerers[i], question, &text);
            best = isnan(best) || (takes_least ? number < best : number > best) ? number : best;
        }
    }
    text = text != NULL ? arena_text(reading->arena, text, strlen(text)) : NULL;
    values_put(reading->values,
               (struct statistic_value){question->key, text, fabs(best) < 1e38 ? (float)best : NAN},
               reading->arena);
}

static struct answerer *open_answerers(const struct timelines *timelines, const struct event *event,
                                       struct arena *arena)
{
    struct answerer *answerers = arena_alloc(arena, event->member_count, sizeof *answerers);
    /* Their timelines are seldom in the cache, so all are fetched side by side. */
    for (size_t i = 0; i < event->member_count; i++) {
        answerers[i].timeline = i == 0
                                    ? timelines->stream
                                    : directory_find(&timelines->entities, event->members[i].key);
        __builtin_prefetch(answerers[i].timeline);
    }
    for (size_t i = 1; i < event->member_count; i++) {
        timeline_prefetch(answerers[i].timeline);
    }
    for (size_t i = 0; i < event->member_count; i++) {
        const struct member *member = &event->members[i];
        answerers[i] = answerer_open(event, member, answerers[i].timeline, &timelines->slots,
                                     &timelines->fixes[member->role], arena);
    }
    return answerers;
}

static void read_values(const struct timelines *timelines, struct reading *reading,
                        struct inquiry inquiry)
{
    size_t candidates = inquiry.candidates ? timelines->menu.questions.count : 0;
    size_t wanted = inquiry.statistics != NULL ? inquiry.statistics->count : 0;
    if (candidates + wanted == 0) {
        return;
    }
    reading->answerers = open_answerers(timelines, reading->event, reading->arena);
    values_reserve(reading->values, candidates + wanted, reading->arena);
    for (size_t i = 0; i < candidates; i++) {
        ask(reading, &timelines->menu.questions.items[i]);
    }
    for (size_t i = 0; i < wanted; i++) {
        struct question question = question_of(&inquiry.statistics->items[i], &timelines->slots);
        if (values_find(reading->values, question.key) == NULL) {
            ask(reading, &question);
        }
    }
}

static void note_codes(struct timelines *timelines, const struct event *event)
{
    for (size_t slot = 0; slot < event->contents.code_count; slot++) {
        uint32_t code = event->contents.codes[slot];
        if (code == CODE_NONE) {
            continue;
        }
        bool repeats =
            timelines->stream != NULL && timeline_meeting(timelines->stream, slot, code) != NULL;
        slots_note(&timelines->slots.of[SLOT_CODE][slot], code, repeats, timelines->events);
        if (!repeats) {
            slots_keep_text(&timelines->slots, slot, code, event->texts[slot]);
        }
    }
}

static void add_event(struct timelines *timelines, const struct event *event, bool trusts_time)
{
    note_codes(timelines, event);
    for (size_t i = 0; i < event->member_count; i++) {
        const struct member *member = &event->members[i];
        struct timeline *timeline = i == 0 ? timeline_own(&timelines->stream)
                                           : directory_reach(&timelines->entities, member->key);
        size_t bytes = timeline_bytes(timeline);
        pace_note(&timelines->menu.paces[member->role], timeline->events == 0,
                  trusts_time && timeline->marks.last_s > NO_TIME_S
                      ? event->time_s - timeline->marks.last_s
                      : NAN);
        timeline->id = member->id;
        timeline->seen_at = timelines->events;
        timeline_add(timeline, event_time_in(event, timeline), &event->contents);
        timelines->entities.bytes += i > 0 ? timeline_bytes(timeline) - bytes : 0;
        if (i > 0 && event->latitude != NO_SLOT && !isnan(event->time_s)) {
            neighbours_move(&timelines->fixes[member->role], &timeline->latitude,
                            (struct fix){event_position(event), event->time_s, member->id});
        }
    }
}

static void clear_slot(struct timeline **timeline, enum slot_kind kind, size_t slot)
{
    if (*timeline != NULL && kind == SLOT_CODE) {
        timeline_clear_codes(timeline, slot, CODE_NONE);
    } else if (*timeline != NULL && kind == SLOT_NUMBER && slot < (*timeline)->marks.numbers) {
        marks_clear_number(&timeline_own(timeline)->marks, slot);
    }
}

static void vacate(struct timelines *timelines, enum slot_kind kind, size_t slot)
{
    slots_vacate(&timelines->slots, kind, slot);
    if (kind == SLOT_ROLE) {
        timelines->menu.paces[slot] = (struct pace){0};
        timelines->fixes[slot].count = 0;
        return;
    }
    clear_slot(&timelines->stream, kind, slot);
    for (size_t at = 0; at < timelines->entities.room; at++) {
        clear_slot(&timelines->entities.listings[at].timeline, kind, slot);
    }
}

/* Only when slots run short, since a rare field's past is worth keeping. */
static void vacate_idle_slots(struct timelines *timelines)
{
    static const uint32_t CROWDED[SLOT_KINDS] = {MOST_ROLES / 2, MOST_NUMBERS / 4, MOST_CODES / 2};
    struct slots *slots = &timelines->slots;
    for (enum slot_kind kind = 0; kind < SLOT_KINDS; kind++) {
        for (size_t at = 0; slots->counts[kind] > CROWDED[kind] && at < slots->counts[kind]; at++) {
            if (slots->of[kind][at].name != 0 &&
                timelines->events - slots->of[kind][at].seen_at > IDLE_EVENTS) {
                vacate(timelines, kind, at);
            }
        }
    }
}

static void keep_house(struct timelines *timelines, struct timeline_limits limits)
{
    uint64_t events = timelines->events;
    directory_trim(&timelines->entities, events, limits.bytes);
    if (events % IDLE_EVENTS == 0) {
        vacate_idle_slots(timelines);
    }
    if (events % REVIEWED_EVERY == 0 || (events >= FIRST_REVIEW && (events & (events - 1)) == 0)) {
        menu_review(&timelines->menu, &timelines->slots, limits.candidates);
    }
}

struct entrance {
    struct event event; /* with no members for a plain row */
    bool has_own_time, trusts_time, is_judged;
    struct judgement judgement;
    uint64_t digest;
    struct timeline_limits limits;
};

/* Adds the entities' behaviour to the aspects, unless that is NULL. */
static void observe_event(struct timelines *timelines, const struct incoming *incoming,
                          struct inquiry inquiry, struct reading reading, struct aspects *aspects,
                          bool trusts_time)
{
    struct event *event = reading.event;
    timelines->events += inquiry.enters;
    event_gather(event, incoming->situation, incoming->entities, &timelines->slots,
                 inquiry.enters ? timelines->events : 0, reading.arena);
    read_values(timelines, &reading, inquiry);
    if (aspects != NULL && event->member_count > 1) {
        *aspects = aspects_with_behaviour(*aspects, event,
                                          reading.answerers != NULL
                                              ? reading.answerers
                                              : open_answerers(timelines, event, reading.arena),
                                          trusts_time, reading.arena);
    }
}

const struct entrance *timelines_observe(struct timelines *timelines,
                                         const struct incoming *incoming, struct inquiry inquiry,
                                         struct statistic_values *values, struct arena *arena)
{
    double time_s = fabs(incoming->time_s) < FURTHEST_TIME_S ? incoming->time_s : NAN;
    bool is_repeat = incoming->digest != 0 && digests_have(&timelines->digests, incoming->digest);
    bool has_own_time = incoming->situation->has_time;
    struct entrance *entrance = arena_alloc(arena, 1, sizeof *entrance);
    *entrance =
        (struct entrance){{time_s, time_s + incoming->offset_s, .is_repeat = is_repeat},
                          has_own_time,
                          has_own_time || time_s - timelines->clock_began_s >= TRUSTED_CLOCK_S,
                          inquiry.novelty != NULL,
                          .digest = incoming->digest,
                          .limits = incoming->limits};
    inquiry.enters = inquiry.enters && !is_repeat;
    timelines->arrivals += inquiry.enters;
    struct aspects aspects = inquiry.novelty != NULL
                                 ? aspects_of_fields(incoming->situation, &timelines->norms, arena)
                                 : (struct aspects){0};
    if (!incoming->is_plain) {
        observe_event(timelines, incoming, inquiry,
                      (struct reading){&entrance->event, NULL, values, arena},
                      inquiry.novelty != NULL ? &aspects : NULL, entrance->trusts_time);
    }
    if (inquiry.novelty != NULL) {
        entrance->judgement =
            norms_judge(&timelines->norms, aspects, inquiry.explained_from, arena);
        *inquiry.novelty = entrance->judgement.novelty;
        inquiry.novelty->is_repeat = is_repeat;
    }
    return inquiry.enters ? entrance : NULL;
}

void timelines_enter(struct timelines *timelines, const struct entrance *entrance)
{
    if (entrance == NULL) {
        return;
    }
    if (entrance->event.member_count > 0) {
        if (!entrance->has_own_time && isnan(timelines->clock_began_s)) {
            timelines->clock_began_s = entrance->event.time_s;
        }
        add_event(timelines, &entrance->event, entrance->trusts_time);
        keep_house(timelines, entrance->limits);
    }
    if (entrance->is_judged) {
        norms_enter(&timelines->norms, &entrance->judgement);
    }
    if (entrance->digest != 0) {
        digests_add(&timelines->digests, entrance->digest);
    }
}

/* Digits may have come as an id, as text, or as a number that is long enough to be a name. */
static void take_out_name(struct timeline **timeline, const struct erasure *erasure,
                          const uint32_t *codes)
{
    if (*timeline == NULL) {
        return;
    }
    timeline_clear_codes(timeline, SIZE_MAX, codes[0]);
    timeline_clear_codes(timeline, SIZE_MAX, codes[1]);
    if (erasure->distinctive && erasure->entity.kind == BLP_NUMBER &&
        marks_have_value(&(*timeline)->marks, erasure->entity.number)) {
        marks_clear_value(&timeline_own(timeline)->marks, erasure->entity.number);
    }
}

uint64_t timelines_forget(struct timelines *timelines, const struct erasure *erasure)
{
    struct directory *entities = &timelines->entities;
    uint64_t id = event_id_hash(erasure->entity);
    const uint32_t codes[] = {event_code_hash(erasure->entity),
                              event_code_hash(blp_symbol(erasure->name))};
    size_t before = entities->count;
    for (size_t at = 0; at < entities->room; at++) {
        while (entities->listings[at].timeline != NULL &&
               entities->listings[at].timeline->id == id) {
            directory_remove(entities, at);
        }
        take_out_name(&entities->listings[at].timeline, erasure, codes);
    }
    take_out_name(&timelines->stream, erasure, codes);
    for (size_t role = 0; role < MOST_ROLES; role++) {
        neighbours_forget(&timelines->fixes[role], id);
    }
    slots_forget(&timelines->slots, erasure);
    norms_forget(&timelines->norms, erasure, codes);
    return before - entities->count;
}

struct timelines_status timelines_status(const struct timelines *timelines)
{
    return (struct timelines_status){timelines->arrivals,
                                     timelines->events,
                                     timelines->entities.count,
                                     directory_bytes(&timelines->entities) +
                                         digests_bytes(&timelines->digests),
                                     timelines->entities.dropped,
                                     timelines->slots.untracked,
                                     timelines->menu.questions.count,
                                     timelines->norms.count};
}
