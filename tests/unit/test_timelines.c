/* Statistics of time against a search of the whole past, and what bad times and limits do to them.
 */
#include "tests/unit/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "timeline/neighbours.h"
#include "timeline/timelines.h"

static const double YEAR_S = 365 * 86400.0;

struct payment {
    double time_s, amount; /* the amount may be NaN */
    struct position place;
    size_t card, shop;
};

struct rig {
    struct timelines *timelines;
    struct timeline_limits limits;
    statistic_list asked;
    struct statistic_values values;
    struct arena arena;
    struct buffer records;
};

static struct statistic statistic(enum statistic_kind kind, double window_s)
{
    const char *arguments = STATISTIC_FORMS[kind].arguments;
    bool of_shop = kind >= STAT_DISTINCT && kind <= STAT_REPEATS;
    return (struct statistic){
        kind, statistic_name_hash("card"),
        strchr(arguments, 'f') != NULL ? statistic_name_hash(of_shop ? "shop" : "amount") : 0,
        strchr(arguments, 'w') != NULL ? window_s : 0};
}

static struct rig rig_new(double window_s)
{
    struct rig rig = {timelines_new(), .limits = {1 << 30, 512}};
    for (enum statistic_kind kind = STAT_COUNT; kind <= STAT_NEAREST; kind++) {
        VEC_PUSH(&rig.asked, statistic(kind, window_s));
    }
    return rig;
}

static void rig_free(struct rig *rig)
{
    timelines_free(rig->timelines);
    free(rig->asked.items);
    arena_free(&rig->arena);
    buffer_free(&rig->records);
}

static bool observe(struct rig *rig, struct payment payment, uint64_t digest, bool enters)
{
    char amount[32];
    snprintf(amount, sizeof amount, "%.17g", payment.amount);
    struct situation situation = test_situation(
        "{`time`: %.17g, `data`: {`card`: {`id`: `c%zu`}, `shop`: `s%zu`, `amount`: %s, `lat`: "
        "%.17g, `lon`: %.17g}}",
        payment.time_s, payment.card, payment.shop, isnan(payment.amount) ? "null" : amount,
        payment.place.latitude, payment.place.longitude);
    struct incoming incoming = {&situation, payment.time_s, 0, digest, .limits = rig->limits};
    arena_reset(&rig->arena);
    rig->values = (struct statistic_values){0};
    incoming.entities = entities_of(&situation, &rig->arena);
    const struct entrance *entrance = timelines_observe(
        rig->timelines, &incoming, (struct inquiry){&rig->asked, true, .enters = enters},
        &rig->values, &rig->arena);
    timelines_enter(rig->timelines, entrance);
    if (entrance != NULL) {
        struct buffer body = {0};
        situation_encode(&situation, &body);
        incoming_encode(&incoming, &body, &rig->records);
        buffer_free(&body);
    }
    return entrance != NULL;
}

static double value_of(const struct rig *rig, enum statistic_kind kind)
{
    struct blp_term value =
        values_get(&rig->values, statistic_key(&rig->asked.items[kind - STAT_COUNT]));
    return value.kind == BLP_NUMBER ? value.number : NAN;
}

static void assert_value(const struct rig *rig, enum statistic_kind kind, double expected)
{
    double actual = value_of(rig, kind);
    if (isfinite(expected) != isfinite(actual) ||
        fabs(actual - expected) > 1e-5 * (1 + fabs(expected))) {
        fail_msg("@%s is %.9g and not %.9g", STATISTIC_FORMS[kind].name, actual, expected);
    }
}

static void assert_same_values(const struct statistic_values *left,
                               const struct statistic_values *right)
{
    assert_int_equal(left->count, right->count);
    for (size_t i = 0; i < left->count; i++) {
        assert_true(blp_term_equal(values_get(left, left->items[i].key),
                                   values_get(right, left->items[i].key)));
    }
}

static struct payment any_payment(struct random *random, double time_s, size_t cards)
{
    return (struct payment){
        time_s,
        random_below(random, 6) > 0 ? (double)(1 + random_below(random, 4)) * 2.5 : NAN,
        {57 + random_unit(random) / 10,
         179.95 - 359.9 * (double)random_below(random, 2) + random_unit(random) / 25},
        random_below(random, cards),
        random_below(random, 5)};
}

/* The card's payments that had arrived and are not later than the last of all, by time and then
 * arrival. */
static size_t past_of(const struct payment *all, size_t last, struct payment *past)
{
    size_t count = 0;
    for (size_t i = 0; i < last; i++) {
        if (all[i].card == all[last].card && all[i].time_s <= all[last].time_s) {
            size_t at = count++;
            for (; at > 0 && past[at - 1].time_s > all[i].time_s; at--) {
                past[at] = past[at - 1];
            }
            past[at] = all[i];
        }
    }
    return count;
}

