#include "learner/window/test.h"

bool context_equal(const struct context *left, const struct context *right)
{
    bool equal = left->depth == right->depth;
    for (size_t i = 0; equal && i < left->depth; i++) {
        equal = test_equal(left->conditions[i].test, right->conditions[i].test) &&
                left->conditions[i].outcome == right->conditions[i].outcome;
    }
    return equal;
}

/* A loop over whole columns, which the compiler turns into vector instructions. */
static void strike_out(struct tester tester, uint32_t wanted, size_t count, uint8_t *restrict meets)
{
    if (tester.codes != NULL) {
        for (size_t slot = 0; slot < count; slot++) {
            meets[slot] &= tester.codes[slot] == wanted;
        }
        return;
    }
    uint8_t high = wanted == OUTCOME_HIGH;
    for (size_t slot = 0; wanted >= CODE_FIRST && slot < count; slot++) {
        meets[slot] &= (uint8_t)((tester.bins[slot] >= CODE_FIRST) &
                                 ((tester.numbers[slot] > tester.threshold) == high));
    }
    for (size_t slot = 0; wanted < CODE_FIRST && slot < count; slot++) {
        meets[slot] &= tester.bins[slot] == wanted;
    }
}

size_t window_select(const struct window *window, const struct context *context, uint32_t *slots)
{
    size_t size = window_size(window);
    uint8_t *meets = memset(mem_alloc_unzeroed(size), 1, size);
    for (size_t level = 0; level < context->depth; level++) {
        strike_out(tester_for(window, context->conditions[level].test),
                   context->conditions[level].outcome, size, meets);
    }
    size_t count = 0;
    for (const uint8_t *at = meets; (at = memchr(at, 1, size - (size_t)(at - meets))) != NULL;) {
        for (; at < meets + size && *at == 1; at++) {
            slots[count++] = (uint32_t)(at - meets);
        }
    }
    free(meets);
    return count;
}

void outcome_hold(struct window *window, struct test test, uint32_t outcome)
{
    if (test.by_value) {
        dictionary_hold(&window->columns.items[test.column].dictionary, outcome);
    }
}

void outcome_release(struct window *window, struct test test, uint32_t outcome)
{
    if (test.by_value) {
        dictionary_release(&window->columns.items[test.column].dictionary, outcome);
    }
}

bool test_archive(struct archive *archive, struct test *test, const struct window *window)
{
    archive_u32(archive, &test->column);
    archive_bool(archive, &test->by_value);
    archive_double(archive, &test->threshold);
    if (!archive_require(archive, test->column < window->columns.count)) {
        return false;
    }
    const struct column *column = &window->columns.items[test->column];
    return archive_require(archive, isfinite(test->threshold)) &&
           archive_require(archive, test->by_value ? column->codes != NULL : column->bins != NULL);
}

bool outcome_archive(struct archive *archive, uint32_t *outcome, struct test test,
                     struct window *window)
{
    archive_u32(archive, outcome);
    const struct dictionary *dictionary = &window->columns.items[test.column].dictionary;
    bool possible =
        test.by_value ? dictionary_has(dictionary, *outcome) : *outcome < test_span(window, test);
    if (!archive_require(archive, possible && *outcome != CODE_OTHER)) {
        return false;
    }
    if (archive_loading(archive)) {
        outcome_hold(window, test, *outcome);
    }
    return true;
}
