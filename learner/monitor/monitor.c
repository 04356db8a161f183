#include "learner/monitor/monitor.h"

#include "learner/monitor/checks.h"
#include "learner/state.h"
#include "learner/stock.h"

/* A situation that the model cannot score raises no alarm. */
static void measure(const struct frozen *model, struct rate *rates, const struct learner *learner,
                    const struct situation *situation)
{
    bool anomaly = situation->label == LABEL_ANOMALY;
    bool alarm = frozen_score(model, learner, situation) >= model->program->threshold;
    rate_observe(&rates[anomaly], alarm != anomaly);
}

void monitor_observe(struct learner *learner, const struct situation *situation, double p)
{
    struct monitor *monitor = &learner->monitor;
    bool anomaly = situation->label == LABEL_ANOMALY;
    regret_observe(&monitor->regret, situation, p, learner->window.seen);
    monitor->live[anomaly].trials++;
    monitor->live[anomaly].errors += (p >= stock_threshold(learner)) != anomaly;
    if (monitor->candidate.program != NULL) {
        measure(&monitor->candidate, monitor->rates, learner, situation);
    }
    if (monitor->approved != NULL) {
        measure(&monitor->approved->model, monitor->approved_rates, learner, situation);
    }
}

bool monitor_candidate_is_newborn(const struct monitor *monitor)
{
    return monitor->candidate.program != NULL && monitor->structures.count > 0 &&
           monitor->candidate.born == monitor->structures.items[monitor->structures.count - 1].born;
}

/* A settled candidate is kept while its bounds may yet close under both limits. */
static bool is_promising(const struct learner *learner)
{
    const struct monitor *monitor = &learner->monitor;
    bool promising = monitor->candidate.program != NULL && !monitor_candidate_is_newborn(monitor);
    for (size_t kind = 0; kind < 2; kind++) {
        const struct rate *rate = &monitor->rates[kind];
        promising =
            promising && (double)rate->errors <=
                             settings_rate_limit(&learner->settings, kind) * (double)rate->trials;
    }
    return promising;
}

void monitor_new_model(struct learner *learner, bool new_structure, bool renewed)
{
    struct monitor *monitor = &learner->monitor;
    const struct structure *structure = &learner->structure;
    if (new_structure || renewed) {
        if (monitor->structures.count == MONITOR_STRUCTURES) {
            VEC_REMOVE(&monitor->structures, 0);
        }
        VEC_PUSH(&monitor->structures, (struct monitored_structure){
                                           learner->window.seen, structure_size(&structure->bodies),
                                           new_structure ? structure->hop : 0});
    }
    if (new_structure || renewed || !is_promising(learner)) {
        frozen_free(&monitor->candidate);
        monitor->candidate = stock_clauses(learner) > 0 ? frozen_now(learner) : (struct frozen){0};
        monitor->rates[0] = monitor->rates[1] = (struct rate){0};
    }
    regret_challenge(&monitor->regret, learner, learner->window.seen);
}

static void note_breach(struct monitor *monitor, struct breach breach)
{
    for (size_t i = monitor->breaches.count; i-- > 0;) {
        struct breach *earlier = &monitor->breaches.items[i];
        if (earlier->missed == breach.missed && earlier->to == breach.from &&
            earlier->limit == breach.limit) {
            earlier->to = breach.to;
            earlier->worst_rate = fmax(earlier->worst_rate, breach.worst_rate);
            return;
        }
    }
    if (monitor->breaches.count == MONITOR_BREACHES) {
        VEC_REMOVE(&monitor->breaches, 0);
    }
    VEC_PUSH(&monitor->breaches, breach);
}

static void close_interval(struct learner *learner, size_t kind)
{
    struct monitor *monitor = &learner->monitor;
    struct interval_rates *live = &monitor->live[kind];
    if (live->trials == 0) {
        return;
    }
    double rate = (double)live->errors / (double)live->trials;
    double limit = settings_rate_limit(&learner->settings, kind);
    live->rises += live->measured++ > 0 && rate > live->last;
    live->breached += rate >= limit;
    live->last = rate;
    live->trials = live->errors = 0;
    if (rate >= limit) {
        note_breach(monitor, (struct breach){monitor->interval_start, learner->window.seen,
                                             kind == 1, rate, limit});
    }
}

bool monitor_finish_example(struct learner *learner)
{
    struct monitor *monitor = &learner->monitor;
    uint64_t now = learner->window.seen;
    if (monitor->first_ready == 0 && stock_clauses(learner) > 0) {
        size_t passed = 0;
        while (passed < CHECK_COUNT &&
               check_run(learner, (enum check_kind)passed, NULL).result == CHECK_PASS) {
            passed++;
        }
        monitor->first_rules_pass = monitor->first_rules_pass == 0 && passed >= CHECK_EVIDENCE
                                        ? now
                                        : monitor->first_rules_pass;
        monitor->first_ready = passed == CHECK_COUNT ? now : 0;
    }
    if (now - monitor->interval_start < learner->settings.maintenance_examples) {
        return false;
    }
    close_interval(learner, 0);
    close_interval(learner, 1);
    monitor->interval_start = now;
    return true;
}

void monitor_free(struct monitor *monitor)
{
    free(monitor->structures.items);
    frozen_free(&monitor->candidate);
    approved_release(monitor->approved);
    free(monitor->breaches.items);
    regret_free(&monitor->regret);
}

void monitor_archive(struct archive *archive, struct monitor *monitor)
{
    ARCHIVE_VEC(archive, &monitor->structures);
    for (size_t i = 0; i < monitor->structures.count; i++) {
        archive_u64(archive, &monitor->structures.items[i].born);
        archive_u64(archive, &monitor->structures.items[i].size);
        archive_u64(archive, &monitor->structures.items[i].hop);
    }
    frozen_archive(archive, &monitor->candidate);
    approved_archive(archive, &monitor->approved);
    for (size_t kind = 0; kind < 2; kind++) {
        struct interval_rates *live = &monitor->live[kind];
        rate_archive(archive, &monitor->rates[kind]);
        rate_archive(archive, &monitor->approved_rates[kind]);
        archive_u64(archive, &live->trials);
        archive_u64(archive, &live->errors);
        archive_double(archive, &live->last);
        archive_u64(archive, &live->measured);
        archive_u64(archive, &live->rises);
        archive_u64(archive, &live->breached);
    }
    ARCHIVE_VEC(archive, &monitor->breaches);
    for (size_t i = 0; i < monitor->breaches.count; i++) {
        struct breach *breach = &monitor->breaches.items[i];
        archive_u64(archive, &breach->from);
        archive_u64(archive, &breach->to);
        archive_bool(archive, &breach->missed);
        archive_double(archive, &breach->worst_rate);
        archive_double(archive, &breach->limit);
    }
    regret_archive(archive, &monitor->regret);
    archive_u64(archive, &monitor->interval_start);
    archive_u64(archive, &monitor->first_rules_pass);
    archive_u64(archive, &monitor->first_ready);
}
