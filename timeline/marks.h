/* Events in the order of their times, in bounded room. The latest each have a mark of their own.
 * Earlier ones share a mark with at most a quarter as many events as have come since, as in the
 * exponential histogram of Datar, Gionis, Indyk and Motwani. That goes by counts and never by the
 * clock, so a time that is years off cannot age the others. */
#ifndef TIMELINE_MARKS_H
#define TIMELINE_MARKS_H

#include <math.h>
#include <stdint.h>

#include "base/archive.h"

/* After the means come, if the marks are merged, four floats for each number, and then the codes.
 */
struct mark {
    double time_s; /* of its last event */
    float span_s;  /* back to its first */
    float events;
    double means[]; /* NaN for a number that none of them had */
};

/* Each is an array with a float for each number. */
enum mark_part { PART_COUNT, PART_SQUARES, PART_LOW, PART_HIGH, MARK_PARTS };

enum { CODE_NONE, CODE_MIXED };

/* Zero-initialise, and free `bytes`. */
struct mark_list {
    unsigned char *bytes;
    double last_s; /* of the event that was added last */
    uint16_t count, room;
    uint16_t numbers, codes;
    bool is_merged;
};

static inline size_t marks_stride(const struct mark_list *marks)
{
    return sizeof(struct mark) +
           marks->numbers * (sizeof(double) + (marks->is_merged ? MARK_PARTS * sizeof(float) : 0)) +
           (marks->codes + 1U) / 2 * sizeof(double);
}

static inline struct mark *marks_at(const struct mark_list *marks, size_t at)
{
    return (struct mark *)(marks->bytes + at * marks_stride(marks));
}

static inline float *mark_part(const struct mark_list *marks, const struct mark *mark,
                               enum mark_part part)
{
    return (float *)(mark->means + marks->numbers) + (size_t)part * marks->numbers;
}

static inline uint32_t *mark_codes(const struct mark_list *marks, const struct mark *mark)
{
    return (uint32_t *)mark_part(marks, mark, marks->is_merged ? MARK_PARTS : 0);
}

static inline double mark_number(const struct mark_list *marks, const struct mark *mark,
                                 size_t number)
{
    return number < marks->numbers ? mark->means[number] : NAN;
}

static inline uint32_t mark_code(const struct mark_list *marks, const struct mark *mark,
                                 size_t code)
{
    return code < marks->codes ? mark_codes(marks, mark)[code] : CODE_NONE;
}

/* The share of its events that came after that time, if they came evenly. */
static inline double mark_share_after(const struct mark *mark, double time_s)
{
    return mark->time_s <= time_s                 ? 0
           : mark->time_s - mark->span_s > time_s ? 1
                                                  : (mark->time_s - time_s) / mark->span_s;
}

/* One number's values in one mark or in several. */
struct summary {
    double count, mean, squares; /* about the mean */
    double low, high;
};

struct summary mark_summary(const struct mark_list *marks, const struct mark *mark, size_t number);
struct summary summary_of(double value);
struct summary summary_join(struct summary left, struct summary right);

/* What one event had, by slot. */
struct contents {
    double *numbers; /* NaN for none */
    uint32_t *codes;
    uint16_t number_count, code_count;
};

/* How many marks are not later than that. */
size_t marks_until(const struct mark_list *marks, double time_s);

/* It keeps at most `most` marks, and the latest third of that many events apart. */
enum { MOST_MARKS = 96 };
void marks_add(struct mark_list *marks, double time_s, const struct contents *contents,
               size_t most);

/* Takes out, as well as can be told, an event of that time whose only number had that value. */
void marks_withdraw(struct mark_list *marks, double time_s, double value);

void marks_clear_number(struct mark_list *marks, size_t number);

void marks_archive(struct archive *archive, struct mark_list *marks);

/* Whether a mark has that number alone, and the taking out of all such. */
bool marks_have_value(const struct mark_list *marks, double value);
void marks_clear_value(struct mark_list *marks, double value);

#endif
