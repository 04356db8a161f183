/* Combining rules as chains: a helper variable carries the result so far from clause to clause. */
#include <assert.h>

#include "blp/infer/compile.h"

static struct blp_factor *add_connector(struct blp_compiler *compiler, size_t node,
                                        const size_t *variables, size_t count)
{
    return blp_add_factor(compiler, (struct blp_origin){.kind = BLP_CONNECTOR, .node = node}, 0, 0,
                          variables, count);
}

/* A new variable with the distribution of one ground clause. BLP_NONE on failure. */
static size_t add_draw(struct blp_compiler *compiler, size_t node, size_t clause)
{
    struct blp_graph *graph = compiler->graph;
    size_t draw = blp_add_helper(compiler, node, graph->sizes.items[node]);
    struct blp_factor *factor = blp_add_factor(
        compiler, (struct blp_origin){BLP_DRAW, node, clause, draw}, clause, 1, &draw, 1);
    bool failed = factor == NULL;
    for (size_t cell = 0; !failed && cell < factor->scope.cells; cell++) {
        blp_graph_decode(graph, &factor->scope, cell);
        const double *row = blp_clause_row(compiler, node, clause, &failed);
        factor->logs[cell] = row != NULL ? log(row[graph->outcomes.items[draw]]) : 0;
    }
    return failed ? BLP_NONE : draw;
}

/* Under noisy_or the result is the higher of the two. Under average, the n-th draw replaces the
 * result with chance 1/n, which leaves every draw equally likely to be the one that stays. */
static bool add_step(struct blp_compiler *compiler, size_t node, const size_t variables[3],
                     size_t n)
{
    struct blp_graph *graph = compiler->graph;
    struct blp_combiner combiner = blp_combiner_for(compiler->network->nodes.items[node].predicate);
    struct blp_factor *factor = add_connector(compiler, node, variables, 3);
    for (size_t cell = 0; factor != NULL && cell < factor->scope.cells; cell++) {
        blp_graph_decode(graph, &factor->scope, cell);
        size_t before = graph->outcomes.items[variables[0]];
        size_t drawn = graph->outcomes.items[variables[1]];
        size_t after = graph->outcomes.items[variables[2]];
        double replaces = combiner.rule == BLP_AVERAGE
                              ? 1 / (double)n
                              : blp_ranked(&combiner, drawn) > blp_ranked(&combiner, before);
        factor->logs[cell] = log(replaces * (after == drawn) + (1 - replaces) * (after == before));
    }
    return factor != NULL;
}

/* A new variable with the combined distribution of the clauses whose parents are all observed. */
static bool add_observed_part(struct blp_compiler *compiler, size_t node, size_t *result,
                              size_t *taken)
{
    struct blp_combiner combiner = blp_combiner_for(compiler->network->nodes.items[node].predicate);
    double state[BLP_MAX_OUTCOMES];
    if (!blp_fold_clauses(compiler, node, true, state, taken)) {
        return false;
    }
    if (*taken == 0) {
        return true;
    }
    blp_combine_finish(&combiner, state);
    *result = blp_add_helper(compiler, node, combiner.outcomes);
    struct blp_factor *factor = add_connector(compiler, node, result, 1);
    for (size_t i = 0; factor != NULL && i < combiner.outcomes; i++) {
        factor->logs[i] = log(state[i]);
    }
    return factor != NULL;
}

bool blp_chain_draws(struct blp_compiler *compiler, size_t node)
{
    const struct blp_network *network = compiler->network;
    const struct blp_node *head = &network->nodes.items[node];
    size_t result = BLP_NONE;
    size_t taken = 0;
    if (!compiler->itemised && !add_observed_part(compiler, node, &result, &taken)) {
        return false;
    }
    for (size_t i = head->first; i < head->first + head->count; i++) {
        if (!compiler->itemised && !blp_has_hidden_parent(network, &network->clauses.items[i])) {
            continue;
        }
        size_t step[] = {result, add_draw(compiler, node, i), node};
        if (step[1] == BLP_NONE) {
            return false;
        }
        if (++taken == 1) {
            result = step[1];
            continue;
        }
        result = step[2] =
            taken == head->count ? node : blp_add_helper(compiler, node, head->predicate->outcomes);
        if (!add_step(compiler, node, step, taken)) {
            return false;
        }
    }
    return true;
}

