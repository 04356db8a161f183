#include "report/history.h"

#include <math.h>

#include "base/timestamp.h"
#include "blp/print.h"
#include "detector/reasons.h"
#include "formats/answer.h"
#include "formats/situation.h"
#include "report/explanation.h"

static void write_label(struct json *json, enum label label, const struct remark *remark)
{
    label_to_json(json, "label", label);
    if (remark->by != NULL) {
        json_text(json, "by", remark->by);
    }
    if (remark->note != NULL) {
        json_text(json, "note", remark->note);
    }
}

/* A situation with no time of its own has that of its score. */
void decision_outline_to_json(struct json *json, const struct decision *decision,
                              enum queue_why why)
{
    struct arena arena = {0};
    struct situation situation;
    json_whole(json, "decision", decision->number);
    json_text(json, "id", decision->id);
    if (decision->body.length > 0) {
        bool has_time =
            situation_decode(decision->body.data, decision->body.length, &arena, &situation) &&
            situation.has_time;
        json_time(json, "time", has_time ? situation.time_s : decision->at_s);
    }
    json_number(json, "p", decision->p);
    json_number(json, "novelty", decision->novelty);
    json_text(json, "why", QUEUE_WHY_NAMES[why]);
    arena_free(&arena);
}

void decision_summary_to_json(struct json *json, const struct decision *decision)
{
    struct buffer summary = {0};
    explanation_of_decision(&summary, decision);
    json_text(json, "summary", summary.data);
    buffer_free(&summary);
}

static void write_decision(struct json *json, const struct decision *decision)
{
    json_begin_object(json, NULL);
    decision_outline_to_json(json, decision, queue_why(decision));
    json_time(json, "at", decision->at_s);
    json_whole(json, "examples", decision->learned);
    json_whole(json, "model", decision->model);
    json_number(json, "threshold", decision->threshold);
    json_bool(json, "alarm", decision->p >= decision->threshold);
    json_bool(json, "audit", decision->selection.kind == SELECTION_AUDIT);
    json_bool(json, "novel", decision->selection.kind == SELECTION_NOVEL);
    json_number(json, "selection_probability", selection_probability(&decision->selection));
    write_label(json, decision->label, &decision->remark);

    struct arena arena = {0};
    struct observation observation;
    if (observation_decode(&decision->body, &decision->features, &arena, &observation)) {
        observation.situation.id = decision->id; /* its facts may link from it */
        observation_merge_history(&observation, &arena);
        observation.situation.id = NULL;
        json_begin_object(json, "situation");
        situation_to_json(json, &observation.situation);
        json_end_object(json);
        json_begin_array(json, "reasons");
        reasons_read(decision, reason_to_json, json);
        json_end_array(json);
        decision_summary_to_json(json, decision);
    }
    json_end_object(json);
    arena_free(&arena);
}

static void write_related(struct json *json, const struct related *related)
{
    struct buffer id = {0};
    json_begin_array(json, "related");
    for (size_t i = 0; i < related->decisions.count; i++) {
        const struct related_decision *found = &related->decisions.items[i];
        json_begin_object(json, NULL);
        decision_outline_to_json(json, &found->decision, queue_why(&found->decision));
        label_to_json(json, "label", found->decision.label);
        json_begin_array(json, "shares");
        for (size_t j = 0; j < related->entities.count; j++) {
            const struct entity *entity = &related->entities.items[j];
            if (found->shared >> j & 1) {
                buffer_truncate(&id, 0);
                blp_print_term(&id, entity->id, NULL);
                json_begin_object(json, NULL);
                json_text(json, "role", entity->role);
                json_text(json, "id", entity->id.kind == BLP_SYMBOL ? entity->id.text : id.data);
                json_end_object(json);
            }
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    buffer_free(&id);
}

void structures_to_json(struct json *json, const struct history *history, uint64_t learned)
{
    json_begin_array(json, "structures");
    for (size_t i = 0; i < history->structures.count; i++) {
        const struct past_structure *past = &history->structures.items[i];
        uint64_t age = learned > past->record.born ? learned - past->record.born : 0;
        json_begin_object(json, NULL);
        json_whole(json, "structure", past->record.number);
        json_whole(json, "born", past->record.born);
        json_whole(json, "lifetime", past->current || past->lifetime > age ? age : past->lifetime);
        json_whole(json, "size", past->record.size);
        json_whole(json, "hop", past->record.hop);
        json_texts(json, "fields", past->record.fields.items, past->record.fields.count);
        json_end_object(json);
    }
    json_end_array(json);
}

void approvals_to_json(struct json *json, const approvals *list)
{
    json_begin_array(json, "approvals");
    for (size_t i = 0; i < list->count; i++) {
        const struct approval *approval = &list->items[i];
        json_begin_object(json, NULL);
        json_whole(json, "seq", approval->seq);
        json_text(json, "action", approval->is_rollback ? "rollback" : "approve");
        json_number(json, "model", approval->has_model ? (double)approval->model : NAN);
        json_text(json, "by", approval->by);
        json_text(json, "account", approval->account);
        json_text(json, "verdict", approval->was_ready ? "ready" : "not_ready");
        json_text(json, "note", approval->note);
        json_time(json, "at", approval->at_s);
        json_whole(json, "examples", approval->learned);
        json_bool(json, "forced", approval->forced);
        json_end_object(json);
    }
    json_end_array(json);
}

void history_to_json(struct json *json, const struct history *history, uint64_t learned)
{
    structures_to_json(json, history, learned);
    approvals_to_json(json, &history->approvals);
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
    if (history->label.seq != 0) {
        json_begin_object(json, "labelled");
        json_whole(json, "seq", history->label.seq);
        write_label(json, history->label.label, &history->label.remark);
        json_end_object(json);
    }
    if (history->has_related) {
        write_related(json, &history->related);
    }
    json_bool(json, "more", history->more);
}
