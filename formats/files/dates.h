/* Times as people write them: 2026/3/1, 01.03.2026 8:15, 1-Mar-26, March 1st, 2026 8:15 PM. */
#ifndef FORMATS_FILES_DATES_H
#define FORMATS_FILES_DATES_H

#include "base/error.h"

enum date_order { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST };

/* Settles an unknown order, if the text can be read in only one. Returns whether the order is still
 * needed to read it. */
bool date_observe(const char *text, enum date_order *order);
/* Gives seconds since 1970 in UTC, and observes the text. */
bool date_read(const char *text, enum date_order *order, double *seconds, struct error *error);
/* The same in one strptime format, which must give the year. */
bool date_read_as(const char *text, const char *format, double *seconds, struct error *error);
/* False unless it is like 20260301 or 20260301081500. */
bool date_from_digits(double number, double *seconds);

#endif
