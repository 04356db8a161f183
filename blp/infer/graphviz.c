#include "blp/infer/graphviz.h"

/* Consumes the label. */
static void draw_node(struct buffer *out, const char *prefix, size_t number, struct buffer *label,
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
static void draw_edges(struct buffer *out, const struct blp_network *network, size_t child,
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
                blp_print_parent(&label, network, ground, parent);
                struct blp_atom name = {
                    .name = blp_symbol(arena_text(arena, label.data, label.length))};
                size_t known = inputs->list.count;
                if ((number = blp_atoms_add(inputs, &name, arena)) == known) {
                    draw_node(out, "input", number, &label, ", shape=box, style=filled");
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
        blp_print_node(&label, network, i);
        draw_node(out, "atom", i, &label,
                  observed ? ", style=filled"
                  : i == 0 ? ", peripheries=2"
                           : "");
        draw_edges(out, network, i, &inputs, &arena);
    }
    buffer_puts(out, "}\n");
    buffer_free(&label);
    blp_atoms_free(&inputs);
    arena_free(&arena);
}
