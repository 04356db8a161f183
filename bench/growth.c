/* What a long life and wide situations cost the daemon, with its default settings.
 * Usage: bench_growth [EXAMPLES], which is 10,000,000 by default and takes 1.5 GB of disk. */
#include <math.h>
#include <signal.h>
#include <stdio.h>

#include "base/number.h"
#include "bench/rig/figures.h"
#include "bench/rig/link.h"

enum { FIELDS = 20, TURNS = 20, LEAST_EXAMPLES = 10000, MOST_EXAMPLES = 1000000000 };
/* Just short of the default storage.checkpoint_every, so that a kill leaves the most to replay. */
enum { UNSAVED_EXAMPLES = 49000 };

static double teach_us(const struct subject *blpd, struct workload *workload, size_t examples)
{
    struct flood flood = {write_learn, examples, .clients = 4, .in_flight = 64};
    return 1e6 * flood_s(blpd, workload, flood) / (double)examples;
}

/* From starting the program until it has given a score, and stored and learned a new example. */
static double restart_s(struct subject *blpd, struct workload *workload, int signal_number,
                        double *peak_mebibytes)
{
    *peak_mebibytes = fmax(*peak_mebibytes, subject_peak_mebibytes(blpd));
    subject_stop(blpd, signal_number);
    double started = now_s();
    subject_start(blpd);
    struct link link = link_open(blpd);
    link_exchange(&link, workload, write_score, 1);
    link_exchange(&link, workload, write_learn, 1);
    link_exchange(&link, workload, write_sync, 1);
    link_close(&link);
    return now_s() - started;
}

struct ages {
    double young_us, old_us;
};

/* The old daemon's last tenth takes turns with a new daemon's first, so that a busy moment falls
 * on both. */
static struct ages compare_ages(const struct subject *old, struct workload *workload, size_t tenth)
{
    struct subject young = subject_new(BLPD);
    struct ages ages = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        ages.young_us += teach_us(&young, workload, tenth / TURNS) / TURNS;
        ages.old_us += teach_us(old, workload, tenth / TURNS) / TURNS;
    }
    subject_free(&young);
    return ages;
}

static void measure_long_life(size_t examples)
{
    struct subject blpd = subject_new(BLPD);
    struct workload workload = workload_new(FIELDS, 1);
    printf("Microseconds per example, in each tenth of %zu:", examples);
    for (int tenth = 1; tenth < 10; tenth++) {
        printf(" %.1f", teach_us(&blpd, &workload, examples / 10));
        fflush(stdout);
    }
    struct ages ages = compare_ages(&blpd, &workload, examples / 10);
    printf(" %.1f\n\n", ages.old_us);
    double peak = 0;
    double after_stop = restart_s(&blpd, &workload, SIGTERM, &peak);
    teach_us(&blpd, &workload, UNSAVED_EXAMPLES);
    double after_kill = restart_s(&blpd, &workload, SIGKILL, &peak);

    print_heading("blpd", "Beside");
    print_ratio("Time per example in the last tenth, beside a new daemon's first", " µs",
                ages.old_us, ages.young_us, AT_MOST, 1.2);
    print_bounded("Peak resident memory", " MiB", fmax(peak, subject_peak_mebibytes(&blpd)), 256);
    print_bounded("Restart after a clean stop", " s", after_stop, 2);
    print_bounded("Restart after SIGKILL, just before a checkpoint", " s", after_kill, 2);
    subject_free(&blpd);
    workload_free(&workload);
}

static double fresh_daemon_us(size_t fields, size_t examples)
{
    struct subject blpd = subject_new(BLPD);
    struct workload workload = workload_new(fields, 1);
    double each_us = teach_us(&blpd, &workload, examples);
    subject_free(&blpd);
    workload_free(&workload);
    return each_us;
}

int main(int argc, char **argv)
{
    uint64_t examples = 10000000;
    if (argc > 2 || (argc == 2 && !number_parse_whole(argv[1], &examples)) ||
        examples < LEAST_EXAMPLES || examples > MOST_EXAMPLES) {
        fprintf(stderr, "Usage: bench_growth [EXAMPLES], from %d to %d\n", LEAST_EXAMPLES,
                MOST_EXAMPLES);
        return 2;
    }
    measure_long_life(examples);
    double narrow_us = fresh_daemon_us(FIELDS, examples / 50);
    double wide_us = fresh_daemon_us((size_t)10 * FIELDS, examples / 50);
    print_ratio("Time per example with 200 fields, beside 20", " µs", wide_us, narrow_us, AT_MOST,
                12);
    return 0;
}
