/* Fits each clause again beside the others, and lets a few in turn reach for other columns. */
#include "learner/search/draft.h"

#include "blp/combine.h"
#include "learner/search/combine.h"
#include "learner/search/scout.h"

/* Nats by which another body must beat the present one, so that the structure does not flicker. */
static const double LOYALTY = 2;

/* In one fit: clauses that may reach for other columns, and pairs that may become one. */
enum { WIDENED = 2, MERGED = 2 };

/* A leaf with at most one part in so many of the points is cheap to scout at every fit. */
enum { SMALL_LEAF_PARTS = 16 };

static bool repeats_a_body(const struct model *model, size_t except, const struct body *body)
{
    bool repeats = false;
    for (size_t i = 0; i < model->clauses.count; i++) {
        repeats = repeats || (i != except && body_equal(&model->clauses.items[i].body, body));
    }
    return repeats;
}

/* Returns whether the clause stays. */
static bool revise(struct fit *fit, size_t at, bool freely, struct tree *tree)
{
    const struct clause *old = &fit->model->clauses.items[at];
    struct body usable = {0};
    bool whole = old->body.count <= fit->search->settings->max_body;
    for (size_t i = 0; i < old->body.count; i++) {
        uint32_t column = old->body.columns[i];
        bool may = fit_may_use(fit, column);
        whole = whole && (may || fit->window->columns.items[column].from_expert);
        if (may) {
            body_add(&usable, column);
        }
    }
    fit_withdraw(fit, at);
    struct draft best = whole && (old->inherited || usable.count > 1 || freely)
                            ? draft_again(fit, at)
                            : (struct draft){0};
    struct growth growth = growth_on(fit, usable.columns, usable.count);
    growth.paid = usable;
    if (!freely && (usable.count == 1 || fit->is_thorough || best.clause.table.rows == 0)) {
        draft_choose(&best, draft_grow(fit, &growth, tree));
        /* The exceptions to a rule may hang on a field that matters nowhere else. */
        size_t had = fit->usable.count;
        scout_leaves(fit, tree, fit->points.count / SMALL_LEAF_PARTS);
        freely = fit->usable.count > had;
    }
    if (freely) {
        fit_settle(fit);

        combine_within(fit, &usable);
        growth = growth_on(fit, fit->usable.items, fit->usable.count);
        growth.paid = usable;
        growth.max_body = pace_body_limit(fit, usable.count, growth.max_body);
        struct draft wider = draft_grow(fit, &growth, tree);
        wider.gain -= body_equal(&wider.clause.body, &usable) ? 0 : LOYALTY;
        wider.cost += repeats_a_body(fit->model, at, &wider.clause.body) ? INFINITY : 0;
        draft_choose(&best, wider);
        scout_leaves(fit, tree, SIZE_MAX);
    }
    bool stays = draft_merit(&best) > 0 &&
                 (best.clause.inherited || !repeats_a_body(fit->model, at, &best.clause.body));
    if (fit->search->is_audited && whole && !(stays && body_equal(&best.clause.body, &old->body))) {
        struct draft again = draft_again(fit, at);
        bool may = pace_allows(
            fit, (struct change){{&old->body}, .to = {stays ? &best.clause.body : NULL}},
            (stays ? draft_merit(&best) : 0) - draft_merit(&again));
        clause_free(may ? &again.clause : &best.clause);
        best = may ? best : again;
        stays = stays || !may;
    }
    if (stays) {
        fit_install(fit, at, &best);
    } else {
        clause_free(&best.clause);
        fit_drop(fit, at);
    }
    return stays;
}

static size_t weakest(const struct model *model)
{
    size_t least = 0;
    for (size_t i = 0; i < model->clauses.count; i++) {
        least = model->clauses.items[i].merit < model->clauses.items[least].merit ? i : least;
    }
    return least;
}

static size_t room(const struct fit *fit)
{
    size_t limit = settings_clause_limit(fit->search->settings);
    return limit - (limit > 1 && fit->latest.count > 0);
}

void revise_clauses(struct fit *fit)
{
    struct model *model = fit->model;
    struct tree tree = {0};
    for (size_t at = 0; at < model->clauses.count;) {
        at += revise(fit, at, false, &tree);
    }
    tree_free(&tree);
}

void trim_clauses(struct fit *fit)
{
    while (fit->model->clauses.count > room(fit)) {
        size_t at = weakest(fit->model);
        fit_withdraw(fit, at);
        fit_drop(fit, at);
    }
    fit_settle(fit);
}

void widen_clauses(struct fit *fit)
{
    struct tree tree = {0};
    size_t count = fit->model->clauses.count;
    for (size_t turn = 0; turn < WIDENED && turn < count && fit->model->clauses.count > 0; turn++) {
        revise(fit, (fit->search->fits * WIDENED + turn) % fit->model->clauses.count, true, &tree);
        fit_settle(fit);
    }
    tree_free(&tree);
}

/* Two clauses on much the same columns may cancel each other out, and then neither can go alone.
 * Returns whether one table has replaced them. */
