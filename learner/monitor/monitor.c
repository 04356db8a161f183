#include "learner/monitor/monitor.h"

#include "blp/text/parse.h"
#include "learner/monitor/checks.h"
#include "learner/state.h"
#include "learner/stock.h"

/* Here and below, a situation that cannot be scored raises no alarm. */
static void measure_candidate(struct learner *learner, const struct situation *situation,
                              struct window_row *row)
{
    struct monitor *monitor = &learner->monitor;
    const struct frozen *model = monitor->candidate.model;
    double p = scorecard_match(&monitor->scorecard, model->program, &learner->window,
                               row->weight > 0 ? situation->label : LABEL_NONE);
    p = learner->start.kept != NULL ? frozen_score(model, learner, situation) : p;
    row->candidate_alarm = p >= model->program->threshold;
    watch_observe(&monitor->candidate, row, &situation->selection, row->candidate_alarm);
    struct alarm_load *load = &monitor->scorecard.load;
    load->examples += row->weight;
    load->alarms += row->candidate_alarm ? row->weight : 0;
    load->caught += row->candidate_alarm && row->label == LABEL_ANOMALY ? row->weight : 0;
    if (row->weight > 0 && !isnan(p)) {
        scorecard_calibrate(&monitor->scorecard, p, row->label == LABEL_ANOMALY);
    }
}

static void measure_approved(struct learner *learner, const struct situation *situation,
                             struct window_row *row)
{
    struct monitor *monitor = &learner->monitor;
    const struct frozen *model = monitor->approved.model;
    row->approved_alarm =
        monitor->candidate.model != NULL && monitor->candidate.model->number == model->number
            ? row->candidate_alarm
            : frozen_score(model, learner, situation) >= model->program->threshold;
    watch_observe(&monitor->approved, row, &situation->selection, row->approved_alarm);
    monitor->comparison.examples += row->weight;
    monitor->comparison.only_candidate +=
        row->candidate_alarm && !row->approved_alarm ? row->weight : 0;
    monitor->comparison.only_approved +=
        row->approved_alarm && !row->candidate_alarm ? row->weight : 0;
}

/* A new candidate starts with no evidence either way, so only a quiet item's label clears doubt. */
static void judge_selection(struct monitor *monitor, const struct selection *selection)
{
    bool clears = selection->kind != SELECTION_ALARM && selection_is_due(selection);
    monitor->audit_share = selection->audit_share;
    monitor->selective = watch_is_lopsided(monitor->candidate.model != NULL ? &monitor->candidate
                                                                            : &monitor->approved) ||
                         (monitor->selective && !clears);
}

void monitor_observe(struct learner *learner, const struct situation *situation,
                     struct window_row *row)
{
    struct monitor *monitor = &learner->monitor;
    bool anomaly = situation->label == LABEL_ANOMALY;
    row->weight = (float)selection_weight(&situation->selection);
    regret_observe(&monitor->regret, situation, row->probability, learner->window.seen);
    struct interval_rates *live = &monitor->intervals.rates[anomaly];
    live->trials += row->weight;
    live->errors += (row->probability >= stock_threshold(learner)) != anomaly ? row->weight : 0;
    if (monitor->candidate.model != NULL) {
        measure_candidate(learner, situation, row);
    }
    if (monitor->approved.model != NULL) {
        measure_approved(learner, situation, row);
    }
    if (situation->selection.kind != SELECTION_NONE) {
        judge_selection(monitor, &situation->selection);
    } else if (!watch_has_inspections(&monitor->candidate) &&
               learner->window.seen - monitor->candidate.began >=
                   learner->settings.maintenance_examples) {
        monitor->selective = false; /* a whole interval has been taught directly */
    }
}

void monitor_correct(struct monitor *monitor, const struct window_row *row, enum label was)
{
    watch_correct(&monitor->candidate, row, was, row->candidate_alarm);
    watch_correct(&monitor->approved, row, was, row->approved_alarm);
}

bool monitor_candidate_is_newborn(const struct monitor *monitor)
{
    return monitor->candidate.model != NULL && monitor->structures.count > 0 &&
           monitor->candidate.began ==
               monitor->structures.items[monitor->structures.count - 1].born;
}

/* A settled candidate is kept while its bounds may yet close under both limits. */
static bool is_promising(const struct learner *learner)
{
    const struct monitor *monitor = &learner->monitor;
    bool promising = monitor->candidate.model != NULL && !monitor_candidate_is_newborn(monitor);
    for (size_t kind = 0; kind < 2; kind++) {
        const struct rate *rate = &monitor->candidate.rates[kind];
        promising = promising &&
                    rate->errors <= settings_rate_limit(&learner->settings, kind) * rate->trials;
    }
    return promising;
}

