#include "daemon/work/recall.h"

#include "daemon/json/situation.h"
#include "daemon/json/structure.h"
#include "daemon/json/timestamp.h"
#include "daemon/reply.h"

void model_to_json(struct json *json, const struct record *model, bool live)
{
    json_whole(json, "model", model->number);
    json_bool(json, "live", live);
    json_whole(json, "examples", model->learned);
    json_number(json, "threshold", model->threshold);
    json_text(json, "program", model->bytes.data);
    json_texts(json, "fields", model->structure.fields.items, model->structure.fields.count);
}

static bool recall_model(struct store *store, struct job *job, struct error *error)
{
    struct record model = {0};
    bool found = record_read_model(store, job->model, &model, error);
    if (found) {
        struct json json = reply_begin(&job->reply, job->tag);
        model_to_json(&json, &model, false);
        reply_end(&json);
    }
    record_free(&model);
    return found;
}

static void write_decision(struct json *json, const struct decision *decision)
{
    struct buffer time = {0};
    timestamp_print(&time, decision->at_s);
    json_begin_object(json, NULL);
    json_whole(json, "decision", decision->number);
    json_text(json, "id", decision->id);
    json_text(json, "at", time.data);
    json_whole(json, "examples", decision->learned);
    json_whole(json, "model", decision->model);
    json_number(json, "p", decision->p);
    json_number(json, "threshold", decision->threshold);
    json_bool(json, "alarm", decision->p >= decision->threshold);
    label_to_json(json, "label", decision->label);

    struct arena arena = {0};
    struct situation situation;
    if (situation_decode(decision->body.data, decision->body.length, &arena, &situation)) {
        json_begin_object(json, "situation");
        situation_to_json(json, &situation);
        json_end_object(json);
    }
    json_end_object(json);
    arena_free(&arena);
    buffer_free(&time);
}

static void write_structures(struct json *json, const struct history *history, uint64_t learned)
{
    json_begin_array(json, "structures");
    for (size_t i = 0; i < history->structures.count; i++) {
        const struct past_structure *past = &history->structures.items[i];
        uint64_t age = learned > past->record.born ? learned - past->record.born : 0;
        structure_to_json(json, &past->record,
                          past->current || past->lifetime > age ? age : past->lifetime);
    }
    json_end_array(json);
}

static void write_approvals(struct json *json, const approvals *list)
{
    struct buffer time = {0};
    json_begin_array(json, "approvals");
    for (size_t i = 0; i < list->count; i++) {
        const struct approval *approval = &list->items[i];
        buffer_truncate(&time, 0);
        timestamp_print(&time, approval->at_s);
        json_begin_object(json, NULL);
        json_text(json, "action", approval->is_rollback ? "rollback" : "approve");
        json_number(json, "model", approval->has_model ? (double)approval->model : NAN);
        json_text(json, "by", approval->by);
        json_text(json, "note", approval->note);
        json_text(json, "at", time.data);
        json_whole(json, "examples", approval->learned);
        json_bool(json, "forced", approval->forced);
        json_end_object(json);
    }
    json_end_array(json);
    buffer_free(&time);
}

static void write_history(struct json *json, const struct history *history, uint64_t learned)
{
    write_structures(json, history, learned);
    write_approvals(json, &history->approvals);
    json_begin_array(json, "models");
    for (size_t i = 0; i < history->models.count; i++) {
        const struct past_model *model = &history->models.items[i];
        json_begin_object(json, NULL);
        json_whole(json, "model", model->number);
        json_whole(json, "examples", model->learned);
        json_whole(json, "structure", model->structure);
        json_number(json, "threshold", model->threshold);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "decisions");
    for (size_t i = 0; i < history->decisions.count; i++) {
        write_decision(json, &history->decisions.items[i]);
    }
    json_end_array(json);
    json_bool(json, "more", history->more);
}

static bool recall_history(struct store *store, struct job *job, struct error *error)
{
    struct history history = {0};
    bool read = history_read(store, &job->history.range, &history, error);
    if (read) {
        struct json json = reply_begin(&job->reply, job->tag);
        write_history(&json, &history, job->history.learned);
        reply_end(&json);
    }
    history_free(&history);
    return read;
}

static bool begin_stored_report(struct store *store, struct job *job, struct error *error)
{
    struct record stored = {0};
    bool found = record_read_report(store, job->history.learned, &stored, error);
    if (found) {
        job->history.learned = stored.learned;
        reply_begin(&job->reply, job->tag);
        buffer_put(&job->reply, ',');
        buffer_append(&job->reply, stored.bytes.data + 1,
                      stored.bytes.length - 2); /* without its braces */
    }
    record_free(&stored);
    return found;
}

static bool recall_report(struct store *store, struct job *job, struct error *error)
{
    struct history history = {0};
    bool read = job->reply.length > 0 || begin_stored_report(store, job, error);
    job->history.range.to = job->history.learned;
    if (read && (read = history_read(store, &job->history.range, &history, error))) {
        struct json json = {&job->reply, .needs_comma = true};
        write_structures(&json, &history, job->history.learned);
        reply_end(&json);
    }
    history_free(&history);
    return read;
}

void recall_answer(struct store *store, struct job *job)
{
    struct error error;
    if (!(job->kind == JOB_READ_MODEL    ? recall_model
          : job->kind == JOB_READ_REPORT ? recall_report
                                         : recall_history)(store, job, &error)) {
        buffer_truncate(&job->reply, 0);
        reply_error(&job->reply, job->tag, &error);
    }
}
