/* A few runs of each simulation that bench/verdict.c measures. */
#include "tests/unit/support.h"

#include "tests/simulation/verdict.h"

TEST(daily_cycles_raise_no_warning_and_each_fault_is_named_in_time)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        struct cycle_result result = simulate_cycles((struct cycle_plan){288, 6000, 100000}, seed);
        assert_false(result.warned);
        for (enum feed_fault fault = FEED_VANISHES; fault < FEED_FAULTS; fault++) {
            assert_in_range(result.delays[fault], 1, 1000);
        }
    }
}

TEST(a_model_that_misses_whole_episodes_is_not_ready_and_a_sound_one_is)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        struct episode_result result =
            simulate_episodes((struct episode_plan){50, 0.25, 0, 8000}, seed);
        assert_int_equal(result.approved_at, 0);
    }
    struct episode_result sound = simulate_episodes((struct episode_plan){20, 0, 0, 8000}, 1);
    assert_true(sound.approved_at > 0 && !sound.broke);
}

TEST(a_port_that_labels_only_what_it_inspects_becomes_ready)
{
    int timely = 0;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct inspection_result result =
            simulate_inspection((struct inspection_plan){0, 0.2, 500, 0}, seed);
        timely += result.ready >= 0 && result.ready - result.first_clause <= 90;
    }
    assert_in_range(timely, 2, 3);
}

RUN_TESTS(CASE(daily_cycles_raise_no_warning_and_each_fault_is_named_in_time),
          CASE(a_model_that_misses_whole_episodes_is_not_ready_and_a_sound_one_is),
          CASE(a_port_that_labels_only_what_it_inspects_becomes_ready))
