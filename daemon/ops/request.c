#include "daemon/ops/request.h"

#include "daemon/system/clock.h"
#include "formats/situation.h"

bool request_needs_hub(const struct request *request, const char *what, struct error *error)
{
    const struct fleet_config *fleet = &request->server->config.fleet;
    return fleet->role != FLEET_GATE ||
           FAIL(error, ERROR_HUB_ONLY,
                "%s belongs to the hub, and this is the gate %s; ask the hub", what, fleet->name);
}

bool request_read_situation(const struct request *request, struct situation *situation,
                            struct error *error)
{
    if (request->client->situation == NULL) {
        return situation_from_json(request->json, request->arena, situation, error);
    }
    *situation = *request->client->situation;
    return true;
}

struct job *request_defer(struct request *request, enum job_kind kind)
{
    request->job = job_new(kind);
    request->job->detector = request->detector->number;
    request->job->tag = request->tag != NULL ? mem_text(request->tag) : NULL;
    return request->job;
}

struct entry *request_teach(struct request *request, enum job_kind kind,
                            const struct situation *situation)
{
    struct job *job = request_defer(request, kind);
    job->entry.id = situation->id != NULL ? mem_text(situation->id) : NULL;
    job->entry.detector = job->detector;
    job->entry.label = situation->label;
    job->entry.at_s = wall_clock_s();
    if (kind != JOB_LABEL) {
        situation_encode(situation, &job->entry.body);
    }
    job->charge = sizeof *job + job->entry.body.capacity;
    request->server->pipeline->learning_backlog += job->charge;
    return &job->entry;
}

struct report_request request_report(struct request *request)
{
    struct served_detector *detector = request->detector;
    struct report_request report = {.snapshot = snapshot_hold(detector->snapshot),
                                    .period_s = detector->config.maintenance.period_hours * 3600,
                                    .audit_share = detector->config.alarms.audit_share,
                                    .condition = served_condition(detector),
                                    .is_first = detector == request->server->detectors.items};
    struct buffer fleet = {0};
    server_fleet_to_json(request->server, detector, true, &(struct json){.out = &fleet}, NULL);
    report.fleet = fleet.data;
    memcpy(report.detector, detector->config.name, sizeof report.detector);
    served_record_traffic(detector, &request->server->for_writer);
    return report;
}