static void check_window(const struct rig *rig, const struct payment *past, size_t count,
                         struct payment own)
{
    double amounts = 0;
    double sum = 0;
    double squares = 0;
    double low = own.amount;
    double high = own.amount;
    double repeats = 1;
    for (size_t i = 0; i < count; i++) {
        double amount = isnan(past[i].amount) ? 0 : past[i].amount;
        amounts += !isnan(past[i].amount);
        sum += amount;
        squares += amount * amount;
        low = fmin(low, past[i].amount);
        high = fmax(high, past[i].amount);
        repeats += past[i].shop == own.shop;
    }
    double step = own.amount - sum / amounts;
    double spread = sqrt(fmax(0, squares - sum * sum / amounts) / (amounts - 1));
    assert_value(rig, STAT_COUNT, (double)count + 1);
    assert_value(rig, STAT_REPEATS, repeats);
    assert_value(rig, STAT_LOWEST, low);
    assert_value(rig, STAT_HIGHEST, high);
    assert_value(rig, STAT_RELATIVE, own.amount / (sum / amounts));
    assert_value(rig, STAT_DEVIATION,
                 amounts < 3 ? NAN
                 : step == 0 ? 0
                             : step / fmax(spread, fabs(step) / 1000));
    double amount = isnan(own.amount) ? 0 : own.amount;
    amounts += !isnan(own.amount);
    sum += amount;
    assert_value(rig, STAT_SUM, sum);
    assert_value(rig, STAT_MEAN, sum / amounts);
    assert_value(rig, STAT_SPREAD,
                 amounts < 2 ? NAN
                             : sqrt(fmax(0, squares + amount * amount - sum * sum / amounts) /
                                    (amounts - 1)));
    double metres = count > 0 ? position_metres(past->place, own.place) : NAN;
    assert_value(rig, STAT_DISPLACEMENT, metres);
    assert_value(rig, STAT_MEAN_SPEED, count > 0 ? metres / (own.time_s - past->time_s) : NAN);
}

static void check_succession(const struct rig *rig, const struct payment *past, size_t count,
                             struct payment own)
{
    double previous = NAN;
    double began_s = own.time_s;
    for (size_t i = count;
         i-- > 0 && (isnan(past[i].amount) || isnan(previous) || previous == own.amount);) {
        if (!isnan(past[i].amount) && past[i].amount != own.amount) {
            previous = isnan(previous) ? past[i].amount : previous;
            break;
        }
        began_s = isnan(past[i].amount) ? began_s : past[i].time_s;
        previous = isnan(previous) ? past[i].amount : previous;
    }
    assert_value(rig, STAT_PREVIOUS, previous);
    assert_value(rig, STAT_CHANGE, own.amount - previous);
    assert_value(rig, STAT_HELD, isnan(own.amount) ? NAN : own.time_s - began_s);
    double gap_s = count > 0 ? own.time_s - past[count - 1].time_s : NAN;
    double metres = count > 0 ? position_metres(past[count - 1].place, own.place) : NAN;
    assert_value(rig, STAT_SINCE_LAST, gap_s);
    assert_value(rig, STAT_SINCE_FIRST, count > 0 ? own.time_s - past->time_s : 0);
    assert_value(rig, STAT_DISTANCE, metres);
    assert_value(rig, STAT_SPEED, metres / gap_s);
}

/* For payments that have come in order. */
static void check_meetings(const struct rig *rig, const struct payment *all, size_t last,
                           double window_s)
{
    struct payment own = all[last];
    double meetings = 0;
    double met_s = NAN;
    double nearest = NAN;
    unsigned shops = 1U << own.shop;
    unsigned cards = 1U << own.card;
    for (size_t i = last; i-- > 0;) {
        bool is_recent = all[i].time_s > own.time_s - window_s;
        bool is_meeting = all[i].card == own.card && all[i].shop == own.shop;
        meetings += is_meeting;
        met_s = is_meeting && isnan(met_s) ? all[i].time_s : met_s;
        shops |= (unsigned)(all[i].card == own.card && is_recent) << all[i].shop;
        nearest = is_recent && !(cards >> all[i].card & 1)
                      ? fmin(nearest, position_metres(all[i].place, own.place))
                      : nearest;
        cards |= 1U << all[i].card;
    }
    assert_value(rig, STAT_MEETINGS, meetings);
    assert_value(rig, STAT_SINCE_MET, own.time_s - met_s);
    assert_value(rig, STAT_DISTINCT, __builtin_popcount(shops));
    assert_true(isnan(nearest) ? isnan(value_of(rig, STAT_NEAREST))
                               : fabs(value_of(rig, STAT_NEAREST) / nearest - 1) < 0.002);
}

