#include "report/json.h"

#include "base/timestamp.h"
#include "report/causes.h"
#include "report/history.h"
#include "report/sections.h"
#include "report/service.h"

static void whole_or_null(struct json *json, const char *key, uint64_t whole, bool known)
{
    json_number(json, key, known ? (double)whole : NAN);
}

void bound_to_json(struct json *json, const struct vc_bound *bound)
{
    json_whole(json, "k", bound->k);
    json_number(json, "d", bound->d);
    json_number(json, "epsilon", bound->epsilon);
    json_number(json, "expected_error", bound->expected_error);
    json_number(json, "tail", bound->tail);
    json_number(json, "tail_simple", bound->tail_simple);
    json_bool(json, "vacuous", bound->vacuous);
}

static void write_checks(struct json *json, const struct report *report)
{
    json_begin_array(json, "checks");
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        json_begin_object(json, NULL);
        json_text(json, "name", CHECK_NAMES[i]);
        json_text(json, "result", CHECK_RESULT_NAMES[report->checks[i].result]);
        json_text(json, "detail", report->details[i]);
        json_number(json, "figure", report->checks[i].figure);
        json_number(json, "threshold", report->checks[i].threshold);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_estimate(struct json *json, const struct rate *rate)
{
    json_number(json, "estimate", rate->errors / rate->trials);
    json_number(json, "lower", rate_bound(rate, false));
    json_number(json, "upper", rate_bound(rate, true));
    json_whole(json, "restarts", rate->restarts);
}

static void write_rates(struct json *json, const struct report *report,
                        const struct reported_model *model)
{
    for (size_t kind = 0; kind < 2; kind++) {
        json_begin_object(json, CHECK_NAMES[CHECK_FALSE_RATE + kind]);
        json_number(json, "errors", model->rates[kind].errors);
        json_number(json, "trials", model->rates[kind].trials);
        json_number(json, "independent_trials",
                    model->rates[kind].trials / fmax(1, model->rates[kind].spread));
        write_estimate(json, &model->rates[kind]);
        json_number(json, "confidence", 1 - RATE_DELTA);
        json_number(json, "limit", settings_rate_limit(&report->settings, kind));
        if (model == &report->candidate) {
            json_whole(json, "intervals", report->live[kind].measured);
            json_whole(json, "intervals_breached", report->live[kind].breached);
            json_whole(json, "intervals_risen", report->live[kind].rises);
        }
        json_end_object(json);
    }
}

static void write_approved(struct json *json, const struct report_input *input)
{
    const struct report *report = input->report;
    if (report->approved.model == NULL) {
        json_text(json, "approved", NULL);
        return;
    }
    json_begin_object(json, "approved");
    json_whole(json, "model", report->approved.model->number);
    json_number(json, "threshold", report->approved.model->program->threshold);
    json_bool(json, "serves", input->condition->is_approved);
    json_whole(json, "age", approval_age(report));
    json_bool(json, "stale", approval_is_stale(input));
    write_rates(json, report, &report->approved);
    json_end_object(json);
}

static void write_trend_point(struct json *json, struct trend_point point)
{
    json_begin_object(json, NULL);
    json_whole(json, "examples", point.examples);
    json_whole(json, "candidate", point.candidate);
    for (size_t kind = 0; kind < 2; kind++) {
        json_begin_object(json, CHECK_NAMES[CHECK_FALSE_RATE + kind]);
        write_estimate(json, &point.rates[kind]);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_plots(struct json *json, const struct report *report)
{
    const struct reported_model *now = &report->candidate;
    json_begin_array(json, "trend");
    for (size_t i = 0;
         i < report->trend.count && report->trend.items[i].examples < report->examples; i++) {
        write_trend_point(json, report->trend.items[i]);
    }
    if (now->model != NULL) {
        write_trend_point(json, (struct trend_point){report->examples,
                                                     now->model->number,
                                                     {now->rates[0], now->rates[1]}});
    }
    json_end_array(json);

    json_begin_array(json, "calibration");
    for (const struct calibration_bin *bin = report->calibration;
         bin < report->calibration + CALIBRATION_BINS; bin++) {
        if (bin->examples > 0) {
            json_begin_object(json, NULL);
            json_whole(json, "examples", bin->examples);
            json_number(json, "score", bin->summed_scores / (double)bin->examples);
            json_number(json, "share", (double)bin->anomalies / (double)bin->examples);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

static void write_days(struct json *json, const traffic_days *days)
{
    struct buffer date = {0};
    json_begin_array(json, "days");
    for (size_t i = 0; i < days->count; i++) {
        buffer_truncate(&date, 0);
        timestamp_print(&date, (double)days->items[i].day * 86400);
        buffer_truncate(&date, strcspn(date.data, "T"));
        json_begin_object(json, NULL);
        json_text(json, "day", date.data);
        json_whole(json, "scored", days->items[i].traffic.scored);
        json_whole(json, "alarms", days->items[i].traffic.alarms);
        json_whole(json, "audits", days->items[i].traffic.audits);
        json_whole(json, "novel", days->items[i].traffic.novel);
        json_end_object(json);
    }
    json_end_array(json);
    buffer_free(&date);
}

static void write_load(struct json *json, const struct report_input *input)
{
    const struct report *report = input->report;
    json_begin_object(json, "load");
    json_number(json, "candidate_share",
                report->selective ? NAN : report->load.alarms / report->load.examples);
    json_number(json, "candidate_precision", report->load.caught / report->load.alarms);
    json_number(json, "budget", report->settings.alarm_budget);
    json_bool(json, "only_alarms_labelled", report->selective);
    if (input->days != NULL) {
        json_number(json, "audit_share", input->audit_share);
        write_days(json, input->days);
    }
    json_end_object(json);
}

static void write_unproven(struct json *json, const struct report *report)
{
    static const struct {
        const char *name, *words;
    } needs[] = {[NEED_EXAMPLES] = {"examples", "more labelled examples"},
                 [NEED_CHANGES] = {"changes",
                                   "more times that it and the labels change together, since it "
                                   "moves slowly"},
                 [NEED_ENTITIES] = {"entities", "more entities that bear it out"}};
    json_begin_array(json, "unproven");
    for (size_t i = 0; i < report->unproven.count; i++) {
        const struct unproven_field *field = &report->unproven.items[i];
        json_begin_object(json, NULL);
        json_text(json, "field", field->field);
        json_text(json, "needs", needs[field->need].name);
        json_text(json, "waits_for", needs[field->need].words);
        json_number(json, "progress", field->progress);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_breaches(struct json *json, const struct report *report, uint64_t since)
{
    json_begin_array(json, "breaches");
    for (size_t i = 0; i < report->breaches.count; i++) {
        const struct breach *breach = &report->breaches.items[i];
        if (breach->to > since) {
            json_begin_object(json, NULL);
            json_text(json, "rate", breach->missed ? "missed_rate" : "false_rate");
            json_whole(json, "from", breach->from);
            json_whole(json, "to", breach->to);
            json_number(json, "worst", breach->worst_rate);
            json_number(json, "limit", breach->limit);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

static void write_theory(struct json *json, const struct report *report)
{
    const struct regret_figure *regret = &report->regret;
    json_begin_object(json, "regret");
    json_whole(json, "examples", regret->examples);
    whole_or_null(json, "best_model", regret->model, regret->examples > 0);
    json_number(json, "total",
                regret->examples > 0 ? regret->per_example * (double)regret->examples : NAN);
    json_number(json, "per_example", regret->examples > 0 ? regret->per_example : NAN);
    json_number(json, "standard_error", regret->examples > 0 ? regret->standard_error : NAN);
    json_end_object(json);

    json_begin_object(json, "false_predictors");
    json_whole(json, "fields", report->fields);
    json_whole(json, "body", report->body);
    json_number(json, "expected_log2", report->false_predictors_log2);
    json_number(json, "half_way", report->half_way);
    json_bool(json, "size_and_lifetime_grow", report->grows_like_a_false_predictor);
    json_end_object(json);

    json_begin_object(json, "bound");
    json_whole(json, "n", report->bound.n);
    bound_to_json(json, &report->bound);
    json_number(json, "n_needed", report->entities_needed);
    json_end_object(json);
}

/* Only breaches that end after `since` are listed. */
static void write_findings(struct json *json, const struct report_input *input, uint64_t since)
{
    const struct report *report = input->report;
    service_to_json(json, input->condition);
    json_text(json, "verdict", report->ready ? "ready" : "not_ready");
    json_number(json, "candidate",
                report->candidate.model != NULL ? (double)report->candidate.model->number : NAN);
    json_whole(json, "examples", report->examples);
    json_whole(json, "anomalies", report->anomalies);
    json_whole(json, "interval", report->settings.maintenance_examples);
    whole_or_null(json, "first_rules_pass", report->first_rules_pass, report->first_rules_pass > 0);
    whole_or_null(json, "first_ready", report->first_ready, report->first_ready > 0);
    write_checks(json, report);
    write_rates(json, report, &report->candidate);
    write_approved(json, input);
    write_load(json, input);
    faults_to_json(json, &input->condition->faults);
    write_unproven(json, report);
    write_breaches(json, report, since);
    write_theory(json, report);
    json_begin_array(json, "notes");
    if (report->grows_like_a_false_predictor) {
        json_text(json, NULL,
                  "Size and lifetime are growing together, as they do for false predictors.");
    }
    json_text(json, NULL,
              "The rate bounds cover the average since they began. Carrying them over the next "
              "interval assumes no change.");
    json_text(json, NULL,
              "The generalisation bound assumes that entities were sampled uniformly without "
              "replacement.");
    json_end_array(json);
}

/* The candidate is tried on no older examples than the model in service, so that the two compare.
 */
static void write_alarm_summaries(struct json *json, const struct report_input *input)
{
    const struct reported_model *candidate = &input->report->candidate;
    const struct reported_model *approved = &input->report->approved;
    bool is_approved = input->condition->is_approved;
    const struct frozen *serving = is_approved ? approved->model : input->live;
    bool is_candidate =
        is_approved && candidate->model != NULL && candidate->model->number == serving->number;
    uint64_t frozen_at = is_candidate  ? candidate->began
                         : is_approved ? approved->began
                                       : UINT64_MAX;
    struct buffer summary = {0};
    size_t examples = serving->program->clauses.count > 1
                          ? causes_summarise(&summary, serving, frozen_at, SIZE_MAX, input->recent)
                          : 0;
    json_raw(json, "alarm_summary", summary.length > 0 ? summary.data : "null");
    if (!is_candidate) {
        buffer_truncate(&summary, 0);
    }
    if (!is_candidate && candidate->model != NULL) {
        causes_summarise(&summary, candidate->model, candidate->began,
                         examples > 0 ? examples : SIZE_MAX, input->recent);
    }
    json_raw(json, "candidate_alarm_summary", summary.length > 0 ? summary.data : "null");
    buffer_free(&summary);
}

void detector_to_json(struct json *json, const char *name, bool is_first)
{
    struct buffer option = {0};
    print_detector_option(&option, name, is_first);
    json_text(json, "detector", name);
    json_text(json, "detector_option", buffer_text(&option));
    buffer_free(&option);
}

void report_summary_to_json(struct json *json, const struct report_input *input)
{
    write_findings(json, input, input->report->examples - 1);
}

void report_to_json(struct json *json, const struct report_input *input)
{
    const struct report *report = input->report;
    write_findings(json, input, 0);
    advice_to_json(json, input);
    detector_to_json(json, input->detector, input->is_first);
    write_alarm_summaries(json, input);
    programs_to_json(json, report);
    changes_to_json(json, report);
    write_plots(json, report);
    structures_to_json(json, input->history, report->examples);
    if (input->now_s > 0) {
        json_time(json, "time", input->now_s);
        approvals_to_json(json, &input->history->approvals);
    }
}
