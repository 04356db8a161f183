#include "timeline/menu.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_RECURRENCES = 8, FEWEST_GAPS = 24, FEWEST_IN_CROWD = 100, FADING_GAPS = 1 << 16 };

/* The work for an event grows with its fields, and not with fields times roles. */
enum { LEAST_QUESTIONS = 48, QUESTIONS_PER_FIELD = 24 };

/* Where there are entities, the stream's own statistics of a field rank so much lower. */
enum { STREAM_DEMOTION = 3 };

/* The longest window holds about so many of a role's events, and a brief one so many. */
static const double LONGEST_GAPS = 2000;
static const double BRIEF_GAPS = 40;

/* Most statistics get every second of these before they get the others. */
static const double WINDOWS[] = {2, 10, 30, 120, 600, 3600, 21600, 86400, 604800, 2592000};

/* What a statistic can be about. */
enum subject {
    ABOUT_TIME = 1 << 0,
    ABOUT_ROLE = 1 << 1,
    ABOUT_PLACE = 1 << 2,
    ABOUT_DATE = 1 << 3,
    ABOUT_NUMBER = 1 << 4,
    ABOUT_AMOUNT = 1 << 5,  /* a number that is never negative */
    ABOUT_SETTING = 1 << 6, /* one that often stays the same */
    ABOUT_CODE = 1 << 7,
    ABOUT_STATE = 1 << 8, /* one of a few codes */
    ABOUT_MET = 1 << 11,  /* any code */
    ABOUT_NAME =
        1 << 10, /* one of many, or an entity. Meetings with the others soon tell only the time */
    ABOUT_CROWD = 1 << 9, /* a role with so many entities that their ages are not just the clock */
};

enum offer_trait {
    NEEDS_CLOCK = 1 << 0,
    NEEDS_ENTITY = 1 << 1,
    IS_BRIEF = 1 << 2,
    SEES_BURSTS = 1 << 3,
    MAY_BE_EVER = 1 << 4
};

static const struct offer {
    enum statistic_kind kind;
    enum subject subject;
    unsigned tiers[2];
    unsigned traits;
} OFFERS[] = {
    {STAT_HOUR, ABOUT_TIME, {0}, NEEDS_CLOCK},
    {STAT_WEEKDAY, ABOUT_TIME, {0}, NEEDS_CLOCK},
    {STAT_AGE, ABOUT_DATE, {0}, NEEDS_CLOCK},
    {STAT_ENTITY, ABOUT_ROLE, {0}, NEEDS_ENTITY},
    {STAT_COUNT, ABOUT_ROLE, {0, 0}, SEES_BURSTS},
    {STAT_SINCE_LAST, ABOUT_ROLE, {0}, NEEDS_CLOCK},
    {STAT_SINCE_FIRST, ABOUT_CROWD, {0}, NEEDS_CLOCK | NEEDS_ENTITY},
    {STAT_DISTANCE, ABOUT_PLACE, {0}, 0},
    {STAT_SPEED, ABOUT_PLACE, {0}, NEEDS_CLOCK},
    {STAT_DISPLACEMENT, ABOUT_PLACE, {1, 2}, 0},
    {STAT_MEAN_SPEED, ABOUT_PLACE, {1, 1}, 0},
    {STAT_NEAREST, ABOUT_PLACE, {1, 1}, NEEDS_ENTITY | IS_BRIEF},
    {STAT_MEETINGS, ABOUT_NAME, {0}, NEEDS_ENTITY},
    {STAT_SINCE_MET, ABOUT_MET, {1}, NEEDS_CLOCK},
    {STAT_DISTINCT, ABOUT_CODE, {1, 2}, SEES_BURSTS},
    {STAT_REPEATS, ABOUT_CODE, {3, 3}, SEES_BURSTS | IS_BRIEF},
    {STAT_PREVIOUS, ABOUT_STATE, {1}, 0},
    {STAT_HELD, ABOUT_STATE, {1}, NEEDS_CLOCK},
    {STAT_CHANGE, ABOUT_CODE, {2}, 0},
    {STAT_CHANGE, ABOUT_NUMBER, {1}, 0},
    {STAT_MEAN, ABOUT_NUMBER, {2, 3}, MAY_BE_EVER},
    {STAT_DEVIATION, ABOUT_NUMBER, {2, 4}, MAY_BE_EVER},
    {STAT_SUM, ABOUT_AMOUNT, {2, 3}, NEEDS_ENTITY},
    {STAT_RELATIVE, ABOUT_AMOUNT, {3, 5}, MAY_BE_EVER},
    {STAT_PREVIOUS, ABOUT_NUMBER, {3}, 0},
    {STAT_HELD, ABOUT_SETTING, {3}, NEEDS_CLOCK},
    {STAT_LOWEST, ABOUT_NUMBER, {4, 4}, IS_BRIEF},
    {STAT_HIGHEST, ABOUT_NUMBER, {4, 4}, IS_BRIEF},
    {STAT_SPREAD, ABOUT_NUMBER, {4, 5}, IS_BRIEF},
};

