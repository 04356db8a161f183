/* Notices a field that has frozen, vanished or changed type, by comparing its present run with the
 * longest that it has had. A field that always comes and goes, or seldom changes, is left alone. */
#ifndef LEARNER_WINDOW_HEALTH_H
#define LEARNER_WINDOW_HEALTH_H

#include "base/archive.h"
#include "blp/term.h"

enum field_fault {
    FIELD_SOUND,
    FIELD_FROZEN,
    FIELD_VANISHED,
    FIELD_NOW_NUMBERS,
    FIELD_NOW_CATEGORIES,
    FIELD_OUT_OF_RANGE, /* which only the watch on scored traffic finds */
};

extern const char *const FIELD_FAULT_NAMES[];

/* Zero-initialise. Runs count the examples that had a value. */
struct health {
    uint32_t last_hash;
    bool last_was_number;
    uint64_t values, changes;
    uint64_t same_value, longest_same_value;
    uint64_t same_type, longest_same_type[2]; /* of categories, of numbers */
    uint64_t longest_gap;
};

/* `gap` counts the examples without a value since the last that had one. */
void health_observe(struct health *health, struct blp_term value, uint64_t gap);
/* `*duration` is how many examples the fault has lasted. */
enum field_fault health_diagnose(const struct health *health, uint64_t gap, uint64_t *duration);
void health_archive(struct archive *archive, struct health *health);

#endif
