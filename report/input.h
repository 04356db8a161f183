/* All that goes into a report: the learner's part, and what only its host knows. It borrows. */
#ifndef REPORT_INPUT_H
#define REPORT_INPUT_H

#include "detector/condition.h"
#include "learner/monitor/report.h"
#include "storage/history.h"
#include "storage/traffic.h"

struct report_input {
    const struct report *report;
    const char *detector;
    double now_s;    /* 0 where there is no clock, as in a replay */
    double period_s; /* between maintenance visits; 0 if it is not set */
    double audit_share;
    const struct history *history; /* its structures and approvals */
    const traffic_days *days;      /* NULL if nothing is served */
    const struct condition *condition;
    bool is_first; /* among the detectors, so that commands reach it without its name */
    const struct frozen *live;
    const struct recent *recent;
};

static inline uint64_t approval_age(const struct report *report)
{
    return report->examples - report->approved.began;
}

/* Whether the approval is older than one maintenance interval, in examples or in time. */
static inline bool approval_is_stale(const struct report_input *input)
{
    const struct report *report = input->report;
    return report->approved.model != NULL &&
           (approval_age(report) > report->settings.maintenance_examples ||
            (input->period_s > 0 && input->now_s - report->approved_at_s > input->period_s));
}

#endif
