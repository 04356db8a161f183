/* The daemon's figures in Prometheus's text format. */
#include "base/number.h"
#include "base/text.h"
#include "daemon/system/clock.h"
#include "daemon/transport/http/exchange.h"
#include "detector/service.h"
#include "report/input.h"

struct metric {
    const char *name; /* a counter's ends in _total */
    const char *help;
    double value; /* NaN for no sample */
};

#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void declare(struct buffer *out, const char *name, const char *help)
{
    buffer_printf(out, "# HELP blpd_%s %s\n# TYPE blpd_%s %s\n", name, help, name,
                  strstr(name, "_total") != NULL ? "counter" : "gauge");
}

/* The format has no escape for most control bytes. Spelling them out keeps two names apart. */
static void put_label(struct buffer *out, const char *text)
{
    char *printable = mem_text(text);
    text_make_printable(printable);
    for (size_t i = 0; text[i] != '\0'; i++) {
        if (strchr("\\\"\n", text[i]) != NULL) {
            buffer_printf(out, "\\%c", text[i] == '\n' ? 'n' : text[i]);
        } else if (printable[i] != text[i]) {
            buffer_printf(out, "\\\\x%02x", (unsigned char)text[i]);
        } else {
            buffer_put(out, text[i]);
        }
    }
    free(printable);
}

/* `labels` has names and values in turn, and may be NULL. */
static void sample_of(struct buffer *out, const char *name, const char *const *labels, double value)
{
    if (!isfinite(value)) {
        return;
    }
    buffer_printf(out, "blpd_%s", name);
    for (size_t i = 0; labels != NULL && labels[i] != NULL; i += 2) {
        buffer_printf(out, "%c%s=\"", i == 0 ? '{' : ',', labels[i]);
        put_label(out, labels[i + 1]);
        buffer_put(out, '"');
    }
    buffer_puts(out, labels != NULL ? "} " : " ");
    number_print(out, value);
    buffer_put(out, '\n');
}

static void write_feeds(struct buffer *out, const feed_statuses *feeds)
{
    declare(out, "feed_state", "1 for each feed's present state.");
    for (size_t i = 0; i < feeds->count; i++) {
        for (enum feed_state state = 0; state < FEED_STATES; state++) {
            sample_of(
                out, "feed_state",
                LABELS("feed", feeds->items[i]->config->name, "state", FEED_STATE_NAMES[state]),
                feeds->items[i]->state == state);
        }
    }
    declare(out, "feed_messages_total", "A feed's messages, by what became of them.");
    for (size_t i = 0; i < feeds->count; i++) {
        for (size_t outcome = 0; outcome < FEED_OUTCOMES; outcome++) {
            sample_of(out, "feed_messages_total",
                      LABELS("feed", feeds->items[i]->config->name, "outcome",
                             FEED_OUTCOME_NAMES[outcome]),
                      (double)feeds->items[i]->outcomes[outcome]);
        }
    }
    declare(out, "feed_last_message_timestamp_seconds", "When its last message came.");
    for (size_t i = 0; i < feeds->count; i++) {
        sample_of(out, "feed_last_message_timestamp_seconds",
                  LABELS("feed", feeds->items[i]->config->name), feeds->items[i]->last_message_s);
    }
}

/* Its name is NULL past the last. */
static struct metric gate_metric(const struct gate_view *gate, size_t which)
{
    const struct gate_status *status = &gate->status;
    bool is_known = status->release != NULL;
    double broken = 0;
    for (size_t i = 0; i < status->feeds.count; i++) {
        broken += status->feeds.items[i].is_broken;
    }
    const struct metric metrics[] = {
        {"gate_last_heard_timestamp_seconds", "When the hub last heard from the gate.",
         gate->heard_s},
        {"gate_backlog_items", "Its decisions and labels that the hub had not confirmed by then.",
         is_known ? (double)status->backlog : NAN},
        {"gate_dropped_total", "Decisions that retention took from its backlog.",
         is_known ? (double)status->dropped : NAN},
        {"gate_broken_feeds", "Its feeds that get nothing from their broker.",
         is_known ? broken : NAN},
        {"gate_problem", "1 while status names a problem with it.",
         gate->problem != NULL || status->problem != NULL},
        {NULL, NULL, 0},
    };
    return metrics[which];
}

static struct metric gate_detector_metric(const struct gate_detector *detector, size_t which)
{
    const struct metric metrics[] = {
        {"gate_served_model", "The number of the model that its scores come from.",
         (double)detector->model},
        {"gate_service_attention", "1 if its traffic shows that the model needs attention.",
         detector->condition.state == SERVICE_ATTENTION},
        {"gate_faulty_fields",
         "Fields that froze, vanished, changed type or left their range there.",
         (double)detector->condition.faults.count},
        {NULL, NULL, 0},
    };
    return metrics[which];
}

