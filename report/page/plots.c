#include "report/page/plots.h"

#include <math.h>

#include "formats/json/read.h"
#include "report/page/chart.h"
#include "report/page/html.h"

static const double THIRD = 300;

/* NaN if the member is missing or null. */
static double figure(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(json_member(object, key));
}

static double largest(const cJSON *list, const char *key, double at_least)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        at_least = fmax(at_least, figure(item, key));
    }
    return at_least;
}

static struct chart over_examples(struct buffer *out, const cJSON *report, struct axis y)
{
    return (struct chart){
        out,
        {"examples learned", SCALE_LINEAR, fmax(figure(report, "examples"), 1), false},
        y,
        THIRD};
}

static double check_threshold(const cJSON *report, int position)
{
    return figure(cJSON_GetArrayItem(json_member(report, "checks"), position), "threshold");
}

static void plot_size(struct buffer *out, const cJSON *report, const cJSON *structures)
{
    struct chart chart =
        over_examples(out, report, (struct axis){.top = largest(structures, "size", 2) + 1});
    chart_begin(&chart, "Size");
    html(out, "<path class=line d=\"");
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, structures) {
        chart_point(&chart, item == structures->child ? "M" : "L", figure(item, "born"),
                    figure(item, "size"));
        chart_point(&chart, "L", figure(item, "born") + figure(item, "lifetime"),
                    figure(item, "size"));
    }
    html(out, "\"/>");
    chart_end(&chart, "Fields named in all clauses. It should level off.");
}

/* A round dot is a line of no length, which keeps thousands of them small. */
static void plot_dots(const struct chart *chart, const cJSON *list, const char *x_key,
                      const char *y_key)
{
    html(chart->out, "<path class=dots d=\"");
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        chart_point(chart, "M", figure(item, x_key), figure(item, y_key));
        html(chart->out, "h0");
    }
    html(chart->out, "\"/>");
}

void plots_of_structures(struct buffer *out, const cJSON *report)
{
    const cJSON *structures = json_member(report, "structures");
    double stable_age = check_threshold(report, 0);
    plot_size(out, report, structures);

    struct chart chart = over_examples(
        out, report,
        (struct axis){.scale = SCALE_LOG,
                      .top = 3 * largest(structures, "lifetime", fmax(stable_age, 10))});
    chart_begin(&chart, "Lifetime");
    chart_limit(&chart, stable_age, "stable");
    plot_dots(&chart, structures, "born", "lifetime");
    chart_end(
        &chart,
        "How long each structure stood, from its birth. The last should pass the dashed line.");

    chart = over_examples(out, report, (struct axis){.top = largest(structures, "hop", 3) + 1});
    chart_begin(&chart, "Hop");
    chart_limit(&chart, check_threshold(report, 1), "small");
    plot_dots(&chart, structures, "born", "hop");
    chart_end(&chart,
              "How much each change altered. The last few should not be above the dashed line.");
}

/* Draws the points from `first` on that belong to one count of one candidate, and returns the next.
 */
static const cJSON *plot_stretch(const struct chart *chart, const cJSON *first, const char *key)
{
    const cJSON *last = first;
    while (last->next != NULL && figure(last->next, "candidate") == figure(first, "candidate") &&
           figure(json_member(last->next, key), "restarts") ==
               figure(json_member(first, key), "restarts")) {
        last = last->next;
    }
    html(chart->out, "<path class=band d=\"");
    for (const cJSON *point = first; point != last->next; point = point->next) {
        chart_point(chart, point == first ? "M" : "L", figure(point, "examples"),
                    figure(json_member(point, key), "upper"));
    }
    for (const cJSON *point = last, *drawn = NULL; drawn != first;
         drawn = point, point = point->prev) {
        chart_point(chart, "L", figure(point, "examples"),
                    figure(json_member(point, key), "lower"));
    }
    html(chart->out, "z\"/><path class=line d=\"");
    const char *move = "M";
    for (const cJSON *point = first; point != last->next; point = point->next) {
        double estimate = figure(json_member(point, key), "estimate");
        if (!isnan(estimate)) {
            chart_point(chart, move, figure(point, "examples"), estimate);
            html(chart->out, "h0");
        }
        move = isnan(estimate) ? "M" : "L";
    }
    html(chart->out, "\"/>");
    return last->next;
}

static void plot_rate(struct buffer *out, const cJSON *report, const char *key, const char *title)
{
    const cJSON *rate = json_member(report, key);
    double top =
        fmin(1, fmax(2.5 * figure(rate, "limit"), 1.5 * fmax(figure(rate, "estimate"), 0)));
    struct chart chart = over_examples(out, report, (struct axis){.top = top, .percent = true});
    chart_begin(&chart, title);
    for (const cJSON *point = json_member(report, "trend")->child; point != NULL;) {
        point = plot_stretch(&chart, point, key);
    }
    chart_limit(&chart, figure(rate, "limit"), "limit");
    chart_end(&chart, "The line is the rate and the band its 95% bounds, afresh for each "
                      "candidate. The band must end under the limit.");
}

static void plot_calibration(struct buffer *out, const cJSON *bins)
{
    struct axis axis = {"score", SCALE_ROOT, 1, true};
    struct chart chart = {out, axis, axis, THIRD};
    chart_begin(&chart, "Calibration");
    html(out, "<path class=limit d=\"");
    chart_point(&chart, "M", 0, 0);
    chart_point(&chart, "L", 1, 1);
    html(out, "\"/><path class=axis d=\"");
    const cJSON *bin = NULL;
    cJSON_ArrayForEach(bin, bins) {
        /* Wilson's interval, with z = 2. */
        double count = figure(bin, "examples");
        double share = figure(bin, "share");
        double middle = (share * count + 2) / (count + 4);
        double reach = 2 * sqrt(count * share * (1 - share) + 1) / (count + 4);
        chart_point(&chart, "M", figure(bin, "score"), middle - reach);
        chart_point(&chart, "L", figure(bin, "score"), middle + reach);
    }
    html(out, "\"/>");
    plot_dots(&chart, bins, "score", "share");
    chart_end(&chart, "The share of anomalies at each score, with its margin. Honest scores lie on "
                      "the dashed line.");
}

void plots_of_errors(struct buffer *out, const cJSON *report)
{
    plot_rate(out, report, "false_rate", "False alarms");
    plot_rate(out, report, "missed_rate", "Missed anomalies");
    plot_calibration(out, json_member(report, "calibration"));
}
