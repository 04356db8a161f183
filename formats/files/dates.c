#include "formats/files/dates.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "formats/timestamp.h"

static const char *const MONTHS[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const WEEKDAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};
static const char *const FILLERS[] = {"st", "nd", "rd",  "th",  "of", "at",
                                      "t",  "z",  "utc", "gmt", NULL};

struct parts {
    int numbers[3], widths[3]; /* of the date, as written */
    size_t count;
    int named_month;
    bool dotted, has_clock;
    int hour, minute, second;
    char fraction[24], zone[8];
};

/* From 1, or 0. Three letters stand for a longer name. */
static int find_name(const char *const *names, const char *word, size_t length)
{
    for (int i = 0; names[i] != NULL; i++) {
        if (strncasecmp(names[i], word, length) == 0 && (length >= 3 || names[i][length] == '\0')) {
            return i + 1;
        }
    }
    return 0;
}

static int take_digits(const char **text, int most)
{
    int value = 0;
    for (; most > 0 && isdigit((unsigned char)**text); most--) {
        value = value * 10 + (*(*text)++ - '0');
    }
    return value;
}

static bool take_word(const char **text, struct parts *parts)
{
    const char *word = *text;
    while (isalpha((unsigned char)**text)) {
        ++*text;
    }
    size_t length = (size_t)(*text - word);
    bool dotted = length == 1 && strncasecmp(*text, ".m", 2) == 0;
    int half = dotted || (length == 2 && (word[1] | 0x20) == 'm') ? word[0] | 0x20 : 0;
    if (half == 'a' || half == 'p') {
        bool good = parts->has_clock && parts->hour <= 12;
        *text += dotted ? 2 : 0;
        parts->hour = parts->hour % 12 + (half == 'p' ? 12 : 0);
        return good;
    }
    int month = parts->named_month == 0 ? find_name(MONTHS, word, length) : 0;
    parts->named_month += month;
    return month > 0 || find_name(WEEKDAYS, word, length) > 0 ||
           find_name(FILLERS, word, length) > 0;
}

static void take_clock(const char **text, struct parts *parts)
{
    parts->has_clock = true;
    parts->hour = take_digits(text, 2);
    *text += **text == ':';
    parts->minute = take_digits(text, 2);
    *text += **text == ':';
    parts->second = take_digits(text, 2);
    if ((**text == '.' || **text == ',') && isdigit((unsigned char)(*text)[1])) {
        size_t length = 1 + strspn(*text + 1, "0123456789");
        snprintf(parts->fraction, sizeof parts->fraction, "%.*s", (int)length, *text);
        *text += length;
    }
}

static bool take_number(const char **text, struct parts *parts)
{
    size_t width = strspn(*text, "0123456789");
    if (!parts->has_clock && ((width <= 2 && (*text)[width] == ':') ||
                              (parts->count == 3 && (width == 4 || width == 6)))) {
        take_clock(text, parts);
        return true;
    }
    if (parts->count == 0 && width == 8) {
        for (int digits = 4; parts->count < 3; digits = 2) {
            parts->widths[parts->count] = digits;
            parts->numbers[parts->count++] = take_digits(text, digits);
        }
        return true;
    }
    if (parts->count == 3 || width == 3 || width > 4) {
        return false;
    }
    parts->widths[parts->count] = (int)width;
    parts->numbers[parts->count++] = take_digits(text, 4);
    parts->dotted = parts->dotted || (parts->count == 1 && **text == '.');
    return true;
}

static bool take_zone(const char **text, struct parts *parts)
{
    char sign = *(*text)++;
    bool good = parts->zone[0] == '\0' && isdigit((unsigned char)**text);
    unsigned hours = (unsigned)take_digits(text, 2);
    *text += **text == ':';
    unsigned minutes = (unsigned)take_digits(text, 2);
    snprintf(parts->zone, sizeof parts->zone, "%c%02u:%02u", sign, hours % 100, minutes % 100);
    return good;
}

static bool cut(const char *text, struct parts *parts)
{
    bool good = true;
    while (good && *text != '\0') {
        if (isdigit((unsigned char)*text)) {
            good = take_number(&text, parts);
        } else if (isalpha((unsigned char)*text)) {
            good = take_word(&text, parts);
        } else if (parts->has_clock && parts->count >= 2 && (*text == '+' || *text == '-')) {
            good = take_zone(&text, parts);
        } else {
            good = strchr(" ,./-", *text) != NULL || (unsigned char)*text >= 0x80;
            good = good && ((unsigned char)*text < 0x80 || strchr("\xc2\xa0\xe2\x80\xaf", *text));
            text++;
        }
    }
    return good && parts->count + (parts->named_month > 0) == 3;
}

static bool assemble(const struct parts *parts, enum date_order order, double *seconds)
{
    const int *numbers = parts->numbers;
    size_t year_at = parts->widths[0] == 4 ? 0 : parts->count - 1;
    size_t day_at =
        year_at == 0 ? parts->count - 1 : parts->named_month == 0 && order == ORDER_MONTH_FIRST;
    int month = parts->named_month > 0 ? parts->named_month : numbers[3 - year_at - day_at];
    int year = numbers[year_at];
    year += parts->widths[year_at] == 4 ? 0 : year < 69 ? 2000 : 1900; /* as POSIX has it */
    char iso[128];
    snprintf(iso, sizeof iso, "%04d-%02d-%02dT%02d:%02d:%02d%s%s", year, month, numbers[day_at],
             parts->hour, parts->minute, parts->second, parts->fraction, parts->zone);
    return parts->widths[year_at] > 1 && timestamp_parse(iso, seconds);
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
    struct parts parts = {0};
    double swapped = 0;
    bool is_cut = cut(text, &parts);
    bool day_first = is_cut && assemble(&parts, ORDER_DAY_FIRST, seconds);
    bool month_first = is_cut && assemble(&parts, ORDER_MONTH_FIRST, &swapped);
    if (!day_first && !month_first) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the time \"%.40s\" is not a date, such as 2026-03-01T08:15:00Z, or seconds "
                    "since 1970",
                    text);
    }
    if (day_first && month_first && *seconds == swapped) {
        return true;
    }
    /* Where dates are written with dots, the day comes first. */
    if (*order == ORDER_UNKNOWN && (day_first != month_first || parts.dotted)) {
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

static bool read_digits(double number, double *seconds)
{
    bool has_clock = number >= 19e12 && number < 22e12;
    if (number != floor(number) || !(has_clock || (number >= 19e6 && number < 22e6))) {
        return false;
    }
    char digits[32];
    char text[32];
    struct parts parts = {0};
    snprintf(digits, sizeof digits, "%.0f", number);
    snprintf(text, sizeof text, "%.8s %.6s", digits, digits + 8);
    return cut(text, &parts) && assemble(&parts, ORDER_UNKNOWN, seconds);
}

bool date_is_digits(double number)
{
    double seconds = 0;
    return read_digits(number, &seconds);
}

double date_from_number(double number, bool may_be_digits_of_date)
{
    double seconds = 0;
    if (may_be_digits_of_date && read_digits(number, &seconds)) {
        return seconds;
    }
    /* 10^11 seconds would be after the year 5000. */
    return number / (number >= 1e17 ? 1e9 : number >= 1e14 ? 1e6 : number >= 1e11 ? 1e3 : 1);
}
