#include "blp/infer/network.h"

#include "blp/infer/prune.h"
#include "blp/numerals.h"
#include "blp/print.h"

/* Steps charged for a node or a ground clause, in line with its memory. */
enum { NODE_STEPS = 8 };

struct builder {
    struct blp_network *network;
    struct blp_prover *prover;
    const struct blp_clause *clause;
    const struct blp_atom *hidden;
};

void blp_blame_node(const struct blp_network *network, size_t node, const char *before,
                    const char *after, enum error_code code, struct error *error)
{
    struct buffer text = {0};
    blp_print_node(&text, network, node);
    error_set(error, code, "%s%.200s%s", before, text.data, after);
    buffer_free(&text);
}

static void refuse_value(struct blp_prover *prover, const struct blp_predicate *predicate,
                         struct blp_fact fact)
{
    struct buffer text = {0};
    blp_print_fact(&text, &fact);
    buffer_puts(&text, " is outside its domain ");
    blp_print_domain(&text, predicate);
    error_set(prover->error, ERROR_BAD_REQUEST, "%s", text.data);
    prover->failed = true;
    buffer_free(&text);
}

static size_t reach(struct builder *builder, const struct blp_predicate *predicate,
                    const struct blp_atom *atom)
{
    struct blp_network *network = builder->network;
    size_t node = blp_atoms_add(&network->atoms, atom, &network->arena);
    if (node < network->nodes.count) {
        return node;
    }
    struct blp_term value = blp_world_value(&builder->prover->world, atom);
    bool observed = value.kind != BLP_UNKNOWN && atom != builder->hidden;
    size_t outcome = observed ? blp_outcome_of(predicate, value) : BLP_NONE;
    VEC_PUSH(&network->nodes, (struct blp_node){.predicate = predicate, .observed = outcome});
    if (blp_prover_spend(builder->prover, NODE_STEPS) && observed && outcome == BLP_NONE) {
        refuse_value(builder->prover, predicate, (struct blp_fact){*atom, value});
    }
    return node;
}

static struct blp_parent ground_column(struct builder *builder, const struct blp_literal *literal,
                                       struct blp_term *bindings)
{
    if (!blp_is_random(literal)) {
        return (struct blp_parent){literal, BLP_NONE,
                                   blp_subject_value(builder->prover, literal, bindings)};
    }
    struct blp_term args[BLP_MAX_ARITY];
    struct blp_atom atom = blp_atom_resolve(&literal->atom, bindings, args);
    struct blp_parent parent = {.literal = literal,
                                .node = reach(builder, literal->predicate, &atom)};
    size_t observed = builder->network->nodes.items[parent.node].observed;
    if (observed != BLP_NONE) {
        parent.value = blp_outcome_value(literal->predicate, observed);
    }
    return parent;
}

static bool add_ground_clause(void *context, struct blp_term *bindings)
{
    struct builder *builder = context;
    struct blp_network *network = builder->network;
    const struct blp_clause *clause = builder->clause;
    struct blp_ground_clause ground = {
        clause, arena_copy(&network->arena, bindings, clause->variable_count, sizeof *bindings),
        arena_alloc(&network->arena, clause->table.columns, sizeof *ground.parents)};
    bool random = false;
    for (size_t i = 0, column = 0; i < clause->body.count; i++) {
        const struct blp_literal *literal = &clause->body.literals[i];
        if (literal->is_column) {
            ground.parents[column++] = ground_column(builder, literal, bindings);
            random = random || blp_is_random(literal);
        }
    }
    struct blp_term values[BLP_MAX_COLUMNS];
    if (random || blp_ground_row(network, &ground, NULL, values) != BLP_NO_ROW) {
        VEC_PUSH(&network->clauses, ground);
    }
    return blp_prover_spend(builder->prover, NODE_STEPS);
}

