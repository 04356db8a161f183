#include "learner/guard/guard.h"

#include <math.h>
#include <stdlib.h>

#include "learner/guard/look.h"

/* The fields of the first fit share this much of alpha. The rest is the reserve for later ones. */
static const double FIRST_COHORT_SHARE = 0.7;
/* How a field's share is divided: for looks on all its rows, within parts, and beside another
 * field. */
static const double WHOLE_SHARE = 0.7;
static const double PART_SHARE = 0.2;
static const double PAIR_SHARE = 0.1;

/* A look is due each time that a field's rows have grown by this factor, or by a quarter of the
 * window. */
static const double LOOK_GROWTH = 1.2;
enum { FIRST_LOOK = 24, LONGEST_WAIT = WINDOW_ROWS / 4, IMPATIENT_ROWS = 2048 };

/* The k-th term, from 1, of a series that sums to 1 and is nearly level for `level` terms. */
static double instalment(uint64_t k, double level)
{
    return level / (((double)k + level - 1) * ((double)k + level));
}

/* The same for one that falls more slowly: 1/sqrt(k) - 1/sqrt(k + 1). */
static double cohort_share(uint64_t k)
{
    double root = sqrt((double)k);
    double next = sqrt((double)k + 1);
    return 1 / (root * next * (root + next));
}

void guard_free(struct guard *guard)
{
    free(guard->standings.items);
    probes_free(&guard->probes);
}

static uint64_t looks_due(uint64_t rows)
{
    double steady = LONGEST_WAIT / (LOOK_GROWTH - 1);
    double grown = fmin((double)rows, steady);
    return rows < FIRST_LOOK ? 0
                             : 1 + (uint64_t)(log(grown / FIRST_LOOK) / log(LOOK_GROWTH) +
                                              ((double)rows - grown) / LONGEST_WAIT);
}

/* The latest labels are no field. A compound, or a measure of two fields, is cleared when its
 * fields are. */
static bool has_a_share(const struct feature *feature)
{
    return (feature->kind != FEATURE_MEASURE && !feature_is_compound(feature)) ||
           (feature_is_statistic(feature) && feature_is_ordinary(feature));
}

void guard_make_room(struct guard *guard)
{
    while (guard->standings.count < guard->window->columns.count) {
        VEC_PUSH(&guard->standings, (struct standing){0});
    }
}

static void enrol(struct guard *guard)
{
    const struct window *window = guard->window;
    guard_make_room(guard);
    size_t newcomers = 0;
    for (size_t at = 0; at < window->columns.count; at++) {

        const struct feature *feature = window->columns.items[at].feature;
        newcomers +=
            feature != NULL && guard->standings.items[at].share == 0 && has_a_share(feature);
    }
    double share = guard->cohorts == 0 ? FIRST_COHORT_SHARE
                                       : (1 - FIRST_COHORT_SHARE) * cohort_share(guard->cohorts);
    guard->cohorts += newcomers > 0;
    for (size_t at = 0; at < window->columns.count; at++) {
        const struct column *column = &window->columns.items[at];
        if (column->feature != NULL && guard->standings.items[at].share == 0 &&
            has_a_share(column->feature)) {
            guard->standings.items[at] =
                (struct standing){.share = share / (double)newcomers, .enrolled_at = column->born};
        }
    }
}

static void rest_probes(struct guard *guard)
{
    for (size_t i = 0; i < guard->probes.count; i++) {
        guard->probes.items[i].idle = true;
    }
    for (uint32_t at = 0; guard->probes.count > 0 && at < guard->window->columns.count; at++) {
        const struct feature *feature = guard->window->columns.items[at].feature;
        struct probe *probe =
            feature != NULL && feature->text.probe != NULL && !guard_has_cleared(guard, at)
                ? probes_find(&guard->probes, feature->text.probe)
                : NULL;
        if (probe != NULL) {
            probe->idle = false;
        }
    }
}