struct question question_of(const struct statistic *statistic, const struct slots *slots)
{
    return (struct question){*statistic, statistic_key(statistic),
                             slots_find(slots, SLOT_ROLE, statistic->role),
                             slots_find(slots, SLOT_NUMBER, statistic->field),
                             .code = slots_find(slots, SLOT_CODE, statistic->field)};
}

void pace_note(struct pace *pace, bool is_new, double gap_s)
{
    pace->newcomers += is_new && pace->newcomers < UINT32_MAX;
    pace->recurrences += !is_new && pace->recurrences < UINT32_MAX;
    if (!is_new && gap_s > 0 && ++pace->gaps[rung_of(gap_s)] >= FADING_GAPS) {
        for (size_t rung = 0; rung < RUNGS; rung++) {
            pace->gaps[rung] /= 2;
        }
    }
}

/* NaN while there are too few. */
static double gap_quantile(const struct pace *pace, double share)
{
    double total = 0;
    for (size_t rung = 0; rung < RUNGS; rung++) {
        total += pace->gaps[rung];
    }
    size_t rung = 0;
    double below = pace->gaps[0];
    while (below < share * total && rung + 2 < RUNGS) {
        below += pace->gaps[++rung];
    }
    return total >= FEWEST_GAPS ? LADDER[rung] : NAN;
}

struct review {
    struct menu *menu;
    const struct slots *slots;
    bool has_entities;
    size_t role;
    double burst_s, short_s, usual_s; /* gaps of the role */
};

static void add(struct review *review, struct statistic statistic, unsigned tier)
{
    struct question question = question_of(&statistic, review->slots);
    question.tier = 2 * (tier + (review->role == STREAM && review->has_entities &&
                                         statistic.field != 0 && statistic.kind != STAT_AGE
                                     ? STREAM_DEMOTION
                                     : 0)) +
                    1;
    VEC_PUSH(&review->menu->questions, question);
}

static void offer_windows(struct review *review, const struct offer *offer,
                          struct statistic statistic)
{
    double longest = review->usual_s * (offer->traits & IS_BRIEF ? BRIEF_GAPS : LONGEST_GAPS);
    double shortest = fmin(WINDOWS[COUNT_OF(WINDOWS) - 2],
                           1.5 * (offer->traits & SEES_BURSTS ? review->burst_s : review->short_s));
    for (size_t i = 0; i < COUNT_OF(WINDOWS); i++) {
        statistic.window_s = WINDOWS[i];
        if (WINDOWS[i] >= shortest && WINDOWS[i] <= longest) {
            add(review, statistic, offer->tiers[1 - i % 2]);
        }
    }
    if (isnan(review->usual_s) && (offer->traits & MAY_BE_EVER)) {
        statistic.window_s = INFINITY;
        add(review, statistic, offer->tiers[0]);
    }
}

static void offer_about(struct review *review, unsigned subjects, uint32_t field)
{
    for (const struct offer *offer = OFFERS; offer < OFFERS + COUNT_OF(OFFERS); offer++) {
        struct statistic statistic = {offer->kind, review->slots->of[SLOT_ROLE][review->role].name,
                                      .field = field};
        if (!(offer->subject & subjects) ||
            ((offer->traits & NEEDS_CLOCK) && isnan(review->usual_s)) ||
            ((offer->traits & NEEDS_ENTITY) && review->role == STREAM)) {
            continue;
        }
        if (strchr(STATISTIC_FORMS[offer->kind].arguments, 'w') != NULL) {
            offer_windows(review, offer, statistic);
        } else {
            add(review, statistic, offer->tiers[0]);
        }
    }
}

static unsigned subjects_of_number(const struct name_slot *slot, bool is_stream)
{
    if (slot->traits & (TRAIT_LATITUDE | TRAIT_LONGITUDE)) {
        return 0;
    }
    unsigned subjects = is_stream && (slot->traits & TRAIT_DATED) ? ABOUT_DATE : 0;
    return (slot->traits & (TRAIT_VARIES | TRAIT_WRITTEN_TIME)) != TRAIT_VARIES
               ? subjects
               : subjects | ABOUT_NUMBER | (slot->traits & TRAIT_NEGATIVE ? 0 : ABOUT_AMOUNT) |
                     (4 * slot->repeats > slot->sightings ? ABOUT_SETTING : 0);
}

static unsigned subjects_of_code(const struct name_slot *slot)
{
    bool recurs = (slot->traits & TRAIT_ENTITY) || 16 * slot->repeats > slot->sightings;
    return !recurs || !(slot->traits & TRAIT_VARIES)
               ? 0
               : ABOUT_CODE | ABOUT_MET | (slot->traits & TRAIT_MANY ? 0 : ABOUT_STATE) |
                     (slot->traits & (TRAIT_MANY | TRAIT_ENTITY) ? ABOUT_NAME : 0);
}

