#include "report/service.h"

#include <inttypes.h>

#include "report/json.h"

const char *fault_words(enum field_fault fault)
{
    static const char *const words[] = {
        [FIELD_SOUND] = "has been sound",
        [FIELD_FROZEN] = "has had the same value",
        [FIELD_VANISHED] = "has been missing",
        [FIELD_NOW_NUMBERS] = "has been a number, and no longer a category,",
        [FIELD_NOW_CATEGORIES] = "has been a category, and no longer a number,",
        [FIELD_OUT_OF_RANGE] = "has been outside its usual values"};
    return words[fault];
}

static void write_fault_reason(struct json *json, const struct reported_fault *fault)
{
    struct buffer sentence = {0};
    buffer_printf(&sentence, "The field %s %s for %" PRIu64 " %s.", fault->field,
                  fault_words(fault->fault), fault->duration,
                  fault->scored ? "scored situations" : "examples");
    json_text(json, NULL, sentence.data);
    buffer_free(&sentence);
}

void service_to_json(struct json *json, const struct condition *condition)
{
    json_text(json, "service", SERVICE_STATE_NAMES[condition->state]);
    json_begin_array(json, "service_reasons");
    for (size_t i = 0; i < condition->faults.count; i++) {
        if (condition_minds(condition, &condition->faults.items[i])) {
            write_fault_reason(json, &condition->faults.items[i]);
        }
    }
    const uint64_t durations[] = {condition->storm, condition->silence};
    for (size_t kind = 0; kind < 2; kind++) {
        if (durations[kind] > 0) {
            json_say(json,
                     "A %s of alarms: for %" PRIu64 " scored situations there have been far %s "
                     "than the usual %.3g%%.",
                     kind == 0 ? "storm" : "silence", durations[kind], kind == 0 ? "more" : "fewer",
                     100 * condition->alarm_share);
        }
    }
    for (size_t kind = 0; kind < 2; kind++) {
        if (condition->over_limit[kind]) {
            json_say(json, "The model is over its limit on %s.",
                     kind == 0 ? "false alarms" : "missed anomalies");
        }
    }
    if (condition->gates > 0) {
        json_say(json, "The traffic shows a fault at %" PRIu64 " of the gates.", condition->gates);
    }
    json_end_array(json);
}

void faults_to_json(struct json *json, const fault_list *faults)
{
    json_begin_array(json, "faults");
    for (size_t i = 0; i < faults->count; i++) {
        const struct reported_fault *fault = &faults->items[i];
        json_begin_object(json, NULL);
        json_text(json, "field", fault->field);
        json_text(json, "fault", FIELD_FAULT_NAMES[fault->fault]);
        json_whole(json, "examples", fault->duration);
        json_bool(json, "scored", fault->scored);
        json_bool(json, "used", fault->used);
        json_end_object(json);
    }
    json_end_array(json);
}
