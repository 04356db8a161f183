#include "formats/files/dates.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "base/timestamp.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { LONGEST_TIME = 96, YEAR_1000 = 1000 - 1900 };

/* A time with its clock read, and its date spelt one way: "March 1st, 2026" is "mar-1-2026-". */
struct spelling {
    char date[2 * LONGEST_TIME];
    struct tm clock;
    double fraction;
};

/* strptime has no fractions, so one that follows the seconds is read here. */
static const char *read_part(const char *text, const char *format, struct tm *parts,
                             double *fraction)
{
    const char *rest = strptime(text, format, parts);
    const char *last = strrchr(format, '%');
    bool has_seconds = last != NULL && text_find(LIST("%S", "%T"), last) >= 0;
    return rest != NULL && has_seconds ? timestamp_fraction(rest, fraction) : rest;
}

/* Without a check of the year, %Y would read the 26 of 1-Mar-26. */
static bool read_all(const char *text, const char *format, struct tm parts, double fraction,
                     double *seconds)
{
    parts.tm_year = YEAR_1000 - 1;
    parts.tm_mday = 1;
    const char *rest = read_part(text, format, &parts, &fraction);
    return rest != NULL && *rest == '\0' && parts.tm_year >= YEAR_1000 &&
           timestamp_from_parts(parts, fraction, seconds);
}

/* 20:15 or 8:15:00.5 PM, and perhaps an offset. Returns the rest of the text, or NULL. */
static const char *read_clock(const char *text, struct spelling *spelling)
{
    struct tm *clock = &spelling->clock;
    const char *rest = read_part(text, "%T", clock, &spelling->fraction);
    rest = rest != NULL ? rest : strptime(text, "%R", clock);
    const char *half = rest != NULL ? rest + strspn(rest, " \u00a0\u202f") : "";
    for (const char *const *name = LIST("am", "a.m.", "pm", "p.m."); *name != NULL; name++) {
        if (strncasecmp(half, *name, strlen(*name)) == 0 && clock->tm_hour <= 12) {
            clock->tm_hour = clock->tm_hour % 12 + (**name == 'p' ? 12 : 0);
            rest = half + strlen(*name);
        }
    }
    for (const char *const *format = LIST("%z", " GMT%z", " UTC%z", " GMT", " UTC");
         rest && *format; format++) {
        const char *after = strptime(rest, *format, clock);
        if (after != NULL) {
            return after;
        }
    }
    return rest;
}

static bool respell(const char *text, struct spelling *spelling)
{
    const char *const *fillers = LIST("mon", "tue", "wed", "thu", "fri", "sat", "sun", "st", "nd",
                                      "rd", "th", "of", "at", "t", "utc", "gmt");
    char *out = spelling->date;
    bool has_clock = false;
    while (text != NULL && *(text += strspn(text, " ,./-\u00a0\u202f")) != '\0') {
        size_t digits = strspn(text, "0123456789");
        char word[4] = {0};
        if (digits > 0 && text[digits] == ':' && !has_clock) {
            has_clock = true;
            text = read_clock(text, spelling);
        } else if (digits > 0) {
            out += digits == 8 ? sprintf(out, "%.4s-%.2s-%.2s-", text, text + 4, text + 6)
                               : sprintf(out, "%.*s-", (int)digits, text);
            text += digits;
        } else if (isalpha((unsigned char)*text)) {
            for (size_t i = 0; isalpha((unsigned char)*text); text++, i += i < 3) {
                word[i] = (char)(i < 3 ? tolower((unsigned char)*text) : 0);
            }
            out += text_find(fillers, word) < 0 ? sprintf(out, "%s-", word) : 0;
        } else {
            return false;
        }
    }
    return text != NULL;
}

static bool read_any(const struct spelling *spelling, const char *const *formats, double *seconds)
{
    size_t length = strlen(spelling->date);
    bool ends_in_one_digit = length >= 3 && spelling->date[length - 3] == '-'; /* so in no year */
    for (; *formats != NULL; formats++) {
        if (!(ends_in_one_digit && strchr(*formats, 'y') != NULL) &&
            read_all(spelling->date, *formats, spelling->clock, spelling->fraction, seconds)) {
            return true;
        }
    }
    return false;
}

bool date_read_as(const char *text, const char *format, double *seconds, struct error *error)
{
    return read_all(text, format, (struct tm){0}, 0, seconds) ||
           FAIL(error, ERROR_BAD_REQUEST,
                "the time \"%.40s\" is not a date with a year in the --time-format \"%.80s\"", text,
                format);
}

bool date_observe(const char *text, enum date_order *order)
{
    double seconds = 0;
    struct error ignored;
    return *order == ORDER_UNKNOWN && !date_read(text, order, &seconds, &ignored) &&
           date_read(text, &(enum date_order){ORDER_DAY_FIRST}, &seconds, &ignored);
}

bool date_read(const char *text, enum date_order *order, double *seconds, struct error *error)
{
    if (timestamp_parse(text, seconds)) {
        return true;
    }
    struct spelling spelling = {0};
    bool is_spelt = strlen(text) < LONGEST_TIME && respell(text, &spelling);
    if (is_spelt &&
        read_any(&spelling,
                 LIST("%Y-%m-%d-", "%d-%b-%Y-", "%b-%d-%Y-", "%d-%b-%y-", "%b-%d-%y-", "%Y-%b-%d-"),
                 seconds)) {
        return true;
    }
    double swapped = 0;
    bool day_first = is_spelt && read_any(&spelling, LIST("%d-%m-%Y-", "%d-%m-%y-"), seconds);
    bool month_first = is_spelt && read_any(&spelling, LIST("%m-%d-%Y-", "%m-%d-%y-"), &swapped);
    if (!day_first && !month_first) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the time \"%.40s\" is not a date, such as 2026-03-01T08:15:00Z, or seconds "
                    "since 1970; give its form with --time-format",
                    text);
    }
    if (day_first && month_first && *seconds == swapped) {
        return true;
    }
    /* Where dates are written with dots, the day comes first. */
    const char *first_number = text + strcspn(text, "0123456789");
    bool dotted = first_number[strspn(first_number, "0123456789")] == '.';
    if (*order == ORDER_UNKNOWN && (day_first != month_first || dotted)) {
        *order = day_first ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;
    }
    if (*order == ORDER_UNKNOWN) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the day and month of \"%.40s\" could be swapped; say which is first with "
                    "--dates dmy or --dates mdy",
                    text);
    }
    *seconds = *order == ORDER_MONTH_FIRST ? swapped : *seconds;
    return (*order == ORDER_MONTH_FIRST ? month_first : day_first) ||
           FAIL(error, ERROR_BAD_REQUEST,
                "\"%.40s\" does not have the %s first, as the column does", text,
                *order == ORDER_MONTH_FIRST ? "month" : "day");
}

bool date_from_digits(double number, double *seconds)
{
    bool has_clock = number >= 19e12 && number < 22e12;
    if (number != floor(number) || !(has_clock || (number >= 19e6 && number < 22e6))) {
        return false;
    }
    char digits[32];
    char text[32];
    snprintf(digits, sizeof digits, "%.0f", number);
    snprintf(text, sizeof text, "%.8s%s%.6s", digits, has_clock ? "T" : "", digits + 8);
    return timestamp_parse(text, seconds);
}
