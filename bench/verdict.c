/* The verdict and the watch on traffic, in simulated worlds. "cycles", "episodes" or "inspection"
 * runs one part. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "tests/simulation/verdict.h"

enum { CYCLE_RUNS = 100, EPISODE_RUNS = 40, PORTS = 10, NEVER = 1000000 };

static int compare_wholes(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

static void print_median(uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_wholes);
    if (count > 0 && values[count / 2] < NEVER) {
        printf("%" PRIu64, values[count / 2]);
    } else {
        printf("never");
    }
}

static void measure_cycles(void)
{
    static const struct cycle_plan plans[] = {
        {288, 6000, 100000}, {1000, 7000, 100000}, {1440, 20000, 100000}};
    static struct cycle_result results[COUNT_OF(plans)][CYCLE_RUNS];
    printf("\n| Of %d runs |", CYCLE_RUNS);
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        printf(" %" PRIu64 " a day, %" PRIu64 " taught |", plans[i].day, plans[i].taught);
    }
    printf("\n|---|---|---|---|\n| Warnings on a sound feed of 100,000 |");
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        int warned = 0;
        for (size_t run = 0; run < CYCLE_RUNS; run++) {
            results[i][run] = simulate_cycles(plans[i], 1000 * i + run + 1);
            warned += results[i][run].warned;
        }
        printf(" %d |", warned);
    }
    for (enum feed_fault fault = FEED_VANISHES; fault < FEED_FAULTS; fault++) {
        printf("\n| %s |", FEED_FAULT_NAMES[fault]);
        for (size_t i = 0; i < COUNT_OF(plans); i++) {
            uint64_t delays[CYCLE_RUNS];
            int timely = 0;
            for (size_t run = 0; run < CYCLE_RUNS; run++) {
                uint64_t delay = results[i][run].delays[fault];
                delays[run] = delay > 0 ? delay : NEVER;
                timely += delays[run] <= 1000;
            }
            printf(" %d (", timely);
            print_median(delays, CYCLE_RUNS);
            printf(") |");
        }
    }
    puts("\n\nA fault's row has the runs that named it within 1,000 situations, and the median.");
}

static void measure_episodes(void)
{
    static const struct episode_plan plans[] = {{20, 0, 0, 60000},     {20, 0.08, 0.05, 60000},
                                                {20, 0.2, 0, 60000},   {100, 0, 0, 60000},
                                                {100, 0.05, 0, 60000}, {100, 0.15, 0.05, 60000},
                                                {300, 0, 0, 100000},   {300, 0.15, 0, 100000}};
    printf("\n| Episode's length | Unseen episodes | Misleading gaps | Approved, of %d "
           "| Median examples until then | Broke a limit |\n|---|---|---|---|---|---|\n",
           EPISODE_RUNS);
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        uint64_t examples[EPISODE_RUNS];
        size_t approved = 0;
        int broke = 0;
        for (size_t run = 0; run < EPISODE_RUNS; run++) {
            struct episode_result result = simulate_episodes(plans[i], 1000 * i + run + 1);
            examples[approved] = result.approved_at;
            approved += result.approved_at > 0;
            broke += result.broke;
        }
        printf("| %g | %g%% | %g%% | %zu | ", plans[i].length, 100 * plans[i].unseen,
               100 * plans[i].spurious, approved);
        print_median(examples, approved);
        printf(" | %d |\n", broke);
        fflush(stdout);
    }
}

static void measure_inspection(void)
{
    static const struct inspection_plan plans[] = {{0, 0.2, 1000, 0},    {0, 0.2, 500, 0},
                                                   {0, 0.2, 1000, 3000}, {0.1, 0.35, 1000, 0},
                                                   {0.25, 0.5, 1000, 0}, {0.25, 0.5, 500, 0}};
    printf("\n| Anomalies with no rule | Limit on misses | Interval | Taught first "
           "| Median day of the first clause | Median days from then until ready "
           "| Ready within 90, of %d |\n|---|---|---|---|---|---|---|\n",
           PORTS);
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        uint64_t firsts[PORTS];
        uint64_t waits[PORTS];
        int timely = 0;
        for (size_t run = 0; run < PORTS; run++) {
            struct inspection_result result = simulate_inspection(plans[i], run + 1);
            firsts[run] = result.first_clause >= 0 ? (uint64_t)result.first_clause : NEVER;
            waits[run] = result.ready >= 0 ? (uint64_t)(result.ready - result.first_clause) : NEVER;
            timely += waits[run] <= 90;
        }
        printf("| %g%% | %g | %" PRIu64 " | %" PRIu64 " | ", 100 * plans[i].unexplained,
               plans[i].max_missed_rate, plans[i].interval, plans[i].history);
        print_median(firsts, PORTS);
        printf(" | ");
        print_median(waits, PORTS);
        printf(" | %d |\n", timely);
        fflush(stdout);
    }
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*measure)(void);
    } parts[] = {{"cycles", measure_cycles},
                 {"episodes", measure_episodes},
                 {"inspection", measure_inspection}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (count < 2 || strcmp(arguments[1], parts[i].name) == 0) {
            parts[i].measure();
        }
    }
    return 0;
}
