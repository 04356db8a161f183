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
#include "learner/learner.h"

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
struct learner *test_learner(const char *assignments);

/* The situation of a JSON object, formatted as by printf. It is valid until the next call. */
__attribute__((format(printf, 1, 2))) struct situation test_situation(const char *format, ...);
/* Teaches the next example. */
struct learner_news teach(struct learner *learner, struct situation situation, bool anomaly);

/* The caller frees these. */
char *program_text(const struct learner *learner);
/* Sorted, and separated by spaces. */
char *program_fields(const struct learner *learner);
bool has_curve(const struct learner *learner, const char *field);
void assert_fields(const struct learner *learner, const char *expected);

#endif
