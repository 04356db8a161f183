#include "report/fleet.h"

#include <math.h>

#include "report/service.h"

const char *const FLEET_STATE_NAMES[FLEET_STATES] = {"down", "waiting", "live", "refused"};

/* What a gate says of itself is unknown until it has been heard since the hub's start. */
static void write_gate(struct json *json, const struct gate_view *gate, const char *detector)
{
    const struct gate_status *status = &gate->status;
    const struct gate_detector *own = gate_status_find(status, detector);
    bool is_known = status->release != NULL;
    json_begin_object(json, NULL);
    json_text(json, "name", gate->name);
    json_time(json, "last_heard", gate->heard_s);
    json_bool(json, "silent", gate->is_silent);
    json_text(json, "version", status->release);
    json_number(json, "model", own != NULL ? (double)own->model : NAN);
    json_bool(json, "approved", own != NULL && own->condition.is_approved);
    json_number(json, "seq", is_known ? (double)status->seq : NAN);
    json_number(json, "backlog", is_known ? (double)status->backlog : NAN);
    json_number(json, "dropped", is_known ? (double)status->dropped : NAN);
    json_bool(json, "owes_erasure", gate->owes_erasure);
    json_begin_array(json, "problems");
    const char *const problems[] = {gate->problem, status->problem};
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        if (problems[i] != NULL) {
            json_text(json, NULL, problems[i]);
        }
    }
    json_end_array(json);
    const struct condition *condition = own != NULL ? &own->condition : &(struct condition){0};
    service_to_json(json, condition);
    faults_to_json(json, &condition->faults);
    json_begin_array(json, "feeds");
    for (size_t i = 0; i < status->feeds.count; i++) {
        json_begin_object(json, NULL);
        json_text(json, "name", status->feeds.items[i].name);
        json_text(json, "state", status->feeds.items[i].state);
        json_text(json, "problem", status->feeds.items[i].problem);
        json_bool(json, "broken", status->feeds.items[i].is_broken);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_strays(struct json *json, const struct stray_list *strays, uint32_t detector)
{
    json_begin_array(json, "oldest_strays");
    for (size_t i = 0; i < strays->oldest.count; i++) {
        const struct stray *stray = &strays->oldest.items[i];
        if (stray->detector == detector) {
            json_begin_object(json, NULL);
            json_text(json, "id", stray->id);
            json_time(json, "time", stray->at_s);
            json_text(json, "why",
                      error_code_name(stray->is_conflict ? ERROR_CONFLICT : ERROR_UNKNOWN_ID));
            json_end_object(json);
        }
    }
    json_end_array(json);
}

static void write_hub(struct json *json, const struct fleet_view *view,
                      struct fleet_subject subject)
{
    json_whole(json, "seq", subject.seq);
    json_whole(json, "erasures", fleet_erasures_under_way(view, subject.erasure_seq));
    json_whole(json, "strays", view->strays.counts[subject.number]);
    if (subject.may_name_ids) {
        write_strays(json, &view->strays, subject.number);
    }
    json_begin_array(json, "gates");
    for (size_t i = 0; i < view->gates.count; i++) {
        write_gate(json, &view->gates.items[i], subject.detector);
    }
    json_end_array(json);
}

void fleet_to_json(struct json *json, const char *key, const struct fleet_view *view,
                   struct fleet_subject subject)
{
    bool is_hub = subject.config->fleet.role == FLEET_HUB;
    json_begin_object(json, key);
    json_text(json, "role", is_hub ? "hub" : "gate");
    json_text(json, "name", subject.config->fleet.name);
    json_text(json, "state", FLEET_STATE_NAMES[view->state]);
    json_texts(json, "problems", view->problems.items, view->problems.count);
    if (is_hub) {
        write_hub(json, view, subject);
    } else {
        json_whole(json, "seq", view->seq);
        json_whole(json, "backlog", subject.backlog);
        json_whole(json, "dropped", view->dropped);
        if (view->heard_s > 0) {
            json_time(json, "last_heard", view->heard_s);
        } else {
            json_text(json, "last_heard", NULL);
        }
    }
    json_end_object(json);
}

uint64_t fleet_count_troubled(const struct fleet_view *view, const char *detector)
{
    uint64_t count = 0;
    for (size_t i = 0; i < view->gates.count; i++) {
        const struct gate_detector *own = gate_status_find(&view->gates.items[i].status, detector);
        count += own != NULL && own->condition.state == SERVICE_ATTENTION;
    }
    return count;
}

void fleet_view_free(struct fleet_view *view)
{
    for (size_t i = 0; i < view->gates.count; i++) {
        free(view->gates.items[i].name);
        free(view->gates.items[i].problem);
        gate_status_free(&view->gates.items[i].status);
    }
    free(view->gates.items);
    fields_free(&view->problems);
    stray_list_free(&view->strays);
    *view = (struct fleet_view){0};
}
