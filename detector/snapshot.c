#include "detector/snapshot.h"

struct snapshot *snapshot_take(const struct learner *learner, uint64_t seq)
{
    struct snapshot *snapshot = mem_alloc(1, sizeof *snapshot);
    snapshot->seq = seq;
    snapshot->assessor = learner_assessor(learner);
    snapshot->status = learner_status(learner);
    snapshot->structure = learner_structure(learner);
    snapshot->report = learner_report(learner);
    return snapshot_hold(snapshot);
}

struct snapshot *snapshot_hold(struct snapshot *snapshot)
{
    snapshot->holders++;
    return snapshot;
}

void snapshot_release(struct snapshot *snapshot)
{
    if (snapshot != NULL && --snapshot->holders == 0) {
        assessor_free(&snapshot->assessor);
        structure_record_free(&snapshot->structure);
        report_free(&snapshot->report);
        free(snapshot);
    }
}

struct service snapshot_service(const struct snapshot *snapshot, bool latest)
{
    const struct frozen *model = snapshot->report.approved.model;
    if (latest || model == NULL) {
        return (struct service){snapshot->assessor, snapshot->status.model,
                                snapshot->status.clauses == 0 ? "learning" : "provisional"};
    }
    return (struct service){
        {model->program, model->scorer, snapshot->assessor.knowledge, snapshot->assessor.past},
        model->number,
        "approved"};
}
