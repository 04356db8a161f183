#include "blp/infer/compile.h"

#include <inttypes.h>
#include <stdio.h>

#include "blp/print.h"

void blp_compiler_free(struct blp_compiler *compiler)
{
    free(compiler->origins.items);
    free(compiler->owners.items);
}

void blp_complain_of_size(const struct blp_compiler *compiler, size_t node)
{
    char before[128];
    snprintf(before, sizeof before,
             "exact inference needs more than %" PRIu64
             " table cells (limits.inference_cells), at ",
             compiler->graph->max_cells);
    blp_blame_node(compiler->network, node, before, "", ERROR_LIMIT, compiler->error);
}

size_t blp_add_helper(struct blp_compiler *compiler, size_t node, size_t size)
{
    VEC_PUSH(&compiler->owners, node);
    return blp_graph_add_variable(compiler->graph, size);
}

struct blp_factor *blp_add_factor(struct blp_compiler *compiler, struct blp_origin origin,
                                  size_t first, size_t count, const size_t *more, size_t more_count)
{
    const struct blp_network *network = compiler->network;
    VEC(size_t) variables = {0};
    for (size_t i = first; i < first + count; i++) {
        const struct blp_ground_clause *ground = &network->clauses.items[i];
        for (size_t column = 0; column < ground->clause->table.columns; column++) {
            if (blp_is_hidden(network, ground->parents[column].node)) {
                VEC_PUSH(&variables, ground->parents[column].node);
            }
        }
    }
    for (size_t i = 0; i < more_count; i++) {
        if (more[i] >= network->nodes.count || blp_is_hidden(network, more[i])) {
            VEC_PUSH(&variables, more[i]);
        }
    }
    struct blp_factor *factor =
        blp_graph_add_factor(compiler->graph, variables.items, variables.count);
    free(variables.items);
    if (factor == NULL) {
        blp_complain_of_size(compiler, origin.node);
    } else {
        VEC_PUSH(&compiler->origins, origin);
    }
    return factor;
}

struct blp_combiner blp_node_combiner(const struct blp_network *network, size_t node, size_t *base)
{
    const struct blp_node *head = &network->nodes.items[node];
    struct blp_combiner combiner = blp_combiner_for(head->predicate);
    *base = BLP_NONE;
    for (size_t i = head->first; combiner.rule == BLP_LOG_ODDS && i < head->first + head->count;
         i++) {
        if (network->clauses.items[i].clause->body.count == 0) {
            *base = i;
            combiner.base = blp_table_row(&network->clauses.items[i].clause->table, 0);
            break;
        }
    }
    return combiner;
}

const double *blp_clause_row(struct blp_compiler *compiler, size_t node, size_t clause,
                             bool *failed)
{
    const struct blp_ground_clause *ground = &compiler->network->clauses.items[clause];
    struct blp_term values[BLP_MAX_COLUMNS];
    size_t row = blp_ground_row(compiler->network, ground, compiler->graph->outcomes.items, values);
    if (row != BLP_NO_ROW) {
        return blp_table_row(&ground->clause->table, row);
    }
    if (compiler->network->nodes.items[node].predicate->rule != BLP_LOG_ODDS) {
        blp_complain_of_gap(ground->clause, values, compiler->error);
        error_locate(compiler->error, "line %zu", ground->clause->place.line);
        *failed = true;
    }
    return NULL;
}

static bool fold_some(struct blp_compiler *compiler, size_t node, bool hidden, double *state,
                      size_t *folded)
{
    const struct blp_network *network = compiler->network;
    const struct blp_node *head = &network->nodes.items[node];
    size_t base = BLP_NONE;
    struct blp_combiner combiner = blp_node_combiner(network, node, &base);
    bool failed = false;
    for (size_t i = head->first; !failed && i < head->first + head->count; i++) {
        if (i != base && blp_has_hidden_parent(network, &network->clauses.items[i]) == hidden) {
            const double *row = blp_clause_row(compiler, node, i, &failed);
            if (row != NULL) {
                blp_combine_add(&combiner, state, row);
                ++*folded;
            }
        }
    }
    return !failed;
}

