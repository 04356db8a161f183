#include "formats/timestamp.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

static bool take(const char **text, const char *any_of)
{
    bool found = **text != '\0' && strchr(any_of, **text) != NULL;
    *text += found;
    return found;
}

static bool take_digits(const char **text, int count, int most, int *value)
{
    for (*value = 0; count > 0; count--) {
        if (!isdigit((unsigned char)**text)) {
            return false;
        }
        *value = *value * 10 + (*(*text)++ - '0');
    }
    return *value <= most;
}

static bool take_date(const char **text, double *seconds)
{
    struct tm date = {0};
    if (!take_digits(text, 4, 9999, &date.tm_year) || !take(text, "-") ||
        !take_digits(text, 2, 12, &date.tm_mon) || !take(text, "-") ||
        !take_digits(text, 2, 31, &date.tm_mday)) {
        return false;
    }
    date.tm_year -= 1900;
    int month = --date.tm_mon;
    *seconds = (double)timegm(&date);
    return date.tm_mon == month; /* timegm turns 30 February into March */
}

static bool take_clock(const char **text, double *seconds)
{
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!take_digits(text, 2, 23, &hour) || !take(text, ":") ||
        !take_digits(text, 2, 59, &minute) ||
        (take(text, ":") && !take_digits(text, 2, 60, &second))) {
        return false;
    }
    *seconds += hour * 3600 + minute * 60 + second;
    double fraction = 0;
    double unit = 1;
    for (bool more = take(text, ".,"); more && isdigit((unsigned char)**text); ++*text) {
        unit /= 10;
        fraction += unit * (**text - '0');
    }
    *seconds += fraction;
    return true;
}

static bool take_zone(const char **text, double *seconds)
{
    int sign = **text == '-' ? -1 : 1;
    int hour = 0;
    int minute = 0;
    if (take(text, "Zz") || !take(text, "+-")) {
        return true;
    }
    if (!take_digits(text, 2, 23, &hour) ||
        ((take(text, ":") || **text != '\0') && !take_digits(text, 2, 59, &minute))) {
        return false;
    }
    *seconds -= sign * (hour * 3600 + minute * 60);
    return true;
}

bool timestamp_parse(const char *text, double *seconds)
{
    return take_date(&text, seconds) &&
           (!take(&text, "Tt ") || (take_clock(&text, seconds) && take_zone(&text, seconds))) &&
           *text == '\0';
}

void timestamp_print(struct buffer *out, double seconds)
{
    time_t whole = (time_t)floor(seconds);
    struct tm parts = {0};
    char text[64];
    gmtime_r(&whole, &parts);
    strftime(text, sizeof text, "%m-%dT%H:%M:%S", &parts);
    buffer_printf(out, "%04d-%s.%03dZ", parts.tm_year + 1900, text,
                  (int)((seconds - floor(seconds)) * 1000));
}

void json_time(struct json *json, const char *key, double seconds)
{
    struct buffer text = {0};
    timestamp_print(&text, seconds);
    json_text(json, key, text.data);
    buffer_free(&text);
}
