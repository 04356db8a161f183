/* Tests on columns, and the rows of the window that pass them. */
#ifndef LEARNER_WINDOW_TEST_H
#define LEARNER_WINDOW_TEST_H

#include "learner/window/window.h"

/* Outcomes of a threshold test. A test by value has the category's code as its outcome. */
enum { OUTCOME_LOW = CODE_FIRST, OUTCOME_HIGH };

struct test {
    uint32_t column;
    bool by_value;
    double threshold;
    const struct scale *scale; /* in place of the threshold, for a curve */
};

struct condition {
    struct test test;
    uint32_t outcome;
};

enum { CONTEXT_MAX_DEPTH = 64 };

/* A conjunction of conditions: the way from a table's root to one of its cells. */
struct context {
    size_t depth;
    struct condition conditions[CONTEXT_MAX_DEPTH];
};

static inline bool test_equal(struct test left, struct test right)
{
    return left.column == right.column && left.by_value == right.by_value &&
           left.threshold == right.threshold && left.scale == right.scale;
}

/* On the situation at hand. */
static inline uint32_t test_reading(const struct window *window, struct test test)
{
    const struct reading *reading = &window->columns.items[test.column].reading;
    if (test.by_value || reading->value.kind != BLP_NUMBER) {
        return reading->value.kind == BLP_UNKNOWN ? CODE_UNKNOWN
               : test.by_value                    ? reading->code
                                                  : CODE_OTHER;
    }
    if (test.scale != NULL) {
        return CODE_FIRST + scale_step(test.scale, reading->value.number);
    }
    return reading->value.number > test.threshold ? OUTCOME_HIGH : OUTCOME_LOW;
}

/* A test made ready for many rows of the window. */
struct tester {
    const uint32_t *codes; /* NULL for a threshold */
    const uint8_t *bins;
    const double *numbers;
    double threshold;
    const struct scale *scale;
};

static inline struct tester tester_for(const struct window *window, struct test test)
{
    const struct column *column = &window->columns.items[test.column];
    return (struct tester){test.by_value ? column->codes : NULL, column->bins, column->numbers,
                           test.threshold, test.scale};
}

static inline uint32_t tester_outcome(const struct tester *tester, uint32_t slot)
{
    if (tester->codes != NULL) {
        return tester->codes[slot];
    }
    uint32_t bin = tester->bins[slot];
    double number = tester->numbers[slot];
    uint32_t side = CODE_FIRST + (tester->scale != NULL ? scale_step(tester->scale, number)
                                                        : (uint32_t)(number > tester->threshold));
    return bin < CODE_FIRST ? bin : side;
}

/* Every outcome of the test is below this. */
static inline size_t test_span(const struct window *window, struct test test)
{
    return test.by_value ? dictionary_span(&window->columns.items[test.column].dictionary)
                         : CODE_FIRST + (test.scale != NULL ? test.scale->steps : 2);
}

/* On one row of the window. */
static inline uint32_t test_slot(const struct window *window, struct test test, uint32_t slot)
{
    struct tester tester = tester_for(window, test);
    return tester_outcome(&tester, slot);
}

bool context_equal(const struct context *left, const struct context *right);

/* The slots of the window that meet the context, ascending. `slots` has room for all. Returns how
 * many. */
size_t window_select(const struct window *window, const struct context *context, uint32_t *slots);

/* A cell or a condition keeps its category's code alive. */
void outcome_hold(struct window *window, struct test test, uint32_t outcome);
void outcome_release(struct window *window, struct test test, uint32_t outcome);

/* Both check what they load against the window. An outcome that loads is held. */
bool test_archive(struct archive *archive, struct test *test, const struct window *window);
bool outcome_archive(struct archive *archive, uint32_t *outcome, struct test test,
                     struct window *window);

#endif
