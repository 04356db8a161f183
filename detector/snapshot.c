#include "detector/snapshot.h"

static int compare_keys(const void *left, const void *right)
{
    uint64_t first = (*(struct feature *const *)left)->key;
    uint64_t second = (*(struct feature *const *)right)->key;
    return (first > second) - (first < second);
}

struct snapshot *snapshot_take(const struct detector *detector, uint64_t seq)
{
    const struct learner *learner = detector->learner;
    struct snapshot *snapshot = mem_alloc(1, sizeof *snapshot);
    snapshot->seq = seq;
    snapshot->status = learner_status(learner);
    snapshot->live = frozen_new(snapshot->status.model, learner_program(learner));
    snapshot->live_profile = learner_live_profile(detector->learner, snapshot->live);
    snapshot->approved_profile = learner_approved_profile(learner);
    snapshot->recent = learner_recent(detector->learner, snapshot->live);
    snapshot->world = world_share(&detector->world);
    snapshot->changeable = learner_changeable_features(learner);
    VEC_SORT(&snapshot->changeable, compare_keys);
    if (snapshot->changeable.count > 0 && detector->texts[TEXT_START][0] != '\0') {
        snapshot->background = mem_text(detector->texts[TEXT_START]);
    }
    snapshot->structure = learner_structure(learner);
    snapshot->report = learner_report(learner);
    snapshot->statistics = learner_statistics(learner);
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
        frozen_release(snapshot->live);
        profile_release(snapshot->live_profile);
        profile_release(snapshot->approved_profile);
        recent_release(&snapshot->recent);
        world_release(&snapshot->world);
        features_release(&snapshot->changeable);
        free(snapshot->background);
        free(snapshot->statistics.items);
        fields_free(&snapshot->structure.fields);
        report_free(&snapshot->report);
        free(snapshot);
    }
}