/* The level or the change of a cause that wanders is not independent of it, and so is not
 * redundant. */
static void clear_by_descent(struct guard *guard)
{
    const struct window *window = guard->window;
    for (uint32_t at = 0; at < guard->standings.count; at++) {
        const struct feature *feature = window->columns.items[at].feature;
        struct standing *standing = &guard->standings.items[at];
        enum statistic_kind kind = feature != NULL ? feature->measure.statistic.is.kind : STAT_NONE;
        if (standing->cleared || kind < STAT_MEAN || kind > STAT_CHANGE) {
            continue;
        }
        uint32_t source = window_find_field(window, feature->measure.statistic.field);
        if (source < guard->standings.count && guard->standings.items[source].wanders &&
            window->columns.items[source].numbers != NULL) {
            *standing = (struct standing){standing->share, standing->enrolled_at, .cleared = true,
                                          .cleared_at = window->seen};
        }
    }
}

/* The count of examples before the latest run of one label. */
static uint64_t last_change(const struct window *window)
{
    uint64_t first = window->seen;
    while (first + window_size(window) > window->seen &&
           window->rows[window_slot(window, first - 1)].label ==
               window->rows[window_slot(window, window->seen - 1)].label) {
        first--;
    }
    return first;
}

/* While the label stays the same, a field has nothing new to show, and so stakes nothing. */
static bool has_news(const struct standing *standing, uint64_t changed_at)
{
    return changed_at > standing->enrolled_at &&
           looks_due(changed_at - standing->enrolled_at) >= standing->looks;
}

void guard_begin(struct guard *guard)
{
    enrol(guard);
    clear_by_descent(guard);
    rest_probes(guard);
    uint64_t changed_at = last_change(guard->window);
    for (size_t i = 0; i < guard->standings.count; i++) {
        struct standing *standing = &guard->standings.items[i];
        uint64_t due = looks_due(guard->window->seen - standing->enrolled_at);
        standing->is_due = standing->share > 0 && !standing->cleared && due > standing->looks &&
                           has_news(standing, changed_at);
        standing->stakes += standing->is_due;
        standing->looks = due > standing->looks ? due : standing->looks;
        standing->turns++;
        standing->has_used_turn = false;
    }
}

static uint32_t operand(const struct guard *guard, uint32_t column, size_t which)
{
    return window_find_column(
        guard->window,
        (struct feature_text){
            .field = guard->window->columns.items[column].feature->measure.fields[which]});
}

bool guard_has_cleared(const struct guard *guard, uint32_t column)
{
    const struct feature *feature =
        column < guard->window->columns.count ? guard->window->columns.items[column].feature : NULL;
    if (feature != NULL && !has_a_share(feature) && !feature_is_compound(feature) &&
        feature->measure.kind != MEASURE_BEFORE) {
        return !feature_is_ordinary(feature) ||
               (guard_has_cleared(guard, operand(guard, column, 0)) &&
                guard_has_cleared(guard, operand(guard, column, 1)));
    }
    return column < guard->standings.count && guard->standings.items[column].cleared;
}

bool guard_is_impatient(const struct guard *guard)
{
    const struct window *window = guard->window;
    for (size_t at = 0; !window->waiting.rotating && at < window->columns.count; at++) {
        const struct column *column = &window->columns.items[at];
        uint64_t rows = window->seen - column->born;
        /* At 128, 256 and so on rows, since a fit is much work. */
        uint64_t step = rows >= 128 ? UINT64_C(1) << (63 - __builtin_clzll(rows)) : 0;
        if (column->feature != NULL && has_a_share(column->feature) &&
            column->born > IMPATIENT_ROWS && rows < IMPATIENT_ROWS &&
            !guard_has_cleared(guard, (uint32_t)at) &&
            looks_due(step) >
                (at < guard->standings.count ? guard->standings.items[at].looks : 0)) {
            return true;
        }
    }
    return false;
}

