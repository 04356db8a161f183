#include "base/timestamp.h"

#include <ctype.h>
#include <math.h>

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

static bool take_date(const char **text, struct tm *parts)
{
    bool good = take_digits(text, 4, 9999, &parts->tm_year);
    bool dashes = take(text, "-");
    good = good && take_digits(text, 2, 12, &parts->tm_mon) && take(text, "-") == dashes &&
           take_digits(text, 2, 31, &parts->tm_mday);
    parts->tm_year -= 1900;
    parts->tm_mon--;
    return good;
}

const char *timestamp_fraction(const char *text, double *fraction)
{
    double unit = 1;
    *fraction = 0;
    for (bool more = take(&text, ".,"); more && isdigit((unsigned char)*text); text++) {
        unit /= 10;
        *fraction += unit * (*text - '0');
    }
    return text;
}

/* A fraction is of the last unit given: 08:15.5 is 08:15:30. */
static bool take_clock(const char **text, struct tm *parts, double *fraction_s)
{
    bool good = take_digits(text, 2, 23, &parts->tm_hour);
    bool colons = take(text, ":");
    good = good && take_digits(text, 2, 59, &parts->tm_min);
    bool has_seconds = colons ? take(text, ":") : isdigit((unsigned char)**text) != 0;
    good = good && (!has_seconds || take_digits(text, 2, 60, &parts->tm_sec));
    *text = timestamp_fraction(*text, fraction_s);
    *fraction_s *= has_seconds ? 1 : 60;
    return good;
}

bool timestamp_from_parts(struct tm parts, double fraction_s, double *seconds)
{
    struct tm date = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};
    time_t whole = timegm(&date) + (parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec);
    *seconds = (double)whole + fraction_s - (double)parts.tm_gmtoff;
    /* timegm turns 30 February into March. */
    return date.tm_mon == parts.tm_mon && labs(parts.tm_gmtoff) < 24L * 3600;
}

static bool take_zone(const char **text, struct tm *parts)
{
    if (!take(text, "Zz") && (**text == '+' || **text == '-')) {
        *text = strptime(*text, "%z", parts);
    }
    return *text != NULL;
}

bool timestamp_parse(const char *text, double *seconds)
{
    struct tm parts = {0};
    double fraction_s = 0;
    return take_date(&text, &parts) &&
           (!take(&text, "Tt ") ||
            (take_clock(&text, &parts, &fraction_s) && take_zone(&text, &parts))) &&
           *text == '\0' && timestamp_from_parts(parts, fraction_s, seconds);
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

struct written_zone timestamp_zone(const char *text)
{
    const char *clock = strpbrk(text, ":T");
    const char *sign = clock != NULL ? strpbrk(clock, "+-") : NULL;
    struct tm parts = {0};
    const char *end = sign != NULL ? strptime(sign, "%z", &parts) : NULL;
    size_t length = strlen(text);
    bool is_universal = (length > 0 && toupper((unsigned char)text[length - 1]) == 'Z') ||
                        strstr(text, "UTC") != NULL || strstr(text, "GMT") != NULL;
    return end != NULL && *end == '\0'
               ? (struct written_zone){ZONE_OFFSET, (int)parts.tm_gmtoff}
               : (struct written_zone){is_universal ? ZONE_OFFSET : ZONE_LOCAL, 0};
}

void timestamp_print_in(struct buffer *out, double seconds, struct written_zone zone)
{
    timestamp_print(out, seconds + zone.offset_s + 0.0005);
    buffer_truncate(out, out->length - 1);
    if (zone.kind == ZONE_OFFSET) {
        buffer_printf(out, "%c%02d:%02d", zone.offset_s < 0 ? '-' : '+', abs(zone.offset_s) / 3600,
                      abs(zone.offset_s) / 60 % 60);
    }
}
