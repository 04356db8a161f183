#include "cli/show/report.h"

#include "cli/command.h"
#include "cli/show/fleet.h"
#include "report/page/page.h"

static void show_intervals(const cJSON *report, const char *key, const char *name,
                           const char *prefix)
{
    const cJSON *rate = json_member(report, key);
    printf("%sThe live %s rate broke its limit in %.0f of %.0f intervals, and rose in %.0f.\n",
           prefix, name, reply_number(rate, "intervals_breached"), reply_number(rate, "intervals"),
           reply_number(rate, "intervals_risen"));
    const cJSON *breach = NULL;
    cJSON_ArrayForEach(breach, json_member(report, "breaches")) {
        if (strcmp(reply_text(breach, "rate"), key) == 0) {
            printf("%s  examples %.0f to %.0f: up to %.3g\n", prefix, reply_number(breach, "from"),
                   reply_number(breach, "to"), reply_number(breach, "worst"));
        }
    }
}

static void show_bounds(const cJSON *owner, const char *name, double model, const char *prefix)
{
    const cJSON *false_rate = json_member(owner, "false_rate");
    const cJSON *missed_rate = json_member(owner, "missed_rate");
    printf("%s  %-9s model %-5.0f false %.3f to %.3f, missed %.3f to %.3f\n", prefix, name, model,
           reply_number(false_rate, "lower"), reply_number(false_rate, "upper"),
           reply_number(missed_rate, "lower"), reply_number(missed_rate, "upper"));
}

static void show_approved(const cJSON *report, const char *prefix)
{
    const cJSON *approved = json_member(report, "approved");
    if (approved == NULL) {
        return;
    }
    printf("%sThe approval is %.0f examples old%s.\n", prefix, reply_number(approved, "age"),
           cJSON_IsTrue(json_member(approved, "stale")) ? ", which is over one interval: RENEW IT"
                                                        : "");
    show_bounds(approved, "approved", reply_number(approved, "model"), prefix);
    if (json_member(report, "candidate") != NULL) {
        show_bounds(report, "candidate", reply_number(report, "candidate"), prefix);
    }
}

static void show_faults(const cJSON *report, const char *prefix)
{
    const cJSON *fault = NULL;
    cJSON_ArrayForEach(fault, json_member(report, "faults")) {
        printf("%sFIELD %s for %.0f %s%s: ", prefix, reply_text(fault, "fault"),
               reply_number(fault, "examples"),
               cJSON_IsTrue(json_member(fault, "scored")) ? "scored situations" : "examples",
               cJSON_IsTrue(json_member(fault, "used")) ? ", and in use" : "");
        command_print_text(reply_text(fault, "field"));
        putchar('\n');
    }
}

static void show_unproven(const cJSON *report, const char *prefix)
{
    const cJSON *field = NULL;
    cJSON_ArrayForEach(field, json_member(report, "unproven")) {
        printf("%sNot yet proven (%.0f%%): ", prefix, 100 * reply_number(field, "progress"));
        command_print_text(reply_text(field, "field"));
        printf(" waits for %s.\n", reply_text(field, "waits_for"));
    }
}

static void show_load(const cJSON *load, const char *prefix)
{
    if (json_member(load, "candidate_share") != NULL &&
        json_member(load, "candidate_precision") != NULL) {
        printf("%sThe candidate alarms on %.3g%% of situations, and %.3g%% of its alarms were "
               "anomalies.\n",
               prefix, 100 * reply_number(load, "candidate_share"),
               100 * reply_number(load, "candidate_precision"));
    }
    const cJSON *days = json_member(load, "days");
    const cJSON *day = cJSON_GetArrayItem(days, cJSON_GetArraySize(days) - 1);
    if (day != NULL) {
        printf("%sOn %s: %.0f scored, %.0f alarms, %.0f audits, %.0f novel.\n", prefix,
               reply_text(day, "day"), reply_number(day, "scored"), reply_number(day, "alarms"),
               reply_number(day, "audits"), reply_number(day, "novel"));
    }
}