void guard_retire(struct guard *guard, size_t column)
{
    if (column < guard->standings.count) {
        guard->standings.items[column] = (struct standing){0};
    }
}

static bool settle(struct guard *guard, uint32_t column, struct evidence evidence, double part)
{
    evidence.since = evidence.since > guard->standings.items[column].enrolled_at
                         ? evidence.since
                         : guard->standings.items[column].enrolled_at;
    struct standing *standing = &guard->standings.items[column];
    double stake = guard->settings->alpha * standing->share * part;
    struct proof proof = look_at_column(evidence, &guard->probes, column, -log(stake));
    guard->spent += stake;
    standing->cleared = proof.need == NEED_NOTHING;
    standing->cleared_at = standing->cleared ? guard->window->seen : 0;
    standing->need = proof.need;
    standing->wanders = standing->cleared && proof.wanders;
    standing->progress = fmax(0, fmin(1, proof.log_factor / -log(stake)));
    if (standing->wanders) {
        clear_by_descent(guard);
    }
    return standing->cleared;
}

bool guard_look(struct guard *guard, uint32_t column, struct evidence evidence)
{
    struct standing *standing = &guard->standings.items[column];
    bool was_due = standing->is_due;
    standing->is_due = false;
    return was_due &&
           settle(guard, column, evidence, WHOLE_SHARE * instalment(standing->stakes, 16));
}

bool guard_may_look_within(const struct guard *guard, uint32_t column)
{
    const struct standing *standing = &guard->standings.items[column];
    return standing->share > 0 && !standing->cleared &&
           guard->window->seen >= standing->rests_until;
}

bool guard_look_within(struct guard *guard, uint32_t column, struct evidence part, double parts)
{
    struct standing *standing = &guard->standings.items[column];
    standing->has_used_turn = true;
    bool cleared =
        settle(guard, column, part, PART_SHARE * instalment(standing->turns, 32) / parts);
    /* One look a fit is all that is staked on. The rest only saves time, so a near miss has little.
     */
    double rest = (standing->need == NEED_EXAMPLES ? 1 : 2) * (1 - standing->progress);
    standing->rests_until =
        guard->window->seen + 1 + (uint64_t)(rest * (double)window_size(guard->window) / 4);
    return cleared;
}

void guard_clear(struct guard *guard, uint32_t column)
{
    struct standing *standing = &guard->standings.items[column];
    *standing = standing->cleared
                    ? *standing
                    : (struct standing){standing->share, standing->enrolled_at, .cleared = true,
                                        .cleared_at = guard->window->seen};
}

/* A cause beside noise would win the measure's bet too. So the two must also be shown to go
 * together, as a redundant field does with nothing. Two that are equal only by chance do not, but
 * each then tells of the labels where the other is fixed. */
static bool shows_operand(const struct guard *guard, uint32_t column, const uint32_t *operands,
                          size_t which, struct evidence evidence, double bar)
{
    const struct feature *measure = guard->window->columns.items[column].feature;
    const char *probe = guard->window->columns.items[operands[which]].feature->text.probe;
    /* Behind a link, it is the operand's own entities that are shuffled. */
    size_t shuffled = feature_is_compound(measure) ? which : 1;
    evidence.probe = probe != NULL ? probes_find(&guard->probes, probe) : NULL;
    return look_at_column(evidence, &guard->probes, column, bar).need == NEED_NOTHING &&
           (columns_go_together(evidence, operands[!shuffled], operands[shuffled], bar) ||
            (measure->measure.kind == MEASURE_SAME &&
             column_acts_within(evidence, &guard->probes, operands[!which], operands[which], bar)));
}

bool guard_look_early(struct guard *guard, uint32_t column, struct evidence evidence)
{
    const struct standing *standing = &guard->standings.items[column];
    return standing->share > 0 && !standing->cleared && !standing->has_used_turn &&
           guard_look_within(guard, column, evidence, 1);
}

