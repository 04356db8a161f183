/* A small chart as inline SVG. */
#ifndef REPORT_PAGE_CHART_H
#define REPORT_PAGE_CHART_H

#include <stdbool.h>

#include "base/buffer.h"

enum scale { SCALE_LINEAR, SCALE_LOG, SCALE_ROOT };

/* It runs from 0, or on a log scale from 1, up to `top`. */
struct axis {
    const char *title;
    enum scale scale;
    double top;
    bool percent;
};

struct chart {
    struct buffer *out;
    struct axis x, y;
    double width;
};

/* Opens a figure, and draws its axes. */
void chart_begin(const struct chart *chart, const char *title);
void chart_end(const struct chart *chart, const char *caption);

/* Adds a point to an open path. `move` is "M" to start a line, or "L". A value beyond its axis is
 * held at the edge. */
void chart_point(const struct chart *chart, const char *move, double x, double y);
/* A dashed level with its name, or nothing for NaN. */
void chart_limit(const struct chart *chart, double y, const char *name);

#endif