static void write_gates(struct buffer *out, const struct fleet_view *fleet)
{
    struct metric metric;
    for (size_t which = 0; (metric = gate_metric(&(struct gate_view){0}, which)).name != NULL;
         which++) {
        declare(out, metric.name, metric.help);
        for (size_t i = 0; i < fleet->gates.count; i++) {
            sample_of(out, metric.name, LABELS("gate", fleet->gates.items[i].name),
                      gate_metric(&fleet->gates.items[i], which).value);
        }
    }
    for (size_t which = 0;
         (metric = gate_detector_metric(&(struct gate_detector){0}, which)).name != NULL; which++) {
        declare(out, metric.name, metric.help);
        for (size_t i = 0; i < fleet->gates.count; i++) {
            const struct gate_view *gate = &fleet->gates.items[i];
            for (size_t j = 0; j < gate->status.detectors.count; j++) {
                const struct gate_detector *detector = &gate->status.detectors.items[j];
                sample_of(out, metric.name, LABELS("gate", gate->name, "detector", detector->name),
                          gate_detector_metric(detector, which).value);
            }
        }
    }
}

static void write_fleet(struct buffer *out, const struct server *server)
{
    const struct fleet_view *fleet = &server->fleet;
    bool is_hub = server->config.fleet.role == FLEET_HUB;
    declare(out, "fleet_state", "1 for the daemon's present state in its fleet.");
    for (enum fleet_state state = 0; state < FLEET_STATES; state++) {
        sample_of(out, "fleet_state", LABELS("state", FLEET_STATE_NAMES[state]),
                  fleet->state == state);
    }
    double strays = 0;
    for (size_t i = 0; i < MAX_DETECTORS; i++) {
        strays += (double)fleet->strays.counts[i];
    }
    const struct metric metrics[] = {
        {"fleet_problems", "Problems that status names.", (double)fleet->problems.count},
        {"fleet_backlog_items", "Decisions and labels that the hub has not confirmed.",
         is_hub ? NAN : (double)server->pipeline->unconfirmed_items},
        {"fleet_stray_labels", "Labels that could not be learned yet.", is_hub ? strays : NAN},
        {"fleet_erasures", "Erasures that have yet to reach every gate and stream.",
         is_hub ? (double)fleet_erasures_under_way(fleet, server->pipeline->last_erasure) : NAN},
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (!isnan(metrics[i].value)) {
            declare(out, metrics[i].name, metrics[i].help);
            sample_of(out, metrics[i].name, NULL, metrics[i].value);
        }
    }
    if (is_hub) {
        write_gates(out, fleet);
    }
}

static void write_daemon(struct buffer *out, const struct server *server)
{
    const struct pipeline *pipeline = server->pipeline;
    const struct metric metrics[] = {
        {"requests_total", "Requests received.", (double)server->requests},
        {"connections", "Clients on the socket.", (double)server->connections},
        {"lag_entries", "Log entries that are on disk but not yet in the scores.",
         (double)(pipeline->stored_seq - server->learned_seq)},
        {"database_bytes", "The database's size, less its free pages.",
         (double)pipeline->database_bytes},
        {"healthy", "1 while the database can be written and the workers make progress.",
         pipeline_problem(pipeline) == NULL},
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        declare(out, metrics[i].name, metrics[i].help);
        sample_of(out, metrics[i].name, NULL, metrics[i].value);
    }
    declare(out, "build_info", "The release.");
    sample_of(out, "build_info", LABELS("version", BLPD_VERSION), 1);
    declare(out, "rejected_requests_total",
            "Requests refused before they reached the database, by error code.");
    for (enum error_code code = 0; code < ERROR_CODES; code++) {
        sample_of(out, "rejected_requests_total", LABELS("code", error_code_name(code)),
                  (double)server->refusals[code]);
    }
    if (server->feeds.count > 0) {
        write_feeds(out, &server->feeds);
    }
    if (server->config.fleet.role != FLEET_NONE) {
        write_fleet(out, server);
    }
}

/* Its name is NULL past the last. */
static struct metric metric_of(const struct served_detector *detector,
                               const struct condition *condition, size_t which)
{
    const struct learner_status *status = &detector->snapshot->status;
    const struct report *report = &detector->snapshot->report;
    struct report_input input = {report, .now_s = wall_clock_s(),
                                 .period_s = detector->config.maintenance.period_hours * 3600};
    struct service service = service_of(detector->snapshot, detector->config.serve_latest);
    bool approved = report->approved.model != NULL;
    const struct metric metrics[] = {
        {"scores_total", "Situations scored.", (double)detector->traffic.scored},
        {"alarms_total", "Scores that were alarms.", (double)detector->traffic.alarms},
        {"audits_total", "Quiet situations marked for audit.", (double)detector->traffic.audits},
        {"novel_total", "Situations picked for inspection as unusual.",
         (double)detector->traffic.novel},
        {"learned_total", "Examples learned, withdrawn ones included.", (double)status->learned},
        {"examples", "Examples whose label stands.", (double)status->examples},
        {"anomalies", "Those of them that are anomalies.", (double)status->anomalies},
        {"clauses", "Clauses of the live program.", (double)status->clauses},
        {"structure_changes_total", "Changes of structure.",
         (double)detector->snapshot->structure.number},
        {"served_model", "The number of the model that scores come from.",
         (double)service.model->number},
        {"threshold", "Its alarm threshold.", service.model->program->threshold},
        {"ready", "1 if the verdict is ready.", report->ready},
        {"approved", "1 if a model is approved.", approved},
        {"approval_stale", "1 if the approval is older than one maintenance interval.",
         approval_is_stale(&input)},
        {"approval_age_examples", "Examples learned since the approval.",
         approved ? (double)approval_age(report) : NAN},
        {"approval_timestamp_seconds", "When it was given.",
         approved ? report->approved_at_s : NAN},
        {"service_attention", "1 if the model that answers scores needs attention.",
         condition->state == SERVICE_ATTENTION},
        {"alarm_storm", "1 while alarms are far more common than usual.", condition->storm > 0},
        {"alarm_silence", "1 while they are far rarer.", condition->silence > 0},
        {"faulty_fields", "Fields that froze, vanished, changed type or left their range.",
         (double)condition->faults.count},
        {NULL, NULL, 0},
    };
    return metrics[which];
}