static void replace_candidate(struct learner *learner)
{
    struct monitor *monitor = &learner->monitor;
    watch_begin(&monitor->candidate, stock_clauses(learner) > 0 ? frozen_now(learner) : NULL,
                &learner->window);
    monitor->comparison = (struct comparison){0};
    scorecard_free(&monitor->scorecard);
    if (monitor->candidate.model != NULL) {
        scorecard_begin(&monitor->scorecard, monitor->candidate.model->program, &learner->model);
    }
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
        replace_candidate(learner);
    }
    regret_challenge(&monitor->regret, learner, learner->window.seen);
}

static void note_first_passes(struct learner *learner)
{
    struct monitor *monitor = &learner->monitor;
    size_t passed = 0;
    while (passed < CHECK_COUNT &&
           check_run(learner, (enum check_kind)passed, NULL).result == CHECK_PASS) {
        passed++;
    }
    if (monitor->first_rules_pass == 0 && passed >= CHECK_EVIDENCE) {
        monitor->first_rules_pass = learner->window.seen;
    }
    monitor->first_ready = passed == CHECK_COUNT ? learner->window.seen : 0;
}

bool monitor_finish_example(struct learner *learner)
{
    struct monitor *monitor = &learner->monitor;
    const struct watch *candidate = &monitor->candidate;
    uint64_t now = learner->window.seen;
    if (monitor->first_ready == 0 && stock_clauses(learner) > 0) {
        note_first_passes(learner);
    }
    if (candidate->model != NULL && trend_is_due(&monitor->trend, now)) {
        trend_add(&monitor->trend, (struct trend_point){now,
                                                        candidate->model->number,
                                                        {monitor_rate(monitor, candidate, 0),
                                                         monitor_rate(monitor, candidate, 1)}});
    }
    return intervals_advance(&monitor->intervals, &learner->settings, now,
                             !monitor_distrusts(monitor, candidate));
}

bool learner_approve(struct learner *learner, uint64_t number, const char *text, double at_s,
                     struct error *error)
{
    struct monitor *monitor = &learner->monitor;
    struct window *window = &learner->window;
    struct blp_program *program = text[0] != '\0' ? blp_parse_program(text, error) : NULL;
    if (text[0] != '\0' && program == NULL) {
        return false;
    }
    watch_begin(&monitor->approved, program != NULL ? frozen_new(number, program) : NULL, window);
    monitor->approved_at_s = at_s;
    monitor->comparison = (struct comparison){0};

    /* The candidate brings its record along. */
    if (program != NULL && monitor->candidate.model != NULL &&
        monitor->candidate.model->number == number) {
        struct frozen *model = monitor->approved.model;
        monitor->approved = monitor->candidate;
        monitor->approved.model = model;
        monitor->approved.began = window->seen;
        for (size_t slot = 0; slot < window_size(window); slot++) {
            window->rows[slot].approved_alarm = window->rows[slot].candidate_alarm;
        }
    }
    return true;
}

void monitor_free(struct monitor *monitor)
{
    free(monitor->structures.items);
    frozen_release(monitor->candidate.model);
    frozen_release(monitor->approved.model);
    scorecard_free(&monitor->scorecard);
    free(monitor->trend.points.items);
    free(monitor->intervals.breaches.items);
    regret_free(&monitor->regret);
}

void monitor_archive(struct archive *archive, struct monitor *monitor, const struct window *window)
{
    ARCHIVE_VEC(archive, &monitor->structures);
    for (size_t i = 0; i < monitor->structures.count; i++) {
        archive_u64(archive, &monitor->structures.items[i].born);
        archive_u64(archive, &monitor->structures.items[i].size);
        archive_u64(archive, &monitor->structures.items[i].hop);
    }
    watch_archive(archive, &monitor->candidate);
    const struct frozen *candidate = monitor->candidate.model;
    scorecard_archive(archive, &monitor->scorecard, candidate != NULL ? candidate->program : NULL,
                      window);
    trend_archive(archive, &monitor->trend);
    watch_archive(archive, &monitor->approved);
    archive_double(archive, &monitor->approved_at_s);
    archive_double(archive, &monitor->comparison.examples);
    archive_double(archive, &monitor->comparison.only_candidate);
    archive_double(archive, &monitor->comparison.only_approved);
    archive_bool(archive, &monitor->selective);
    archive_double(archive, &monitor->audit_share);
    intervals_archive(archive, &monitor->intervals);
    regret_archive(archive, &monitor->regret);
    archive_u64(archive, &monitor->first_rules_pass);
    archive_u64(archive, &monitor->first_ready);
}