TEST(every_statistic_is_what_a_search_of_the_past_gives)
{
    enum { PAYMENTS = 400, CARDS = 8 };
    static struct payment all[PAYMENTS];
    static struct payment past[PAYMENTS];
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct random random = random_seeded(seed);
        double window_s = (double[]){45, 600}[seed / 2 % 2];
        bool is_in_order = seed % 2 == 0;
        struct rig rig = rig_new(window_s);
        double now_s = 1.7e9;
        for (size_t last = 0; last < PAYMENTS; last++) {
            now_s += 5 * (double)random_below(&random,
                                              4); /* some are equal, and some just at the edge */
            all[last] = any_payment(
                &random, now_s - (is_in_order ? 0 : 15 * (double)random_below(&random, 9)), CARDS);
            all[last].amount =
                last == 0 ? 5 : all[last].amount; /* or the field itself is unknown */
            observe(&rig, any_payment(&random, now_s, CARDS), 0,
                    false); /* a what-if leaves no trace */
            observe(&rig, all[last], 0, true);
            size_t count = past_of(all, last, past);
            size_t first = 0;
            while (first < count && past[first].time_s <= all[last].time_s - window_s) {
                first++;
            }
            check_window(&rig, past + first, count - first, all[last]);
            check_succession(&rig, past, count, all[last]);
            if (is_in_order) {
                check_meetings(&rig, all, last, window_s);
            }
        }
        rig_free(&rig);
    }
}

TEST(a_busy_entity_is_exact_in_short_windows_and_close_in_long_ones)
{
    enum { PAYMENTS = 12000 };
    static struct payment all[PAYMENTS];
    struct random random = random_seeded(1);
    struct rig brief = rig_new(150);
    struct rig whole = rig_new(20000);
    for (size_t last = 0; last < PAYMENTS; last++) {
        all[last] = any_payment(&random, 10 * (double)last + random_unit(&random), 1);
        all[last].amount = 1e6 + (double)last / 100 + random_unit(&random);
        observe(&brief, all[last], 0, true);
        observe(&whole, all[last], 0, true);
        if (last > 2100 && last % 7 == 0) {
            size_t count = 14 + (all[last - 15].time_s > all[last].time_s - 150);
            assert_value(&brief, STAT_COUNT, (double)count + 1);
            assert_value(&brief, STAT_DISPLACEMENT,
                         position_metres(all[last - count].place, all[last].place));
            assert_near(value_of(&whole, STAT_COUNT), 2000, 3);
            /* Evenly spread over 20, so the newest is 10 above the mean. */
            assert_near(value_of(&whole, STAT_SPREAD), 20 / sqrt(12), 0.5);
            assert_near(value_of(&whole, STAT_DEVIATION), sqrt(3), 0.25);
        }
    }
    assert_true(timelines_status(whole.timelines).bytes < 16000);
    rig_free(&brief);
    rig_free(&whole);
}

TEST(a_clock_that_is_years_off_spoils_nothing)
{
    static const enum statistic_kind KINDS[] = {STAT_COUNT,     STAT_SINCE_LAST, STAT_SUM,
                                                STAT_DEVIATION, STAT_CHANGE,     STAT_SPEED};
    struct random random = random_seeded(2);
    struct rig sound = rig_new(200);
    struct rig troubled = rig_new(200);
    for (size_t i = 0; i < 3000; i++) {
        struct payment payment = any_payment(&random, 1.7e9 + 10 * (double)i, 3);
        observe(&sound, payment, 0, true);
        observe(&troubled, payment, 0, true);
        for (size_t k = 0; i > 50 && k < COUNT_OF(KINDS); k++) {
            assert_value(&troubled, KINDS[k], value_of(&sound, KINDS[k]));
        }
        if (i > 30 && random_below(&random, 20) == 0) {
            observe(&troubled,
                    any_payment(&random, payment.time_s + (i % 2 ? 10 : -50) * YEAR_S, 3), 0, true);
        }
    }
    assert_value(&troubled, STAT_SINCE_FIRST, value_of(&sound, STAT_SINCE_FIRST));
    assert_int_equal(timelines_status(troubled.timelines).entities, 3);
    rig_free(&sound);
    rig_free(&troubled);
}

TEST(an_event_that_comes_again_counts_once_and_gets_the_same_values)
{
    struct random random = random_seeded(3);
    struct rig once = rig_new(300);
    struct rig twice = rig_new(300);
    for (uint64_t i = 1; i <= 300; i++) {
        struct payment payment = any_payment(&random, 10 * (double)i, 4);
        observe(&once, payment, hash_mix(i), true);
        assert_true(observe(&twice, payment, hash_mix(i), true));
        assert_false(observe(&twice, payment, hash_mix(i), true));
        for (enum statistic_kind kind = STAT_COUNT; i > 1 && kind <= STAT_NEAREST; kind++) {
            assert_value(&twice, kind, value_of(&once, kind));
        }
    }
    rig_free(&once);
    rig_free(&twice);
}

