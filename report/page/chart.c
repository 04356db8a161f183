#include "report/page/chart.h"

#include <math.h>

#include "report/page/html.h"

static const double LEFT = 48, RIGHT = 18, TOP = 12, BOTTOM = 40, HEIGHT = 210;

/* From 0 to 1. */
static double along(const struct axis *axis, double value)
{
    double share =
        axis->scale == SCALE_LOG ? log(fmax(value, 1)) / log(axis->top) : value / axis->top;
    share = fmin(1, fmax(0, share));
    return axis->scale == SCALE_ROOT ? sqrt(share) : share;
}

static double chart_x(const struct chart *chart, double value)
{
    return LEFT + along(&chart->x, value) * (chart->width - LEFT - RIGHT);
}

static double chart_y(const struct chart *chart, double value)
{
    return HEIGHT - BOTTOM - along(&chart->y, value) * (HEIGHT - TOP - BOTTOM);
}

/* Ticks go on until one is past the top. */
static double tick(const struct axis *axis, size_t number)
{
    static const double roots[] = {0, 0.02, 0.1, 0.25, 0.5, 1};
    if (axis->scale == SCALE_ROOT) {
        return number < COUNT_OF(roots) ? roots[number] : INFINITY;
    }
    if (axis->scale == SCALE_LOG) {
        return pow(axis->top > 1e6 ? 100 : 10, (double)number);
    }
    double least = fmax(axis->top / 4.5, axis->percent ? 1e-9 : 1);
    double unit = pow(10, floor(log10(least)));
    return (double)number * unit *
           (least <= unit       ? 1
            : least <= 2 * unit ? 2
            : least <= 5 * unit ? 5
                                : 10);
}

static void write_tick(struct buffer *out, const struct axis *axis, double value)
{
    double unit = value >= 1e6 ? 1e6 : value >= 1e3 ? 1e3 : 1;
    if (axis->percent) {
        html(out, "{p}</text>", value);
    } else {
        html(out, "{g}{t}</text>", value / unit, unit == 1e6 ? "M" : unit == 1e3 ? "k" : "");
    }
}

void chart_begin(const struct chart *chart, const char *title)
{
    struct buffer *out = chart->out;
    html(out, "<figure><b>{t}</b><svg role=img aria-label=\"{t}\" viewBox=\"0 0 {c} {c}\">", title,
         title, chart->width, HEIGHT);
    double value = 0;
    for (size_t i = 0; (value = tick(&chart->y, i)) <= chart->y.top * 1.001; i++) {
        html(out, "<path class=grid d=\"M{c} {c}H{c}\"/><text x={c} y={c} text-anchor=end>", LEFT,
             chart_y(chart, value), chart->width - RIGHT, LEFT - 6, chart_y(chart, value) + 4);
        write_tick(out, &chart->y, value);
    }
    for (size_t i = 0; (value = tick(&chart->x, i)) <= chart->x.top * 1.001; i++) {
        html(out, "<path class=axis d=\"M{c} {c}v4\"/><text x={c} y={c} text-anchor=middle>",
             chart_x(chart, value), HEIGHT - BOTTOM, chart_x(chart, value), HEIGHT - BOTTOM + 17);
        write_tick(out, &chart->x, value);
    }
    html(out,
         "<path class=axis d=\"M{c} {c}V{c}H{c}\"/><text x={c} y={c} "
         "text-anchor=middle>{t}</text>\n",
         LEFT, TOP, HEIGHT - BOTTOM, chart->width - RIGHT, (LEFT + chart->width - RIGHT) / 2,
         HEIGHT - 6, chart->x.title);
}

void chart_end(const struct chart *chart, const char *caption)
{
    html(chart->out, "</svg><figcaption>{t}</figcaption></figure>\n", caption);
}

void chart_point(const struct chart *chart, const char *move, double x, double y)
{
    html(chart->out, "{t}{c} {c}", move, chart_x(chart, x), chart_y(chart, y));
}

void chart_limit(const struct chart *chart, double y, const char *name)
{
    if (isnan(y)) {
        return;
    }
    double level = chart_y(chart, y);
    html(chart->out,
         "<path class=limit d=\"M{c} {c}H{c}\"/><text class=level x={c} y={c}>{t}</text>\n", LEFT,
         level, chart->width - RIGHT, LEFT + 5, level < TOP + 14 ? level + 13 : level - 4, name);
}