/* The distinct states that the maximum can be in. A table has few rows, so they are few. */
struct levels {
    size_t outcomes;
    VEC(double) states;
};

static size_t level_of(struct levels *levels, const double *state)
{
    assert(levels->outcomes > 0);
    size_t at = 0;
    for (size_t same = 0; at < levels->states.count; at += levels->outcomes) {
        for (same = 0; same < levels->outcomes && levels->states.items[at + same] == state[same];) {
            same++;
        }
        if (same == levels->outcomes) {
            return at / levels->outcomes;
        }
    }
    for (size_t i = 0; i < levels->outcomes; i++) {
        VEC_PUSH(&levels->states, state[i]);
    }
    return at / levels->outcomes;
}

static size_t level_after(struct levels *levels, const struct blp_combiner *combiner, size_t level,
                          const double *row)
{
    double state[BLP_MAX_OUTCOMES];
    memcpy(state, levels->states.items + level * levels->outcomes,
           levels->outcomes * sizeof *state);
    blp_combine_add(combiner, state, row);
    return level_of(levels, state);
}

static bool add_level(struct blp_compiler *compiler, size_t node, size_t clause,
                      struct levels *levels, size_t *result)
{
    struct blp_graph *graph = compiler->graph;
    struct blp_combiner combiner = blp_combiner_for(compiler->network->nodes.items[node].predicate);
    const struct blp_table *table = &compiler->network->clauses.items[clause].clause->table;
    size_t known = graph->sizes.items[*result];
    for (size_t pair = 0; pair < known * table->rows; pair++) {
        if (!blp_graph_spend(graph, levels->states.count / 16)) {
            blp_complain_of_size(compiler, node);
            return false;
        }
        level_after(levels, &combiner, pair % known, blp_table_row(table, pair / known));
    }
    size_t count = levels->states.count / levels->outcomes;
    size_t step[] = {*result, blp_add_helper(compiler, node, count)};
    struct blp_factor *factor = blp_add_factor(
        compiler, (struct blp_origin){BLP_LEVEL, node, clause, 0}, clause, 1, step, 2);
    bool failed = factor == NULL;
    for (size_t cell = 0; !failed && cell < factor->scope.cells; cell += count) {
        blp_graph_decode(graph, &factor->scope, cell);
        const double *row = blp_clause_row(compiler, node, clause, &failed);
        size_t after =
            row != NULL ? level_after(levels, &combiner, graph->outcomes.items[step[0]], row) : 0;
        for (size_t level = 0; level < count; level++) {
            factor->logs[cell + level] = level == after ? 0 : -INFINITY;
        }
    }
    *result = step[1];
    return !failed;
}

bool blp_chain_levels(struct blp_compiler *compiler, size_t node)
{
    const struct blp_network *network = compiler->network;
    const struct blp_node *head = &network->nodes.items[node];
    struct blp_combiner combiner = blp_combiner_for(head->predicate);
    struct levels levels = {.outcomes = combiner.outcomes};
    double state[BLP_MAX_OUTCOMES];
    size_t folded = 0;
    bool good = blp_fold_clauses(compiler, node, true, state, &folded);
    level_of(&levels, state);
    size_t last[] = {blp_add_helper(compiler, node, 1), node};
    for (size_t i = head->first; good && i < head->first + head->count; i++) {
        good = !blp_has_hidden_parent(network, &network->clauses.items[i]) ||
               add_level(compiler, node, i, &levels, &last[0]);
    }
    struct blp_factor *factor = good ? add_connector(compiler, node, last, 2) : NULL;
    for (size_t cell = 0; factor != NULL && cell < factor->scope.cells; cell++) {
        const size_t *outcomes = compiler->graph->outcomes.items;
        blp_graph_decode(compiler->graph, &factor->scope, cell);
        memcpy(state, levels.states.items + outcomes[last[0]] * levels.outcomes,
               levels.outcomes * sizeof *state);
        blp_combine_finish(&combiner, state);
        factor->logs[cell] = log(state[outcomes[node]]);
    }
    free(levels.states.items);
    return factor != NULL;
}
