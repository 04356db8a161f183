/* The guard's claim, checked by enumeration and by simulation. */
#include "tests/unit/support.h"

#include "base/number.h"
#include "base/sort.h"
#include "cli/offline/toy.h"
#include "learner/guard/blocks.h"
#include "learner/guard/guard.h"
#include "learner/guard/shuffle.h"

enum { BET_ROWS = 6, DEALS = 720, PARTS = 4 };

/* The `deal`-th order of so many things, by the factorial number system. */
static void order_of(size_t deal, size_t count, size_t *order)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = deal % (i + 1);
        deal /= i + 1;
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

/* The first BET_ROWS rows are one thread, and the rest another that stays as it is. */
TEST(the_shuffle_bet_is_exactly_fair)
{
    struct random random = random_seeded(1);
    const uint16_t groups[CELL_FIRST_CATEGORY] = {0, 1, 2, 2};
    for (int round = 0; round < 40; round++) {
        struct series series = series_new(BET_ROWS + 1, CELL_FIRST_CATEGORY);
        uint16_t cells[BET_ROWS];
        series.threads[BET_ROWS] = 1;
        for (size_t i = 0; i < BET_ROWS; i++) {
            series.errors[i] =
                (float)random_below(&random, 2) - (round % 2 ? 0.3F : (float)random_unit(&random));
            cells[i] = (uint16_t)random_below(&random, 4);
        }
        double mean = 0;
        double best = 0;
        for (size_t deal = 0; deal < DEALS; deal++) {
            size_t order[BET_ROWS];
            order_of(deal, BET_ROWS, order);
            for (size_t i = 0; i < BET_ROWS; i++) {
                series.cells[i] = cells[order[i]];
            }
            mean += exp(shuffle_groups(&series, groups, 3)) / DEALS;
            best += exp(shuffle_bet(&series)) / DEALS;
        }
        assert_near(mean, 1, 1e-9);
        assert_true(best <= 1 + 1e-9);
        series_free(&series);
    }
}

TEST(a_perfect_field_wins_nearly_the_number_of_arrangements)
{
    struct series series = series_new(400, 2);
    for (size_t i = 0; i < series.count; i++) {
        series.cells[i] = i % 4 == 0;
        series.errors[i] = (float)series.cells[i] - 0.25F;
    }
    double arrangements = number_log_gamma(401) - number_log_gamma(101) - number_log_gamma(301);
    double won = shuffle_groups(&series, (uint16_t[]){0, 1}, 2);
    assert_true(won < arrangements && won > 0.9 * arrangements);
    series_free(&series);
}

TEST(the_block_bet_is_exactly_fair)
{
    struct random random = random_seeded(2);
    for (int round = 0; round < 20; round++) {
        float errors[BET_ROWS * PARTS];
        float values[BET_ROWS * PARTS];
        for (size_t i = 0; i < COUNT_OF(errors); i++) {
            errors[i] = i < PARTS * (size_t)(round % 3) ? 0 : (float)test_gaussian(&random);
            values[i] = (float)pow(test_gaussian(&random), 3);
        }
        double mean = 0;
        double most = 0;
        for (size_t deal = 0; deal < DEALS; deal++) {
            size_t order[BET_ROWS];
            float dealt[BET_ROWS * PARTS];
            order_of(deal, BET_ROWS, order);
            for (size_t i = 0; i < COUNT_OF(dealt); i++) {
                dealt[i] = values[order[i / PARTS] * PARTS + i % PARTS];
            }
            double factor = exp(block_bet_on(errors, dealt, BET_ROWS, PARTS, INFINITY));
            mean += factor / DEALS;
            most = fmax(most, factor);
        }
        assert_near(mean, 1, 1e-6);
        assert_true(most > 1.5);
    }
}

struct toy_result {
    double median_admission;
    int false_histories;
};

