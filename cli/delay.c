#include "cli/delay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/duration.h"
#include "base/number.h"

/* A time that is so far from the others is believed only once so many rows in a row have had one.
 */
static const double FAR_S = 366 * 86400.0;
enum { CONVINCING_ROWS = 100 };

const struct option_spec DELAY_OPTIONS[] = {
    {"delay", "N", "hold each label back N rows, or a time such as 90s, 6h or 7d", false},
    {0},
};

bool delay_read(struct delay *delay, const struct arguments *arguments, struct error *error)
{
    const char *text = arguments_get(arguments, "delay");
    uint64_t rows = 0;
    delay->is_in_time = text != NULL && !number_parse_whole(text, &rows);
    delay->length = (double)rows;
    return !delay->is_in_time || duration_parse(text, &delay->length) ||
           FAIL(error, ERROR_BAD_REQUEST,
                "--delay takes a whole number of rows, or a time such as 90s, 10min, 6h or 7d, and "
                "not \"%.40s\"",
                text);
}

bool delay_advance(struct delay *delay, const struct situation *situation, struct error *error)
{
    if (!delay->is_in_time) {
        delay->now++;
        return true;
    }
    if (!situation->has_time) {
        return delay->has_begun ||
               FAIL(error, ERROR_BAD_REQUEST,
                    "--delay is in time, and the row has none; name its column with --time");
    }
    delay->doubted =
        delay->has_begun && fabs(situation->time_s - delay->now) > FAR_S + delay->length
            ? delay->doubted + 1
            : 0;
    if (!delay->has_begun || delay->doubted >= CONVINCING_ROWS) {
        for (size_t i = delay->first; i < delay->held.count; i++) {
            delay->held.items[i].due += situation->time_s - delay->now;
        }
        delay->now = situation->time_s;
    } else if (delay->doubted == 0) {
        delay->now = fmax(delay->now, situation->time_s);
    }
    delay->has_begun = true;
    return true;
}

void delay_hold(struct delay *delay, struct entry *entry)
{
    if (2 * delay->first > delay->held.count) {
        delay->held.count -= delay->first;
        memmove(delay->held.items, delay->held.items + delay->first,
                delay->held.count * sizeof *delay->held.items);
        delay->first = 0;
    }
    VEC_PUSH(&delay->held,
             (struct held_entry){delay->now + delay->length + !delay->is_in_time, *entry});
    *entry = (struct entry){0};
}

bool delay_take(struct delay *delay, bool has_ended, struct entry *entry)
{
    bool is_due = delay->first < delay->held.count &&
                  (has_ended || delay->held.items[delay->first].due <= delay->now);
    if (is_due) {
        *entry = delay->held.items[delay->first++].entry;
    }
    return is_due;
}

void delay_free(struct delay *delay)
{
    struct entry entry;
    while (delay_take(delay, true, &entry)) {
        entry_free(&entry);
    }
    free(delay->held.items);
}
