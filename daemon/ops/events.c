#include "daemon/ops/events.h"

#include <inttypes.h>

#include "daemon/system/journal.h"
#include "formats/json/reply.h"
#include "report/explanation.h"
#include "report/service.h"

void events_unsubscribe(subscribers *list, struct subscriber *subscriber)
{
    for (size_t i = 0; subscriber->is_active; i++) {
        if (list->items[i] == subscriber) {
            VEC_REMOVE(list, i);
            subscriber->is_active = false;
        }
    }
}

void events_subscribe(subscribers *list, struct subscriber *subscriber, uint32_t detector,
                      unsigned topics)
{
    uint64_t bit = UINT64_C(1) << detector;
    events_unsubscribe(list, subscriber);
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        uint64_t *detectors = &subscriber->detectors[topic];
        *detectors = topics >> topic & 1 ? *detectors | bit : *detectors & ~bit;
        subscriber->is_active = subscriber->is_active || *detectors != 0;
    }
    if (subscriber->is_active) {
        VEC_PUSH(list, subscriber);
    }
}

static struct json begin(struct buffer *line, const char *event,
                         const struct served_detector *detector)
{
    struct json json = {.out = line};
    json_begin_object(&json, NULL);
    json_text(&json, "event", event);
    json_text(&json, "detector", detector->config.name);
    return json;
}

static void finish(const subscribers *list, enum topic topic,
                   const struct served_detector *detector, struct json *json)
{
    reply_end(json);
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i]->detectors[topic] >> detector->number & 1) {
            list->items[i]->receive(list->items[i]->context, json->out);
        }
    }
    buffer_free(json->out);
}

bool events_are_heard(const subscribers *list, enum topic topic, uint32_t detector)
{
    bool heard = false;
    for (size_t i = 0; !heard && i < list->count; i++) {
        heard = list->items[i]->detectors[topic] >> detector & 1;
    }
    return heard;
}

static void write_summary(struct json *json, const struct observation *observation,
                          const struct buffer *reasons, bool is_novel)
{
    struct buffer input = {0};
    struct buffer summary = {0};
    situation_encode(&observation->situation, &input);
    explanation_of_reasons(&summary, reasons, &input, &observation->novelty, is_novel);
    json_text(json, "summary", summary.data);
    buffer_free(&input);
    buffer_free(&summary);
}

void announce_decision(const subscribers *list, const struct served_detector *detector,
                       const struct decision *decision, const struct observation *observation,
                       const struct buffer *reasons)
{
    bool alarm = decision->p >= decision->threshold;
    bool is_novel = decision->selection.kind == SELECTION_NOVEL;
    enum topic topic = alarm ? TOPIC_ALARMS : is_novel ? TOPIC_NOVEL : TOPIC_AUDITS;
    if (!(alarm || is_novel || decision->selection.kind == SELECTION_AUDIT) ||
        !events_are_heard(list, topic, detector->number)) {
        return;
    }
    struct buffer line = {0};
    struct json json = begin(&line, alarm ? "alarm" : is_novel ? "novel" : "audit", detector);
    json_text(&json, "id", decision->id);
    json_number(&json, "p", decision->p);
    json_number(&json, "threshold", decision->threshold);
    json_whole(&json, "model", decision->model);
    json_number(&json, "novelty", decision->novelty);
    write_summary(&json, observation, reasons, is_novel);
    finish(list, topic, detector, &json);
}

void announce_structure(const subscribers *list, const struct served_detector *detector,
                        const struct structure_record *structure)
{
    struct buffer line = {0};
    struct json json = begin(&line, "structure", detector);
    json_whole(&json, "structure", structure->number);
    json_whole(&json, "born", structure->born);
    json_whole(&json, "size", structure->size);
    json_whole(&json, "hop", structure->hop);
    json_texts(&json, "fields", structure->fields.items, structure->fields.count);
    finish(list, TOPIC_STRUCTURES, detector, &json);
    journal(JOURNAL_INFO, "%s: new structure after %" PRIu64 " examples, of size %" PRIu64,
            detector->config.name, structure->born, structure->size);
}

void announce_verdict(const subscribers *list, const struct served_detector *detector)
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
    finish(list, TOPIC_VERDICTS, detector, &json);
    journal(JOURNAL_NOTICE, "%s: the verdict is %s after %" PRIu64 " examples",
            detector->config.name, report->ready ? "ready" : "no longer ready", report->examples);
}

/* Fields' names stay out of the journal, which an erasure cannot reach. */
void announce_service(const subscribers *list, struct served_detector *detector)
{
    struct condition condition = served_condition(detector);
    uint64_t digest = condition_digest(&condition);
    if (digest != detector->announced) {
        detector->announced = digest;
        struct buffer line = {0};
        struct json json = begin(&line, "service", detector);
        service_to_json(&json, &condition);
        faults_to_json(&json, &condition.faults);
        finish(list, TOPIC_SERVICE, detector, &json);
        journal(JOURNAL_NOTICE, "%s: %s", detector->config.name,
                condition.state == SERVICE_ATTENTION
                    ? "the model in service needs attention; blpctl status says why"
                : condition.state == SERVICE_OK ? "the model in service shows no fault"
                                                : "no model is approved, and no fault shows");
    }
    condition_free(&condition);
}
