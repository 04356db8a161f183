#include "blp/infer/solve.h"

#include "blp/infer/order.h"

static size_t find_root(size_t *parents, size_t variable)
{
    while (parents[variable] != variable) {
        variable = parents[variable] = parents[parents[variable]];
    }
    return variable;
}

/* Lists the factors by connected component, under one of its variables. A factor without variables
 * goes under its node, which is observed and so in no other. */
static blp_order *find_components(const struct blp_compiler *compiler, size_t *query_component)
{
    const struct blp_graph *graph = compiler->graph;
    size_t *parents = mem_alloc(graph->sizes.count + 1, sizeof *parents);
    for (size_t i = 0; i < graph->sizes.count; i++) {
        parents[i] = i;
    }
    for (size_t i = 0; i < graph->factors.count; i++) {
        const struct blp_scope *scope = &graph->factors.items[i].scope;
        for (size_t j = 1; j < scope->count; j++) {
            parents[find_root(parents, scope->variables[j])] =
                find_root(parents, scope->variables[0]);
        }
    }
    blp_order *components = mem_alloc(graph->sizes.count, sizeof *components);
    for (size_t i = 0; i < graph->factors.count; i++) {
        const struct blp_scope *scope = &graph->factors.items[i].scope;
        size_t member = scope->count > 0 ? scope->variables[0] : compiler->origins.items[i].node;
        VEC_PUSH(&components[find_root(parents, member)], i);
    }
    *query_component = find_root(parents, 0);
    free(parents);
    return components;
}

static bool has_a_zero(const struct blp_graph *graph, const blp_order *factors)
{
    for (size_t i = 0; i < factors->count; i++) {
        const struct blp_factor *factor = &graph->factors.items[factors->items[i]];
        for (size_t cell = 0; cell < factor->scope.cells; cell++) {
            if (isinf(factor->logs[cell])) {
                return true;
            }
        }
    }
    return false;
}

/* Names the observed node with the largest share of impossible cells. */
static bool refuse_evidence(const struct blp_compiler *compiler, const blp_order *factors)
{
    size_t suspect = compiler->origins.items[factors->items[0]].node;
    double worst = -1;
    for (size_t i = 0; i < factors->count; i++) {
        const struct blp_factor *factor = &compiler->graph->factors.items[factors->items[i]];
        size_t node = compiler->origins.items[factors->items[i]].node;
        double impossible = 0;
        for (size_t cell = 0; cell < factor->scope.cells; cell++) {
            impossible += isinf(factor->logs[cell]) ? 1 / (double)factor->scope.cells : 0;
        }
        if (!blp_is_hidden(compiler->network, node) && impossible > worst) {
            suspect = node;
            worst = impossible;
        }
    }
    blp_blame_node(compiler->network, suspect, "the evidence is impossible: given the rest of it, ",
                   " has probability 0", ERROR_IMPOSSIBLE, compiler->error);
    return false;
}

static bool solve_component(struct blp_solution *solution, const blp_order *factors,
                            double *posterior)
{
    struct blp_compiler *compiler = &solution->compiler;
    double log_total = 0;
    size_t culprit = 0;
    if (!blp_graph_eliminate(&solution->graph, factors->items, factors->count,
                             posterior != NULL ? 0 : SIZE_MAX, &log_total, &culprit)) {
        blp_complain_of_size(compiler, compiler->owners.items[culprit]);
        return false;
    }
    if (isinf(log_total)) {
        return refuse_evidence(compiler, factors);
    }
    solution->log_evidence += log_total;
    if (posterior != NULL) {
        blp_graph_last_posterior(&solution->graph, posterior);
    }
    return true;
}