static struct toy_result run_toy(size_t redundant, int histories, int examples)
{
    struct toy_result result = {0};
    VEC(double) admissions = {0};
    for (int history = 0; history < histories; history++) {
        struct detector *detector = test_detector("");
        struct toy toy;
        toy_init(&toy, redundant, true, (uint64_t)history);
        double admitted = INFINITY;
        bool fooled = false;
        for (int example = 1; example <= examples; example++) {
            struct situation situation = toy_next(&toy);
            if (teach(detector, situation, situation.label == LABEL_ANOMALY).structure) {
                char *fields = program_fields(detector);
                admitted = strncmp(fields, "x0", 2) == 0 ? fmin(admitted, example) : admitted;
                fooled = fooled || (fields[0] != '\0' && strcmp(fields, "x0") != 0);
                free(fields);
            }
        }
        assert_near(test_score(detector, &(struct situation){.data.kind = DATUM_OBJECT},
                               &(struct error){0}),
                    0.5, 0.3);
        struct situation high = test_situation("{`data`: {`x0`: true}}");
        assert_near(test_score(detector, &high, &(struct error){0}), 0.8, 0.08);
        struct situation low = test_situation("{`data`: {`x0`: false}}");
        assert_near(test_score(detector, &low, &(struct error){0}), 0.2, 0.08);
        result.false_histories += fooled;
        VEC_PUSH(&admissions, admitted);
        toy_free(&toy);
        detector_free(detector);
    }
    sort_doubles(admissions.items, admissions.count);
    result.median_admission = admissions.items[histories / 2];
    free(admissions.items);
    return result;
}

TEST(the_toy_model_is_learned_among_12_redundant_fields)
{
    struct toy_result result = run_toy(12, 100, 1500);
    assert_true(result.median_admission <= 200);
    assert_in_range(result.false_histories, 0, 5);
}

TEST(the_toy_model_is_learned_among_200_redundant_fields)
{
    struct toy_result result = run_toy(200, 20, 1500);
    assert_true(result.median_admission <= 200);
    assert_in_range(result.false_histories, 0, 1);
}

/* Histories in which a noise field was cleared, and in which one entered the program. */
struct false_counts {
    int cleared, admitted;
};

/* The label's rate swings widely, which is what fools a likelihood ratio. Fields keep appearing. */
static struct false_counts run_drifting_noise(const char *settings, int histories)
{
    struct false_counts counts = {0};
    struct random random = random_seeded(7);
    for (int history = 0; history < histories; history++) {
        struct detector *detector = test_detector(settings);
        bool admitted = false;
        for (int example = 0; example < 1200; example++) {
            struct situation situation = test_situation(
                "{`data`: {`code`: `c%zu`, `size`: %.3f, `rare`: %s, `late%d`: %zu}}",
                random_below(&random, 12), random_unit(&random),
                random_below(&random, 9) ? "null" : "1", example / 300, random_below(&random, 3));
            double rate = example / 70 % 2 ? 0.9 : 0.1;
            if (teach(detector, situation, random_unit(&random) < rate).structure) {
                char *fields = program_fields(detector);
                admitted |= fields[0] != '\0' && strcmp(fields, LATEST_FIELD) != 0;
                free(fields);
            }
        }
        struct learner_status status = learner_status(detector->learner);
        assert_true(status.alpha_spent <= learner_settings(detector->learner)->alpha);
        counts.cleared += status.fields_cleared > 0;
        counts.admitted += admitted;
        detector_free(detector);
    }
    return counts;
}

TEST(noise_stays_out_while_labels_drift)
{
    struct false_counts counts = run_drifting_noise("", 60);
    assert_in_range(counts.cleared, 0, 3);
    assert_true(counts.admitted <= counts.cleared);
}

TEST(greedy_admission_takes_the_same_noise)
{
    struct false_counts counts = run_drifting_noise("learner.admission=greedy", 10);
    assert_int_equal(counts.admitted, 10);
    assert_in_range(counts.cleared, 0, 1);
}

TEST(shares_of_alpha_sum_to_less_than_one_however_fields_arrive)
{
    struct window window;
    struct guard guard = {.window = &window};
    window_init(&window);
    for (int field = 0; field < 600; field++) {
        struct situation situation =
            test_situation("{`data`: {`a%d`: 1, `b%d`: 1}}", field / 2, field / 4);
        window_add_fields(&window, &situation, &(struct background){0}, 1000);
        window_append(&window, LABEL_NORMAL, 1, 1);
        guard_begin(&guard);
    }
    double total = 0;
    for (size_t i = 0; i < guard.standings.count; i++) {
        assert_true(guard.standings.items[i].share > 0);
        total += guard.standings.items[i].share;
    }
    assert_true(total > 0.9 && total < 1);
    guard_free(&guard);
    window_free(&window);
}

RUN_TESTS(CASE(the_shuffle_bet_is_exactly_fair),
          CASE(a_perfect_field_wins_nearly_the_number_of_arrangements),
          CASE(the_block_bet_is_exactly_fair),
          CASE(the_toy_model_is_learned_among_12_redundant_fields),
          CASE(the_toy_model_is_learned_among_200_redundant_fields),
          CASE(noise_stays_out_while_labels_drift), CASE(greedy_admission_takes_the_same_noise),
          CASE(shares_of_alpha_sum_to_less_than_one_however_fields_arrive))
