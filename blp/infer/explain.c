#include "blp/infer/explain.h"

#include "blp/text/print.h"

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

static void print_parent(struct buffer *out, const struct blp_network *network,
                         const struct blp_ground_clause *ground, const struct blp_parent *parent)
{
    struct blp_literal subject = *parent->literal;
    subject.comparison = BLP_BARE;
    blp_print_literal(out, &subject, ground->clause->variables, ground->bindings);
    if (!blp_is_hidden(network, parent->node)) {
        buffer_puts(out, " = ");
        blp_print_term(out, parent->value, NULL);
    }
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
            print_parent(&text, network, ground, &ground->parents[column++]);
        } else {
            blp_print_literal(&text, &body->literals[i], ground->clause->variables,
                              ground->bindings);
        }
    }
    return buffer_take(&text);
}

/* A long chain under max has no factor for the clauses that it folded in closed form. */
static void count_folded(struct explainer *explainer, size_t clause)
{
    const struct blp_ground_clause *ground = &explainer->network->clauses.items[clause];
    struct blp_term values[BLP_MAX_COLUMNS];
    size_t row = blp_has_hidden_parent(explainer->network, ground)
                     ? BLP_NO_ROW
                     : blp_ground_row(explainer->network, ground, NULL, values);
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
            answer->reasons.items[kept++] = (struct blp_reason){
                describe(network, &network->clauses.items[node->first + i]),
                reason.probability / explainer.weights[i], additive ? reason.share : NAN};
        }
    }
    answer->reasons.count = kept;
    free(explainer.weights);
    return solved;
}

/* Consumes the label. */
static void print_node(struct buffer *out, const char *prefix, size_t number, struct buffer *label,
                       const char *style)
{
    buffer_printf(out, "  %s%zu [label=\"", prefix, number);
    for (const char *at = buffer_text(label); *at != '\0'; at++) {
        buffer_puts(out, *at == '"' || *at == '\\' ? "\\" : "");
        buffer_put(out, *at);
    }
    buffer_printf(out, "\"%s];\n", style);
    buffer_truncate(label, 0);
}

/* Inputs are told apart by their text, so that one that two clauses read is drawn once. */
static void print_edges(struct buffer *out, const struct blp_network *network, size_t child,
                        struct blp_atoms *inputs, struct arena *arena)
{
    const struct blp_node *node = &network->nodes.items[child];
    struct buffer label = {0};
    for (size_t i = node->first; i < node->first + node->count; i++) {
        const struct blp_ground_clause *ground = &network->clauses.items[i];
        for (size_t column = 0; column < ground->clause->table.columns; column++) {
            const struct blp_parent *parent = &ground->parents[column];
            size_t number = parent->node;
            if (number == BLP_NONE) {
                print_parent(&label, network, ground, parent);
                struct blp_atom name = {
                    .name = blp_symbol(arena_text(arena, label.data, label.length))};
                size_t known = inputs->list.count;
                if ((number = blp_atoms_add(inputs, &name, arena)) == known) {
                    print_node(out, "input", number, &label, ", shape=box, style=filled");
                }
                buffer_truncate(&label, 0);
            }
            buffer_printf(out, "  %s%zu -> atom%zu;\n", parent->node == BLP_NONE ? "input" : "atom",
                          number, child);
        }
    }
    buffer_free(&label);
}

void blp_print_graphviz(struct buffer *out, const struct blp_network *network)
{
    struct buffer label = {0};
    struct blp_atoms inputs = {0};
    struct arena arena = {0};
    buffer_puts(out, "strict digraph support {\n  rankdir=LR;\n");
    for (size_t i = 0; i < network->nodes.count; i++) {
        const struct blp_node *node = &network->nodes.items[i];
        bool observed = node->observed != BLP_NONE;
        if (!observed && node->count == 0) {
            continue;
        }
        blp_print_atom(&label, &network->atoms.list.items[i], NULL);
        if (observed) {
            buffer_puts(&label, " = ");
            blp_print_term(&label, blp_outcome_value(node->predicate, node->observed), NULL);
        }
        print_node(out, "atom", i, &label,
                   observed ? ", style=filled"
                   : i == 0 ? ", peripheries=2"
                            : "");
        print_edges(out, network, i, &inputs, &arena);
    }
    buffer_puts(out, "}\n");
    buffer_free(&label);
    blp_atoms_free(&inputs);
    arena_free(&arena);
}
