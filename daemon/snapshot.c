#include "daemon/snapshot.h"

struct snapshot *snapshot_take(const struct learner *learner, uint64_t seq)
{
    struct snapshot *snapshot = mem_alloc(1, sizeof *snapshot);
    *snapshot = (struct snapshot){.seq = seq,
                                  .program = learner_program(learner),
                                  .settings = *learner_settings(learner),
                                  .status = learner_status(learner),
                                  .structure = learner_structure(learner)};
    snapshot->scorer = blp_scorer_new(snapshot->program);
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    if (snapshot != NULL) {
        blp_scorer_free(snapshot->scorer);
        blp_program_free(snapshot->program);
        structure_record_free(&snapshot->structure);
        free(snapshot);
    }
}

const char *snapshot_stage(const struct snapshot *snapshot)
{
    return snapshot->status.clauses == 0 ? "learning" : "provisional";
}
