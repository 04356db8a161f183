#include "daemon/work/reads.h"

#include "daemon/system/clock.h"
#include "formats/json/reply.h"
#include "report/history.h"
#include "report/input.h"
#include "report/json.h"
#include "report/queue.h"

enum { REPORTED_STRUCTURES = 10000, REPORTED_DAYS = 31 };

void model_to_json(struct json *json, const struct record *model, bool live)
{
    json_whole(json, "model", model->number);
    json_bool(json, "live", live);
    json_whole(json, "examples", model->learned);
    json_number(json, "threshold", model->threshold);
    json_text(json, "program", model->bytes.data);
    json_texts(json, "fields", model->structure.fields.items, model->structure.fields.count);
}

static bool read_model(struct store *store, struct job *job, struct error *error)
{
    struct record model = {.detector = job->detector};
    bool found = record_read_model(store, job->model, &model, error);
    if (found) {
        struct json json = reply_begin(&job->reply, job->tag);
        model_to_json(&json, &model, false);
        reply_end(&json);
    }
    record_free(&model);
    return found;
}

static bool read_history(struct store *store, struct job *job, struct error *error)
{
    struct history history = {0};
    bool read = history_read(store, &job->history.range, &history, error);
    if (read) {
        struct json json = reply_begin(&job->reply, job->tag);
        history_to_json(&json, &history, job->history.learned);
        reply_end(&json);
    }
    history_free(&history);
    return read;
}

static bool read_queue(struct store *store, struct job *job, struct error *error)
{
    struct queue queue = {0};
    uint64_t counts[WHY_KINDS];
    bool read = queue_read(store, &job->queue, &queue, error) &&
                queue_count(store, job->detector, counts, error);
    if (read) {
        struct json json = reply_begin(&job->reply, job->tag);
        queue_to_json(&json, &queue);
        queue_counts_to_json(&json, counts);
        reply_end(&json);
    }
    queue_free(&queue);
    return read;
}

static bool read_past(struct store *store, uint32_t detector, uint64_t learned,
                      struct history *history, struct error *error)
{
    struct history_range range = {.detector = detector,
                                  .to = learned,
                                  .limit = REPORTED_STRUCTURES,
                                  .for_report = true,
                                  .latest = true};
    return history_read(store, &range, history, error);
}

bool reads_present_report(struct store *store, uint32_t detector,
                          const struct report_request *request, struct json *json,
                          struct error *error)
{
    const struct report *report = &request->snapshot->report;
    struct history history = {0};
    traffic_days days = {0};
    uint64_t open[WHY_KINDS];
    bool read = read_past(store, detector, INT64_MAX, &history, error) &&
                queue_count(store, detector, open, error) &&
                traffic_read(store, detector, REPORTED_DAYS, &days, error);
    if (read) {
        /* The learner may be ahead of its snapshot. */
        while (history.structures.count > 0 &&
               history.structures.items[history.structures.count - 1].record.born >
                   report->examples) {
            fields_free(&history.structures.items[--history.structures.count].record.fields);
        }
        report_to_json(json,
                       &(struct report_input){report, request->detector, wall_clock_s(),
                                              request->period_s, request->audit_share, &history,
                                              &days, &request->condition, request->is_first,
                                              request->snapshot->live, request->snapshot->recent});
        queue_counts_to_json(json, open);
        if (request->fleet != NULL) {
            json_raw(json, "fleet", request->fleet);
        }
    }
    history_free(&history);
    free(days.items);
    return read;
}

/* Continues an open object with the members of another. */
static void splice(struct json *json, const struct buffer *object)
{
    buffer_put(json->out, ',');
    buffer_append(json->out, object->data + 1, object->length - 2);
}

static bool read_stored_report(struct store *store, const struct job *job, struct json *json,
                               struct error *error)
{
    struct record stored = {.detector = job->detector};
    struct history history = {0};
    bool of_approval = job->report.which == REPORT_OF_APPROVAL;
    bool read = of_approval ? approval_read_report(store, job->detector, job->report.at,
                                                   &stored.bytes, error)
                            : record_read_report(store, job->report.at, &stored, error) &&
                                  read_past(store, job->detector, stored.learned, &history, error);
    if (read) {
        splice(json, &stored.bytes);
        json_bool(json, "stored", true);
    }
    if (read && !of_approval) {
        detector_to_json(json, job->report.detector, job->report.is_first);
        structures_to_json(json, &history, stored.learned);
    }
    history_free(&history);
    record_free(&stored);
    return read;
}

static bool read_report(struct store *store, struct job *job, struct error *error)
{
    struct json json = reply_begin(&job->reply, job->tag);
    bool read = job->report.which == REPORT_NOW
                    ? reads_present_report(store, job->detector, &job->report, &json, error)
                    : read_stored_report(store, job, &json, error);
    reply_end(&json);
    return read;
}

void reads_answer(struct store *store, struct job *job)
{
    struct error error;
    if (!(job->kind == JOB_READ_MODEL    ? read_model
          : job->kind == JOB_READ_QUEUE  ? read_queue
          : job->kind == JOB_READ_REPORT ? read_report
                                         : read_history)(store, job, &error)) {
        job_refuse(job, &error);
    }
}
