/* The best way to divide some points in two by one column: those that match a pattern, and the
 * rest. */
#ifndef LEARNER_FIT_SPLIT_H
#define LEARNER_FIT_SPLIT_H

#include "blp/table.h"
#include "learner/fit/sample.h"

enum { MOST_AMONG = 24, MOST_IN_REST = 4 };

struct split {
    uint32_t column;
    enum { SPLIT_NONE, SPLIT_AT_MOST, SPLIT_ABOVE, SPLIT_AMONG } kind;
    double threshold;
    uint16_t among[MOST_AMONG], rest[MOST_IN_REST]; /* cells */
    uint8_t among_count, rest_count;
    /* The rest were all numbers or are all listed, and so have a pattern too. */
    bool rest_is_known;
    struct tally yes, no;
    double gain; /* nats, roughly */
    double cost; /* nats to say which split it is */
};

/* `cells` is the column's histogram. `inflation` is the column's, and scales the cost. */
struct split split_find(const histogram *cells, const struct column *values, uint32_t column,
                        double inflation);

/* In the middle of its numbers, or around its commonest value, whatever the gain. */
struct split split_in_half(const histogram *cells, const struct window *window, uint32_t column);

/* Moves a threshold from between two bins to the best place near it. */
void split_sharpen(struct split *split, const struct window *window, const struct point *points,
                   size_t count);

static inline bool split_matches(const struct split *split, const struct column *column,
                                 uint32_t slot)
{
    uint16_t cell = column->cells[slot];
    if (split->kind != SPLIT_AMONG) {
        return cell_is_number(cell) &&
               (column->numbers[slot] > split->threshold) == (split->kind == SPLIT_ABOVE);
    }
    bool among = false;
    for (size_t i = 0; i < split->among_count; i++) {
        among |= split->among[i] == cell;
    }
    return among;
}

/* Marks the cells that match, and returns the one that the threshold lies in, if any. */
uint32_t split_sides(const struct split *split, const struct column *column, bool *sides);

/* Narrows the column's pattern to one side. It borrows from the window and the arena. */
void split_narrow(const struct split *split, bool yes, const struct window *window,
                  struct blp_pattern *pattern, struct arena *arena);

/* The pattern for some cells that are not numbers, in the order of their names. */
struct blp_pattern pattern_of_cells(const struct column *column, const uint16_t *cells,
                                    size_t count, struct arena *arena);

#endif
