/* What the learner tells about itself. */
#include "learner/state.h"

struct blp_program *learner_program(const struct learner *learner)
{
    return publish_program(&learner->live);
}

feature_list learner_changeable_features(const struct learner *learner)
{
    feature_list features = {0};
    for (uint32_t at = 0; at < learner->window.columns.count; at++) {
        const struct column *column = &learner->window.columns.items[at];
        struct revisions span;
        if (column->feature != NULL && (!column->abandoned || model_uses(&learner->model, at)) &&
            feature_revisions(column->feature, learner->world->knowledge, &span)) {
            VEC_PUSH(&features, feature_hold(column->feature));
        }
    }
    return features;
}

statistic_list learner_statistics(const struct learner *learner)
{
    statistic_list list = {0};
    const struct frozen *approved = learner->monitor.approved.watch.model;
    for (size_t i = 0; i < learner->model.clauses.count; i++) {
        const struct body *body = &learner->model.clauses.items[i].body;
        for (size_t j = 0; j < body->count; j++) {
            const struct feature *feature = learner->window.columns.items[body->columns[j]].feature;
            if (feature_is_statistic(feature)) {
                statistics_add(&list, &feature->measure.statistic.is);
            }
        }
    }
    measures_list_statistics(learner->start.background.program, &list);
    measures_list_statistics(approved != NULL ? approved->program : NULL, &list);
    return list;
}

const struct learner_settings *learner_settings(const struct learner *learner)
{
    return &learner->settings;
}

uint64_t learner_clock(const struct learner *learner)
{
    return learner->window.seen;
}

struct report learner_report(const struct learner *learner)
{
    return monitor_report(&learner->monitor);
}

struct profile *learner_live_profile(struct learner *learner, const struct frozen *live)
{
    return monitor_live_profile(&learner->monitor, live);
}

struct recent *learner_recent(struct learner *learner, const struct frozen *live)
{
    return monitor_recent(&learner->monitor, live);
}

struct profile *learner_approved_profile(const struct learner *learner)
{
    return profile_hold(learner->monitor.approved.profile);
}

struct structure_record learner_structure(const struct learner *learner)
{
    const struct structure *structure = &learner->structure;
    return (struct structure_record){structure->number, structure->born,
                                     structure_size(&structure->bodies), structure->hop,
                                     publish_fields(&learner->live)};
}

struct learner_status learner_status(const struct learner *learner)
{
    struct learner_status status = {
        .examples = learner->window.examples,
        .anomalies = learner->window.anomalies,
        .learned = learner->window.seen,
        .model = learner->monitor.model_number,
        .structure = learner->structure.number,
        .candidate =
            learner->monitor.candidate.model != NULL ? learner->monitor.candidate.model->number : 0,
        .clauses = publish_clause_count(&learner->live),
        .facts = blp_facts_count(&learner->world->knowledge->facts),
        .unread = learner->unread,
        .features_abandoned = learner->intake.abandoned,

        .values_dropped = learner->window.values_dropped,

        .slope = learner_slope(learner),
        .alpha_spent = learner->guard.spent,
        .exhausted = learner->paper.exhausted,
        .threshold = publish_threshold(&learner->live),
        .wants_traffic = budget_share(&learner->budget) < 1,
        .has_rates = publish_clause_count(&learner->live) > 0 &&

                     learner->alarm.has_rates,
        .false_rate = learner->alarm.false_rate,
        .missed_rate = learner->alarm.missed_rate,
    };
    for (uint32_t column = 0; column < learner->window.columns.count; column++) {
        const struct feature *feature = learner->window.columns.items[column].feature;
        bool counts = feature_is_ordinary(feature);
        status.fields_seen += counts;
        status.fields_cleared += counts && guard_has_cleared(&learner->guard, column);
        status.trials += counts && column < learner->guard.standings.count &&
                         learner->guard.standings.items[column].need != NEED_NOTHING;
    }
    return status;
}