static struct timelines *saved_and_loaded(struct timelines *timelines)
{
    struct timelines *loaded = timelines_new();
    for (size_t saved = 0, read = 0; saved != TIMELINES_END;) {
        struct buffer part = {0};
        timelines_save_part(timelines, &saved, &part);
        assert_true(timelines_load_part(loaded, &read, &part, &(struct error){0}));
        assert_int_equal(read, saved);
        buffer_free(&part);
    }
    return loaded;
}

TEST(a_save_and_the_records_since_rebuild_them_exactly)
{
    struct random random = random_seeded(4);
    struct rig unbroken = rig_new(3000);
    struct rig restarted = rig_new(3000);
    struct timelines *shared = NULL;
    unbroken.limits.bytes = restarted.limits.bytes = 200000;
    for (uint64_t i = 1; i <= 5000; i++) {
        struct payment payment = any_payment(&random, 10 * (double)i, i % 2 ? 5 : 3000);
        observe(&unbroken, payment, hash_mix(i), true);
        if (i == 2000) {
            shared = timelines_share(unbroken.timelines);
        } else if (i == 3000) { /* by now the original has moved on */
            timelines_free(restarted.timelines);
            restarted.timelines = saved_and_loaded(shared);
            assert_true(timelines_replay(restarted.timelines, 1, &unbroken.records));
        } else if (i > 3000) {
            observe(&restarted, payment, hash_mix(i), true);
            assert_same_values(&unbroken.values, &restarted.values);
        }
    }
    struct timelines_status status = timelines_status(restarted.timelines);
    assert_true(status.dropped > 0 && status.candidates > 50);
    assert_int_equal(status.dropped, timelines_status(unbroken.timelines).dropped);
    timelines_free(shared);
    rig_free(&unbroken);
    rig_free(&restarted);
}

TEST(ids_that_never_recur_do_not_push_out_those_that_do)
{
    struct random random = random_seeded(5);
    struct rig rig = rig_new(INFINITY);
    rig.limits = (struct timeline_limits){400000, 0};
    for (size_t i = 0; i < 20000; i++) {
        struct payment payment = any_payment(&random, (double)i, 20);
        payment.card = i < 100 ? i % 20 : i;
        observe(&rig, payment, 0, true);
        assert_true(timelines_status(rig.timelines).bytes <= rig.limits.bytes);
    }
    size_t kept = 0;
    for (size_t card = 0; card < 20; card++) {
        observe(&rig, (struct payment){20000, .card = card}, 0, false);
        kept += value_of(&rig, STAT_COUNT) == 6;
    }
    assert_true(kept == 20 && timelines_status(rig.timelines).dropped > 15000);
    rig_free(&rig);
}

TEST(forgetting_takes_out_an_entity_and_its_meetings)
{
    struct rig rig = rig_new(1000);
    for (size_t i = 0; i < 60; i++) {
        observe(&rig, (struct payment){(double)i, 1, {57, 11 + (double)(i % 3)}, i % 3, i % 2}, 0,
                true);
    }
    struct erasure card = erasure_of("c1", 1);
    struct erasure shop = erasure_of("s0", 2);
    assert_int_equal(timelines_forget(rig.timelines, &card), 1);
    assert_int_equal(timelines_forget(rig.timelines, &shop), 0);
    observe(&rig, (struct payment){60, 1, {57, 12}, .card = 1}, 0, false);
    assert_value(&rig, STAT_COUNT, 1);
    observe(&rig, (struct payment){60, 1, {57, 11}, .card = 0}, 0, false);
    assert_value(&rig, STAT_COUNT, 21);
    assert_value(&rig, STAT_MEETINGS, 0);
    assert_value(&rig, STAT_NEAREST,
                 position_metres((struct position){57, 11}, (struct position){57, 13}));
    rig_free(&rig);
}

TEST(distances_are_those_of_the_globe)
{
    assert_near(position_metres((struct position){0, 0}, (struct position){90, 0}), 10007543, 1);
    /* From Land's End to John o' Groats. */
    assert_near(
        position_metres((struct position){50.0664, -5.7147}, (struct position){58.6439, -3.07}),
        968900, 200);
}

RUN_TESTS(CASE(every_statistic_is_what_a_search_of_the_past_gives),
          CASE(a_busy_entity_is_exact_in_short_windows_and_close_in_long_ones),
          CASE(a_clock_that_is_years_off_spoils_nothing),
          CASE(an_event_that_comes_again_counts_once_and_gets_the_same_values),
          CASE(a_save_and_the_records_since_rebuild_them_exactly),
          CASE(ids_that_never_recur_do_not_push_out_those_that_do),
          CASE(forgetting_takes_out_an_entity_and_its_meetings),
          CASE(distances_are_those_of_the_globe))
