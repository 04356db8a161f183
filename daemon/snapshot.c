#include "daemon/snapshot.h"

struct snapshot *snapshot_take(const struct learner *learner, uint64_t seq)
{
    struct snapshot snapshot = {.holders = 1,
                                .seq = seq,
                                .assessor = learner_assessor(learner),
                                .approved = learner_approved(learner),
                                .settings = *learner_settings(learner),
                                .status = learner_status(learner),
                                .structure = learner_structure(learner),
                                .report = learner_report(learner)};
    return mem_copy(&snapshot, 1, sizeof snapshot);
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
        approved_release(snapshot->approved);
        report_free(&snapshot->report);
        free(snapshot);
    }
}

struct service snapshot_service(const struct snapshot *snapshot, bool latest)
{
    if (latest || snapshot->approved == NULL) {
        return (struct service){snapshot->assessor, snapshot->status.model,
                                snapshot->status.clauses == 0 ? "learning" : "provisional"};
    }
    const struct frozen *model = &snapshot->approved->model;
    return (struct service){
        {model->program, model->scorer, snapshot->assessor.knowledge, snapshot->assessor.past},
        model->number,
        "approved"};
}
