/* The guard on fields that wander or belong to entities: noise stays out, and slow causes enter. */
#include "tests/unit/support.h"

#include <stdlib.h>
#include <string.h>

#include "learner/guard/proof.h"

enum { NOISES = 8, ENTITIES = 24 };

struct history {
    struct detector *detector;
    struct random random;
    bool noise_entered;
};

static struct history history_new(const char *settings, uint64_t seed)
{
    return (struct history){test_detector(settings), random_seeded(seed), false};
}

/* `more` is further members of the data. */
static void step(struct history *history, const double *noises, const char *more, bool anomaly)
{
    struct buffer text = {0};
    for (size_t i = 0; i < NOISES; i++) {
        buffer_printf(&text, "`noise%zu`: %.4f, ", i, noises[i]);
    }
    if (teach(history->detector, test_situation("{`data`: {%s%s}}", text.data, more), anomaly)
            .structure) {
        char *fields = program_fields(history->detector);
        history->noise_entered |= strstr(fields, "noise") != NULL;
        free(fields);
    }
    buffer_free(&text);
}

static bool has_field(const struct history *history, const char *field)
{
    char *fields = program_fields(history->detector);
    bool has = strstr(fields, field) != NULL;
    free(fields);
    return has;
}

/* Walks, AR(1) at 0.99 and 0.999, a counter, a slow sine, and a constant for each batch. */
static void wander(double *noises, int row, struct random *random)
{
    static const double KEPT[] = {1, 1, 0.99, 0.999};
    for (size_t i = 0; i < COUNT_OF(KEPT); i++) {
        noises[i] = KEPT[i] * noises[i] + test_gaussian(random);
    }
    noises[4] = row;
    noises[5] = sin(row / 271.0);
    noises[6] = row % 300 == 0 ? test_gaussian(random) : noises[6];
    noises[7] = row % 77 == 0 ? test_gaussian(random) : noises[7];
}

/* Labels come in runs of about 150, and mean nothing. */
static int count_fooled_in_runs(const char *settings, int seeds)
{
    int fooled = 0;
    for (int seed = 0; seed < seeds; seed++) {
        struct history history = history_new(settings, (uint64_t)seed);
        double noises[NOISES] = {0};
        bool anomaly = false;
        for (int row = 0; row < 4000; row++) {
            wander(noises, row, &history.random);
            anomaly ^= random_below(&history.random, 150) == 0;
            step(&history, noises, "`one`: 1", anomaly);
        }
        fooled += history.noise_entered;
        detector_free(history.detector);
    }
    return fooled;
}

TEST(wandering_noise_stays_out_though_greedy_admission_takes_it)
{
    assert_in_range(count_fooled_in_runs("", 20), 0, 1);
    assert_int_equal(count_fooled_in_runs("learner.admission=greedy", 3), 3);
}

/* As a vibration sensor does. Its values are uncorrelated, and yet no two stretches are alike. */
TEST(noise_whose_spread_wanders_stays_out)
{
    int fooled = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct history history = history_new("", seed);
        double swells[NOISES] = {0};
        double noises[NOISES];
        bool anomaly = false;
        for (int row = 0; row < 4000; row++) {
            for (size_t i = 0; i < NOISES; i++) {
                swells[i] = 0.998 * swells[i] + test_gaussian(&history.random) / 16;
                noises[i] = exp(swells[i]) * test_gaussian(&history.random);
            }
            anomaly ^= random_below(&history.random, 300) == 0;
            step(&history, noises, "`one`: 1", anomaly);
        }
        fooled += history.noise_entered;
        detector_free(history.detector);
    }
    assert_in_range(fooled, 0, 1);
}

/* Each entity has a spread and a rate of anomalies of its own, and they are unrelated. */
TEST(noise_whose_spread_belongs_to_entities_stays_out)
{
    int fooled = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct history history = history_new("", seed);
        double noises[NOISES];
        for (int row = 0; row < 4000; row++) {
            size_t pump = random_below(&history.random, ENTITIES);
            struct random own = random_seeded(100 * seed + pump);
            for (size_t i = 0; i < NOISES; i++) {
                noises[i] = exp(2 * test_gaussian(&own)) * test_gaussian(&history.random);
            }
            char more[32];
            snprintf(more, sizeof more, "`pump`: %zu", pump);
            step(&history, noises, more, random_unit(&history.random) < (pump % 2 ? 0.5 : 0.05));
        }
        fooled += history.noise_entered;
        detector_free(history.detector);
    }
    assert_in_range(fooled, 0, 1);
}