bool blp_fold_clauses(struct blp_compiler *compiler, size_t node, bool only_observed, double *state,
                      size_t *folded)
{
    size_t base = BLP_NONE;
    struct blp_combiner combiner = blp_node_combiner(compiler->network, node, &base);
    blp_combine_start(&combiner, state);
    *folded = 0;
    return fold_some(compiler, node, false, state, folded) &&
           (only_observed || fold_some(compiler, node, true, state, folded));
}

static bool compile_family(struct blp_compiler *compiler, size_t node)
{
    const struct blp_node *head = &compiler->network->nodes.items[node];
    struct blp_factor *factor =
        blp_add_factor(compiler, (struct blp_origin){.kind = BLP_FAMILY, .node = node}, head->first,
                       head->count, &node, 1);
    if (factor == NULL) {
        return false;
    }
    size_t base = BLP_NONE;
    struct blp_combiner combiner = blp_node_combiner(compiler->network, node, &base);
    size_t width = head->observed == BLP_NONE ? combiner.outcomes : 1;
    if (!blp_graph_spend(compiler->graph, factor->scope.cells / width * (head->count / 2))) {
        blp_complain_of_size(compiler, node);
        return false;
    }
    double state[BLP_MAX_OUTCOMES];
    for (size_t cell = 0, folded = 0; cell < factor->scope.cells; cell += width) {
        blp_graph_decode(compiler->graph, &factor->scope, cell);
        if (!blp_fold_clauses(compiler, node, false, state, &folded)) {
            return false;
        }
        if (!blp_combine_finish(&combiner, state)) {
            blp_blame_node(compiler->network, node, "the clauses for ",
                           " contradict each other: together they rule out every value",
                           ERROR_BAD_PROGRAM, compiler->error);
            return false;
        }
        for (size_t i = 0; i < width; i++) {
            factor->logs[cell + i] = log(state[head->observed == BLP_NONE ? i : head->observed]);
        }
    }
    return true;
}

static bool compile_node(struct blp_compiler *compiler, size_t node)
{
    const struct blp_network *network = compiler->network;
    const struct blp_node *head = &network->nodes.items[node];
    enum blp_combining_rule rule = head->predicate->rule;
    if (rule == BLP_UNCOMBINED && head->count > 1) {
        blp_blame_node(network, node, "several ground clauses apply to ",
                       ", so its predicate needs a 'combine' line", ERROR_BAD_PROGRAM,
                       compiler->error);
        return false;
    }
    size_t uncertain = 0;
    for (size_t i = head->first; i < head->first + head->count; i++) {
        uncertain += blp_has_hidden_parent(network, &network->clauses.items[i]);
    }
    if (head->count > 1 && (rule == BLP_NOISY_OR || rule == BLP_AVERAGE) &&
        (uncertain > 1 || compiler->itemised)) {
        return blp_chain_draws(compiler, node);
    }
    /* Counting needs to know which row won, which only a family shows. */
    if (rule == BLP_MAX && uncertain > (compiler->itemised ? 12 : 1)) {
        return blp_chain_levels(compiler, node);
    }
    return head->count == 0 || compile_family(compiler, node);
}

bool blp_compile(struct blp_compiler *compiler)
{
    const struct blp_network *network = compiler->network;
    for (size_t node = 0; node < network->nodes.count; node++) {
        blp_add_helper(compiler, node, network->nodes.items[node].predicate->outcomes);
        compiler->graph->outcomes.items[node] = network->nodes.items[node].observed;
    }
    for (size_t node = 0; node < network->nodes.count; node++) {
        if (!compile_node(compiler, node)) {
            return false;
        }
    }
    return true;
}