static bool merge_pair(struct fit *fit, size_t first, size_t second, const struct body *both)
{
    const struct clause *clauses = fit->model->clauses.items;
    double now = fit->loss + clause_cost(fit, &clauses[first]) + clause_cost(fit, &clauses[second]);
    fit_withdraw(fit, first);
    fit_withdraw(fit, second);
    struct growth growth = growth_on(fit, both->columns, both->count);
    growth.paid = *both;
    struct tree tree = {0};
    struct draft draft = draft_grow(fit, &growth, &tree);
    bool is_new = true;
    for (size_t i = 0; i < fit->model->clauses.count; i++) {
        is_new = is_new &&
                 (i == first || i == second || !body_equal(&clauses[i].body, &draft.clause.body));
    }
    double gain = now - (tree.nodes.items[0].loss - draft_merit(&draft));
    struct change change = {{&clauses[first].body, &clauses[second].body}, {&draft.clause.body}};
    bool better = is_new && gain > 0 && pace_allows(fit, change, gain);
    tree_free(&tree);
    if (better) {
        fit_install(fit, first, &draft);
        fit_drop(fit, second);
    } else {
        clause_free(&draft.clause);
        fit_scale(fit, first, 1);
        fit_scale(fit, second, 1);
    }
    fit_settle(fit);
    return better;
}

static struct draft draft_alone(struct fit *fit, uint32_t column, double *loss)
{
    struct growth growth = growth_on(fit, &column, 1);
    growth.paid = (struct body){1, {column}};
    struct tree tree = {0};
    struct draft draft = draft_grow(fit, &growth, &tree);
    *loss = tree.nodes.items[0].loss - draft.gain;
    tree_free(&tree);
    return draft;
}

/* The reverse: a tree of two columns may hold the curve of one in coarse steps, beside part of the
 * other's. Returns whether a table for each has replaced the tree and that other's clause. */
static bool separate_pair(struct fit *fit, size_t both, size_t single)
{
    const struct clause *clauses = fit->model->clauses.items;
    uint32_t shared = clauses[single].body.columns[0];
    struct body own = {1, {clauses[both].body.columns[clauses[both].body.columns[0] == shared]}};
    if (repeats_a_body(fit->model, both, &own)) {
        return false;
    }
    double now = fit->loss + clause_cost(fit, &clauses[both]) + clause_cost(fit, &clauses[single]);
    fit_withdraw(fit, both);
    fit_withdraw(fit, single);
    double loss = 0;
    struct draft first = draft_alone(fit, own.columns[0], &loss);
    fit_scale_draft(fit, &first, 1);
    struct draft second = draft_alone(fit, shared, &loss);
    fit_scale_draft(fit, &first, -1);
    double gain = now - (loss + first.cost + second.cost);
    bool better = draft_merit(&first) > 0 && draft_merit(&second) > 0 && gain > 0 &&
                  pace_allows(fit, (struct change){{&clauses[both].body}, {&own}}, gain);
    if (better) {
        fit_install(fit, both, &first);
        fit_install(fit, single, &second);
    } else {
        clause_free(&first.clause);
        clause_free(&second.clause);
        fit_scale(fit, both, 1);
        fit_scale(fit, single, 1);
    }
    fit_settle(fit);
    return better;
}

void merge_clauses(struct fit *fit)
{
    size_t count = fit->model->clauses.count;
    size_t tried = 0;
    for (size_t turn = 0; turn < count * count && tried < MERGED; turn++) {
        size_t pair = (turn + fit->search->fits * 7) % (count * count);
        const struct body *first = &fit->model->clauses.items[pair / count].body;
        const struct body *second = &fit->model->clauses.items[pair % count].body;
        struct body both = *first;
        bool usable = pair / count < pair % count;
        for (size_t i = 0; i < second->count; i++) {
            usable = usable && body_add(&both, second->columns[i]);
        }
        for (size_t i = 0; i < both.count; i++) {
            usable = usable && fit_may_use(fit, both.columns[i]);
        }
        if (usable && both.count < first->count + second->count &&
            both.count <= body_limit(fit->search->settings, fit->window)) {
            tried++;
            size_t wide = first->count > second->count ? pair / count : pair % count;
            bool separable = both.count == 2 && first->count + second->count == 3;
            if (merge_pair(fit, pair / count, pair % count, &both) ||
                (separable && separate_pair(fit, wide, pair / count + pair % count - wide))) {
                return;
            }
        }
    }
}

/* Logistic noise: a clause that is worse by d nats is still taken with chance 1 / (1 + e^(d/T)). */
static double thermal_noise(struct search *search)
{
    double temperature =
        search->settings->temperature / log2(2 + (double)search->window->seen / 1000);
    return temperature > 0 ? temperature * blp_logit(fmax(random_unit(search->random), 1e-12)) : 0;
}

/* In a full program it must be well worth the weakest clause's place.  */
bool offer_clause(struct fit *fit, const struct growth *growth)
{
    struct model *model = fit->model;
    struct tree tree = {0};
    struct growth heated = *growth;
    heated.max_body = pace_body_limit(fit, 0, growth->max_body);
    heated.literal_price -= thermal_noise(fit->search);
    struct draft draft = draft_grow(fit, &heated, &tree);
    draft.gain += growth->literal_price - heated.literal_price;
    draft.cost += growth->literal_price - heated.literal_price;
    tree_free(&tree);
    bool full = model->clauses.count >= room(fit);
    double bar = full ? LOYALTY + 1.3 * model->clauses.items[weakest(model)].merit : 0;
    struct change change = {{full ? &model->clauses.items[weakest(model)].body : NULL},
                            {&draft.clause.body}};
    if (draft_merit(&draft) <= bar || repeats_a_body(model, SIZE_MAX, &draft.clause.body) ||
        !pace_allows(fit, change, draft_merit(&draft) - bar)) {
        clause_free(&draft.clause);
        return false;
    }
    size_t at = full ? weakest(model) : model->clauses.count;
    if (full) {
        fit_withdraw(fit, at);
    }
    fit_install(fit, at, &draft);
    fit_settle(fit);
    return true;
}
