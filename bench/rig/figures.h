/* Taking figures, and printing them as a Markdown table. */
#ifndef BENCH_RIG_FIGURES_H
#define BENCH_RIG_FIGURES_H

#include "base/memory.h"

typedef VEC(double) samples;

/* Seconds on a clock that never steps. */
double now_s(void);
/* The sample that `share` of them lie below. It sorts them, and frees nothing. */
double quantile(samples *taken, double share);

enum goal_side { AT_MOST, AT_LEAST };

void print_heading(const char *figure, const char *baseline);
/* The goal bounds the figure over its baseline. */
void print_ratio(const char *name, const char *unit, double figure, double baseline,
                 enum goal_side side, double goal);
/* The goal bounds the figure itself from above. */
void print_bounded(const char *name, const char *unit, double figure, double goal);

/* Ends the benchmark, since its figures would mean nothing. */
__attribute__((format(printf, 1, 2), noreturn)) void give_up(const char *format, ...);

#endif
