#include "learner/monitor/checks.h"

#include "learner/publish/fields.h"
#include <inttypes.h>

const char *const CHECK_NAMES[CHECK_COUNT] = {"stable",   "small_hops", "growing_lifetimes",
                                              "evidence", "false_rate", "missed_rate",
                                              "knowledge"};
const char *const CHECK_RESULT_NAMES[] = {"pass", "fail", "unknown"};

enum { LAST_FEW = 3, LARGEST_SMALL_HOP = 2 };

/* Where errors come in episodes, a rate that is low on average may still be over its limit for
 * long. So many intervals together may be so with at most this chance. */
static const double INTERVALS_FORESEEN = 10;
static const double LARGEST_RISK = RATE_DELTA / 2;

#define SAY(detail, ...) ((detail) != NULL ? buffer_printf(detail, __VA_ARGS__) : (void)0)

static struct check passes_if(bool holds, double figure, double threshold)
{
    return (struct check){holds ? CHECK_PASS : CHECK_FAIL, figure, threshold};
}

static double stable_age(const struct monitor *monitor)
{
    return ceil(monitor->settings->maintenance_factor *
                (double)monitor->settings->maintenance_examples);
}

/* The birth of the structure `back` places before the current one. The empty program's is 0. */
static double birth(const struct monitor *monitor, size_t back)
{
    return back < monitor->structures.count
               ? (double)monitor->structures.items[monitor->structures.count - 1 - back].born
               : 0;
}

/* How many of the last few changes are recent enough to count. */
static size_t recent_changes(const struct monitor *monitor, size_t most)
{
    size_t count = 0;
    while (count < most && count < monitor->structures.count &&
           (double)monitor->window->seen - birth(monitor, count) <= 2 * stable_age(monitor)) {
        count++;
    }
    return count;
}

static struct check check_stable(const struct monitor *monitor, struct buffer *detail)
{
    double age = (double)monitor->window->seen - birth(monitor, 0);
    SAY(detail, "unchanged for %.0f examples; needs %.0f", age, stable_age(monitor));
    return passes_if(age >= stable_age(monitor), age, stable_age(monitor));
}

static struct check check_hops(const struct monitor *monitor, struct buffer *detail)
{
    size_t count = recent_changes(monitor, LAST_FEW);
    double largest = 0;
    for (size_t back = 0; back < count; back++) {
        largest = fmax(largest,
                       (double)monitor->structures.items[monitor->structures.count - 1 - back].hop);
    }
    if (count == 0) {
        SAY(detail, "no hop in the last %.0f examples", 2 * stable_age(monitor));
    } else {
        SAY(detail, "the largest recent hop was %.0f; may be at most %d", largest,
            LARGEST_SMALL_HOP);
    }
    return passes_if(largest <= LARGEST_SMALL_HOP, largest, LARGEST_SMALL_HOP);
}

/* With up to three lifetimes, the least-squares slope has the sign of the last less the first. */
static struct check check_lifetimes(const struct monitor *monitor, struct buffer *detail)
{
    size_t ended = recent_changes(monitor, LAST_FEW - 1);
    double age = (double)monitor->window->seen - birth(monitor, 0);
    double first = ended > 0 ? birth(monitor, ended - 1) - birth(monitor, ended) : 0;
    SAY(detail, "%s", ended > 0 ? "lifetimes were " : "no structure has ended lately, ");
    for (size_t back = ended; back > 0; back--) {
        SAY(detail, "%.0f, ", birth(monitor, back - 1) - birth(monitor, back));
    }
    first = fmin(first, 2 * stable_age(monitor)); /* by then it is too old to count */
    SAY(detail, "and this one is %.0f so far", age);
    if (ended > 0) {
        SAY(detail, "; needs more than %.0f", first);
    }
    return passes_if(age > first, age, first);
}

static struct check check_evidence(const struct monitor *monitor, struct buffer *detail)
{
    double lacking = 0;
    struct body named = {0};
    for (size_t i = 0; i < monitor->live->model->clauses.count; i++) {
        const struct body *body = &monitor->live->model->clauses.items[i].body;
        for (size_t j = 0; j < body->count; j++) {
            const struct column *column = &monitor->window->columns.items[body->columns[j]];
            if (guard_has_cleared(monitor->guard, body->columns[j]) || column->from_expert ||
                body_has(&named, body->columns[j])) {
                continue;
            }
            body_add(&named, body->columns[j]);
            SAY(detail, "%s%s", lacking == 0 ? "may be chance, having not won their bets: " : ", ",
                column->feature->text.field);
            lacking++;
        }
    }
    if (monitor_only_follows_labels(monitor)) {
        SAY(detail, "no field has won its bet, so the scores only follow the latest labels");
        return (struct check){CHECK_FAIL, 0, 0};
    }
    SAY(detail, "%s", lacking == 0 ? "every learned field has won its bets" : "");
    return passes_if(lacking == 0, lacking, 0);
}

