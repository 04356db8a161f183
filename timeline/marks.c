#include "timeline/marks.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A mark may hold one part in so many of the events between it and the present. */
static const double PARTS = 4;

enum { MOST_SLOTS = 1024 };

struct summary summary_of(double value)
{
    return isnan(value) ? (struct summary){0, NAN, 0, INFINITY, -INFINITY}
                        : (struct summary){1, value, 0, value, value};
}

/* By the formula of Chan, Golub and LeVeque. */
struct summary summary_join(struct summary left, struct summary right)
{
    if (!(left.count > 0 && right.count > 0)) {
        return left.count > 0 ? left : right;
    }
    double count = left.count + right.count;
    double step = right.mean - left.mean;
    return (struct summary){count, left.mean + step * right.count / count,
                            left.squares + right.squares +
                                step * step * left.count * right.count / count,
                            left.low < right.low ? left.low : right.low,
                            left.high > right.high ? left.high : right.high};
}

struct summary mark_summary(const struct mark_list *marks, const struct mark *mark, size_t number)
{
    if (!marks->is_merged || number >= marks->numbers) {
        return summary_of(mark_number(marks, mark, number));
    }
    return (struct summary){mark_part(marks, mark, PART_COUNT)[number], mark->means[number],
                            mark_part(marks, mark, PART_SQUARES)[number],
                            mark_part(marks, mark, PART_LOW)[number],
                            mark_part(marks, mark, PART_HIGH)[number]};
}

static void set_summary(const struct mark_list *marks, struct mark *mark, size_t number,
                        struct summary summary)
{
    mark->means[number] = summary.mean;
    if (marks->is_merged) {
        mark_part(marks, mark, PART_COUNT)[number] = (float)summary.count;
        mark_part(marks, mark, PART_SQUARES)[number] = (float)summary.squares;
        mark_part(marks, mark, PART_LOW)[number] = (float)summary.low;
        mark_part(marks, mark, PART_HIGH)[number] = (float)summary.high;
    }
}

size_t marks_until(const struct mark_list *marks, double time_s)
{
    size_t count = marks->count;
    while (count > 0 && marks_at(marks, count - 1)->time_s > time_s) {
        count--;
    }
    return count;
}

/* Moves the marks to the layout and the room of `wanted`. */
static void lay_out(struct mark_list *marks, struct mark_list wanted)
{
    wanted.bytes = mem_alloc(wanted.room, marks_stride(&wanted));
    bool is_alike = wanted.numbers == marks->numbers && wanted.codes == marks->codes &&
                    wanted.is_merged == marks->is_merged;
    for (size_t at = 0; at < marks->count; at++) {
        const struct mark *old = marks_at(marks, at);
        struct mark *new =
            memcpy(marks_at(&wanted, at), old, is_alike ? marks_stride(marks) : sizeof *old);
        for (size_t number = 0; !is_alike && number < wanted.numbers; number++) {
            set_summary(&wanted, new, number, mark_summary(marks, old, number));
        }
        for (size_t code = 0; !is_alike && code < wanted.codes; code++) {
            mark_codes(&wanted, new)[code] = mark_code(marks, old, code);
        }
    }
    free(marks->bytes);
    *marks = wanted;
}

static void merge(const struct mark_list *marks, struct mark *earlier, const struct mark *later)
{
    earlier->span_s += (float)(later->time_s - earlier->time_s);
    earlier->time_s = later->time_s;
    earlier->events += later->events;
    for (size_t number = 0; number < marks->numbers; number++) {
        set_summary(
            marks, earlier, number,
            summary_join(mark_summary(marks, earlier, number), mark_summary(marks, later, number)));
    }
    uint32_t *codes = mark_codes(marks, earlier);
    for (size_t code = 0; code < marks->codes; code++) {
        uint32_t other = mark_codes(marks, later)[code];
        codes[code] = codes[code] == CODE_NONE                     ? other
                      : other == CODE_NONE || other == codes[code] ? codes[code]
                                                                   : CODE_MIXED;
    }
}

/* The present may be at this event, at the one before or at the end, since any may have a wrong
 * time. */
static void thin(struct mark_list *marks, double time_s, double apart, double parts)
{
    double before[MOST_MARKS + 1] = {0};
    for (size_t at = 0; at < marks->count; at++) {
        before[at + 1] = before[at] + marks_at(marks, at)->events;
    }
    const double presents[] = {before[marks_until(marks, time_s)],
                               before[marks_until(marks, marks->last_s)], before[marks->count]};
    size_t kept = 1;
    for (size_t at = 1, first = 0; at < marks->count; at++) {
        double depth = INFINITY;
        for (size_t i = 0; i < COUNT_OF(presents); i++) {
            depth = fmin(depth,
                         fmax(0, fmax(presents[i] - before[at + 1], before[first] - presents[i])));
        }
        if (depth >= apart && (before[at + 1] - before[first]) * parts <= depth) {
            merge(marks, marks_at(marks, kept - 1), marks_at(marks, at));
        } else {
            memmove(marks_at(marks, kept++), marks_at(marks, at), marks_stride(marks));
            first = at;
        }
    }
    marks->count = (uint16_t)kept;
}

