#include "daemon/ops/request.h"

/* Pausing a connection does not hold back clients that make a new one for each request. */
enum { REFUSED_BACKLOG_MIB = 128 };

struct job *request_defer(struct request *request, enum job_kind kind)
{
    request->job = job_new(kind);
    request->job->detector = request->detector->number;
    request->job->tag = request->tag != NULL ? mem_text(request->tag) : NULL;
    return request->job;
}

bool request_may_teach(const struct request *request, struct error *error)
{
    return request->server->pipeline.lesson_backlog < (size_t)REFUSED_BACKLOG_MIB << 20 ||
           FAIL(error, ERROR_LIMIT,
                "the limit of %d MiB is waiting to be learned; send it again after a sync",
                REFUSED_BACKLOG_MIB);
}

struct entry *request_teach(struct request *request, enum job_kind kind,
                            const struct situation *situation)
{
    struct job *job = request_defer(request, kind);
    job->entry.id = situation->id != NULL ? mem_text(situation->id) : NULL;
    job->entry.detector = job->detector;
    job->entry.label = situation->label;
    if (kind != JOB_LABEL) {
        situation_encode(situation, &job->entry.body);
    }
    job->charge = sizeof *job + job->entry.body.capacity;
    request->server->pipeline.lesson_backlog += job->charge;
    return &job->entry;
}

struct report_request request_report(struct request *request)
{
    struct detector *detector = request->detector;
    struct report_request report = {.snapshot = snapshot_hold(detector->snapshot),
                                    .period_s = detector->config.maintenance.period_hours * 3600,
                                    .audit_share = detector->config.alarms.audit_share};
    memcpy(report.detector, detector->config.name, sizeof report.detector);
    detector_record_traffic(detector, &request->server->for_writer);
    return report;
}
