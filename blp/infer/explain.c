#include "blp/infer/explain.h"

#include "blp/print.h"

struct explainer {
    const struct blp_network *network;
    struct blp_answer *answer;
    struct blp_combiner combiner;
    size_t base;
    double *weights; /* by reason: the chance that a row applied */
};

static void count_use(void *context, const struct blp_use *use)
{
    struct explainer *explainer = context;
    if (use->node != 0) {
        return;
    }
    size_t at = use->clause - explainer->network->nodes.items[0].first;
    size_t highest = explainer->answer->highest;
    struct blp_reason *reason = &explainer->answer->reasons.items[at];
    const double *base = explainer->combiner.base;
    double reference =
        base != NULL && use->clause != explainer->base ? blp_logit(base[highest]) : 0;
    explainer->weights[at] += use->weight;
    reason->probability += use->weight * use->row[highest];
    reason->share += use->weight * (blp_logit(use->row[highest]) - reference);
}

/* With the entities' names, and the value of every column that is not hidden. */
static char *describe(const struct blp_network *network, const struct blp_ground_clause *ground)
{
    struct buffer text = {0};
    const struct blp_body *body = &ground->clause->body;
    blp_print_atom(&text, &network->atoms.list.items[0], NULL);
    for (size_t i = 0, column = 0; i < body->count; i++) {
        buffer_puts(&text, i == 0 ? " | " : ", ");
        if (body->literals[i].is_column) {
            blp_print_parent(&text, network, ground, &ground->parents[column++]);
        } else {
            blp_print_literal(&text, &body->literals[i], ground->clause->variables,
                              ground->bindings);
        }
    }
    return buffer_take(&text);
}

/* BLP_NO_ROW unless all its parents are observed. */
static size_t certain_row(const struct blp_network *network, const struct blp_ground_clause *ground)
{
    struct blp_term values[BLP_MAX_COLUMNS];
    return blp_has_hidden_parent(network, ground) ? BLP_NO_ROW
                                                  : blp_ground_row(network, ground, NULL, values);
}

static void note_row(const struct blp_network *network, const struct blp_ground_clause *ground,
                     struct blp_reason *reason)
{
    const struct blp_clause *clause = ground->clause;
    size_t row = clause->table.columns > 0 ? certain_row(network, ground) : BLP_NO_ROW;
    for (size_t i = 0; row != BLP_NO_ROW && i < clause->body.count; i++) {
        reason->columns |= (uint64_t)clause->body.literals[i].is_column << i;
        reason->patterns = &clause->table.patterns[row * clause->table.columns];
    }
}

/* A long chain under max has no factor for the clauses that it folded in closed form. */
static void count_folded(struct explainer *explainer, size_t clause)
{
    const struct blp_ground_clause *ground = &explainer->network->clauses.items[clause];
    size_t row = certain_row(explainer->network, ground);
    if (row != BLP_NO_ROW) {
        count_use(explainer, &(struct blp_use){.clause = clause,
                                               .weight = 1,
                                               .row = blp_table_row(&ground->clause->table, row)});
    }
}

bool blp_find_reasons(const struct blp_network *network, uint64_t max_cells,
                      struct blp_answer *answer, struct error *error)
{
    const struct blp_node *node = &network->nodes.items[0];
    struct explainer explainer = {network, answer,
                                  .weights = mem_alloc(node->count, sizeof(double))};
    explainer.combiner = blp_node_combiner(network, 0, &explainer.base);
    for (size_t i = 0; i < node->count; i++) {
        VEC_PUSH(&answer->reasons, (struct blp_reason){0});
    }
    struct blp_solution solution;
    double posterior[BLP_MAX_OUTCOMES];
    bool solved = blp_solve(&solution, network, max_cells, BLP_ITEMISED, posterior, error);
    if (solved) {
        blp_solution_uses(&solution, count_use, &explainer);
    }
    blp_solution_free(&solution);

    bool additive = explainer.combiner.rule <= BLP_LOG_ODDS && explainer.combiner.outcomes == 2;
    size_t kept = 0;
    for (size_t i = 0; solved && i < node->count; i++) {
        if (explainer.weights[i] == 0) {
            count_folded(&explainer, node->first + i);
        }
        struct blp_reason reason = answer->reasons.items[i];
        if (explainer.weights[i] > 0) {
            const struct blp_ground_clause *ground = &network->clauses.items[node->first + i];
            reason.clause = describe(network, ground);
            reason.probability /= explainer.weights[i];
            reason.share = additive ? reason.share : NAN;
            note_row(network, ground, &reason);
            answer->reasons.items[kept++] = reason;
        }
    }
    answer->reasons.count = kept;
    free(explainer.weights);
    return solved;
}