static double risk_of(const struct monitor *monitor, size_t kind, const struct rate *rate)
{
    double intervals = fmax(1, (double)(monitor->window->seen - monitor->candidate.began)) /
                       (double)monitor->settings->maintenance_examples;
    return rate->spread > 1 ? rate_risk(rate, rate->trials / intervals * INTERVALS_FORESEEN,
                                        settings_rate_limit(monitor->settings, kind))
                            : 0;
}

static void describe_rate(const struct monitor *monitor, size_t kind, const struct rate *rate,
                          struct check check, struct buffer *detail)
{
    const char *trials = kind == 0 ? "normal examples" : "anomalies";
    bool audited = monitor->audit_share > 0 && watch_has_inspections(&monitor->candidate);
    if (rate->trials == 0) {
        SAY(detail, "no %s since the candidate was frozen", trials);
    } else {
        SAY(detail, "%.*f of %.*f %s%s%s", audited, rate->errors, audited, rate->trials, trials,
            rate->restarts > 0 ? " since the rate jumped" : "",
            audited ? " (weighted for the audit)" : "");
        if (rate->spread >= 1.5) {
            SAY(detail, ", which come in episodes and count as %.0f", rate->trials / rate->spread);
        }
        SAY(detail, ", so from %.3g to %.3g; must be under %g", rate_bound(rate, false),
            check.figure, check.threshold);
    }
    if (check.result == CHECK_UNKNOWN && check.figure < check.threshold) {
        SAY(detail, "; bad episodes could still break that over %g intervals, with chance %.2g",
            INTERVALS_FORESEEN, risk_of(monitor, kind, rate));
        return;
    }
    uint64_t needed = check.result == CHECK_UNKNOWN ? rate_trials_needed(rate, check.threshold) : 0;
    if (needed > 0) {
        SAY(detail, "; needs about %.0f more %s%s%s",
            (double)needed / (audited ? monitor->audit_share : 1), trials,
            audited ? " in the traffic" : "",
            rate->trials > 0 ? " at this rate" : ", if none is wrong");
    } else if (check.result == CHECK_UNKNOWN) {
        SAY(detail, "; at this rate no amount of data will do");
    }
}

static struct check check_rate(const struct monitor *monitor, size_t kind, struct buffer *detail)
{
    struct rate own = monitor_rate(monitor, &monitor->candidate, kind);
    const struct rate *rate = &own;
    struct check check = {CHECK_UNKNOWN, NAN, settings_rate_limit(monitor->settings, kind)};
    if (monitor_distrusts(monitor, &monitor->candidate)) {
        SAY(detail, "only alarms, or mainly alarms, get labels, so %s; %s",
            kind == 0 ? "the normal items that passed are not counted"
                      : "missed anomalies go unseen",
            monitor->audit_share > 0 ? "label the items that are marked for audit too"
                                     : "label the quiet items too, or set alarms.audit_share");
        return check;
    }
    if (rate_has_broken(rate, check.threshold)) {
        check.result = CHECK_FAIL;
    } else if (rate->errors < check.threshold * rate->trials &&
               rate_excludes(rate, check.threshold) &&
               risk_of(monitor, kind, rate) <= LARGEST_RISK) {
        check.result = CHECK_PASS;
    }
    if (detail != NULL) {
        check.figure = rate->trials > 0 ? rate_bound(rate, true) : NAN;
        describe_rate(monitor, kind, rate, check, detail);
    }
    return check;
}

static struct check check_knowledge(const struct monitor *monitor, struct buffer *detail)
{
    if (monitor->domain->count == 0) {
        SAY(detail, "no domain knowledge was given, so there is nothing to check against");
        return passes_if(true, NAN, NAN);
    }
    struct buffer faults = {0};
    field_list fields = publish_fields(monitor->live);
    domain_check(monitor->domain, monitor->live->model, monitor->window, fields.items, fields.count,
                 &faults);
    bool agrees = faults.length == 0;
    SAY(detail, "%s", agrees ? "the program agrees with the domain knowledge" : faults.data);
    fields_free(&fields);
    buffer_free(&faults);
    return passes_if(agrees, NAN, NAN);
}

struct check check_run(const struct monitor *monitor, enum check_kind kind, struct buffer *detail)
{
    if (kind != CHECK_KNOWLEDGE && publish_clause_count(monitor->live) == 0) {
        SAY(detail, "there is no clause yet");
        return (struct check){CHECK_UNKNOWN, NAN, NAN};
    }
    switch (kind) {
    case CHECK_STABLE:
        return check_stable(monitor, detail);
    case CHECK_SMALL_HOPS:
        return check_hops(monitor, detail);
    case CHECK_GROWING_LIFETIMES:
        return check_lifetimes(monitor, detail);
    case CHECK_EVIDENCE:
        return check_evidence(monitor, detail);
    case CHECK_KNOWLEDGE:
        return check_knowledge(monitor, detail);
    default:
        return check_rate(monitor, kind == CHECK_MISSED_RATE, detail);
    }
}
