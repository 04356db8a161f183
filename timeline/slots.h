/* Gives each role and each field a slot, so that timelines need hold no names, and notes what kind
 * of values each field has had. */
#ifndef TIMELINE_SLOTS_H
#define TIMELINE_SLOTS_H

#include "base/archive.h"
#include "base/memory.h"
#include "situation/erasure.h"

enum slot_kind { SLOT_ROLE, SLOT_NUMBER, SLOT_CODE, SLOT_KINDS };

/* The first role is the stream itself. */
enum { MOST_ROLES = 16, MOST_NUMBERS = 256, MOST_CODES = 64, STREAM = 0, NO_SLOT = -1 };

/* The values are stored. */
enum slot_trait {
    TRAIT_VARIES = 1 << 0,
    TRAIT_NEGATIVE = 1 << 1,
    TRAIT_DATED = 1 << 2, /* a value was a time, or a number that could be one */
    TRAIT_WRITTEN_TIME = 1 << 3,
    TRAIT_LATITUDE = 1 << 4,
    TRAIT_LONGITUDE = 1 << 5,
    TRAIT_ENTITY = 1 << 6,
    TRAIT_MANY = 1 << 7, /* more codes than are kept as text */
};

struct name_slot {
    uint64_t seen_at; /* the stream's count of events */
    uint32_t name;    /* a hash; 0 in a free slot */
    uint32_t traits;
    uint32_t last;               /* the hash of its last value */
    uint16_t sightings, repeats; /* of that value, or for a code of any; both fade */
};

struct code_text {
    uint32_t slot, code;
    char *text;
};

enum { SLOT_PLACES = 1024, HOPEFULS = 256 };

/* Zero-initialise. */
struct slots {
    struct name_slot of[SLOT_KINDS][MOST_NUMBERS];
    uint32_t counts[SLOT_KINDS];
    uint32_t hopefuls[HOPEFULS];              /* names that have come once */
    uint64_t untracked;                       /* values that found no slot */
    VEC(struct code_text) texts;              /* the first few codes of each field */
    uint16_t places[SLOT_KINDS][SLOT_PLACES]; /* hash tables of 1 + the slot */
};

/* NO_SLOT if it has none. */
int slots_find(const struct slots *slots, enum slot_kind kind, uint32_t name);

/* For a name that has no slot. Once the stream has begun, a name must come twice to get one. */
int slots_admit(struct slots *slots, enum slot_kind kind, const char *name, uint64_t now);

/* Whether it is a usual name for a latitude or a longitude. */
uint32_t slot_traits_of_name(const char *name);

void slots_note(struct name_slot *slot, uint32_t value, bool repeats, uint64_t now);

/* NULL if the code's text is not kept. */
const char *slots_text(const struct slots *slots, size_t slot, uint32_t code);
void slots_keep_text(struct slots *slots, size_t slot, uint32_t code, const char *text);

void slots_vacate(struct slots *slots, enum slot_kind kind, size_t slot);
void slots_forget(struct slots *slots, const struct erasure *erasure);

void slots_copy(struct slots *copy, const struct slots *slots);
void slots_free(struct slots *slots);
void slots_archive(struct archive *archive, struct slots *slots);

#endif
