/* The latest WINDOW_ROWS examples, by column, in a ring. */
#ifndef LEARNER_WINDOW_WINDOW_H
#define LEARNER_WINDOW_WINDOW_H

#include <math.h>

#include "features/feature.h"
#include "learner/settings/log_odds.h"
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

/* Examples `start` up to `end`. */
struct stretch {
    uint64_t start, end;
};

struct window {
    uint64_t seen;
    uint64_t first; /* the example in slot 0: not 0 if the rows were once lost */
    uint64_t last_seq;
    uint64_t examples, anomalies; /* ever seen, whose label stands */
    struct window_row *rows;
    VEC(struct column) columns;
    struct index features;
    size_t derived;           /* columns that are not plain fields */
    VEC(uint32_t) last_order; /* by position in the latest situation: that field's column */
    uint64_t values_dropped;  /* for want of a free column */
};

void window_init(struct window *window);
void window_free(struct window *window);

static inline size_t window_size(const struct window *window)
{
    return window->seen - window->first < WINDOW_ROWS ? (size_t)(window->seen - window->first)
                                                      : WINDOW_ROWS;
}

static inline uint32_t window_slot(const struct window *window, uint64_t example)
{
    return (uint32_t)((example - window->first) % WINDOW_ROWS);
}

/* Whether it has too few rows, since they were lost, to overrule what the tables learned before. */
static inline bool window_is_refilling(const struct window *window)
{
    return window_size(window) < window->first && window_size(window) < WINDOW_ROWS / 4;
}

/* Examples since the last that had a value for the column. */
static inline uint64_t window_gap(const struct window *window, const struct column *column)
{
    return window->seen > column->last_known ? window->seen - column->last_known - 1 : 0;
}

#define NO_COLUMN UINT32_MAX

uint32_t window_find_column(const struct window *window, struct feature_text text);

/* Finds or adds its column, and takes over the feature. Pointers to columns last until then. */
uint32_t window_add_column(struct window *window, struct feature *feature);

/* Gives each column the situation's top-level field for its reading, or unknown. */
void window_read_fields(struct window *window, const struct situation *situation);

/* The same, with new columns for new fields that the background allows, up to `max_fields`. */
void window_add_fields(struct window *window, const struct situation *situation,
                       const struct background *background, size_t max_fields);

/* Finds the readings' codes, and changes nothing else. */
void window_look_up(struct window *window);

/* Stores the readings over the oldest row. */
struct window_row *window_append(struct window *window, enum label label, uint64_t seq);
/* Counts a corrected label, and returns its row, or NULL once that has left the window. */
struct window_row *window_relabel(struct window *window, uint64_t seq, enum label label,
                                  enum label was);
static inline float row_log_odds_of(double log_odds)
{
    return (float)log_odds_within(log_odds, FURTHEST_LEARNED);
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

/* Chooses the cuts that are stale again, or only those of columns that have none. */
void window_recut(struct window *window, bool only_new);

/* Whether no row of the window has a value for the column. */
bool window_has_lost(const struct window *window, size_t column);
/* Vacates a column that no table uses. */
void window_retire(struct window *window, size_t column);

/* The columns with their dictionaries, which tables refer to; and then, apart, the rows. */
void window_archive_columns(struct archive *archive, struct window *window,
                            const struct background *background);
void window_archive_rows(struct archive *archive, struct window *window);

#endif
