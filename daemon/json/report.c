#include "daemon/json/report.h"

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

/* `live` may be NULL. */
static void write_rate(struct json *json, const char *key, const struct reported_rate *rate,
                       const struct interval_rates *live)
{
    json_begin_object(json, key);
    json_whole(json, "errors", rate->errors);
    json_whole(json, "trials", rate->trials);
    json_number(json, "estimate",
                rate->trials > 0 ? (double)rate->errors / (double)rate->trials : NAN);
    json_number(json, "lower", rate->lower);
    json_number(json, "upper", rate->upper);
    json_number(json, "confidence", 1 - RATE_DELTA);
    json_number(json, "limit", rate->limit);
    json_whole(json, "restarts", rate->restarts);
    if (live != NULL) {
        json_whole(json, "intervals", live->measured);
        json_whole(json, "intervals_breached", live->breached);
        json_whole(json, "intervals_risen", live->rises);
    }
    json_end_object(json);
}

static void write_approved(struct json *json, const struct report *report)
{
    if (!report->has_approved) {
        json_text(json, "approved", NULL);
        return;
    }
    uint64_t age = report->examples - report->approved_at;
    json_begin_object(json, "approved");
    json_whole(json, "model", report->approved);
    json_whole(json, "age", age);
    json_bool(json, "stale", age > report->interval);
    write_rate(json, "false_rate", &report->approved_rates[0], NULL);
    write_rate(json, "missed_rate", &report->approved_rates[1], NULL);
    json_end_object(json);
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

void report_to_json(struct json *json, const struct report *report, uint64_t since)
{
    json_text(json, "verdict", report->ready ? "ready" : "not_ready");
    whole_or_null(json, "candidate", report->candidate, report->has_candidate);
    json_whole(json, "examples", report->examples);
    json_whole(json, "interval", report->interval);
    whole_or_null(json, "first_rules_pass", report->first_rules_pass, report->first_rules_pass > 0);
    whole_or_null(json, "first_ready", report->first_ready, report->first_ready > 0);
    write_checks(json, report);
    write_rate(json, "false_rate", &report->rates[0], &report->live[0]);
    write_rate(json, "missed_rate", &report->rates[1], &report->live[1]);
    write_approved(json, report);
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
