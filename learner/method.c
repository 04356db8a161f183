/* The three ways of learning: online, as in the paper, and not at all. */
#include "learner/state.h"

#include "learner/search/refine.h"

static void online_learn(struct learner *learner, struct window_row *row, double offset)
{
    window_set_log_odds(row,
                        model_learn(&learner->model, &learner->window, offset,
                                    row->label == LABEL_ANOMALY, learner->settings.label_delay));
}

static void online_correct(struct learner *learner, enum label label, enum label was, double offset)
{
    if (was != LABEL_NONE) {
        model_unlearn(&learner->model, &learner->window, offset, was == LABEL_ANOMALY);
    }
    if (label != LABEL_NONE) {
        model_learn(&learner->model, &learner->window, offset, label == LABEL_ANOMALY,
                    learner->settings.label_delay);
    }
}

/* Among alarms alone, the very clauses that raise them look idle. */
static void online_refine(struct learner *learner)
{
    search_refine(&learner->search, !learner->monitor.selective);
}

static void only_score(struct learner *learner, struct window_row *row, double offset)
{
    window_set_log_odds(row, publish_log_odds(&learner->live) + offset);
}

static void paper_learn(struct learner *learner, struct window_row *row, double offset)
{
    only_score(learner, row, offset);
    window_recut(&learner->window, true);
    consistent_learn(&learner->paper);
}

static void paper_correct(struct learner *learner, enum label label, enum label was, double offset)
{
    (void)label, (void)was, (void)offset;
    consistent_recount(&learner->paper);
}

const struct method *learner_method(const struct learner *learner)
{
    static const struct method ONLINE = {online_learn, online_correct, online_refine};
    static const struct method PAPER = {paper_learn, paper_correct, NULL};
    static const struct method FIXED = {only_score, NULL, NULL};
    return !learner->start.adds_up                           ? &FIXED
           : settings_demand_consistency(&learner->settings) ? &PAPER
                                                             : &ONLINE;
}
