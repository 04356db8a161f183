/* All that goes into a report: the learner's part, and what only its host knows. It borrows. */
#ifndef REPORT_DOSSIER_H
#define REPORT_DOSSIER_H

#include "learner/monitor/report.h"
#include "storage/history.h"
#include "storage/traffic.h"

struct dossier {
    const struct report *report;
    const char *detector;
    double now_s;    /* 0 where there is no clock, as in a replay */
    double period_s; /* between maintenance visits; 0 if it is not set */
    double audit_share;
    const struct history *history; /* its structures and approvals */
    const traffic_days *days;      /* NULL if nothing is served */
};

static inline uint64_t approval_age(const struct report *report)
{
    return report->examples - report->approved.began;
}

/* Whether the approval is older than one maintenance interval, in examples or in time. */
static inline bool approval_is_stale(const struct dossier *dossier)
{
    const struct report *report = dossier->report;
    return report->approved.model != NULL &&
           (approval_age(report) > report->settings.maintenance_examples ||
            (dossier->period_s > 0 && dossier->now_s - report->approved_at_s > dossier->period_s));
}

#endif