/* Every change of label falls at the end of a block of any length that starts at row 0. */
TEST(a_cause_wins_wherever_the_labels_change)
{
    enum { RUN = 256, ROWS = 12 * RUN, BINS = 16, BAR = 10 };
    struct random random = random_seeded(1);
    struct series series = series_new(ROWS, CELL_FIRST_BIN + BINS);
    for (size_t row = 0; row < ROWS; row++) {
        bool anomaly = row / RUN % 2;
        series.errors[row] = anomaly ? 0.5F : -0.5F;
        series.numbers[row] = 10 * anomaly + 6 * random_unit(&random);
        series.cells[row] = (uint16_t)(CELL_FIRST_BIN + series.numbers[row]);
    }
    assert_int_equal(prove_in_time(&series, BAR).need, NEED_NOTHING);
    series_free(&series);
}

/* The part is a daily shift. Anomalies come early in it, and grow commoner over the days. With the
 * other hours cut out, the counter would jump just as they begin. */
TEST(a_counter_gains_nothing_from_the_gaps_in_a_part)
{
    enum { DAY = 48, SHIFT = 13, ROWS = 400 * DAY, BINS = 16, BAR = 10 };
    struct random random = random_seeded(1);
    struct series all = series_new(ROWS, CELL_FIRST_BIN + BINS);
    for (size_t row = 0; row < ROWS; row++) {
        bool anomaly =
            row % DAY < SHIFT / 3 && random_unit(&random) < 0.3 + 0.7 * (double)row / ROWS;
        all.errors[row] = row % DAY >= SHIFT ? 0 : anomaly ? 0.8F : -0.2F;
        all.cells[row] = (uint16_t)(CELL_FIRST_BIN + row * BINS / ROWS);
        all.numbers[row] = (double)row;
    }
    struct series cut = series_part(&all);
    assert_int_equal(prove_in_time(&cut, BAR).need, NEED_NOTHING);
    assert_int_equal(prove_in_time(&all, BAR).need, NEED_CHANGES);
    series_free(&cut);
    series_free(&all);
}

/* Wear builds up and is reset at uneven times. Anomalies are scattered over its late part, so they
 * have no edges. */
TEST(a_slow_cause_enters_by_its_twentieth_recurrence)
{
    int entered = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct history history = history_new("", seed);
        double noises[NOISES] = {0};
        for (int cycle = 0, row = 0; cycle < 22; cycle++) {
            for (int wear = 0, life = 150 + (int)random_below(&history.random, 100); wear < life;
                 wear++) {
                char more[32];
                snprintf(more, sizeof more, "`wear`: %d", wear);
                wander(noises, row++, &history.random);
                step(&history, noises, more,
                     random_unit(&history.random) < (wear > 130 ? 0.25 : 0.02));
            }
        }
        entered += has_field(&history, "wear");
        assert_false(history.noise_entered);
        detector_free(history.detector);
    }
    assert_in_range(entered, 9, 10);
}

/* Each entity has runs of its own. Half of the noise wanders within it, and half nearly never
 * changes. */
static bool fools_among_entities(const char *id_format, uint64_t seed, bool planted)
{
    struct history history = history_new("", seed);
    struct entity {
        double noises[NOISES], heat;
        bool anomaly;
    } entities[ENTITIES] = {0};
    for (int row = 0; row < 5000; row++) {
        size_t number = row < ENTITIES ? (size_t)row : random_below(&history.random, ENTITIES);
        struct entity *entity = &entities[number];
        for (size_t i = 0; i < NOISES; i++) {
            entity->noises[i] +=
                i % 2 == 0 || row < ENTITIES || random_below(&history.random, 4000) == 0
                    ? test_gaussian(&history.random)
                    : 0;
        }
        entity->anomaly ^=
            random_below(&history.random, entity->anomaly ? 20 + number * 4 : 80) == 0;
        entity->heat += test_gaussian(&history.random) / 8;
        char id[48];
        char more[96];
        snprintf(id, sizeof id, "%s%zu%s", id_format, number, id_format[0] == '`' ? "`" : "");
        snprintf(more, sizeof more, "`pump`: %s, `heat`: %.3f", id,
                 planted ? entity->heat + 3 * entity->anomaly : 0);
        step(&history, entity->noises, more, entity->anomaly);
    }
    assert_int_equal(has_field(&history, "heat"), planted);
    detector_free(history.detector);
    return history.noise_entered;
}

TEST(noise_within_entities_that_nobody_declared_stays_out)
{
    int fooled = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        fooled += fools_among_entities(seed % 2 ? "`p" : "10", seed, seed % 4 < 2);
    }
    assert_in_range(fooled, 0, 1);
}

RUN_TESTS(CASE(wandering_noise_stays_out_though_greedy_admission_takes_it),
          CASE(noise_whose_spread_wanders_stays_out),
          CASE(noise_whose_spread_belongs_to_entities_stays_out),
          CASE(a_cause_wins_wherever_the_labels_change),
          CASE(a_counter_gains_nothing_from_the_gaps_in_a_part),
          CASE(a_slow_cause_enters_by_its_twentieth_recurrence),
          CASE(noise_within_entities_that_nobody_declared_stays_out))
