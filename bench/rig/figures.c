#include "bench/rig/figures.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare_samples(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

double quantile(samples *taken, double share)
{
    if (taken->count == 0) {
        give_up("nothing was measured");
    }
    VEC_SORT(taken, compare_samples);
    return taken->items[(size_t)(share * (double)(taken->count - 1))];
}

void print_heading(const char *figure, const char *baseline)
{
    printf("| Measure | %s | %s | Ratio | Goal | Met |\n|---|--:|--:|--:|---|---|\n", figure,
           baseline);
}

static void print_cell(double figure, const char *unit)
{
    printf(" %.*f%s |", figure < 10 ? 2 : figure < 100 ? 1 : 0, figure, unit);
}

void print_ratio(const char *name, const char *unit, double figure, double baseline,
                 enum goal_side side, double goal)
{
    double ratio = figure / baseline;
    bool met = side == AT_MOST ? ratio <= goal : ratio >= goal;
    printf("| %s |", name);
    print_cell(figure, unit);
    print_cell(baseline, unit);
    printf(" %.2f | at %s %g | %s |\n", ratio, side == AT_MOST ? "most" : "least", goal,
           met ? "yes" : "no");
    fflush(stdout);
}

void print_bounded(const char *name, const char *unit, double figure, double goal)
{
    printf("| %s |", name);
    print_cell(figure, unit);
    printf(" | | under %g%s | %s |\n", goal, unit, figure < goal ? "yes" : "no");
    fflush(stdout);
}

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}
