#include "timeline/answer.h"

#include <string.h>

/* A usual level needs so many earlier values. */
enum { FEWEST_USUAL = 3 };

/* A count without end would be a clock. */
enum { MOST_MEETINGS = 20 };

/* In standard deviations, a step away from values that were all the same. */
static const double FURTHEST_DEVIATION = 1000;

static const double DAY_S = 86400;

struct answerer answerer_open(const struct event *event, const struct member *member,
                              const struct timeline *timeline, const struct slots *slots,
                              const neighbours *fixes, struct arena *arena)
{
    static const struct timeline EMPTY;
    timeline = timeline != NULL ? timeline : &EMPTY;
    struct answerer answerer = {
        event, timeline, slots, fixes, member->id, arena, .time_s = event_time_in(event, timeline)};
    answerer.end = marks_until(&timeline->marks, answerer.time_s);
    answerer.end -= event->is_repeat && answerer.end > 0 &&
                    marks_at(&timeline->marks, answerer.end - 1)->events == 1;
    answerer.counted.window_s = answerer.summed.window_s = NAN;
    size_t width = timeline->marks.numbers;
    double *all = arena_alloc(arena, 6 * width, sizeof *all);
    answerer.sums = (struct sums){
        all, all + width, all + 2 * width, all + 3 * width, all + 4 * width, all + 5 * width};
    return answerer;
}

static double own_number(const struct answerer *answerer, int slot)
{
    const struct contents *contents = &answerer->event->contents;
    return slot != NO_SLOT && slot < contents->number_count ? contents->numbers[slot] : NAN;
}

static uint32_t own_code(const struct answerer *answerer, int slot)
{
    return slot != NO_SLOT ? answerer->event->contents.codes[slot] : CODE_NONE;
}

static const struct mark *mark_of(const struct answerer *answerer, size_t at)
{
    return marks_at(&answerer->timeline->marks, at);
}

/* Of the mark before that one, the share that is in the window. */
static double share_before(const struct answerer *answerer, size_t at, double window_s)
{
    return at > 0 ? mark_share_after(mark_of(answerer, at - 1), answerer->time_s - window_s) : 0;
}

static double count_in(struct answerer *answerer, double window_s)
{
    struct reach *reach = &answerer->counted;
    if (!(window_s >= reach->window_s)) {
        reach->first = answerer->end;
        answerer->events = 1;
    }
    reach->window_s = window_s;
    double share = 0;
    while ((share = share_before(answerer, reach->first, window_s)) == 1) {
        answerer->events += mark_of(answerer, --reach->first)->events;
    }
    return answerer->events +
           (share > 0 ? rint(share * mark_of(answerer, reach->first - 1)->events) : 0);
}

static void add_apart(const double *restrict means, const double *restrict origins,
                      double *restrict counts, size_t width)
{
    double *totals = counts + width;
    double *squares = counts + 2 * width;
    double *lows = counts + 3 * width;
    double *highs = counts + 4 * width;
    for (size_t i = 0; i < width; i++) {
        bool known = means[i] == means[i];
        double step = known ? means[i] - origins[i] : 0;
        counts[i] += known ? 1 : 0;
        totals[i] += step;
        squares[i] += step * step;
        lows[i] = means[i] < lows[i] ? means[i] : lows[i];
        highs[i] = means[i] > highs[i] ? means[i] : highs[i];
    }
}

static void add_merged(const struct mark_list *marks, const struct mark *mark,
                       const struct sums *sums)
{
    const float *counts = mark_part(marks, mark, PART_COUNT);
    const float *squares = mark_part(marks, mark, PART_SQUARES);
    const float *lows = mark_part(marks, mark, PART_LOW);
    const float *highs = mark_part(marks, mark, PART_HIGH);
    for (size_t i = 0; i < marks->numbers; i++) {
        double step = counts[i] > 0 ? mark->means[i] - sums->origins[i] : 0;
        sums->counts[i] += counts[i];
        sums->totals[i] += counts[i] * step;
        sums->squares[i] += squares[i] + counts[i] * step * step;
        sums->lows[i] = lows[i] < sums->lows[i] ? lows[i] : sums->lows[i];
        sums->highs[i] = highs[i] > sums->highs[i] ? highs[i] : sums->highs[i];
    }
}

