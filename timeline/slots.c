#include "timeline/slots.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "timeline/statistic.h"

static const uint32_t MOST[SLOT_KINDS] = {MOST_ROLES, MOST_NUMBERS, MOST_CODES};

enum {
    EAGER_EVENTS = 64,
    EAGER_SLOTS = 8,
    MOST_TEXTS = 32,
    LONGEST_TEXT = 64,
    FADING_SIGHTINGS = 4096
};

static size_t place_of(const struct slots *slots, enum slot_kind kind, uint32_t name)
{
    const uint16_t *places = slots->places[kind];
    size_t at = name / 2 % SLOT_PLACES;
    while (places[at] != 0 && slots->of[kind][places[at] - 1].name != name) {
        at = (at + 1) % SLOT_PLACES;
    }
    return at;
}

int slots_find(const struct slots *slots, enum slot_kind kind, uint32_t name)
{
    return name != 0           ? slots->places[kind][place_of(slots, kind, name)] - 1
           : kind == SLOT_ROLE ? STREAM
                               : NO_SLOT;
}

static void index_slots(struct slots *slots, enum slot_kind kind)
{
    memset(slots->places[kind], 0, sizeof slots->places[kind]);
    for (size_t slot = 0; slot < slots->counts[kind]; slot++) {
        if (slots->of[kind][slot].name != 0) {
            slots->places[kind][place_of(slots, kind, slots->of[kind][slot].name)] =
                (uint16_t)(slot + 1);
        }
    }
}

uint32_t slot_traits_of_name(const char *name)
{
    static const char *const NAMES[] = {"lat", "latitude", "lon", "lng", "long", "longitude"};
    const char *last = name + strlen(name);
    while (last > name && strchr("._ ", last[-1]) == NULL) {
        last--;
    }
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (strcasecmp(last, NAMES[i]) == 0) {
            return i < 2 ? TRAIT_LATITUDE : TRAIT_LONGITUDE;
        }
    }
    return 0;
}

int slots_admit(struct slots *slots, enum slot_kind kind, const char *name, uint64_t now)
{
    uint32_t hash = statistic_name_hash(name);
    uint32_t *hopeful = &slots->hopefuls[(hash / 2 + kind) % HOPEFULS];
    if (now > EAGER_EVENTS && slots->counts[kind] >= EAGER_SLOTS && *hopeful != hash) {
        *hopeful = hash;
        return NO_SLOT;
    }
    uint32_t slot = kind == SLOT_ROLE;
    while (slot < MOST[kind] && slots->of[kind][slot].name != 0) {
        slot++;
    }
    if (slot == MOST[kind]) {
        slots->untracked++;
        return NO_SLOT;
    }
    slots->of[kind][slot] = (struct name_slot){
        now, hash, .traits = kind == SLOT_NUMBER ? slot_traits_of_name(name) : 0};
    slots->counts[kind] = slot >= slots->counts[kind] ? slot + 1 : slots->counts[kind];
    slots->places[kind][place_of(slots, kind, hash)] = (uint16_t)(slot + 1);
    return (int)slot;
}

void slots_note(struct name_slot *slot, uint32_t value, bool repeats, uint64_t now)
{
    slot->traits |= slot->sightings > 0 && value != slot->last ? TRAIT_VARIES : 0;
    slot->last = value;
    slot->seen_at = now;
    slot->repeats += repeats;
    if (++slot->sightings >= FADING_SIGHTINGS) {
        slot->sightings /= 2;
        slot->repeats /= 2;
    }
}

const char *slots_text(const struct slots *slots, size_t slot, uint32_t code)
{
    for (size_t i = 0; i < slots->texts.count; i++) {
        if (slots->texts.items[i].code == code && slots->texts.items[i].slot == slot) {
            return slots->texts.items[i].text;
        }
    }
    return NULL;
}

void slots_keep_text(struct slots *slots, size_t slot, uint32_t code, const char *text)
{
    uint32_t *traits = &slots->of[SLOT_CODE][slot].traits;
    if ((*traits & TRAIT_MANY) || slots_text(slots, slot, code) != NULL) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < slots->texts.count; i++) {
        kept += slots->texts.items[i].slot == slot;
    }
    if (kept < MOST_TEXTS && text != NULL && strlen(text) <= LONGEST_TEXT) {
        VEC_PUSH(&slots->texts, (struct code_text){(uint32_t)slot, code, mem_text(text)});
    } else {
        *traits |= TRAIT_MANY;
    }
}

static void drop_texts(struct slots *slots, size_t slot, const struct erasure *erasure)
{
    for (size_t i = slots->texts.count; i-- > 0;) {
        struct code_text *kept = &slots->texts.items[i];
        if (kept->slot == slot || (erasure != NULL && erasure_is_in(erasure, kept->text))) {
            free(kept->text);
            VEC_REMOVE(&slots->texts, i);
        }
    }
}

void slots_vacate(struct slots *slots, enum slot_kind kind, size_t slot)
{
    slots->of[kind][slot] = (struct name_slot){0};
    index_slots(slots, kind);
    drop_texts(slots, kind == SLOT_CODE ? slot : SIZE_MAX, NULL);
}

void slots_forget(struct slots *slots, const struct erasure *erasure)
{
    drop_texts(slots, SIZE_MAX, erasure);
}

void slots_copy(struct slots *copy, const struct slots *slots)
{
    *copy = *slots;
    VEC_COPY(&copy->texts, &slots->texts);
    for (size_t i = 0; i < copy->texts.count; i++) {
        copy->texts.items[i].text = mem_text(slots->texts.items[i].text);
    }
}

void slots_free(struct slots *slots)
{
    for (size_t i = 0; i < slots->texts.count; i++) {
        free(slots->texts.items[i].text);
    }
    free(slots->texts.items);
}

void slots_archive(struct archive *archive, struct slots *slots)
{
    for (enum slot_kind kind = 0; kind < SLOT_KINDS; kind++) {
        slots->counts[kind] = archive_small(archive, slots->counts[kind], MOST[kind]);
        archive_array(archive, slots->of[kind], slots->counts[kind], sizeof(struct name_slot));
        index_slots(slots, kind);
    }
    archive_array(archive, slots->hopefuls, HOPEFULS, sizeof *slots->hopefuls);
    archive_u64(archive, &slots->untracked);
    ARCHIVE_VEC(archive, &slots->texts);
    for (size_t i = 0; i < slots->texts.count; i++) {
        archive_u32(archive, &slots->texts.items[i].slot);
        archive_u32(archive, &slots->texts.items[i].code);
        archive_owned_text(archive, &slots->texts.items[i].text);
        archive_require(archive, slots->texts.items[i].text != NULL);
    }
}