static void write_checks(struct buffer *out, const char *name,
                         const struct served_detector *detector)
{
    for (size_t kind = 0; kind < CHECK_COUNT; kind++) {
        for (enum check_result result = CHECK_PASS; result <= CHECK_UNKNOWN; result++) {
            sample_of(out, name,
                      LABELS("detector", detector->config.name, "check", CHECK_NAMES[kind],
                             "result", CHECK_RESULT_NAMES[result]),
                      detector->snapshot->report.checks[kind].result == result);
        }
    }
}

static void write_bounds(struct buffer *out, const char *name,
                         const struct served_detector *detector)
{
    const struct report *report = &detector->snapshot->report;
    const struct reported_model *models[] = {&report->candidate, &report->approved};
    for (size_t i = 0; i < 2 * COUNT_OF(models); i++) {
        const struct rate *rate = &models[i / 2]->rates[i % 2];
        for (size_t upper = 0; rate->trials > 0 && upper < 2; upper++) {
            sample_of(out, name,
                      LABELS("detector", detector->config.name, "model",
                             i < 2 ? "candidate" : "approved", "rate", i % 2 ? "missed" : "false",
                             "bound", upper ? "upper" : "lower"),
                      rate_bound(rate, upper));
        }
    }
}

static void write_limits(struct buffer *out, const char *name,
                         const struct served_detector *detector)
{
    for (size_t kind = 0; kind < 2; kind++) {
        sample_of(out, name,
                  LABELS("detector", detector->config.name, "rate", kind ? "missed" : "false"),
                  settings_rate_limit(&detector->settings, kind));
    }
}

static void write_faults(struct buffer *out, const char *name,
                         const struct served_detector *detector)
{
    struct condition condition = served_condition(detector);
    for (size_t i = 0; i < condition.faults.count; i++) {
        const struct reported_fault *fault = &condition.faults.items[i];
        sample_of(out, name,
                  LABELS("detector", detector->config.name, "field", fault->field, "fault",
                         FIELD_FAULT_NAMES[fault->fault]),
                  (double)fault->duration);
    }
    condition_free(&condition);
}

void metrics_write(struct buffer *out, const struct server *server, bool may_name_fields)
{
    static const struct {
        const char *name, *help;
        void (*write)(struct buffer *out, const char *name, const struct served_detector *detector);
    } families[] = {
        {"check", "1 for the present result of each of the report's checks.", write_checks},
        {"error_rate_bound",
         "The 95% bounds on a model's error rates. Absent while a rate is unknown.", write_bounds},
        {"error_rate_limit", "The limits on them.", write_limits},
        {"field_fault_examples",
         "How many examples or scored situations a field's fault has lasted.", write_faults},
    };
    const struct served_detector *served = server->detectors.items;
    struct condition *conditions = mem_alloc(server->detectors.count, sizeof *conditions);
    for (size_t i = 0; i < server->detectors.count; i++) {
        conditions[i] = served_condition(&served[i]);
    }
    write_daemon(out, server);
    struct metric metric;
    for (size_t which = 0; (metric = metric_of(served, conditions, which)).name != NULL; which++) {
        declare(out, metric.name, metric.help);
        for (size_t i = 0; i < server->detectors.count; i++) {
            sample_of(out, metric.name, LABELS("detector", served[i].config.name),
                      metric_of(&served[i], &conditions[i], which).value);
        }
    }
    /* A gate has no checks, which come first. */
    for (size_t which = server->config.fleet.role == FLEET_GATE;
         which < COUNT_OF(families) - !may_name_fields; which++) {
        declare(out, families[which].name, families[which].help);
        for (size_t i = 0; i < server->detectors.count; i++) {
            families[which].write(out, families[which].name, &served[i]);
        }
    }
    for (size_t i = 0; i < server->detectors.count; i++) {
        condition_free(&conditions[i]);
    }
    free(conditions);
}