/* For all the numbers at once, since that is how they lie in memory. */
static void sum_up(struct answerer *answerer, double window_s)
{
    const struct mark_list *marks = &answerer->timeline->marks;
    const struct sums *sums = &answerer->sums;
    struct reach *reach = &answerer->summed;
    if (!(window_s >= reach->window_s)) {
        reach->first = answerer->end;
        for (size_t i = 0; i < marks->numbers; i++) {
            double own = own_number(answerer, (int)i);
            sums->origins[i] = isnan(own) ? 0 : own;
            sums->counts[i] = sums->totals[i] = sums->squares[i] = 0;
            sums->lows[i] = INFINITY;
            sums->highs[i] = -INFINITY;
        }
    }
    reach->window_s = window_s;
    while (share_before(answerer, reach->first, window_s) == 1) {
        const struct mark *mark = mark_of(answerer, --reach->first);
        if (mark->events == 1) {
            add_apart(mark->means, sums->origins, sums->counts, marks->numbers);
        } else {
            add_merged(marks, mark, sums);
        }
    }
}

struct summary answer_summary(struct answerer *answerer, int slot, double window_s)
{
    const struct mark_list *marks = &answerer->timeline->marks;
    if (slot == NO_SLOT || slot >= marks->numbers) {
        return summary_of(NAN);
    }
    if (window_s != answerer->summed.window_s) {
        sum_up(answerer, window_s);
    }
    const struct sums *sums = &answerer->sums;
    double shift = sums->totals[slot] / sums->counts[slot];
    double squares = sums->squares[slot] - shift * sums->totals[slot];
    struct summary whole = {sums->counts[slot], sums->origins[slot] + shift,
                            squares > 0 ? squares : 0, sums->lows[slot], sums->highs[slot]};
    double share = share_before(answerer, answerer->summed.first, window_s);
    if (share == 0) {
        return whole;
    }
    struct summary edge =
        mark_summary(marks, mark_of(answerer, answerer->summed.first - 1), (size_t)slot);
    edge.count *= share;
    edge.squares *= share;
    return summary_join(whole, edge);
}

static double of_window(struct answerer *answerer, const struct question *question)
{
    double own = own_number(answerer, question->number);
    struct summary past = answer_summary(answerer, question->number, question->is.window_s);
    if (question->is.kind == STAT_RELATIVE) {
        return past.count > 0 && past.mean > 0 ? own / past.mean : NAN;
    }
    if (question->is.kind == STAT_DEVIATION) {
        double step = own - past.mean;
        double least = fabs(step) / FURTHEST_DEVIATION + 1e-9 * fabs(past.mean) + 1e-300;
        double spread = past.count >= FEWEST_USUAL ? sqrt(past.squares / (past.count - 1)) : NAN;
        return step / (spread < least ? least : spread);
    }
    struct summary all = summary_join(past, summary_of(own));
    switch (question->is.kind) {
    case STAT_SUM:
        return all.count > 0 ? all.count * all.mean : 0;
    case STAT_MEAN:
        return all.count > 0 ? all.mean : NAN;
    case STAT_SPREAD:
        return all.count >= 2 ? sqrt(all.squares / (all.count - 1)) : NAN;
    default:
        return all.count > 0 ? (question->is.kind == STAT_LOWEST ? all.low : all.high) : NAN;
    }
}

static double seconds_since(const struct answerer *answerer, double then_s)
{
    double seconds = answerer->event->time_s - then_s;
    return seconds >= 0 && seconds < -NO_TIME_S / 2 ? seconds : NAN;
}

/* Whether a mark says anything of the field, and whether it had only the event's value. */
static bool has_field(const struct answerer *answerer, const struct mark *mark,
                      const struct question *question, bool as_code, bool *is_same)
{
    const struct mark_list *marks = &answerer->timeline->marks;
    if (as_code) {
        uint32_t code = mark_code(marks, mark, (size_t)question->code);
        *is_same = code == own_code(answerer, question->code);
        return code != CODE_NONE;
    }
    struct summary summary = mark_summary(marks, mark, (size_t)question->number);
    *is_same =
        summary.low == summary.high && summary.mean == own_number(answerer, question->number);
    return summary.count > 0;
}

