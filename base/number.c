#include "base/number.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Every power of ten that a double holds exactly. One division of exact operands is correctly
 * rounded, so whole / POWERS[k] equals what strtod gives for the same decimal. */
static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
enum { EXACT_DIGITS = 15, WHOLE_DIGITS = 19, LARGEST_POWER = 22 };

static void print_scaled(struct buffer *out, uint64_t whole, int places)
{
    char digits[48];
    size_t at = sizeof digits;
    for (int written = 0; whole > 0 || written <= places; written++) {
        if (written == places && places > 0) {
            digits[--at] = '.';
        }
        digits[--at] = (char)('0' + whole % 10);
        whole /= 10;
    }
    buffer_append(out, digits + at, sizeof digits - at);
}

void number_print_whole(struct buffer *out, uint64_t value)
{
    print_scaled(out, value, 0);
}

/* The fewest decimal places, from 15 on, at which a `size` from 2^-33 to 1 reads back.
 * With size = mantissa / 2^shift, the digits at `places` are
 *     mantissa * 5^places / 2^(shift - places),
 * rounded, which 128 bits hold exactly. They read back if the rounding moved them by less than
 * half of the mantissa's unit. False for the rest, and for ties, which are left to the library. */
static bool find_digits(double size, uint64_t *digits, int *places)
{
    __extension__ typedef unsigned __int128 wide;
    int exponent = 0;
    uint64_t mantissa = (uint64_t)(frexp(size, &exponent) * 0x1p53);
    if (exponent > 0 || exponent < -32 || mantissa == UINT64_C(1) << 52) {
        return false;
    }
    uint64_t fives = UINT64_C(30517578125); /* 5^15 */
    for (*places = 15; *places <= 27; ++*places, fives *= 5) {
        int shift = 53 - exponent - *places;
        wide unit = (wide)1 << shift;
        wide scaled = (wide)mantissa * fives;
        wide below = scaled & (unit - 1);
        bool up = 2 * below > unit;
        if (2 * (up ? unit - below : below) < fives) {
            *digits = (uint64_t)(scaled >> shift) + up;
            return 2 * below != unit;
        }
    }
    return false;
}

/* Probabilities mostly need 16 or 17 digits, and printf takes microseconds to find them. */
static bool print_fraction(struct buffer *out, double value)
{
    uint64_t digits = 0;
    int places = 0;
    if (!find_digits(fabs(value), &digits, &places)) {
        return false;
    }
    int length = 1;
    for (uint64_t rest = digits; rest >= 10; rest /= 10) {
        length++;
    }
    int magnitude = places - length + 1; /* the first digit's place */
    buffer_puts(out, value < 0 ? "-" : "");
    print_scaled(out, digits, magnitude <= 4 ? places : length - 1);
    if (magnitude > 4) {
        buffer_puts(out, magnitude < 10 ? "e-0" : "e-");
        print_scaled(out, (uint64_t)magnitude, 0);
    }
    return true;
}

void number_print(struct buffer *out, double value)
{
    assert(isfinite(value));
    double size = fabs(value);
    for (int places = 0; places <= 15 && size * POWERS[places] < POWERS[EXACT_DIGITS]; places++) {
        double whole = rint(size * POWERS[places]);
        if (whole / POWERS[places] == size) {
            buffer_puts(out, value < 0 ? "-" : "");
            print_scaled(out, (uint64_t)whole, places);
            return;
        }
    }
    if (print_fraction(out, value)) {
        return;
    }
    char text[32];
    for (int digits = EXACT_DIGITS; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            break;
        }
    }
    buffer_puts(out, text);
    buffer_puts(out, number_is_too_long(text, strlen(text)) ? ".0" : ""); /* it is not a code */
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* `whole` wraps past 19 digits, where the caller no longer uses it. */
static size_t scan_digits(const char *text, uint64_t *whole)
{
    size_t count = 0;
    for (; is_digit(text[count]); count++) {
        *whole = *whole * 10 + (uint64_t)(text[count] - '0');
    }
    return count;
}

/* Exported doubles mostly have 16 or 17 digits. A long double holds those exactly, so its quotient
 * is rounded once. Rounding that again is right unless it lies midway between two doubles. */
static bool divide_widely(uint64_t whole, size_t places, double *quotient)
{
    long double wide = (long double)whole / POWERS[places];
    *quotient = (double)wide;
    long double mirrored = wide + (wide - *quotient);
    return LDBL_MANT_DIG >= 64 && (wide == *quotient || (double)mirrored != mirrored);
}

size_t number_scan(const char *text, double *value)
{
    size_t at = text[0] == '-' || text[0] == '+';
    uint64_t whole = 0;
    size_t digits = scan_digits(text + at, &whole);
    size_t places = 0;
    at += digits;
    if (text[at] == '.' && is_digit(text[at + 1])) {
        places = scan_digits(text + at + 1, &whole);
        at += places + 1;
    }
    if (digits + places == 0) {
        return 0;
    }
    bool scaled = false;
    if (text[at] == 'e' || text[at] == 'E') {
        size_t start = at + 1 + (text[at + 1] == '-' || text[at + 1] == '+');
        size_t length = strspn(text + start, "0123456789");
        scaled = length > 0;
        at = scaled ? start + length : at;
    }
    double size = 0;
    if (!scaled && digits + places <= EXACT_DIGITS) {
        size = (double)whole / POWERS[places];
    } else if (scaled || digits + places > WHOLE_DIGITS || !divide_widely(whole, places, &size)) {
        size = fabs(strtod(text, NULL));
    }
    *value = text[0] == '-' ? -size : size;
    return at;
}

bool number_parse(const char *text, double *value)
{
    size_t length = number_scan(text, value);
    return length > 0 && text[length] == '\0';
}

bool number_is_too_long(const char *text, size_t length)
{
    static const char LIMIT[] = "9007199254740992";
    size_t start = text[0] == '-';
    if (length < sizeof LIMIT - 1 || start + strspn(text + start, "0123456789") != length) {
        return false;
    }
    start += strspn(text + start, "0");
    return length - start >= sizeof LIMIT ||
           (length - start == sizeof LIMIT - 1 && memcmp(text + start, LIMIT, length - start) >= 0);
}

bool number_parse_whole(const char *text, uint64_t *value)
{
    *value = 0;
    size_t digits = scan_digits(text, value);
    return digits > 0 && digits <= WHOLE_DIGITS && text[digits] == '\0';
}

double number_round(double value, int places)
{
    if (abs(places) > LARGEST_POWER) {
        return value;
    }
    return places >= 0 ? rint(value * POWERS[places]) / POWERS[places]
                       : rint(value / POWERS[-places]) * POWERS[-places];
}

double number_between(double low, double high)
{
    assert(low < high);
    double middle = low / 2 + high / 2;
    double slack = high / 4 - low / 4;
    int coarsest = -(int)ceil(log10(fmax(fabs(low), fabs(high))));
    for (int places = coarsest; places <= coarsest + EXACT_DIGITS; places++) {
        double rounded = number_round(middle, places);
        if (fabs(rounded - middle) <= slack && rounded >= low && rounded < high) {
            return rounded + 0.0; /* never -0 */
        }
    }
    return low;
}

double number_log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}
