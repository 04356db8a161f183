#include "learner/monitor/report.h"

#include "learner/search/place.h"
#include "learner/state.h"

/* As in Table 1: over the latest structures, size has only risen and lifetimes have lengthened. */
static bool grows_like_a_false_predictor(const struct learner *learner)
{
    const struct monitored_structure *structures = learner->monitor.structures.items;
    size_t count = learner->monitor.structures.count;
    bool growing = count == MONITOR_STRUCTURES;
    for (size_t i = 1; growing && i < count; i++) {
        growing = structures[i].size > structures[i - 1].size;
    }
    return growing && learner->window.seen - structures[count / 2].born >
                          structures[count / 2].born - structures[0].born;
}

static void add_false_predictor_phase(struct report *report, const struct learner *learner)
{
    report->fields = learner->window.names.count;
    report->body =
        report->fields < learner->settings.max_body ? report->fields : learner->settings.max_body;
    report->false_predictors_log2 = false_predictors_log2(
        (double)report->fields, (double)report->body, (double)report->examples);
    report->half_way = false_predictor_half_way((double)report->fields);
    report->grows_like_a_false_predictor = grows_like_a_false_predictor(learner);
}

/* Where entities recur, only they are counted, as their situations are not independent. */
static void add_bound(struct report *report, const struct learner *learner)
{
    const struct window *window = &learner->window;
    double cells = OUTCOME_HIGH + 1;
    for (size_t i = 0; i < window->columns.count; i++) {
        cells = fmax(cells, (double)dictionary_span(&window->columns.items[i].dictionary));
    }
    double tests = settings_demand_consistency(&learner->settings)
                       ? fmin(exp2((double)report->body), WINDOW_ROWS)
                       : (double)settings_clause_limit(&learner->settings) * CLAUSE_MAX_FORKS;
    double d = vc_dimension(tests, fmax((double)report->fields, 1), cells);
    uint64_t entities = past_count(&learner->past);
    uint64_t k = learner->features.list.count > 0 ? learner->settings.max_links + 1 : 1;
    report->bound = vc_bound(entities > 0 ? entities : report->examples, k, d, REPORT_EPSILON);
    report->entities_needed = vc_entities_needed(k, d, REPORT_EPSILON, REPORT_DELTA);
}

static struct reported_rate report_rate(const struct rate *rate, double limit)
{
    return (struct reported_rate){rate->trials,           rate->errors,
                                  rate->restarts,         rate_bound(rate, false),
                                  rate_bound(rate, true), limit};
}

struct report learner_report(const struct learner *learner)
{
    const struct monitor *monitor = &learner->monitor;
    struct report report = {.ready = true,
                            .examples = learner->window.seen,
                            .interval = learner->settings.maintenance_examples,
                            .has_candidate = monitor->candidate.program != NULL,
                            .candidate = monitor->candidate.number,
                            .first_rules_pass = monitor->first_rules_pass,
                            .first_ready = monitor->first_ready,
                            .regret = monitor->regret.figure};
    for (enum check_kind kind = 0; kind < CHECK_COUNT; kind++) {
        struct buffer detail = {0};
        report.checks[kind] = check_run(learner, kind, &detail);
        report.details[kind] = buffer_take(&detail);
        report.ready = report.ready && report.checks[kind].result == CHECK_PASS;
    }
    for (size_t kind = 0; kind < 2; kind++) {
        double limit = settings_rate_limit(&learner->settings, kind);
        report.rates[kind] = report_rate(&monitor->rates[kind], limit);
        report.approved_rates[kind] = report_rate(&monitor->approved_rates[kind], limit);
        report.live[kind] = monitor->live[kind];
    }
    if (monitor->approved != NULL) {
        report.has_approved = true;
        report.approved = monitor->approved->model.number;
        report.approved_at = monitor->approved->model.born;
    }
    for (size_t i = 0; i < monitor->breaches.count; i++) {
        VEC_PUSH(&report.breaches, monitor->breaches.items[i]);
    }
    add_false_predictor_phase(&report, learner);
    add_bound(&report, learner);
    return report;
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        free(report->details[i]);
    }
    free(report->breaches.items);
}
