#include "daemon/socket/events.h"

#include <inttypes.h>

#include "daemon/journal.h"
#include "daemon/socket/connection.h"
#include "formats/json/reply.h"

static struct json begin(struct buffer *line, const char *event, const struct detector *detector)
{
    struct json json = {.out = line};
    json_begin_object(&json, NULL);
    json_text(&json, "event", event);
    json_text(&json, "detector", detector->config.name);
    return json;
}

static void finish(struct server *server, enum topic topic, const struct detector *detector,
                   struct json *json)
{
    reply_end(json);
    connections_publish(server, topic, detector->number, json->out);
    buffer_free(json->out);
}

void announce_decision(struct server *server, const struct detector *detector,
                       const struct decision *decision)
{
    bool alarm = decision->p >= decision->threshold;
    if (server->subscribers == 0 || !(alarm || decision->selection.kind == SELECTION_AUDIT)) {
        return;
    }
    struct buffer line = {0};
    struct json json = begin(&line, alarm ? "alarm" : "audit", detector);
    json_text(&json, "id", decision->id);
    json_number(&json, "p", decision->p);
    json_number(&json, "threshold", decision->threshold);
    json_whole(&json, "model", decision->model);
    finish(server, alarm ? TOPIC_ALARMS : TOPIC_AUDITS, detector, &json);
}

void announce_structure(struct server *server, const struct detector *detector,
                        const struct structure_record *structure)
{
    struct buffer line = {0};
    struct json json = begin(&line, "structure", detector);
    json_whole(&json, "structure", structure->number);
    json_whole(&json, "born", structure->born);
    json_whole(&json, "size", structure->size);
    json_whole(&json, "hop", structure->hop);
    json_texts(&json, "fields", structure->fields.items, structure->fields.count);
    finish(server, TOPIC_STRUCTURES, detector, &json);
    journal(JOURNAL_INFO, "%s: new structure after %" PRIu64 " examples, of size %" PRIu64,
            detector->config.name, structure->born, structure->size);
}

void announce_verdict(struct server *server, const struct detector *detector)
{
    const struct report *report = &detector->snapshot->report;
    struct buffer line = {0};
    struct json json = begin(&line, "verdict", detector);
    json_text(&json, "verdict", report->ready ? "ready" : "not_ready");
    json_whole(&json, "examples", report->examples);
    json_begin_array(&json, "not_passing");
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        if (report->checks[i].result != CHECK_PASS) {
            json_text(&json, NULL, CHECK_NAMES[i]);
        }
    }
    json_end_array(&json);
    finish(server, TOPIC_VERDICTS, detector, &json);
    journal(JOURNAL_NOTICE, "%s: the verdict is %s after %" PRIu64 " examples",
            detector->config.name, report->ready ? "ready" : "no longer ready", report->examples);
}