static void offer_for_role(struct review *review)
{
    const struct slots *slots = review->slots;
    bool is_stream = review->role == STREAM;
    uint32_t traits = 0;
    for (size_t at = 0; at < slots->counts[SLOT_NUMBER]; at++) {
        const struct name_slot *slot = &slots->of[SLOT_NUMBER][at];
        offer_about(review, subjects_of_number(slot, is_stream), slot->name);
        traits |= slot->traits;
    }
    for (size_t at = 0; at < slots->counts[SLOT_CODE]; at++) {
        const struct name_slot *slot = &slots->of[SLOT_CODE][at];
        if (slot->name != slots->of[SLOT_ROLE][review->role].name) {
            /* For the stream, the time since it met an entity is that entity's time since its last
             * event. */
            offer_about(review,
                        subjects_of_code(slot) &
                            ~(is_stream && (slot->traits & TRAIT_ENTITY) ? (unsigned)ABOUT_MET : 0),
                        slot->name);
        }
    }
    bool moves = (traits & TRAIT_LATITUDE) && (traits & TRAIT_LONGITUDE) &&
                 !(is_stream && review->has_entities);
    offer_about(
        review,
        ABOUT_ROLE |
            (review->menu->paces[review->role].newcomers >= FEWEST_IN_CROWD ? ABOUT_CROWD : 0) |
            (is_stream ? ABOUT_TIME : 0) | (moves ? ABOUT_PLACE : 0),
        0);
}

static int compare_keys(const void *left, const void *right)
{
    const struct question *first = left;
    const struct question *second = right;
    return first->key != second->key ? (first->key < second->key ? -1 : 1)
                                     : (int)first->tier - (int)second->tier;
}

/* Within a tier, longer windows come first, so that every field gets some. */
static int compare_tiers(const void *left, const void *right)
{
    const struct question *first = left;
    const struct question *second = right;
    return first->tier != second->tier ? (int)first->tier - (int)second->tier
           : first->is.window_s != second->is.window_s
               ? (first->is.window_s > second->is.window_s ? -1 : 1)
               : compare_keys(left, right);
}

static int compare_turns(const void *left, const void *right)
{
    const struct question *first = left;
    const struct question *second = right;
    return first->role != second->role ? first->role - second->role
           : first->is.window_s != second->is.window_s
               ? (first->is.window_s < second->is.window_s ? -1 : 1)
               : compare_keys(left, right);
}

static bool has_its_slots(const struct question *question)
{
    return question->role != NO_SLOT &&
           (question->is.field == 0 || question->number != NO_SLOT || question->code != NO_SLOT);
}

/* A new question has an odd tier, and so comes just after those that are there already. */
void menu_review(struct menu *menu, const struct slots *slots, size_t most)
{
    struct review review = {menu, .slots = slots};
    for (size_t role = MOST_ROLES; role-- > 0;) {
        const struct pace *pace = &menu->paces[role];
        review = (struct review){menu,
                                 slots,
                                 review.has_entities,
                                 role,
                                 gap_quantile(pace, 0.01),
                                 gap_quantile(pace, 0.2),
                                 gap_quantile(pace, 0.5)};
        if (role == STREAM ? !isnan(review.usual_s) : pace->recurrences >= FEWEST_RECURRENCES) {
            offer_for_role(&review);
            review.has_entities = true;
        }
    }
    VEC_SORT(&menu->questions, compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < menu->questions.count; i++) {
        struct question question = question_of(&menu->questions.items[i].is, slots);
        question.tier = menu->questions.items[i].tier;
        if (has_its_slots(&question) &&
            (kept == 0 || menu->questions.items[kept - 1].key != question.key)) {
            menu->questions.items[kept++] = question;
        }
    }
    menu->questions.count = kept;
    VEC_SORT(&menu->questions, compare_tiers);
    size_t affordable =
        LEAST_QUESTIONS +
        QUESTIONS_PER_FIELD * ((size_t)slots->counts[SLOT_NUMBER] + slots->counts[SLOT_CODE]);
    most = most < affordable ? most : affordable;
    menu->questions.count = kept < most ? kept : most;
    for (size_t i = 0; i < menu->questions.count; i++) {
        menu->questions.items[i].tier &= ~1U;
    }
    VEC_SORT(&menu->questions, compare_turns);
}

void menu_archive(struct archive *archive, struct menu *menu, const struct slots *slots)
{
    archive_array(archive, menu->paces, MOST_ROLES, sizeof *menu->paces);
    ARCHIVE_VEC(archive, &menu->questions);
    for (size_t i = 0; i < menu->questions.count; i++) {
        struct question *question = &menu->questions.items[i];
        struct statistic statistic = question->is;
        statistic.kind = archive_small(archive, statistic.kind, STAT_KINDS - 1);
        archive_u32(archive, &statistic.role);
        archive_u32(archive, &statistic.field);
        archive_within(archive, &statistic.window_s, 0, INFINITY);
        unsigned tier = archive_small(archive, question->tier, UINT8_MAX);
        *question = question_of(&statistic, slots);
        question->tier = tier;
        archive_require(archive, has_its_slots(question));
    }
}
