#include "learner/window/health.h"

enum { TIMES_THE_LONGEST = 5, SHORTEST_FAULT = 100, SHORTEST_RETYPING = 20 };
/* Fewer values, or changes of value, do not show what is usual. */
enum { FEWEST_SEEN = 40 };
/* By then the learner has no example of the old type left. */
enum { RETYPING_IS_NEWS_FOR = 32768 };

const char *const FIELD_FAULT_NAMES[] = {
    "sound", "frozen", "vanished", "now_numbers", "now_categories", "out_of_range", NULL};

static uint64_t suspicious(uint64_t longest, uint64_t least)
{
    return TIMES_THE_LONGEST * longest > least ? TIMES_THE_LONGEST * longest : least;
}

/* A fault that has ended raises the bar by one step only, so that the next one is still seen. */
static void end_run(uint64_t *longest, uint64_t length)
{
    if (length > *longest) {
        uint64_t bar = suspicious(*longest, SHORTEST_FAULT);
        *longest = length < bar ? length : bar;
    }
}

void health_observe(struct health *health, struct blp_term value, uint64_t gap)
{
    bool number = value.kind == BLP_NUMBER;
    if (value.hash != health->last_hash) {
        end_run(&health->longest_same_value, health->same_value);
        health->same_value = 0;
        health->changes++;
    }
    if (number != health->last_was_number) {
        end_run(&health->longest_same_type[!number], health->same_type);
        health->same_type = 0;
    }
    end_run(&health->longest_gap, gap);
    health->last_hash = value.hash;
    health->last_was_number = number;
    health->values++;
    health->same_value++;
    health->same_type++;
}

enum field_fault health_diagnose(const struct health *health, uint64_t gap, uint64_t *duration)
{
    bool number = health->last_was_number;
    if (health->values >= FEWEST_SEEN && gap >= suspicious(health->longest_gap, SHORTEST_FAULT)) {
        *duration = gap;
        return FIELD_VANISHED;
    }
    if (health->longest_same_type[!number] >= SHORTEST_RETYPING &&
        health->same_type >= suspicious(health->longest_same_type[number], SHORTEST_RETYPING) &&
        health->same_type < RETYPING_IS_NEWS_FOR) {
        *duration = health->same_type;
        return number ? FIELD_NOW_NUMBERS : FIELD_NOW_CATEGORIES;
    }
    *duration = health->same_value;
    return health->changes >= FEWEST_SEEN &&
                   health->same_value >= suspicious(health->longest_same_value, SHORTEST_FAULT)
               ? FIELD_FROZEN
               : FIELD_SOUND;
}

void health_archive(struct archive *archive, struct health *health)
{
    archive_u32(archive, &health->last_hash);
    archive_bool(archive, &health->last_was_number);
    archive_u64(archive, &health->values);
    archive_u64(archive, &health->changes);
    archive_u64(archive, &health->same_value);
    archive_u64(archive, &health->longest_same_value);
    archive_u64(archive, &health->same_type);
    archive_u64(archive, &health->longest_same_type[0]);
    archive_u64(archive, &health->longest_same_type[1]);
    archive_u64(archive, &health->longest_gap);
}