static void expand(struct builder *builder, size_t node)
{
    struct blp_network *network = builder->network;
    const struct blp_predicate *predicate = network->nodes.items[node].predicate;
    struct blp_atom atom = network->atoms.list.items[node];
    size_t first = network->clauses.count;
    for (size_t i = 0; i < predicate->clauses.count; i++) {
        builder->clause = predicate->clauses.items[i];
        blp_prove_clause(builder->prover, builder->clause, &atom, add_ground_clause, builder);
    }
    network->nodes.items[node].first = first;
    network->nodes.items[node].count = network->clauses.count - first;
}

/* An observed atom without Bayesian parents says nothing about any other. It is reached only to be
 * checked, and only among a query's own evidence. */
static void reach_evidence(struct builder *builder, const struct blp_predicate *predicate)
{
    struct blp_term free_args[BLP_MAX_ARITY] = {0};
    struct blp_atom pattern = {predicate->name, free_args, predicate->arity};
    size_t layers = predicate->has_parents ? BLP_WORLD_LAYERS : builder->hidden == NULL ? 2 : 0;
    for (size_t layer = 0; layer < layers; layer++) {
        if (builder->prover->world.layers[layer] == NULL) {
            continue;
        }
        struct blp_fact_cursor cursor =
            blp_facts_seek(builder->prover->world.layers[layer], &pattern);
        for (const struct blp_fact *fact;
             !builder->prover->failed && (fact = blp_facts_next(&cursor));) {
            reach(builder, predicate, &fact->atom);
        }
    }
}

bool blp_network_build(struct blp_network *network, const struct blp_program *program,
                       struct blp_prover *prover, const struct blp_atom *query, bool hide_query)
{
    *network = (struct blp_network){0};
    struct builder builder = {network, prover, NULL, hide_query ? query : NULL};
    if (query != NULL) {
        reach(&builder, blp_program_find(program, query->name, query->arity), query);
    }
    for (size_t i = 0; i < program->predicates.count; i++) {
        if (program->predicates.items[i].kind == BLP_BAYESIAN) {
            reach_evidence(&builder, &program->predicates.items[i]);
        }
    }
    size_t roots = network->nodes.count;
    for (size_t node = 0; node < network->nodes.count; node++) {
        bool was_sound = !prover->failed;
        expand(&builder, node);
        if (prover->failed && was_sound && prover->error->code == ERROR_LIMIT) {
            struct error cause = *prover->error;
            blp_blame_node(network, node, "", "", ERROR_LIMIT, prover->error);
            error_set(prover->error, ERROR_LIMIT, "%s, at %s", cause.message,
                      prover->error->message);
        }
        if (prover->failed) {
            return false;
        }
    }
    return blp_network_prune(network, roots, prover->error);
}

void blp_network_free(struct blp_network *network)
{
    arena_free(&network->arena);
    blp_atoms_free(&network->atoms);
    free(network->nodes.items);
    free(network->clauses.items);
}

bool blp_has_hidden_parent(const struct blp_network *network,
                           const struct blp_ground_clause *ground)
{
    for (size_t column = 0; column < ground->clause->table.columns; column++) {
        if (blp_is_hidden(network, ground->parents[column].node)) {
            return true;
        }
    }
    return false;
}

size_t blp_ground_row(const struct blp_network *network, const struct blp_ground_clause *ground,
                      const size_t *outcomes, struct blp_term *values)
{
    for (size_t column = 0; column < ground->clause->table.columns; column++) {
        const struct blp_parent *parent = &ground->parents[column];
        bool assigned = outcomes != NULL && blp_is_hidden(network, parent->node);
        values[column] = blp_column_value(
            parent->literal,
            assigned ? blp_outcome_value(parent->literal->predicate, outcomes[parent->node])
                     : parent->value);
    }
    return blp_clause_match(ground->clause, values);
}

void blp_print_parent(struct buffer *out, const struct blp_network *network,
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

void blp_print_node(struct buffer *out, const struct blp_network *network, size_t node)
{
    const struct blp_node *printed = &network->nodes.items[node];
    blp_print_atom(out, &network->atoms.list.items[node], NULL);
    if (printed->observed != BLP_NONE) {
        buffer_puts(out, " = ");
        blp_print_term(out, blp_outcome_value(printed->predicate, printed->observed), NULL);
    }
}