static double of_succession(const struct answerer *answerer, const struct question *question,
                            const char **text)
{
    const struct mark_list *marks = &answerer->timeline->marks;
    double own = own_number(answerer, question->number);
    bool has_code = own_code(answerer, question->code) != CODE_NONE;
    bool as_code = question->number == NO_SLOT || (isnan(own) && has_code);
    bool is_known = as_code ? has_code : !isnan(own);
    double began_s = answerer->time_s;
    for (size_t at = answerer->end; at-- > 0;) {
        const struct mark *mark = mark_of(answerer, at);
        bool is_same = false;
        if (!has_field(answerer, mark, question, as_code, &is_same)) {
            continue;
        }
        if (question->is.kind == STAT_PREVIOUS) {
            *text = as_code ? slots_text(answerer->slots, (size_t)question->code,
                                         mark_code(marks, mark, (size_t)question->code))
                            : NULL;
            return as_code ? NAN : mark->means[question->number];
        }
        if (question->is.kind == STAT_CHANGE) {
            return !is_known ? NAN : as_code ? !is_same : own - mark->means[question->number];
        }
        if (!is_same) {
            break;
        }
        began_s = mark->time_s - mark->span_s;
    }
    return question->is.kind == STAT_HELD && is_known ? seconds_since(answerer, began_s) : NAN;
}

/* Several windows are asked about, so the times are set side by side once. */
static struct last_times others_met(struct answerer *answerer, int slot)
{
    if (answerer->met == NULL) {
        answerer->met =
            arena_alloc(answerer->arena, answerer->slots->counts[SLOT_CODE], sizeof *answerer->met);
    }
    struct last_times *met = &answerer->met[slot];
    if (met->items == NULL) {
        const struct timeline *timeline = answerer->timeline;
        uint32_t own = own_code(answerer, slot);
        size_t first = timeline_seek(timeline, (size_t)slot, 0);
        size_t end = timeline_seek(timeline, (size_t)slot + 1, 0);
        double *times = arena_alloc(answerer->arena, end - first, sizeof *times);
        size_t count = 0;
        for (size_t at = first; at < end; at++) {
            times[count] = timeline->meetings[at].time_s;
            count +=
                (size_t)((timeline->meetings[at].code != own) & (times[count] <= answerer->time_s));
        }
        *met = (struct last_times){times, count};
    }
    return *met;
}

static double count_distinct(struct answerer *answerer, const struct question *question)
{
    enum { LANES = 4 };
    struct last_times met = others_met(answerer, question->code);
    double from_s = answerer->time_s - question->is.window_s;
    double counts[LANES] = {own_code(answerer, question->code) != CODE_NONE};
    size_t at = 0;
    for (; at + LANES <= met.count; at += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            counts[lane] += met.items[at + lane] > from_s ? 1 : 0;
        }
    }
    for (; at < met.count; at++) {
        counts[0] += met.items[at] > from_s;
    }
    return counts[0] + counts[1] + counts[2] + counts[3];
}

static double count_repeats(const struct answerer *answerer, const struct question *question,
                            uint32_t own)
{
    double count = 1;
    for (size_t at = answerer->end; share_before(answerer, at, question->is.window_s) == 1; at--) {
        const struct mark *mark = mark_of(answerer, at - 1);
        count += mark_code(&answerer->timeline->marks, mark, (size_t)question->code) == own
                     ? mark->events
                     : 0;
    }
    return count;
}

static double of_meetings(const struct answerer *answerer, const struct question *question)
{
    uint32_t own = own_code(answerer, question->code);
    if (own == CODE_NONE) {
        return NAN;
    }
    if (question->is.kind == STAT_REPEATS) {
        return count_repeats(answerer, question, own);
    }
    const struct meeting *meeting =
        timeline_meeting(answerer->timeline, (size_t)question->code, own);
    bool is_repeat = answerer->event->is_repeat;
    int times = meeting != NULL ? meeting->times - is_repeat : 0;
    times = times < MOST_MEETINGS ? times : MOST_MEETINGS;
    return question->is.kind == STAT_MEETINGS ? times
           : times > 0 ? seconds_since(answerer, meeting->time_s - (is_repeat ? meeting->gap_s : 0))
                       : NAN;
}

