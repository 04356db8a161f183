/* Whether the model that answers scores is sound: by its errors, its fields and its alarms. */
#ifndef DETECTOR_CONDITION_H
#define DETECTOR_CONDITION_H

#include "detector/traffic_watch.h"
#include "learner/monitor/report.h"

enum service_state { SERVICE_NONE, SERVICE_OK, SERVICE_ATTENTION };
extern const char *const SERVICE_STATE_NAMES[];

/* It owns all that it points to. */
struct condition {
    enum service_state state; /* none while nothing is approved, and nothing is wrong */
    bool is_approved;         /* or else scores come from the live program */
    fault_list faults;        /* of scored situations and of examples, used or not */
    bool over_limit[2];       /* on false alarms, and on missed anomalies */
    uint64_t storm, silence;  /* the situations for which it has lasted, or 0 */
    uint64_t gates;           /* at a hub, those whose own traffic shows a fault */
    double alarm_share;       /* that is usual */
};

/* `watch` is NULL where nothing is scored. With `latest`, no approved model answers. */
struct condition condition_of(const struct report *report, const struct traffic_watch *watch,
                              bool latest);

static inline bool condition_minds(const struct condition *condition,
                                   const struct reported_fault *fault)
{
    return condition->is_approved ? fault->approved : fault->live;
}

/* Changes with the state and its reasons, but not with how long those have lasted. */
uint64_t condition_digest(const struct condition *condition);

void condition_free(struct condition *condition);

#endif
