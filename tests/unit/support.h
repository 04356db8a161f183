/* What the unit tests share. */
#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "detector/detector.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }
#define CASE cmocka_unit_test

/* cmocka's own comparison passes NaN and works in single precision. */
#define assert_near(actual, expected, within) \
    check_near((actual), (expected), (within), __FILE__, __LINE__)
#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)

void check_near(double actual, double expected, double within, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* The defaults, changed by KEY=VALUE assignments separated by spaces. */
struct learner_settings test_settings(const char *assignments);
struct detector *test_detector(const char *assignments);

/* The situation of a JSON object, formatted as by printf. It is valid until the next call. */
__attribute__((format(printf, 1, 2))) struct situation test_situation(const char *format, ...);
/* Teaches the next example. */
struct learner_news teach(struct detector *detector, struct situation situation, bool anomaly);

/* The caller frees these. */
char *program_text(const struct detector *detector);
/* Sorted, and separated by spaces. */
char *program_fields(const struct detector *detector);
void assert_fields(const struct detector *detector, const char *expected);

/* Both observe the situation now. */
double test_score(struct detector *detector, const struct situation *situation,
                  struct error *error);
struct learner_news test_correct(struct detector *detector, const struct situation *situation,
                                 uint64_t seq, enum label was);

/* The general engine's score. It also checks that the reasons add up to it. */
double engine_score(const struct frozen *model, const struct observation *observation,
                    const struct world *world);

/* In all the clauses that have a body. */
size_t program_rows(const struct detector *detector);

double test_gaussian(struct random *random);

#endif
