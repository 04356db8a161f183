#include "learner/monitor/monitor.h"

#include "blp/text/parse.h"
#include "learner/monitor/checks.h"

static const double OUTCLASSED_FACTOR = 1.05;
static const double OUTCLASSED_NATS = 30;

static struct frozen *freeze(const struct monitor *monitor)
{
    return frozen_new(monitor->model_number, publish_program(monitor->live));
}

static double score(struct monitor *monitor, const struct frozen *model,
                    const struct example *example)
{
    arena_reset(&monitor->scratch);
    return frozen_score(model, &example->observation, monitor->world, monitor->settings->limits,
                        &monitor->scratch);
}

/* Here and below, a situation that cannot be scored raises no alarm. */
static void measure_candidate(struct monitor *monitor, const struct example *example,
                              struct window_row *row, double live)
{
    const struct frozen *model = monitor->candidate.model;
    double p = scorecard_match(&monitor->scorecard, &model->evaluator, monitor->window,
                               row->weight > 0 ? row->label : LABEL_NONE);
    p = monitor->live->start->kept != NULL ? score(monitor, model, example) : p;
    row->candidate_alarm = p >= model->program->threshold;
    watch_observe(&monitor->candidate, row, &example->selection, row->candidate_alarm);
    struct alarm_load *load = &monitor->scorecard.load;
    load->examples += row->weight;
    load->alarms += row->candidate_alarm ? row->weight : 0;
    load->caught += row->candidate_alarm && row->label == LABEL_ANOMALY ? row->weight : 0;
    if (row->weight > 0 && !isnan(p)) {
        scorecard_calibrate(&monitor->scorecard, p, row->label == LABEL_ANOMALY);
        for (size_t i = 0; i < 2; i++) {
            double own = i == 0 ? p : live;
            monitor->scorecard.losses[i] -=
                row->weight * log(fmax(1e-6, row->label == LABEL_ANOMALY ? own : 1 - own));
        }
    }
}

