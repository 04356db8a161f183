#include "learner/window/split.h"

bool context_equal(const struct context *left, const struct context *right)
{
    bool equal = left->depth == right->depth;
    for (size_t i = 0; equal && i < left->depth; i++) {
        equal = split_equal(left->conditions[i].split, right->conditions[i].split) &&
                left->conditions[i].outcome == right->conditions[i].outcome;
    }
    return equal;
}

struct splitter splitter_for(const struct window *window, struct split split)
{
    const struct column *column = &window->columns.items[split.column];
    struct splitter splitter = {split.by_value ? column->codes : NULL,
                                column->bins,
                                column->numbers,
                                split,
                                {CODE_UNKNOWN, CODE_OTHER}};
    if (split.by_value) {
        return splitter;
    }
    const double *edges = split.scale != NULL ? split.scale->edges : &split.threshold;
    size_t count = split.scale != NULL ? split.scale->steps - 1 : 1;
    uint8_t *of_rank = splitter.of_bin + CODE_FIRST;
    size_t next = 0;
    for (size_t step = 0; step < count; step++) {
        size_t rank = cuts_rank(&column->cuts, edges[step]);
        if (rank >= next) {
            memset(of_rank + next, CODE_FIRST + (int)step, rank + 1 - next);
            next = rank + 1;
        }
        if (column->cuts.at[rank] != edges[step]) {
            of_rank[rank] = OUTCOME_UNDECIDED;
        }
    }
    memset(of_rank + next, CODE_FIRST + (int)count, CUTS_MAX + 1 - next);
    return splitter;
}

/* Loops over whole columns, which the compiler turns into vector instructions. Rows in an
 * undecided bin are left in. */
static void strike_out(const struct splitter *splitter, uint32_t wanted, size_t count,
                       uint8_t *restrict marks)
{
    const uint32_t *codes = splitter->codes;
    if (codes != NULL) {
        for (size_t slot = 0; slot < count; slot++) {
            marks[slot] &= codes[slot] == wanted;
        }
        return;
    }
    uint8_t first = BIN_COUNT;
    uint8_t last = 0;
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        if (splitter->of_bin[bin] == wanted ||
            (splitter->of_bin[bin] == OUTCOME_UNDECIDED && wanted >= CODE_FIRST)) {
            last = (uint8_t)bin;
            first = last < first ? last : first;
        }
    }
    const uint8_t *bins = splitter->bins;
    for (size_t slot = 0; slot < count; slot++) {
        marks[slot] &= (uint8_t)((bins[slot] >= first) & (bins[slot] <= last));
    }
}

static size_t keep_outcome(const struct splitter *splitter, uint32_t wanted, uint32_t *slots,
                           size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        slots[kept] = slots[i];
        kept += splitter_outcome(splitter, slots[i]) == wanted;
    }
    return kept;
}

size_t window_select(const struct window *window, const struct context *context, uint32_t *slots)
{
    size_t size = window_size(window);
    uint8_t *meets = memset(mem_alloc_unzeroed(size), 1, size);
    for (size_t level = 0; level < context->depth; level++) {
        struct splitter splitter = splitter_for(window, context->conditions[level].split);
        strike_out(&splitter, context->conditions[level].outcome, size, meets);
    }
    size_t count = 0;
    for (const uint8_t *at = meets; (at = memchr(at, 1, size - (size_t)(at - meets))) != NULL;) {
        for (; at < meets + size && *at == 1; at++) {
            slots[count++] = (uint32_t)(at - meets);
        }
    }
    free(meets);
    for (size_t level = 0; level < context->depth; level++) {
        struct splitter splitter = splitter_for(window, context->conditions[level].split);
        if (memchr(splitter.of_bin, OUTCOME_UNDECIDED, BIN_COUNT) != NULL) {
            count = keep_outcome(&splitter, context->conditions[level].outcome, slots, count);
        }
    }
    return count;
}

void outcome_hold(struct window *window, struct split split, uint32_t outcome)
{
    if (split.by_value) {
        dictionary_hold(&window->columns.items[split.column].dictionary, outcome);
    }
}

void outcome_release(struct window *window, struct split split, uint32_t outcome)
{
    if (split.by_value) {
        dictionary_release(&window->columns.items[split.column].dictionary, outcome);
    }
}

bool split_archive(struct archive *archive, struct split *split, const struct window *window)
{
    archive_u32(archive, &split->column);
    archive_bool(archive, &split->by_value);
    archive_double(archive, &split->threshold);
    if (!archive_require(archive, split->column < window->columns.count)) {
        return false;
    }
    const struct column *column = &window->columns.items[split->column];
    return archive_require(archive, isfinite(split->threshold)) &&
           archive_require(archive, split->by_value ? column->codes != NULL : column->bins != NULL);
}

bool outcome_archive(struct archive *archive, uint32_t *outcome, struct split split,
                     struct window *window)
{
    archive_u32(archive, outcome);
    const struct dictionary *dictionary = &window->columns.items[split.column].dictionary;
    bool possible = split.by_value ? dictionary_has(dictionary, *outcome)
                                   : *outcome < split_span(window, split);
    if (!archive_require(archive, possible && *outcome != CODE_OTHER)) {
        return false;
    }
    if (archive_loading(archive)) {
        outcome_hold(window, split, *outcome);
    }
    return true;
}
