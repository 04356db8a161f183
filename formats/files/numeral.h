/* Numbers as people write them: 1,234.5, 1.234,5, 1 234, (12), $5, 7 kg, 12%. */
#ifndef FORMATS_FILES_NUMERAL_H
#define FORMATS_FILES_NUMERAL_H

#include <stdbool.h>

/* A set of decimal marks. */
enum marks { MARK_NONE, MARK_POINT, MARK_COMMA, MARK_EITHER };

struct numeral {
    enum marks marks; /* with which it is a number */
    double with_point, with_comma;
    const char *unit; /* static, so equal units have one address; NULL if it has none */
};

/* A percentage is read as a fraction. */
struct numeral numeral_read(const char *text);

/* As 1,234 is. */
static inline bool numeral_is_ambiguous(const struct numeral *numeral)
{
    return numeral->marks == MARK_EITHER && numeral->with_point != numeral->with_comma;
}

#endif
