/* Tests on columns, and the rows of the window that pass them. */
#ifndef LEARNER_WINDOW_SPLIT_H
#define LEARNER_WINDOW_SPLIT_H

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

static inline uint32_t test_number(struct test test, double number)
{
    return CODE_FIRST + (test.scale != NULL ? scale_step(test.scale, number)
                                            : (uint32_t)(number > test.threshold));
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
    return test_number(test, reading->value.number);
}

/* On one row of the window. */
static inline uint32_t test_slot(const struct window *window, struct test test, uint32_t slot)
{
    const struct column *column = &window->columns.items[test.column];
    if (test.by_value) {
        return column->codes[slot];
    }
    uint32_t bin = column->bins[slot];
    uint32_t side = test_number(test, column->numbers[slot]);
    return bin < CODE_FIRST ? bin : side;
}

/* A test made ready for many rows of the window. A row's bin is an eighth the size of its number,
 * and tells the outcome unless a threshold lies inside it. */
struct tester {
    const uint32_t *codes; /* NULL for a threshold */
    const uint8_t *bins;
    const double *numbers;
    struct test test;
    uint8_t of_bin[BIN_COUNT];
};

enum { OUTCOME_UNDECIDED = UINT8_MAX };

struct tester tester_for(const struct window *window, struct test test);

static inline uint32_t tester_outcome(const struct tester *tester, uint32_t slot)
{
    if (tester->codes != NULL) {
        return tester->codes[slot];
    }
    uint32_t outcome = tester->of_bin[tester->bins[slot]];
    return __builtin_expect(outcome != OUTCOME_UNDECIDED, 1)
               ? outcome
               : test_number(tester->test, tester->numbers[slot]);
}

/* Every outcome of the test is below this. */
static inline size_t test_span(const struct window *window, struct test test)
{
    return test.by_value ? dictionary_span(&window->columns.items[test.column].dictionary)
                         : CODE_FIRST + (test.scale != NULL ? test.scale->steps : 2);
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