/* From the last position, or from the first in the window. */
static double of_movement(const struct answerer *answerer, const struct question *question)
{
    const struct event *event = answerer->event;
    const struct mark_list *marks = &answerer->timeline->marks;
    struct fix from = {{NAN, NAN}, .time_s = NAN};
    double window_s = question->is.window_s;
    for (size_t at = answerer->end; window_s > 0 ? share_before(answerer, at, window_s) >= 0.5
                                                 : at > 0 && isnan(from.position.latitude);
         at--) {
        const struct mark *mark = mark_of(answerer, at - 1);
        struct position position = {mark_number(marks, mark, (size_t)event->latitude),
                                    mark_number(marks, mark, (size_t)event->longitude)};
        from = isnan(position.latitude + position.longitude)
                   ? from
                   : (struct fix){position, .time_s = mark->time_s - mark->span_s / 2};
    }
    double metres = position_metres(from.position, event_position(event));
    return STATISTIC_FORMS[question->is.kind].unit == UNIT_METRES
               ? metres
               : metres / seconds_since(answerer, from.time_s);
}

static double of_time(const struct answerer *answerer, const struct question *question,
                      const char **text)
{
    static const char *const WEEKDAYS[] = {"thu", "fri", "sat", "sun", "mon", "tue", "wed"};
    const struct event *event = answerer->event;
    double day = floor(event->local_s / DAY_S);
    switch (question->is.kind) {
    case STAT_HOUR:
        return floor((event->local_s - day * DAY_S) / 3600);
    case STAT_WEEKDAY:
        *text = isnan(day) ? NULL : WEEKDAYS[(int)(day - 7 * floor(day / 7))];
        return NAN;
    case STAT_AGE:
        return event->time_s - timestamp_of_count(own_number(answerer, question->number));
    case STAT_SINCE_LAST:
        return answerer->end > 0
                   ? seconds_since(answerer, mark_of(answerer, answerer->end - 1)->time_s)
                   : NAN;
    default:
        return seconds_since(answerer,
                             answerer->end > 0 ? answerer->timeline->first_s : event->time_s);
    }
}

double answer(struct answerer *answerer, const struct question *question, const char **text)
{
    const struct event *event = answerer->event;
    enum statistic_kind kind = question->is.kind;
    double window_s = question->is.window_s;
    if ((isnan(event->time_s) && window_s > 0 && isfinite(window_s)) ||
        (question->is.field != 0 && question->number == NO_SLOT && question->code == NO_SLOT)) {
        return NAN;
    }
    switch (kind) {
    case STAT_HOUR:
    case STAT_WEEKDAY:
    case STAT_AGE:
    case STAT_SINCE_LAST:
    case STAT_SINCE_FIRST:
        return of_time(answerer, question, text);
    case STAT_ENTITY:
        return (double)(answerer->id % 999983);
    case STAT_COUNT:
        return count_in(answerer, window_s);
    case STAT_SUM:
    case STAT_MEAN:
    case STAT_SPREAD:
    case STAT_LOWEST:
    case STAT_HIGHEST:
    case STAT_DEVIATION:
    case STAT_RELATIVE:
        return of_window(answerer, question);
    case STAT_PREVIOUS:
    case STAT_CHANGE:
    case STAT_HELD:
        return of_succession(answerer, question, text);
    case STAT_DISTINCT:
        return question->code != NO_SLOT ? count_distinct(answerer, question) : NAN;
    case STAT_MEETINGS:
    case STAT_SINCE_MET:
    case STAT_REPEATS:
        return of_meetings(answerer, question);
    case STAT_DISTANCE:
    case STAT_SPEED:
    case STAT_DISPLACEMENT:
    case STAT_MEAN_SPEED:
        return event->latitude != NO_SLOT ? of_movement(answerer, question) : NAN;
    case STAT_NEAREST:
        return event->latitude != NO_SLOT
                   ? neighbours_nearest(
                         answerer->fixes,
                         (struct fix){event_position(event), event->time_s, answerer->id}, window_s)
                   : NAN;
    default:
        return NAN;
    }
}
