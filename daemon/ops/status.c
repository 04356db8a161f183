/* The status op: the figures, and in plain words what the model still lacks. */
#include <inttypes.h>

#include "daemon/ops/request.h"
#include "detector/service.h"
#include "report/json.h"
#include "report/service.h"

/* With fewer examples of either kind, hardly any field can win its bets. */
enum { FEWEST_OF_A_KIND = 20 };

static void lack_of_examples(struct json *json, const char *kind, uint64_t count)
{
    if (count < FEWEST_OF_A_KIND) {
        json_say(json, "%s: it has seen %" PRIu64 ", and a clause seldom comes before %d", kind,
                 count, FEWEST_OF_A_KIND);
    }
}

static void write_lacks(struct json *json, const struct server *server,
                        const struct snapshot *snapshot, struct timelines_status timelines)
{
    const struct learner_status *status = &snapshot->status;
    const struct learner_settings *limits = &snapshot->report.settings;
    json_begin_array(json, "lacks");
    lack_of_examples(json, "anomalies", status->anomalies);
    lack_of_examples(json, "normal examples", status->examples - status->anomalies);
    if (status->clauses == 0) {
        json_say(json, "a clause: %s",
                 status->fields_seen == 0      ? "no example has had a field"
                 : status->fields_cleared == 0 ? "no field has yet beaten chance"
                                               : "no field has yet improved the scores");
    } else if (snapshot->report.only_follows_labels) {
        json_text(json, NULL, "a clause on a field: the scores only follow the latest labels");
    } else if (status->exhausted) {
        json_text(json, NULL, "a body within learner.max_body that fits every example");
    }
    if (status->has_rates && (status->false_rate > limits->max_false_rate ||
                              status->missed_rate > limits->max_missed_rate)) {
        json_say(json,
                 "a threshold that meets both alarm limits: lately %.3f false (limit %g) and "
                 "%.3f missed (limit %g)",
                 status->false_rate, limits->max_false_rate, status->missed_rate,
                 limits->max_missed_rate);
    }
    if (status->values_dropped > 0) {
        json_say(json, "room for fields: %" PRIu64 " values were over learner.max_fields",
                 status->values_dropped);
    }
    if (timelines.dropped > 0) {
        json_say(json,
                 "room for entities: the timelines of %" PRIu64
                 " were dropped to stay within time.megabytes",
                 timelines.dropped);
    }
    if (timelines.untracked > 0) {
        json_say(json, "room in the timelines: %" PRIu64 " values were over their limit of fields",
                 timelines.untracked);
    }
    if (status->unread + status->features_abandoned > 0) {
        json_say(json,
                 "room to ground: %" PRIu64
                 " examples were learned without some of their relations, and %" PRIu64
                 " candidate features were too costly",
                 status->unread, status->features_abandoned);
    }
    if (snapshot->report.selective) {
        json_text(json, NULL,
                  "labels on quiet items: only alarms get them, so the error rates are unknown");
    }
    if (server->pipeline->store_failing) {
        json_text(json, NULL, "a database that can be written: the last write failed");
    }
    if (server->pipeline->store_damaged) {
        json_text(json, NULL, "a sound database: part of it is damaged, so restore a backup");
    }
    json_end_array(json);
}

bool op_status(struct request *request, struct error *error)
{
    (void)error;
    const struct server *server = request->server;
    const struct snapshot *snapshot = request->detector->snapshot;
    const struct learner_status *status = &snapshot->status;
    struct json json = reply_begin(request->out, request->tag);
    struct service service = service_of(snapshot, request->detector->config.serve_latest);
    json_text(&json, "status", service.stage);
    json_whole(&json, "examples", status->examples);
    json_whole(&json, "anomalies", status->anomalies);
    json_whole(&json, "lag", server->pipeline->stored_seq - server->learned_seq);
    json_whole(&json, "model", service.model->number);
    json_whole(&json, "clauses", status->clauses);
    json_number(&json, "threshold", service.model->program->threshold);
    json_whole(&json, "fields_seen", status->fields_seen);
    json_whole(&json, "fields_cleared", status->fields_cleared);
    json_whole(&json, "facts", status->facts);
    json_whole(&json, "trials", status->trials);
    json_number(&json, "alpha_spent", status->alpha_spent);
    struct timelines_status timelines = timelines_status(request->detector->observer.timelines);
    json_begin_object(&json, "timelines");
    json_whole(&json, "events", timelines.events);
    json_whole(&json, "entities", timelines.entities);
    json_whole(&json, "bytes", timelines.bytes);
    json_whole(&json, "dropped", timelines.dropped);
    json_whole(&json, "candidates", timelines.candidates);
    json_end_object(&json);
    json_begin_object(&json, "novelty");
    json_whole(&json, "observations", timelines.arrivals);
    json_whole(&json, "aspects", timelines.aspects);
    json_whole(&json, "picked", request->detector->traffic.novel);
    json_end_object(&json);
    write_lacks(&json, server, snapshot, timelines);
    json_text(&json, "verdict", snapshot->report.ready ? "ready" : "not_ready");
    struct condition condition = served_condition(request->detector);
    service_to_json(&json, &condition);
    faults_to_json(&json, &condition.faults);
    condition_free(&condition);
    json_text(&json, "detector", request->detector->config.name);
    json_begin_array(&json, "detectors");
    for (size_t i = 0; i < server->detectors.count; i++) {
        json_text(&json, NULL, server->detectors.items[i].config.name);
    }
    json_end_array(&json);
    feed_statuses_to_json(&json, &server->feeds);
    server_fleet_to_json(server, request->detector, false, &json, "fleet");
    json_text(&json, "version", BLPD_VERSION);
    reply_end(&json);
    return true;
}
