/* The examples that are learned from, by column. The latest WINDOW_ROWS are in a ring. A sample of
 * those that leave it goes into a second ring, so that rare anomalies are remembered for longer. */
#ifndef LEARNER_WINDOW_WINDOW_H
#define LEARNER_WINDOW_WINDOW_H

#include "base/hash.h"
#include "learner/window/column.h"
#include "learner/window/members.h"
#include "learner/window/waiting.h"
#include "situation/situation.h"
#include <math.h>

struct window_row {
    uint64_t seq;      /* its place in the log */
    uint64_t example;  /* how many were learned before it */
    uint64_t position; /* its place in the stream */
    float offset;      /* what an expert's kept clauses add to its log-odds */
    /* From before its label was seen, and without the latest labels: its score, and how far the
     * tables moved its log-odds before calibration. */
    float first_probability, first_effect;
    float taint;  /* from 0 to 1: how far those came of labels that have been corrected since */
    float weight; /* in the error rates */
    uint64_t picked_for; /* its novelty's subjects, if it was picked as novel */
    uint8_t label;       /* as corrected */
    bool biased;         /* it came while only alarms were being labelled */
    bool candidate_alarm, approved_alarm;
};

static inline bool row_is_novel_anomaly(const struct window_row *row)
{
    return row->picked_for != 0 && row->label == LABEL_ANOMALY;
}

struct window {
    uint64_t seen;
    uint64_t first; /* the example in slot 0: not 0 if the rows were once lost */
    uint64_t kept;  /* rows that have gone into the second ring */
    uint64_t last_seq;
    uint64_t examples, anomalies; /* ever seen, whose label stands */
    struct window_row *rows;      /* by slot */
    VEC(struct column) columns;
    struct index features;
    size_t linked, measures;   /* columns that follow links, and that are measures */
    size_t latest, statistics; /* of the latter, those of the latest labels and those of time */
    VEC(uint32_t) last_order;  /* by position in the latest situation: that field's column */
    struct waiting waiting;
    member_tables members;
    uint64_t values_dropped; /* for want of a free column */
};

void window_init(struct window *window);
void window_free(struct window *window);

/* The rows of the first ring, and the slots in use in both. */
static inline size_t window_size(const struct window *window)
{
    return window->seen - window->first < WINDOW_ROWS ? (size_t)(window->seen - window->first)
                                                      : WINDOW_ROWS;
}

static inline size_t window_slots(const struct window *window)
{
    return window_size(window) + (window->kept < KEPT_ROWS ? (size_t)window->kept : KEPT_ROWS);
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

/* The chance with which a row is worth keeping, by how much its label surprised. */
float window_interest(const struct window *window, const struct window_row *row);

/* A draw from 0 to 1 that the row always gets. */
static inline float row_luck(const struct window_row *row)
{
    return (float)(hash_mix(row->example + 1) >> 40) * 0x1p-24F;
}

typedef VEC(uint32_t) slot_list;

/* The slots that have a label, in the order of the stream. */
void window_order(const struct window *window, slot_list *order);

#define NO_COLUMN UINT32_MAX

uint32_t window_find_column(const struct window *window, struct feature_text text);

/* The column with the value of a field, which may be nested. */
uint32_t window_find_field(const struct window *window, const char *field);

/* Finds or adds its column, and takes over the feature. Pointers to columns last until then. */
uint32_t window_add_column(struct window *window, struct feature *feature);

/* Gives each column the situation's top-level field for its reading, or unknown. */
void window_read_fields(struct window *window, const struct situation *situation);

/* The same, with new columns for new fields that the background allows, up to `max_fields`. */
void window_add_fields(struct window *window, const struct situation *situation,
                       const struct background *background, size_t max_fields);

/* Stores the readings over the oldest row. */
struct window_row *window_append(struct window *window, enum label label, uint64_t seq,
                                 uint64_t position);

/* Counts a corrected label, and returns its row, or NULL once that has left the window. */
struct window_row *window_relabel(struct window *window, uint64_t seq, enum label label,
                                  enum label was);

/* Whether no row of the window has a value for the column. */
bool window_has_lost(const struct window *window, size_t column);

/* Vacates a column that no table uses. */
void window_retire(struct window *window, size_t column);

void window_recut(struct window *window);

/* The columns, which tables refer to; and then, apart, the rows. */
void window_archive_columns(struct archive *archive, struct window *window,
                            const struct background *background);
void window_archive_rows(struct archive *archive, struct window *window);

/* After the rows. */
void window_archive_picks(struct archive *archive, struct window *window);

#endif
