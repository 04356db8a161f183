#include "learner/batch.h"

#include "blp/print.h"
#include "learner/intake.h"
#include "learner/search/combine.h"
#include "learner/search/draft.h"
#include "learner/state.h"

/* The commoner kind is sampled down, since its further examples add little. */
enum { MOST_OF_A_KIND = 2500, FEWEST_SAMPLED = 1200, SURVEYED_OF_A_KIND = 24 };
enum { LEAVES_PER_CLAUSE = 7, COMBINED_EVERY = 3 };
static const double STEP_SHARE = 0.5;
/* A partial step risks less than a whole one, so it may pay only this share of the statistical
 * costs. */
static const double CAUTION = 0.4;

typedef VEC(const struct batch_example *) selection;

/* A seeded sample of one kind, in random order. Returns the share that it keeps. */
static double select_kind(struct learner *learner, const struct batch_example *examples,
                          size_t count, bool positive, selection *chosen)
{
    for (size_t i = 0; i < count; i++) {
        if (examples[i].positive == positive) {
            VEC_PUSH(chosen, &examples[i]);
            size_t other = random_below(&learner->random, chosen->count);
            chosen->items[chosen->count - 1] = chosen->items[other];
            chosen->items[other] = &examples[i];
        }
    }
    size_t all = chosen->count;
    size_t most = 2 * (count - all) > FEWEST_SAMPLED ? 2 * (count - all) : FEWEST_SAMPLED;
    most = most < MOST_OF_A_KIND ? most : MOST_OF_A_KIND;
    chosen->count = all < most ? all : most;
    return (double)chosen->count / (double)all;
}

/* A survey only discovers features. */
static bool take(struct learner *learner, const struct batch_example *example, bool survey,
                 struct error *error)
{
    struct buffer id = {0};
    struct blp_term only = example->atom.args[0];
    if (example->atom.arity > 1) {
        blp_print_atom(&id, &example->atom, NULL);
    } else if (only.kind == BLP_SYMBOL) {
        buffer_puts(&id, only.text);
    } else {
        blp_print_term(&id, only, NULL);
    }
    struct situation situation = situation_empty();
    situation.id = id.data;
    situation.label = example->positive ? LABEL_ANOMALY : LABEL_NORMAL;
    struct observation observation = {situation, NAN,
                                      .knowledge_version = learner->world->knowledge->version};
    struct reader reader;
    bool good = (reader_open(&reader, &observation, learner->world,
                             learner->start.background.program, error) &&
                 (survey || intake_read(&learner->intake, &reader, INTAKE_TO_FIT, error))) ||
                FAIL_AT(error, "%s", id.data);
    if (good && survey) {
        intake_discover(&learner->intake, &reader);
    } else if (good) {
        window_append(&learner->window, situation.label, 0, 0)->weight = 1;
    }
    reader_close(&reader);
    buffer_free(&id);
    return good;
}

/* Returns whether a split was worthwhile. */
static bool add_clause(struct fit *fit)
{
    if (fit->model->clauses.count % COMBINED_EVERY == 0) {
        combine_whole_members(fit);
        combine_in_turn(fit);
    }
    struct growth growth = growth_on(fit, fit->usable.items, fit->usable.count);
    growth.max_leaves = LEAVES_PER_CLAUSE;
    growth.inflation = 1;
    struct tree tree = {0};
    tree_grow(&tree, &fit->fitter, &growth, fit->points.items, fit->points.count);
    struct draft draft = tree_draft(&tree, &fit->fitter);
    tree_free(&tree);
    bool worthwhile = draft_merit(&draft) > 0;
    for (size_t row = 0; row < draft.clause.rows.count; row++) {
        draft.clause.rows.items[row].effect *= STEP_SHARE;
    }
    if (worthwhile) {
        fit_install(fit, fit->model->clauses.count, &draft);
        fit_settle(fit);
    }
    clause_free(&draft.clause);
    return worthwhile;
}

/* `kept` is the share of each kind that the window has. */
static void fit_window(struct learner *learner, const double *kept)
{
    struct window *window = &learner->window;
    struct fit fit;
    for (size_t slot = 0; slot < window_size(window); slot++) {
        window->rows[slot].first_probability = 0.5F;
    }
    window_recut(window);
    fit_open(&fit, &learner->search);
    fit.fitter.caution = CAUTION;
    guard_make_room(&learner->guard);
    for (uint32_t at = 0; at < window->columns.count; at++) {
        /* A feature given up halfway is unknown for the later examples, which would tell their
         * kind. */
        if (window->columns.items[at].feature != NULL && !window->columns.items[at].abandoned) {
            guard_clear(&learner->guard, at);
        }
    }
    fit_list_usable(&fit);
    fit_settle(&fit);

    while (learner->model.clauses.count < settings_clause_limit(&learner->settings) &&
           add_clause(&fit)) {
    }
    for (size_t i = 0; i < fit.points.count; i++) {
        struct point *point = &fit.points.items[i];
        point->weight /= (float)kept[point->label > 0];
    }
    fit_settle(&fit);
    print_tables(&fit, 1);
    choose_threshold(&fit, NULL);
    fit_close(&fit);
}

bool batch_fit(struct learner *learner, const struct batch_example *examples, size_t count,
               struct error *error)
{
    struct buffer start = {0};
    struct learner_news unused;
    buffer_puts(&start, "target ");
    blp_print_term(&start, examples[0].atom.name, NULL);
    buffer_printf(&start, "/%zu.", examples[0].atom.arity);
    bool good = learner_set_start(learner, start.data, &unused, error);
    buffer_free(&start);

    selection kinds[2] = {0};
    double negatives_kept = select_kind(learner, examples, count, false, &kinds[0]);
    double positives_kept = select_kind(learner, examples, count, true, &kinds[1]);
    for (size_t i = 0; good && i < (size_t)2 * SURVEYED_OF_A_KIND; i++) {
        const selection *kind = &kinds[1 - i % 2];
        good = i / 2 >= kind->count || take(learner, kind->items[i / 2], true, error);
    }
    for (size_t kind = 0; kind < 2; kind++) {
        for (size_t i = 0; good && i < kinds[kind].count; i++) {
            good = take(learner, kinds[kind].items[i], false, error);
        }
        free(kinds[kind].items);
    }
    if (good) {
        fit_window(learner, (double[]){negatives_kept, positives_kept});
    }
    return good;
}
