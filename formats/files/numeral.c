#include "formats/files/numeral.h"

#include "base/number.h"

enum { LONGEST_NUMERAL = 64 };

static const char *const CURRENCIES[] = {"$",   "€",   "£",   "¥",   "₹",   "₩",   "R$",  "US$",
                                         "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", NULL};
/* A closed list, because 12B and 3rd are not quantities. */
static const char *const UNITS[] = {
    "%",    "kg",  "g",  "mg",  "t",   "lb",  "lbs", "oz",   "km",  "m",   "cm", "mm",
    "mi",   "ft",  "l",  "ml",  "ms",  "s",   "sec", "min",  "h",   "°",   "°C", "°F",
    "km/h", "m/s", "Hz", "kHz", "rpm", "bar", "kPa", "hPa",  "psi", "kWh", "kW", "mV",
    "ppm",  "kB",  "KB", "MB",  "GB",  "Nm",  "pcs", "days", "kr",  "zł",  NULL};
static const char *const SPACES[] = {" ", "\u00a0", "\u202f", "\u2009", NULL};
static const char *const APOSTROPHES[] = {"'", "’", NULL};
static const char *const MINUSES[] = {"-", "\u2212", "\u2013", NULL};

/* Moves past the longest of the words that starts the text, and returns it or NULL. */
static const char *take(const char **text, const char *const *words)
{
    const char *found = NULL;
    size_t longest = 0;
    for (; *words != NULL; words++) {
        size_t length = **words == **text ? strlen(*words) : 0;
        if (length > longest && strncmp(*text, *words, length) == 0) {
            found = *words;
            longest = length;
        }
    }
    *text += longest;
    return found;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static void copy(const char **text, size_t length, char **out)
{
    *out = mempcpy(*out, *text, length);
    *text += length;
}

/* Groups have three digits, but for the first, and for India's pairs before the last. */
static bool take_whole(const char **text, char separator, char **out)
{
    size_t group = count_digits(*text);
    bool may_group = group >= 1 && group <= 3 && **text != '0';
    copy(text, group, out);
    for (bool grouped = false;; grouped = true) {
        const char *next = *text;
        if (*next == separator) {
            next++;
        } else if (take(&next, SPACES) == NULL) {
            take(&next, APOSTROPHES);
        }
        size_t digits = count_digits(next);
        if (!may_group || !(digits == 3 || (digits == 2 && **text == ','))) {
            return !grouped || group == 3;
        }
        *text = next;
        copy(text, group = digits, out);
    }
}

static bool take_magnitude(const char **text, char mark, char *out)
{
    const char *start = out;
    bool good = take_whole(text, mark == '.' ? ',' : '.', &out);
    if (**text == mark && count_digits(*text + 1) > 0) {
        *out++ = '.';
        ++*text;
        copy(text, count_digits(*text), &out);
    }
    if (**text == 'e' || **text == 'E') {
        size_t lead = (*text)[1] == '-' || (*text)[1] == '+' ? 2 : 1;
        size_t digits = count_digits(*text + lead);
        copy(text, digits > 0 ? lead + digits : 0, &out);
    }
    *out = '\0';
    return good && out > start;
}

static bool read_with(const char *text, char mark, double *value, const char **unit)
{
    bool bracket = *text == '(';
    text += bracket || *text == '+';
    int minuses = bracket + (take(&text, MINUSES) != NULL);
    const char *found = take(&text, CURRENCIES);
    if (found != NULL) {
        take(&text, SPACES);
        minuses += take(&text, MINUSES) != NULL;
    }
    char plain[LONGEST_NUMERAL + sizeof "e-2"];
    if (!take_magnitude(&text, mark, plain)) {
        return false;
    }
    if (found == NULL && *text != '\0') {
        take(&text, SPACES);
        found = take(&text, CURRENCIES);
        found = found != NULL ? found : take(&text, UNITS);
    }
    minuses += take(&text, MINUSES) != NULL;
    if (found != NULL && *found == '%') {
        memcpy(plain + strlen(plain), "e-2", sizeof "e-2");
    }
    if (strcmp(text, bracket ? ")" : "") != 0 || minuses > 1 || !number_parse(plain, value)) {
        return false;
    }
    *value = minuses > 0 ? -*value : *value;
    *unit = found;
    return true;
}

struct numeral numeral_read(const char *text)
{
    struct numeral numeral = {0};
    if (strnlen(text, LONGEST_NUMERAL) < LONGEST_NUMERAL) {
        bool point = read_with(text, '.', &numeral.with_point, &numeral.unit);
        bool comma = read_with(text, ',', &numeral.with_comma, &numeral.unit);
        numeral.marks = (point ? MARK_POINT : MARK_NONE) | (comma ? MARK_COMMA : MARK_NONE);
    }
    return numeral;
}