bool blp_solve(struct blp_solution *solution, const struct blp_network *network, uint64_t max_cells,
               enum blp_solve_mode mode, double *posterior, struct error *error)
{
    *solution = (struct blp_solution){.graph.max_cells = max_cells};
    solution->compiler = (struct blp_compiler){.network = network,
                                               .graph = &solution->graph,
                                               .error = error,
                                               .itemised = mode == BLP_ITEMISED};
    if (!blp_compile(&solution->compiler)) {
        return false;
    }
    size_t wanted = 0;
    size_t count = solution->graph.sizes.count;
    blp_order *components = find_components(&solution->compiler, &wanted);
    bool good = true;
    if (posterior != NULL && blp_is_hidden(network, 0)) {
        good = solve_component(solution, &components[wanted], posterior);
        components[wanted].count = 0;
    } else if (posterior != NULL) {
        for (size_t i = 0; i < solution->graph.sizes.items[0]; i++) {
            posterior[i] = i == network->nodes.items[0].observed;
        }
    }
    /* The other components cannot change the answer, unless they make the evidence impossible. One
     * that is too large to check is let through. */
    for (size_t i = 0; i < count; i++) {
        bool needed = mode == BLP_ITEMISED && posterior == NULL;
        if (good && components[i].count > 0 &&
            (needed || has_a_zero(&solution->graph, &components[i]))) {
            good = solve_component(solution, &components[i], NULL) ||
                   (!needed && error->code == ERROR_LIMIT);
        }
        free(components[i].items);
    }
    free(components);
    return good;
}

void blp_solution_free(struct blp_solution *solution)
{
    blp_compiler_free(&solution->compiler);
    blp_graph_free(&solution->graph);
}

/* Under max, the row that decides the chance of this outcome or a higher one. */
static size_t find_winner(struct blp_compiler *compiler, size_t node, size_t outcome)
{
    const struct blp_node *head = &compiler->network->nodes.items[node];
    struct blp_combiner combiner = blp_combiner_for(head->predicate);
    size_t from = blp_ranked(&combiner, outcome) > 0 ? blp_ranked(&combiner, outcome) : 1;
    size_t winner = BLP_NONE;
    double best = -1;
    for (size_t i = head->first; i < head->first + head->count; i++) {
        bool failed = false;
        const double *row = blp_clause_row(compiler, node, i, &failed);
        double tail = 0;
        for (size_t rank = from; row != NULL && rank < combiner.outcomes; rank++) {
            tail += row[blp_ranked(&combiner, rank)];
        }
        winner = tail > best ? i : winner;
        best = fmax(best, tail);
    }
    return winner;
}

static void read_family(struct blp_compiler *compiler, struct blp_use use, blp_use_reader *read,
                        void *context)
{
    const struct blp_node *head = &compiler->network->nodes.items[use.node];
    size_t outcome = compiler->graph->outcomes.items[use.node];
    size_t winner =
        head->predicate->rule == BLP_MAX ? find_winner(compiler, use.node, outcome) : BLP_NONE;
    double predicted[BLP_MAX_OUTCOMES];
    if (head->predicate->rule == BLP_LOG_ODDS) {
        size_t unused = 0;
        struct blp_combiner combiner = blp_node_combiner(compiler->network, use.node, &unused);
        blp_fold_clauses(compiler, use.node, false, predicted, &unused);
        blp_combine_finish(&combiner, predicted);
        use.predicted = predicted;
    }
    for (use.clause = head->first; use.clause < head->first + head->count; use.clause++) {
        bool failed = false;
        use.row = blp_clause_row(compiler, use.node, use.clause, &failed);
        use.outcome = winner == BLP_NONE || winner == use.clause ? outcome : BLP_NONE;
        if (use.row != NULL) {
            read(context, &use);
        }
    }
}

void blp_solution_uses(struct blp_solution *solution, blp_use_reader *read, void *context)
{
    struct blp_compiler *compiler = &solution->compiler;
    struct blp_graph *graph = &solution->graph;
    blp_graph_calibrate(graph);
    for (size_t i = 0; i < compiler->origins.count; i++) {
        struct blp_origin origin = compiler->origins.items[i];
        const struct blp_factor *factor = &graph->factors.items[i];
        bool solved = factor->posterior != NULL || factor->scope.count == 0;
        for (size_t cell = 0; solved && origin.kind != BLP_CONNECTOR && cell < factor->scope.cells;
             cell++) {
            struct blp_use use = {.node = origin.node,
                                  .clause = origin.clause,
                                  .weight =
                                      factor->posterior != NULL ? factor->posterior[cell] : 1};
            bool failed = false;
            blp_graph_decode(graph, &factor->scope, cell);
            if (use.weight > 0 && origin.kind == BLP_FAMILY) {
                read_family(compiler, use, read, context);
            } else if (use.weight > 0) {
                use.row = blp_clause_row(compiler, origin.node, origin.clause, &failed);
                use.outcome =
                    origin.kind == BLP_DRAW ? graph->outcomes.items[origin.variable] : BLP_NONE;
                read(context, &use);
            }
        }
    }
}