static void measure_approved(struct monitor *monitor, const struct example *example,
                             struct window_row *row)
{
    const struct frozen *model = monitor->approved.model;
    row->approved_alarm =
        monitor->candidate.model != NULL && monitor->candidate.model->number == model->number
            ? row->candidate_alarm
            : score(monitor, model, example) >= model->program->threshold;
    watch_observe(&monitor->approved, row, &example->selection, row->approved_alarm);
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

void monitor_observe(struct monitor *monitor, const struct example *example, struct window_row *row,
                     double p)
{
    bool anomaly = row->label == LABEL_ANOMALY;
    row->weight = (float)selection_weight(&example->selection);
    regret_observe(&monitor->regret, &example->observation, p, monitor->window->seen);
    struct interval_rates *live = &monitor->intervals.rates[anomaly];
    live->trials += row->weight;
    live->errors += (p >= publish_threshold(monitor->live)) != anomaly ? row->weight : 0;
    if (monitor->candidate.model != NULL) {
        measure_candidate(monitor, example, row, p);
    }
    if (monitor->approved.model != NULL) {
        measure_approved(monitor, example, row);
    }
    if (example->selection.kind != SELECTION_NONE) {
        judge_selection(monitor, &example->selection);
    } else if (!watch_has_inspections(&monitor->candidate) &&
               monitor->window->seen - monitor->candidate.began >=
                   monitor->settings->maintenance_examples) {
        monitor->selective = false; /* a whole interval has been taught directly */
    }
}

void monitor_correct(struct monitor *monitor, const struct window_row *row, enum label was)
{
    watch_correct(&monitor->candidate, row, was, row->candidate_alarm);
    watch_correct(&monitor->approved, row, was, row->approved_alarm);
}

/* Whether it was frozen at its structure's birth, before its tables had settled. */
static bool candidate_is_newborn(const struct monitor *monitor)
{
    return monitor->candidate.model != NULL && monitor->structures.count > 0 &&
           monitor->candidate.began ==
               monitor->structures.items[monitor->structures.count - 1].born;
}

/* A settled candidate is kept while its bounds may yet close under both limits, unless the live
 * program has left it far behind. */
static bool is_promising(const struct monitor *monitor)
{
    const double *losses = monitor->scorecard.losses;
    bool promising = monitor->candidate.model != NULL && !candidate_is_newborn(monitor) &&
                     losses[0] < OUTCLASSED_FACTOR * losses[1] + OUTCLASSED_NATS;
    for (size_t kind = 0; kind < 2; kind++) {
        const struct rate *rate = &monitor->candidate.rates[kind];
        promising = promising &&
                    rate->errors <= settings_rate_limit(monitor->settings, kind) * rate->trials;
    }
    return promising;
}

static void replace_candidate(struct monitor *monitor)
{
    watch_begin(&monitor->candidate,
                publish_clause_count(monitor->live) > 0 ? freeze(monitor) : NULL, monitor->window);
    monitor->comparison = (struct comparison){0};
    scorecard_free(&monitor->scorecard);
    if (monitor->candidate.model != NULL) {
        scorecard_begin(&monitor->scorecard, &monitor->candidate.model->evaluator,
                        monitor->live->model);
    }
}

static void number_model(struct monitor *monitor, bool new_structure, bool renewed)
{
    const struct structure *structure = monitor->structure;
    uint64_t now = monitor->window->seen;
    monitor->model_number++;
    monitor->numbered_at = now;
    if (new_structure || renewed) {
        if (monitor->structures.count == MONITOR_STRUCTURES) {
            VEC_REMOVE(&monitor->structures, 0);
        }
        VEC_PUSH(&monitor->structures,
                 (struct monitored_structure){now, structure_size(&structure->bodies),
                                              new_structure ? structure->hop : 0});
    }
    if (new_structure || renewed || !is_promising(monitor)) {
        replace_candidate(monitor);
    }
    if (regret_is_due(&monitor->regret, now)) {
        regret_challenge(&monitor->regret, freeze(monitor), monitor->world,
                         monitor->settings->limits, now);
    }
}

/* There is one for every structure, one a maintenance interval later, and from then on one after an
 * interval or an eighth of the history, whichever is longer. */
bool monitor_follow(struct monitor *monitor, bool new_structure, bool renewed)
{
    uint64_t now = monitor->window->seen;
    uint64_t age = now - monitor->numbered_at;
    bool due = new_structure || renewed ||
               (age >= monitor->settings->maintenance_examples &&
                (age >= now / 8 || candidate_is_newborn(monitor)));
    if (due) {
        number_model(monitor, new_structure, renewed);
    }
    return due;
}

static void note_first_passes(struct monitor *monitor)
{
    size_t passed = 0;
    while (passed < CHECK_COUNT &&
           check_run(monitor, (enum check_kind)passed, NULL).result == CHECK_PASS) {
        passed++;
    }
    if (monitor->first_rules_pass == 0 && passed >= CHECK_EVIDENCE) {
        monitor->first_rules_pass = monitor->window->seen;
    }
    monitor->first_ready = passed == CHECK_COUNT ? monitor->window->seen : 0;
}

bool monitor_finish_example(struct monitor *monitor)
{
    const struct watch *candidate = &monitor->candidate;
    uint64_t now = monitor->window->seen;
    if (monitor->first_ready == 0 && publish_clause_count(monitor->live) > 0) {
        note_first_passes(monitor);
    }
    if (candidate->model != NULL && trend_is_due(&monitor->trend, now)) {
        trend_add(&monitor->trend, (struct trend_point){now,
                                                        candidate->model->number,
                                                        {monitor_rate(monitor, candidate, 0),
                                                         monitor_rate(monitor, candidate, 1)}});
    }
    return intervals_advance(&monitor->intervals, monitor->settings, now,
                             !monitor_distrusts(monitor, candidate));
}

void monitor_approve(struct monitor *monitor, struct frozen *model, double at_s)
{
    struct window *window = monitor->window;
    watch_begin(&monitor->approved, model, window);
    monitor->approved_at_s = at_s;
    monitor->comparison = (struct comparison){0};

    /* The candidate brings its record along. */
    if (model != NULL && monitor->candidate.model != NULL &&
        monitor->candidate.model->number == model->number) {
        monitor->approved = monitor->candidate;
        monitor->approved.model = model;
        monitor->approved.began = window->seen;
        for (size_t slot = 0; slot < window_size(window); slot++) {
            window->rows[slot].approved_alarm = window->rows[slot].candidate_alarm;
        }
    }
}

bool monitor_forget(struct monitor *monitor, const struct erasure *erasure, struct error *error)
{
    struct frozen *before = frozen_hold(monitor->candidate.model);
    bool good = frozen_forget(&monitor->candidate.model, erasure, error) &&
                frozen_forget(&monitor->approved.model, erasure, error) &&
                regret_forget(&monitor->regret, erasure, error);
    if (monitor->candidate.model != before) {
        scorecard_recount(&monitor->scorecard, &monitor->candidate.model->evaluator);
    }
    frozen_release(before);
    return good;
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
    arena_free(&monitor->scratch);
}

void monitor_archive_stability(struct archive *archive, struct monitor *monitor)
{
    archive_u64(archive, &monitor->model_number);
    archive_u64(archive, &monitor->numbered_at);
    ARCHIVE_VEC(archive, &monitor->structures);
    for (size_t i = 0; i < monitor->structures.count; i++) {
        archive_u64(archive, &monitor->structures.items[i].born);
        archive_u64(archive, &monitor->structures.items[i].size);
        archive_u64(archive, &monitor->structures.items[i].hop);
    }
    trend_archive(archive, &monitor->trend);
    archive_bool(archive, &monitor->selective);
    archive_double(archive, &monitor->audit_share);
    intervals_archive(archive, &monitor->intervals);
    archive_u64(archive, &monitor->first_rules_pass);
    archive_u64(archive, &monitor->first_ready);
}

void monitor_archive_candidate(struct archive *archive, struct monitor *monitor)
{
    watch_archive(archive, &monitor->candidate);
    if (monitor->candidate.model != NULL) {
        scorecard_archive(archive, &monitor->scorecard, &monitor->candidate.model->evaluator,
                          monitor->window);
    }
}

void monitor_archive_approval(struct archive *archive, struct monitor *monitor)
{
    watch_archive(archive, &monitor->approved);
    archive_double(archive, &monitor->approved_at_s);
    archive_double(archive, &monitor->comparison.examples);
    archive_double(archive, &monitor->comparison.only_candidate);
    archive_double(archive, &monitor->comparison.only_approved);
}
