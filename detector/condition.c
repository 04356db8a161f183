#include "detector/condition.h"

#include "base/hash.h"

const char *const SERVICE_STATE_NAMES[] = {"none", "ok", "attention"};

struct condition condition_of(const struct report *report, const struct traffic_watch *watch,
                              bool latest)
{
    struct condition condition = {.is_approved = !latest && report->approved.model != NULL};
    if (watch != NULL && watch->profile != NULL) {
        traffic_watch_list(watch, condition.is_approved, &condition.faults);
        condition.storm = watch->alarms.is_faulty ? watch->alarms.situations : 0;
        condition.silence = watch->quiet.is_faulty ? watch->quiet.situations : 0;
        condition.alarm_share = watch->profile->alarm_share;
    }
    for (size_t i = 0; i < report->faults.count; i++) {
        faults_add(&condition.faults, report->faults.items[i].field, report->faults.items[i]);
    }
    bool attention = condition.storm + condition.silence > 0;
    for (size_t i = 0; i < condition.faults.count; i++) {
        attention = attention || condition_minds(&condition, &condition.faults.items[i]);
    }
    /* Where the live program is meant to serve, the candidate stands in for it. */
    for (size_t kind = 0; (condition.is_approved || latest) && kind < 2; kind++) {
        condition.over_limit[kind] =
            rate_has_broken(&(latest ? &report->candidate : &report->approved)->rates[kind],
                            settings_rate_limit(&report->settings, kind));
        attention = attention || condition.over_limit[kind];
    }
    bool serves = condition.is_approved || (latest && report->candidate.model != NULL);
    condition.state = attention ? SERVICE_ATTENTION : serves ? SERVICE_OK : SERVICE_NONE;
    return condition;
}

uint64_t condition_digest(const struct condition *condition)
{
    const unsigned char flags[] = {(unsigned char)condition->state, condition->over_limit[0],
                                   condition->over_limit[1],        condition->storm > 0,
                                   condition->silence > 0,          condition->gates > 0};
    uint64_t digest = hash_bytes(flags, sizeof flags);
    for (size_t i = 0; i < condition->faults.count; i++) {
        const struct reported_fault *fault = &condition->faults.items[i];
        digest += condition_minds(condition, fault)
                      ? hash_mix(hash_bytes(fault->field, strlen(fault->field)) + fault->fault)
                      : 0;
    }
    return digest;
}

void condition_free(struct condition *condition)
{
    faults_free(&condition->faults);
}
