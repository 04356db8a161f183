/* What the operator should do, most urgent first. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "report/sections.h"

void json_say(struct json *json, const char *format, ...)
{
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    json_text(json, NULL, sentence);
}

static bool is(const struct report *report, enum check_kind kind, enum check_result result)
{
    return report->checks[kind].result == result;
}

static const char SAFE_IN_A_SHELL[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

void print_detector_option(struct buffer *out, const char *name, bool is_first)
{
    if (!is_first || strcmp(name, "default") != 0) {
        bool is_plain = name[strspn(name, SAFE_IN_A_SHELL)] == '\0';
        buffer_puts(out, is_plain ? " --detector " : " --detector '");
        for (const char *at = name; *at != '\0'; at++) {
            buffer_puts(out, *at == '\'' ? "'\\''" : (char[]){*at, '\0'});
        }
        buffer_puts(out, is_plain ? "" : "'");
    }
}

static void advise_on_feed(struct json *json, const struct condition *condition)
{
    size_t used = 0;
    for (size_t i = 0; i < condition->faults.count; i++) {
        used += condition_minds(condition, &condition->faults.items[i]);
    }
    if (used > 0) {
        json_say(json,
                 "Check the sensors and feeds: %zu of the fields that the model uses %s gone "
                 "wrong. Do not rely on its scores until then.",
                 used, used == 1 ? "has" : "have");
    } else if (condition->storm + condition->silence > 0) {
        json_say(json,
                 "Find out why the alarms have changed: check the feeds, and inspect some %s.",
                 condition->storm > 0 ? "of the alarms" : "quiet items");
    }
    if (condition->gates > 0) {
        json_say(json, "Check the sensors and feeds at the gates that show a fault. Do not rely on "
                       "their scores until then.");
    }
}

static void advise_on_service(struct json *json, const struct report_input *input)
{
    const struct report *report = input->report;
    const struct condition *condition = input->condition;
    for (size_t kind = 0; condition->is_approved && kind < 2; kind++) {
        if (condition->over_limit[kind]) {
            json_say(json,
                     "The approved model, %" PRIu64
                     ", is over its limit on %s. Do not rely on it alone until it is replaced.",
                     report->approved.model->number,
                     kind == 0 ? "false alarms" : "missed anomalies");
        }
    }
    if (approval_is_stale(input)) {
        json_say(json, "The approval is older than one maintenance interval. %s",
                 report->ready ? "Renew it." : "Renew it once the verdict is ready.");
    }
}

static void advise_on_approval(struct json *json, const struct report_input *input)
{
    const struct report *report = input->report;
    uint64_t candidate = report->candidate.model->number;
    bool in_service = report->approved.model != NULL && report->approved.model->number == candidate;
    if (input->now_s == 0) {
        json_say(json, "Read the clauses. If they make sense, send the same data to a daemon and "
                       "approve the model there.");
    } else if (in_service && input->condition->state == SERVICE_ATTENTION) {
        json_say(json, "The checks below rest on labelled examples, and do not yet show this.");
    } else if (in_service && !approval_is_stale(input)) {
        json_say(json,
                 "Nothing needs doing: this model is already approved. Come back within %" PRIu64
                 " examples.",
                 report->settings.maintenance_examples - approval_age(report));
    } else {
        struct buffer option = {0};
        print_detector_option(&option, input->detector, input->is_first);
        json_say(json,
                 "Read the clauses. If they make sense, run `blpctl approve%s --model %" PRIu64
                 " --note WHY`.",
                 buffer_text(&option), candidate);
        buffer_free(&option);
    }
}

static void advise_on_structure(struct json *json, const struct report *report)
{
    const struct check *stable = &report->checks[CHECK_STABLE];
    double age_needed =
        is(report, CHECK_SMALL_HOPS, CHECK_PASS)
            ? fmax(stable->threshold, report->checks[CHECK_GROWING_LIFETIMES].threshold + 1)
            : 2 * stable->threshold + 1;
    if (stable->figure < age_needed) {
        json_say(
            json,
            "Wait for the clauses to settle: they must stay the same for up to %.0f more examples.",
            age_needed - stable->figure);
    }
    if (is(report, CHECK_EVIDENCE, CHECK_FAIL)) {
        json_say(json, "Do not trust the fields that have not won their bets. %s",
                 report->settings.admission == ADMISSION_GREEDY
                     ? "The setting `learner.admission: guarded` keeps them out."
                     : "Keep labelling until they win it or go.");
    }
    if (is(report, CHECK_KNOWLEDGE, CHECK_FAIL)) {
        json_say(json, "The model contradicts the domain knowledge. Check the labels, and then the "
                       "`knowledge` settings.");
    }
}

static void advise_on_rates(struct json *json, const struct report *report)
{
    bool false_high = is(report, CHECK_FALSE_RATE, CHECK_FAIL);
    bool missed_high = is(report, CHECK_MISSED_RATE, CHECK_FAIL);
    if (report->selective) {
        json_say(json, "Have quiet items labelled too, since missed anomalies cannot be seen among "
                       "alarms. The setting `alarms.audit_share` marks a random share of them.");
    } else if (false_high || missed_high) {
        json_say(
            json,
            "The model %s than the limits allow. It needs better fields, %sor limits that it can "
            "meet.",
            false_high && missed_high ? "raises more false alarms, and misses more anomalies,"
            : false_high              ? "raises more false alarms"
                                      : "misses more anomalies",
            missed_high && report->settings.alarm_budget < 1 ? "a larger `alarms.budget`, " : "");
    } else if (!is(report, CHECK_FALSE_RATE, CHECK_PASS) ||
               !is(report, CHECK_MISSED_RATE, CHECK_PASS)) {
        json_say(json, "Keep labelling: the error rates are not yet known well enough.");
    }
}

void advice_to_json(struct json *json, const struct report_input *input)
{
    const struct report *report = input->report;
    json_begin_array(json, "advice");
    advise_on_feed(json, input->condition);
    advise_on_service(json, input);
    if (report->examples == 0) {
        json_say(json,
                 "Send labelled situations, with `blpctl send FILE` or the learn op. Nothing has "
                 "been learned yet.");
    } else if (report->candidate.model == NULL) {
        json_say(
            json,
            "Keep sending labelled situations of both kinds. No field has proved itself in %" PRIu64
            " examples, of which %" PRIu64 " are anomalies, so nothing raises an alarm yet.",
            report->examples, report->anomalies);
    } else if (report->only_follows_labels) {
        json_say(
            json,
            "No field has proved itself yet. The scores only follow the latest labels, so they "
            "cannot see an episode begin, and are blind once labels stop. %s",
            report->unproven.count > 0
                ? "Keep labelling: some fields look useful, and wait for proof."
                : "Keep labelling, and send fields that bear on the anomalies.");
    } else if (report->ready) {
        advise_on_approval(json, input);
    } else {
        advise_on_structure(json, report);
        advise_on_rates(json, report);
    }
    json_end_array(json);
}