bool guard_look_at_pair(struct guard *guard, uint32_t column, const uint32_t *operands,
                        struct evidence evidence, double choices)
{
    double stake = 1;
    for (size_t i = 0; i < 2; i++) {
        struct standing *standing = &guard->standings.items[operands[i]];
        double own = guard->settings->alpha * standing->share * PAIR_SHARE *
                     instalment(standing->turns, 32) / choices;
        stake = standing->cleared ? stake : fmin(stake, own);
        standing->rests_until = guard->window->seen + 1 + window_size(guard->window) / 4;
    }
    evidence.since = guard->window->columns.items[column].born;
    guard->spent += stake;
    bool won = true;
    for (size_t i = 0; won && i < 2; i++) {
        won = guard->standings.items[operands[i]].cleared ||
              shows_operand(guard, column, operands, i, evidence, -log(stake));
    }
    for (size_t i = 0; won && i < 2; i++) {
        guard_clear(guard, operands[i]);
    }
    return won;
}

bool guard_look_at_members(struct guard *guard, uint32_t column, const struct probe *bets,
                           size_t count, double choices)
{
    struct standing *standing = &guard->standings.items[column];
    double stake = guard->settings->alpha * standing->share * PART_SHARE *
                   instalment(standing->turns, 32) / choices;
    standing->rests_until = guard->window->seen + 1 + window_size(guard->window) / 4;
    guard->spent += stake;
    bool won = false;
    for (size_t i = 0; !won && i < count; i++) {
        won = probe_prove(&bets[i], 0, -log(stake / (double)count)).need == NEED_NOTHING;
    }
    if (won) {
        guard_clear(guard, column);
    }
    return won;
}

void guard_verify(struct guard *guard)
{
    slot_list order = {0};
    window_order(guard->window, &order);
    for (uint32_t column = 0; column < guard->standings.count; column++) {
        struct standing *standing = &guard->standings.items[column];
        struct evidence evidence = {guard->window, &order, .since = standing->enrolled_at};
        if (standing->unverified && !column_looks_independent(evidence, column)) {
            uint64_t cleared_at = standing->cleared_at;
            standing->cleared_at =
                settle(guard, column, evidence, WHOLE_SHARE * instalment(++standing->stakes, 16))
                    ? cleared_at
                    : 0;
        }
        standing->unverified = false;
    }
    free(order.items);
}

void guard_archive(struct archive *archive, struct guard *guard,
                   const struct background *background)
{
    probes_archive(archive, &guard->probes, background);
    archive_u64(archive, &guard->cohorts);
    archive_double(archive, &guard->spent);
    ARCHIVE_VEC(archive, &guard->standings);
    archive_require(archive, guard->standings.count <= guard->window->columns.count);
    for (size_t column = 0; column < guard->standings.count && !archive->failed; column++) {
        struct standing *standing = &guard->standings.items[column];
        archive_within(archive, &standing->share, 0, 1);
        archive_u64(archive, &standing->enrolled_at);
        archive_u64(archive, &standing->looks);
        archive_u64(archive, &standing->turns);
        archive_u64(archive, &standing->rests_until);
        archive_bool(archive, &standing->cleared);
        archive_bool(archive, &standing->unverified);
        if (archive->version > 1) {
            archive_bool(archive, &standing->wanders);
            archive_u64(archive, &standing->stakes);
        } else {
            standing->stakes = standing->looks;
        }
        archive_u64(archive, &standing->cleared_at);
        standing->need = archive_small(archive, standing->need, NEED_ENTITIES);
        archive_within(archive, &standing->progress, 0, 1);
        archive_require(
            archive, standing->enrolled_at <= guard->window->seen &&
                         (guard->window->columns.items[column].feature != NULL ||
                          (standing->share == 0 && !standing->unverified && !standing->cleared)));
    }
}
