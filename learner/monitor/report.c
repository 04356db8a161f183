#include "learner/monitor/report.h"
#include "learner/fit/tree.h"

/* As in Table 1: over the latest structures, size has only risen and lifetimes have lengthened. */
static bool grows_like_a_false_predictor(const struct monitor *monitor)
{
    const struct monitored_structure *structures = monitor->structures.items;
    size_t count = monitor->structures.count;
    bool growing = count == MONITOR_STRUCTURES;
    for (size_t i = 1; growing && i < count; i++) {
        growing = structures[i].size > structures[i - 1].size;
    }
    return growing && monitor->window->seen - structures[count / 2].born >
                          structures[count / 2].born - structures[0].born;
}

static void add_false_predictor_phase(struct report *report, const struct monitor *monitor)
{
    report->fields = monitor->window->features.count - monitor->window->measures;
    report->body =
        report->fields < monitor->settings->max_body ? report->fields : monitor->settings->max_body;
    report->false_predictors_log2 = false_predictors_log2(
        (double)report->fields, (double)report->body, (double)report->examples);
    report->half_way = false_predictor_half_way((double)report->fields);
    report->grows_like_a_false_predictor = grows_like_a_false_predictor(monitor);
}

/* Where entities recur, only they are counted, as their situations are not independent. */
static void add_bound(struct report *report, const struct monitor *monitor)
{
    const struct window *window = monitor->window;
    double cells = 4;
    for (size_t i = 0; i < window->columns.count; i++) {
        cells = fmax(cells, (double)window->columns.items[i].dictionary.entries.count + 2);
    }
    double splits = settings_demand_consistency(monitor->settings)
                        ? fmin(exp2((double)report->body), WINDOW_ROWS)
                        : (double)settings_clause_limit(monitor->settings) * MOST_LEAVES;
    double d = vc_dimension(splits, fmax((double)report->fields, 1), cells);
    uint64_t entities = history_count(&monitor->world->history);
    uint64_t k = window->linked > 0 ? monitor->settings->max_links + 1 : 1;
    report->bound = vc_bound(entities > 0 ? entities : report->examples, k, d, REPORT_EPSILON);
    report->entities_needed = vc_entities_needed(k, d, REPORT_EPSILON, REPORT_DELTA);
}

static struct reported_model report_model(const struct monitor *monitor, const struct watch *watch)
{
    return (struct reported_model){
        frozen_hold(watch->model),
        watch->began,
        {monitor_rate(monitor, watch, 0), monitor_rate(monitor, watch, 1)}};
}

static void add_evidence(struct report *report, const struct monitor *monitor)
{
    const struct scorecard *card = &monitor->scorecard;
    report->learned_clauses = card->bodies.count;
    for (size_t i = 0; i < card->bodies.count; i++) {
        for (size_t j = 0; j < card->bodies.items[i].count; j++) {
            uint32_t column = card->bodies.items[i].columns[j];
            struct reported_column reported = {
                .warrant = monitor->window->columns.items[column].from_expert ? WARRANT_EXPERT
                                                                              : WARRANT_NONE};
            if (guard_has_cleared(monitor->guard, column)) {
                reported = (struct reported_column){
                    WARRANT_BET, monitor->guard->standings.items[column].cleared_at};
            }
            VEC_PUSH(&report->columns, reported);
        }
    }
    report->load = card->load;
    VEC_COPY(&report->rows, &card->rows);
    memcpy(report->calibration, card->calibration, sizeof report->calibration);
}

struct report monitor_report(const struct monitor *monitor)
{
    struct report report = {.ready = true,
                            .examples = monitor->window->seen,
                            .anomalies = monitor->window->anomalies,
                            .settings = *monitor->settings,
                            .first_rules_pass = monitor->first_rules_pass,
                            .first_ready = monitor->first_ready,
                            .candidate = report_model(monitor, &monitor->candidate),
                            .approved = report_model(monitor, &monitor->approved.watch),
                            .approved_at_s = monitor->approved.at_s,
                            .comparison = monitor->approved.comparison,
                            .faults = faults_of_examples(monitor),
                            .unproven = unproven_fields(monitor),
                            .only_follows_labels = monitor_only_follows_labels(monitor),
                            .selective = monitor_distrusts(monitor, &monitor->candidate),
                            .live = {monitor->intervals.rates[0], monitor->intervals.rates[1]},
                            .regret = monitor->regret.figure};
    for (enum check_kind kind = 0; kind < CHECK_COUNT; kind++) {
        struct buffer detail = {0};
        report.checks[kind] = check_run(monitor, kind, &detail);
        report.details[kind] = buffer_take(&detail);
        report.ready = report.ready && report.checks[kind].result == CHECK_PASS;
    }
    VEC_COPY(&report.breaches, &monitor->intervals.breaches);
    VEC_COPY(&report.trend, &monitor->trend.points);
    add_evidence(&report, monitor);
    add_false_predictor_phase(&report, monitor);
    add_bound(&report, monitor);
    return report;
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        free(report->details[i]);
    }
    faults_free(&report->faults);
    unproven_free(&report->unproven);
    frozen_release(report->candidate.model);
    frozen_release(report->approved.model);
    free(report->columns.items);
    free(report->rows.items);
    free(report->trend.items);
    free(report->breaches.items);
}
