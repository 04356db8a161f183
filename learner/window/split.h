/* Splits of a column, by value, at a threshold or into steps, and the rows on each side. */
#ifndef LEARNER_WINDOW_SPLIT_H
#define LEARNER_WINDOW_SPLIT_H

#include "learner/window/window.h"

/* Outcomes of a threshold split. A split by value has the category's code as its outcome. */
enum { OUTCOME_LOW = CODE_FIRST, OUTCOME_HIGH };

struct split {
    uint32_t column;
    bool by_value;
    double threshold;
    const struct scale *scale; /* in place of the threshold, for a curve */
};

struct condition {
    struct split split;
    uint32_t outcome;
};

enum { CONTEXT_MAX_DEPTH = 64 };

/* A conjunction of conditions: the way from a table's root to one of its cells. */
struct context {
    size_t depth;
    struct condition conditions[CONTEXT_MAX_DEPTH];
};

static inline bool split_equal(struct split left, struct split right)
{
    return left.column == right.column && left.by_value == right.by_value &&
           left.threshold == right.threshold && left.scale == right.scale;
}

static inline uint32_t split_number(struct split split, double number)
{
    return CODE_FIRST + (split.scale != NULL ? scale_step(split.scale, number)
                                             : (uint32_t)(number > split.threshold));
}

/* On the situation at hand. */
static inline uint32_t split_reading(const struct window *window, struct split split)
{
    const struct reading *reading = &window->columns.items[split.column].reading;
    if (split.by_value || reading->value.kind != BLP_NUMBER) {
        return reading->value.kind == BLP_UNKNOWN ? CODE_UNKNOWN
               : split.by_value                   ? reading->code
                                                  : CODE_OTHER;
    }
    return split_number(split, reading->value.number);
}

/* On one row of the window. */
static inline uint32_t split_slot(const struct window *window, struct split split, uint32_t slot)
{
    const struct column *column = &window->columns.items[split.column];
    if (split.by_value) {
        return column->codes[slot];
    }
    uint32_t bin = column->bins[slot];
    uint32_t side = split_number(split, column->numbers[slot]);
    return bin < CODE_FIRST ? bin : side;
}

/* A split made ready for many rows of the window. A row's bin is an eighth the size of its number,
 * and tells the outcome unless a threshold lies inside it. */
struct splitter {
    const uint32_t *codes; /* NULL for a threshold */
    const uint8_t *bins;
    const double *numbers;
    struct split split;
    uint8_t of_bin[BIN_COUNT];
};

enum { OUTCOME_UNDECIDED = UINT8_MAX };

struct splitter splitter_for(const struct window *window, struct split split);

static inline uint32_t splitter_outcome(const struct splitter *splitter, uint32_t slot)
{
    if (splitter->codes != NULL) {
        return splitter->codes[slot];
    }
    uint32_t outcome = splitter->of_bin[splitter->bins[slot]];
    return __builtin_expect(outcome != OUTCOME_UNDECIDED, 1)
               ? outcome
               : split_number(splitter->split, splitter->numbers[slot]);
}

/* Every outcome of the split is below this. */
static inline size_t split_span(const struct window *window, struct split split)
{
    return split.by_value ? dictionary_span(&window->columns.items[split.column].dictionary)
                          : CODE_FIRST + (split.scale != NULL ? split.scale->steps : 2);
}

bool context_equal(const struct context *left, const struct context *right);

/* The slots of the window that meet the context, ascending. `slots` has room for all. Returns how
 * many. */
size_t window_select(const struct window *window, const struct context *context, uint32_t *slots);

/* A cell or a condition keeps its category's code alive. */
void outcome_hold(struct window *window, struct split split, uint32_t outcome);
void outcome_release(struct window *window, struct split split, uint32_t outcome);

/* Both check what they load against the window. An outcome that loads is held. */
bool split_archive(struct archive *archive, struct split *split, const struct window *window);
bool outcome_archive(struct archive *archive, uint32_t *outcome, struct split split,
                     struct window *window);

#endif
