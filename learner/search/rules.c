/* Anomalies are often "any one of these", which a sum of curves states badly, and which a tree
 * tangles. So crisp rules are found one after another, each among the examples that the others
 * leave. */
#include "learner/search/conjunction.h"
#include "learner/search/fit.h"

static const double CRISP = 0.88;
static const double STIFFNESS = 1;

static bool has_columns_of(const struct body *body, const struct conjunction *rule)
{
    bool has = true;
    for (size_t i = 0; i < rule->count; i++) {
        has = has && body_has(body, rule->tests[i].column);
    }
    return has;
}

static void add_row(struct fit *fit, struct draft *draft, const struct conjunction *rule)
{
    struct blp_pattern patterns[BLP_MAX_COLUMNS] = {0};
    struct arena arena = {0};
    for (size_t at = 0; at < draft->clause.body.count; at++) {
        for (size_t i = 0; i < rule->count; i++) {
            if (rule->tests[i].column == draft->clause.body.columns[at]) {
                split_narrow(&rule->tests[i], true, fit->window, &patterns[at], &arena);
            }
        }
    }
    sample covered = {0};
    for (size_t i = 0; i < fit->points.count; i++) {
        if (conjunction_covers(rule, fit->window, fit->points.items[i].slot)) {
            VEC_PUSH(&covered, fit->points.items[i]);
        }
    }
    draft->gain += points_loss(covered.items, covered.count);
    clause_add_row(&draft->clause, patterns,
                   points_settle(covered.items, covered.count, 4, STIFFNESS));
    draft->gain -= points_loss(covered.items, covered.count);
    draft->cost += rule->price + fit->fitter.row_price;
    free(covered.items);
    arena_free(&arena);
}

/* The widest rule that is left gets a clause, and shares it with all whose columns it has. */
static bool install_widest(struct fit *fit, struct conjunction *rules, size_t count)
{
    struct draft draft = {0};
    for (size_t i = 0; i < count; i++) {
        struct body body = {0};
        for (size_t j = 0; j < rules[i].count; j++) {
            body_add(&body, rules[i].tests[j].column);
        }
        draft.clause.body = body.count > draft.clause.body.count ? body : draft.clause.body;
    }
    if (draft.clause.body.count == 0 || !fit_allows(fit, &draft.clause.body)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (rules[i].count > 0 && has_columns_of(&draft.clause.body, &rules[i])) {
            add_row(fit, &draft, &rules[i]);
            rules[i].count = 0;
        }
    }
    draft_add_default(&draft, &fit->fitter, 0);
    fit_install(fit, fit->model->clauses.count, &draft);
    fit_settle(fit);
    return true;
}

void add_rules(struct fit *fit)
{
    sample open = {0};
    VEC_COPY(&open, &fit->points);
    for (size_t i = 0; i < open.count; i++) {
        open.items[i].gradient = open.items[i].weight * open.items[i].label;
        open.items[i].curvature = open.items[i].weight - open.items[i].gradient;
    }
    struct conjunction rules[MOST_RULES];
    size_t count = 0;
    /* Where there is one rule there may be more, so then one search in vain is forgiven. */
    for (size_t tried = 0, patience = 1; patience > 0 && tried < MOST_RULES &&
                                         count + 1 < settings_clause_limit(fit->search->settings);
         tried++) {
        bool found = conjunction_find(&rules[count], fit, &open);
        patience = found ? 2 : patience - 1;
        count += found && rules[count].precision > CRISP;
    }
    free(open.items);
    while (install_widest(fit, rules, count)) {
    }
}
