#include "learner/batch.h"

#include "blp/print.h"
#include "learner/intake.h"
#include "learner/search/place.h"
#include "learner/state.h"

/* The commoner kind is sampled down, since its further examples add little. */
enum { MOST_OF_A_KIND = 2500, FEWEST_SAMPLED = 1200, SURVEYED_OF_A_KIND = 24 };
enum { FORKS_PER_CLAUSE = 6 };
static const double STEP_SHARE = 0.5;
/* A partial step risks less than a whole one, so it may go on evidence a little short of even. */
static const double LENIENCE = 4;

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
        window_set_log_odds(window_append(&learner->window, situation.label, 0), 0);
    }
    reader_close(&reader);
    buffer_free(&id);
    return good;
}

struct leaf {
    struct context context;
    struct fork *fork; /* NULL for the root */
    struct finding finding;
    double merit;
};

static void search_leaf(struct learner *learner, const struct body *body, struct leaf *leaf)
{
    struct scratch *scratch = &learner->search.scratch;
    sample_within(&scratch->within, &scratch->all, &learner->window, &leaf->context);
    leaf->merit = -INFINITY;
    for (uint32_t column = 0; scratch->within.count > 1 && column < learner->window.columns.count;
         column++) {
        struct placement placement = {PLACE_AS_LITERAL, .literals = !body_has(body, column)};
        struct body wider = *body;
        body_add(&wider, column);
        if (wider.count <= body_limit(&learner->settings, &learner->window) &&
            domain_allows(&learner->domain, &learner->model, &learner->window, &wider)) {
            struct finding finding = evidence_search(&scratch->histogram, &learner->window, column,
                                                     &scratch->within, GOAL_SPLIT);
            double merit = place_merit(&learner->search, placement, &finding) + LENIENCE;
            leaf->finding = merit > leaf->merit ? finding : leaf->finding;
            leaf->merit = fmax(leaf->merit, merit);
        }
    }
}

static struct fork *fit_leaf(struct learner *learner, struct leaf *leaf)
{
    struct scratch *scratch = &learner->search.scratch;
    sample_within(&scratch->within, &scratch->all, &learner->window, &leaf->context);
    struct fork *fork =
        evidence_fit(&scratch->histogram, &learner->window, &leaf->finding, &scratch->within);
    for (size_t i = 0; i < fork->cells.count; i++) {
        fork->cells.items[i].weight.mean *= STEP_SHARE;
    }
    if (leaf->fork != NULL) {
        uint32_t outcome = leaf->context.conditions[leaf->context.depth - 1].outcome;
        fork_graft(leaf->fork, fork_find(leaf->fork, outcome), fork, &learner->window);
    }
    return fork;
}

/* NULL if no split is worthwhile. */
static struct fork *grow_clause(struct learner *learner)
{
    VEC(struct leaf) leaves = {0};
    struct body body = {0};
    struct fork *root = NULL;
    VEC_PUSH(&leaves, (struct leaf){.merit = NAN});
    for (size_t forks = 0; forks < FORKS_PER_CLAUSE && leaves.count > 0; forks++) {
        size_t best = 0;
        for (size_t i = 0; i < leaves.count; i++) {
            struct leaf *leaf = &leaves.items[i];
            if (isnan(leaf->merit) ||
                (leaf->merit > 0 &&
                 body.count == body_limit(&learner->settings, &learner->window) &&
                 !body_has(&body, leaf->finding.split.column))) {
                search_leaf(learner, &body, leaf);
            }
            best = leaf->merit > leaves.items[best].merit ? i : best;
        }
        struct leaf leaf = leaves.items[best];
        if (leaf.merit <= 0) {
            break;
        }
        VEC_REMOVE(&leaves, best);
        leaf.fork = fit_leaf(learner, &leaf);
        root = root != NULL ? root : leaf.fork;
        body_add(&body, leaf.fork->split.column);
        leaf.context.depth++;
        leaf.merit = NAN;
        for (size_t i = 0; i < leaf.fork->cells.count; i++) {
            leaf.context.conditions[leaf.context.depth - 1] =
                (struct condition){leaf.fork->split, leaf.fork->cells.items[i].outcome};
            if (leaf.fork->cells.items[i].mass > 0.5) {
                VEC_PUSH(&leaves, leaf);
            }
        }
    }
    free(leaves.items);
    return root;
}

/* Adds a clause, which may be NULL, to the window's scores, and refits the base rate. */
static void rescore(struct learner *learner, const struct fork *root)
{
    struct window *window = &learner->window;
    for (int pass = 0; pass < 4; pass++) {
        struct tally total = {0};
        for (uint32_t slot = 0; slot < window_size(window); slot++) {
            struct window_row *row = &window->rows[slot];
            window_set_log_odds(row,
                                row->log_odds + (pass == 0 ? fork_sum(root, window, slot) : 0));
            total.gradient += (row->label == LABEL_ANOMALY) - (double)row->probability;
            total.curvature += row->probability * (1 - row->probability);
        }
        double step = total.gradient / (total.curvature + 1);
        model_shift_base(&learner->model, step);
        for (uint32_t slot = 0; slot < window_size(window); slot++) {
            window_set_log_odds(&window->rows[slot], window->rows[slot].log_odds + step);
        }
    }
    sample_informative(&learner->search.scratch.all, window, learner->settings.miss_cost);
}

static void fit_window(struct learner *learner, double sampling_shift)
{
    struct window *window = &learner->window;
    /* A feature given up halfway is unknown for the later examples, which would tell their kind. */
    for (uint32_t i = 0; i < window->columns.count; i++) {
        if (window->columns.items[i].abandoned) {
            learner_retire(learner, i);
        } else if (window->columns.items[i].bins != NULL) {
            column_recut(&window->columns.items[i], window_size(window), window->seen);
        }
    }
    rescore(learner, NULL);
    for (struct fork *root;
         learner->model.clauses.count < settings_clause_limit(&learner->settings) &&
         (root = grow_clause(learner)) != NULL;) {
        model_add_clause(&learner->model, root);
        rescore(learner, root);
    }
    model_shift_base(&learner->model, -sampling_shift);
    for (uint32_t slot = 0; slot < window_size(window); slot++) {
        alarm_count(&learner->alarm, window->rows[slot].log_odds - sampling_shift,
                    window->rows[slot].label == LABEL_ANOMALY, 1);
    }
    learner_choose_threshold(learner);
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
        fit_window(learner, log(positives_kept / negatives_kept));
    }
    return good;
}
