/* The latest WINDOW_ROWS examples, by column, in a ring. Example n is in slot n % WINDOW_ROWS. */
#ifndef LEARNER_WINDOW_WINDOW_H
#define LEARNER_WINDOW_WINDOW_H

#include <math.h>

#include "learner/window/column.h"
#include "situation/situation.h"

struct window_row {
    uint64_t seq; /* its place in the log */
    /* The log-odds that the program gave before it saw the label, plus later refinements. */
    float log_odds;
    float probability;
    float first_probability; /* before its label was seen */
    float weight;            /* in the error rates */
    uint8_t label;           /* as corrected */
    uint8_t first_label;     /* as first given; bets use only this */
    bool candidate_alarm, approved_alarm;
};

struct window {
    uint64_t seen;
    struct window_row *rows;
    VEC(struct column) columns;
    struct index names;
    VEC(uint32_t) habits;    /* by position in the latest situation: that field's column */
    uint64_t values_dropped; /* for want of a free column */
};

void window_init(struct window *window);
void window_free(struct window *window);

static inline size_t window_size(const struct window *window)
{
    return window->seen < WINDOW_ROWS ? (size_t)window->seen : WINDOW_ROWS;
}

static inline uint32_t window_slot(uint64_t example)
{
    return (uint32_t)(example % WINDOW_ROWS);
}

/* Examples since the last that had a value for the column. */
static inline uint64_t window_gap(const struct window *window, const struct column *column)
{
    return window->seen > column->last_known ? window->seen - column->last_known - 1 : 0;
}

/* NULL if there is none. Pointers to columns last until one is added. */
struct column *window_column(const struct window *window, const char *name);
/* Finds or adds it. */
struct column *window_add_column(struct window *window, const char *name);

/* Sets every column's reading from the situation, and changes nothing else. */
void window_read(struct window *window, const struct situation *situation);
/* Also stores it, over the oldest row, adding columns for new fields up to `max_fields`. */
struct window_row *window_append(struct window *window, const struct situation *situation,
                                 uint64_t seq, size_t max_fields);
/* NULL once the example has left the window. */
struct window_row *window_find(const struct window *window, uint64_t seq);
/* Beyond this a float probability is 1, and the row could no longer be surprised. */
static inline float row_log_odds_of(double log_odds)
{
    const float furthest = 14;
    return log_odds > furthest ? furthest : log_odds > -furthest ? (float)log_odds : -furthest;
}

static inline float row_probability_of(double log_odds)
{
    return 1 / (1 + expf(-row_log_odds_of(log_odds)));
}

static inline void window_set_log_odds(struct window_row *row, double log_odds)
{
    row->log_odds = row_log_odds_of(log_odds);
    row->probability = row_probability_of(log_odds);
}

/* Whether no row of the window has a value for the column. */
bool window_has_lost(const struct window *window, size_t column);
/* Vacates a column that no table uses. */
void window_retire(struct window *window, size_t column);

void window_archive(struct archive *archive, struct window *window);

#endif
