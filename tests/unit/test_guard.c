/* The guard's claim, checked by enumeration and by simulation. */
#include "tests/unit/support.h"

#include "base/sort.h"
#include "cli/offline/toy.h"
#include "learner/guard/census.h"
#include "learner/guard/guard.h"

enum { BET_ROWS = 6 };

/* Sums the bet's factor over every way of dealing weights[from..] to the rows. */
static double sum_over_deals(const struct bet_row *rows, double *weights, size_t from)
{
    if (from == BET_ROWS) {
        struct bet_row dealt[BET_ROWS];
        for (size_t i = 0; i < BET_ROWS; i++) {
            dealt[i] = rows[i];
            dealt[i].weight = weights[i];
        }
        return exp(bet_settle(dealt, BET_ROWS));
    }
    double sum = 0;
    for (size_t i = from; i < BET_ROWS; i++) {
        double swapped[BET_ROWS];
        memcpy(swapped, weights, sizeof swapped);
        swapped[from] = weights[i];
        swapped[i] = weights[from];
        sum += sum_over_deals(rows, swapped, from + 1);
    }
    return sum;
}

TEST(the_bet_is_exactly_fair)
{
    struct random random = random_seeded(1);
    for (int round = 0; round < 40; round++) {
        struct bet_row rows[BET_ROWS];
        double weights[BET_ROWS];
        for (size_t i = 0; i < BET_ROWS; i++) {
            double log_odds = round % 2 ? 0 : 8 * random_unit(&random) - 4;
            rows[i] = (struct bet_row){log_odds, 0, random_next(&random) & 1};
            weights[i] = (double)random_below(&random, 4) * 1.7 - 2;
        }
        assert_near(sum_over_deals(rows, weights, 0) / 720, 1, 1e-12);
    }
}

TEST(a_perfect_table_wins_the_number_of_arrangements)
{
    struct bet_row rows[10];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rows[i] = (struct bet_row){0, i < 4 ? 30 : -30, i < 4};
    }
    assert_near(exp(bet_settle(rows, COUNT_OF(rows))), 210, 1e-6); /* 10 choose 4 */
}

/* The mean over all the ways to label 12 rows with so many anomalies, which is the mean over deals.
 */
static double mean_census_factor(const uint8_t *groups, int anomalies)
{
    double sum = 0;
    double ways = 0;
    for (unsigned labels = 0; labels < 1U << 12; labels++) {
        struct contingency table = {0};
        for (size_t row = 0; row < 12; row++) {
            table.rows[groups[row]]++;
            table.anomalies[groups[row]] += labels >> row & 1;
        }
        ways += __builtin_popcount(labels) == anomalies;
        sum += __builtin_popcount(labels) == anomalies ? exp(census_factor(&table, 4)) : 0;
    }
    return sum / ways;
}

TEST(the_census_is_fair_or_worse)
{
    static const uint8_t even[12] = {0, 0, 0, 0, 3, 3, 3, 3, 7, 7, 7, 7};
    static const uint8_t uneven[12] = {0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 5, 6};
    for (int anomalies = 0; anomalies <= 12; anomalies++) {
        assert_true(mean_census_factor(uneven, anomalies) < 1 + 1e-9);
        /* It stakes nothing on impossible tables while every group could hold the rarer label. */
        if (anomalies <= 4 || anomalies >= 8) {
            assert_near(mean_census_factor(even, anomalies), 1, 1e-9);
        }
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
            admitted |= teach(detector, situation, random_unit(&random) < rate).structure;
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
    for (int field = 0; field < 300; field++) {
        struct situation situation =
            test_situation("{`data`: {`a%d`: 1, `b%d`: 1}}", field, field / 2);
        window_add_fields(&window, &situation, &(struct background){0}, 1000);
        window_append(&window, LABEL_NORMAL, 1);
        guard_enrol(&guard);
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

RUN_TESTS(CASE(the_bet_is_exactly_fair), CASE(the_census_is_fair_or_worse),
          CASE(a_perfect_table_wins_the_number_of_arrangements),
          CASE(the_toy_model_is_learned_among_12_redundant_fields),
          CASE(the_toy_model_is_learned_among_200_redundant_fields),
          CASE(noise_stays_out_while_labels_drift), CASE(greedy_admission_takes_the_same_noise),
          CASE(shares_of_alpha_sum_to_less_than_one_however_fields_arrive))