static void show_theory(const cJSON *report, const char *prefix)
{
    const cJSON *regret = json_member(report, "regret");
    if (json_member(regret, "best_model") != NULL) {
        printf("%sRegret against model %.0f, the best in hindsight: %.3f ± %.3f nats an example.\n",
               prefix, reply_number(regret, "best_model"), reply_number(regret, "per_example"),
               reply_number(regret, "standard_error"));
    }
    const cJSON *phase = json_member(report, "false_predictors");
    printf("%sFalse predictors over %.0f of %.0f binary fields: 2^%.0f expected.\n", prefix,
           reply_number(phase, "body"), reply_number(phase, "fields"),
           reply_number(phase, "expected_log2"));
    if (json_member(phase, "half_way") != NULL) {
        printf("%sWith no cap on the body, half of all runs outlive them after %.3g examples.\n",
               prefix, reply_number(phase, "half_way"));
    }
    const cJSON *bound = json_member(report, "bound");
    printf("%sThe generalisation bound (%.0f entities, k = %.0f, VC dimension at most %.0f) ",
           prefix, reply_number(bound, "n"), reply_number(bound, "k"), reply_number(bound, "d"));
    if (cJSON_IsTrue(json_member(bound, "vacuous"))) {
        printf("is vacuous:\n%s  an error of %g would take %.2g entities.\n", prefix,
               reply_number(bound, "epsilon"), reply_number(bound, "n_needed"));
    } else {
        printf("gives an error over %g a chance of %.2g.\n", reply_number(bound, "epsilon"),
               reply_number(bound, "tail"));
    }
}

static void show_service(const cJSON *report, const char *prefix)
{
    const cJSON *approved = json_member(report, "approved");
    bool serves = cJSON_IsTrue(json_member(approved, "serves"));
    bool attention = strcmp(reply_text(report, "service"), "attention") == 0;
    printf("%s%s: ", prefix, attention ? "ATTENTION" : "IN SERVICE");
    if (serves) {
        printf("model %.0f", reply_number(approved, "model"));
    } else {
        printf("the live program");
    }
    printf(" answers scores, and %s.\n", attention ? "cannot be relied on" : "shows no fault");
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_member(report, "service_reasons")) {
        printf("%s  ! ", prefix);
        command_print_text(cJSON_IsString(item) ? item->valuestring : "");
        putchar('\n');
    }
    const cJSON *program = serves ? json_member(report, "approved_program") : NULL;
    cJSON_ArrayForEach(item, json_member(program, "clauses")) {
        printf("%s  ", prefix);
        command_print_text(reply_text(item, "text"));
        putchar('\n');
    }
}

static void show_causes(const cJSON *summary, const char *prefix)
{
    if (summary == NULL) {
        return;
    }
    printf("%sWhat raises an alarm", prefix);
    if (reply_number(summary, "examples") > 0) {
        printf(", on the latest %.0f examples", reply_number(summary, "examples"));
    }
    puts(":");
    const cJSON *cause = NULL;
    cJSON_ArrayForEach(cause, json_member(summary, "causes")) {
        printf("%s- ", prefix);
        command_print_text(reply_text(cause, "sentence"));
        putchar('\n');
    }
    printf("%s%s\n%s\n", prefix, reply_text(summary, "remark"), prefix);
}

void report_show(const cJSON *report, const char *prefix)
{
    const char *service = reply_text(report, "service");
    bool attention = strcmp(service, "attention") == 0;
    if (attention || strcmp(service, "ok") == 0) {
        show_service(report, prefix);
    }
    if (strcmp(reply_text(report, "verdict"), "ready") != 0) {
        printf("%sNOT READY: do not leave %s unattended until every check passes.\n", prefix,
               json_member(report, "approved") != NULL ? "a newer model" : "the model");
    } else if (attention) {
        printf("%sThe candidate, model %.0f, passes every check on the labelled examples.\n",
               prefix, reply_number(report, "candidate"));
    } else {
        printf("%sREADY: model %.0f can run unattended for the next %.0f examples.\n", prefix,
               reply_number(report, "candidate"), reply_number(report, "interval"));
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_member(report, "advice")) {
        printf("%s- %s\n", prefix, cJSON_GetStringValue(item));
    }
    printf("%s\n", prefix);
    show_causes(json_member(report, "alarm_summary"), prefix);
    cJSON_ArrayForEach(item, json_member(report, "checks")) {
        printf("%s%-8s %-18s ", prefix, reply_text(item, "result"), reply_text(item, "name"));
        command_print_text(reply_text(item, "detail"));
        putchar('\n');
    }
    printf("%s\n", prefix);
    fleet_show(json_member(report, "fleet"), prefix);
    show_faults(report, prefix);
    show_unproven(report, prefix);
    show_approved(report, prefix);
    show_load(json_member(report, "load"), prefix);
    show_intervals(report, "false_rate", "false-alarm", prefix);
    show_intervals(report, "missed_rate", "missed-alarm", prefix);
    show_theory(report, prefix);
    cJSON_ArrayForEach(item, json_member(report, "notes")) {
        printf("%s%s\n", prefix, cJSON_GetStringValue(item));
    }
}

bool report_save_page(const cJSON *report, const char *path, struct error *error)
{
    struct buffer page = {0};
    page_draw(&page, "report", report, NULL);
    bool saved = command_save(path, &page, error);
    buffer_free(&page);
    return saved;
}