static void make_room(struct mark_list *marks, double time_s, const struct contents *contents,
                      size_t most)
{
    struct mark_list wanted = *marks;
    wanted.numbers =
        contents->number_count > marks->numbers ? contents->number_count : marks->numbers;
    wanted.codes = contents->code_count > marks->codes ? contents->code_count : marks->codes;
    wanted.is_merged = marks->is_merged || marks->count >= most;
    if (marks->count == marks->room && marks->room < most) {
        size_t room = marks->room + 1U + marks->room / 4U;
        wanted.room = (uint16_t)(room < most ? room : most);
    }
    if (wanted.room != marks->room || wanted.numbers != marks->numbers ||
        wanted.codes != marks->codes || wanted.is_merged != marks->is_merged) {
        lay_out(marks, wanted);
    }
    bool is_full = marks->count >= most;
    for (unsigned round = 0; is_full && marks->count > most - most / 8; round++) {
        double looseness = pow(1.5, round);
        thin(marks, time_s, round < 2 ? (double)most / 3 : (double)most / 3 / looseness,
             PARTS / looseness);
    }
}

void marks_add(struct mark_list *marks, double time_s, const struct contents *contents, size_t most)
{
    make_room(marks, time_s, contents, most);
    size_t at = marks_until(marks, time_s);
    struct mark *mark = marks_at(marks, at);
    memmove(marks_at(marks, at + 1), mark, (marks->count++ - at) * marks_stride(marks));
    *mark = (struct mark){time_s, 0, 1};
    for (size_t number = 0; number < marks->numbers; number++) {
        set_summary(marks, mark, number,
                    summary_of(number < contents->number_count ? contents->numbers[number] : NAN));
    }
    for (size_t code = 0; code < marks->codes; code++) {
        mark_codes(marks, mark)[code] =
            code < contents->code_count ? contents->codes[code] : CODE_NONE;
    }
    marks->last_s = time_s;
}

void marks_withdraw(struct mark_list *marks, double time_s, double value)
{
    for (size_t at = 0; at < marks->count; at++) {
        struct mark *mark = marks_at(marks, at);
        struct summary summary = mark_summary(marks, mark, 0);
        double mean = (summary.mean * summary.count - value) / fmax(1, summary.count - 1);
        if (mark->time_s < time_s || !(value >= summary.low && value <= summary.high)) {
            continue;
        }
        if (mark->time_s - mark->span_s * 1.001 > time_s) {
            return;
        }
        if (summary.count > 1) {
            summary.mean = fmax(summary.low, fmin(summary.high, mean));
            mark->events = (float)--summary.count;
            set_summary(marks, mark, 0, summary);
        } else {
            memmove(mark, marks_at(marks, at + 1), (--marks->count - at) * marks_stride(marks));
        }
        return;
    }
}

void marks_clear_number(struct mark_list *marks, size_t number)
{
    for (size_t at = 0; number < marks->numbers && at < marks->count; at++) {
        set_summary(marks, marks_at(marks, at), number, summary_of(NAN));
    }
}

bool marks_have_value(const struct mark_list *marks, double value)
{
    bool have = false;
    for (size_t i = 0; !have && i < (size_t)marks->count * marks->numbers; i++) {
        have = marks_at(marks, i / marks->numbers)->means[i % marks->numbers] == value;
    }
    return have;
}

void marks_clear_value(struct mark_list *marks, double value)
{
    for (size_t i = 0; i < (size_t)marks->count * marks->numbers; i++) {
        struct mark *mark = marks_at(marks, i / marks->numbers);
        if (mark->means[i % marks->numbers] == value) {
            set_summary(marks, mark, i % marks->numbers, summary_of(NAN));
        }
    }
}

void marks_archive(struct archive *archive, struct mark_list *marks)
{
    struct mark_list copy = *marks; /* another thread may be reading the original */
    archive_double(archive, &copy.last_s);
    copy.room = (uint16_t)archive_small(archive, copy.room, MOST_MARKS);
    copy.count = (uint16_t)archive_small(archive, copy.count, copy.room);
    copy.numbers = (uint16_t)archive_small(archive, copy.numbers, MOST_SLOTS);
    copy.codes = (uint16_t)archive_small(archive, copy.codes, MOST_SLOTS);
    archive_bool(archive, &copy.is_merged);
    if (archive_loading(archive)) {
        copy.bytes = mem_alloc(copy.room, marks_stride(&copy));
        *marks = copy;
    }
    archive_array(archive, copy.bytes, copy.count, marks_stride(&copy));
    for (size_t at = 0; archive_loading(archive) && at < copy.count; at++) {
        const struct mark *mark = marks_at(&copy, at);
        archive_require(archive,
                        isfinite(mark->time_s) && mark->events >= 1 && mark->events < 1e18F);
    }
}
