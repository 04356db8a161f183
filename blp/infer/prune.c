#include "blp/infer/prune.h"

#include "blp/print.h"

enum { CYCLE_ATOMS_SHOWN = 6 };

/* A ground clause that waits to hear that a hidden parent exists. */
struct wait {
    size_t head, clause;
    size_t next; /* the parent's next wait, counted from 1 */
};

/* For each ground clause, how many of its parents do not exist; the caller frees the counts.
 * Existence spreads up from what is observed or needs no parent, so no atom can support itself. */
static size_t *count_missing_parents(const struct blp_network *network)
{
    size_t *missing = mem_alloc(network->clauses.count, sizeof *missing);
    size_t *first_wait = mem_alloc(network->nodes.count, sizeof *first_wait);
    VEC(struct wait) waits = {0};
    VEC(size_t) existing = {0};
    for (size_t head = 0; head < network->nodes.count; head++) {
        const struct blp_node *node = &network->nodes.items[head];
        for (size_t i = node->first; i < node->first + node->count; i++) {
            const struct blp_ground_clause *ground = &network->clauses.items[i];
            for (size_t column = 0; column < ground->clause->table.columns; column++) {
                size_t parent = ground->parents[column].node;
                if (blp_is_hidden(network, parent)) {
                    VEC_PUSH(&waits, (struct wait){head, i, first_wait[parent]});
                    first_wait[parent] = waits.count;
                    missing[i]++;
                }
            }
            if (missing[i] == 0 && blp_is_hidden(network, head)) {
                VEC_PUSH(&existing, head);
            }
        }
    }
    while (waits.count > 0 && existing.count > 0) {
        size_t *next = &first_wait[existing.items[--existing.count]];
        while (*next != 0) {
            struct wait wait = waits.items[*next - 1];
            *next = wait.next;
            if (--missing[wait.clause] == 0) {
                VEC_PUSH(&existing, wait.head);
            }
        }
    }
    free(existing.items);
    free(waits.items);
    free(first_wait);
    return missing;
}

static void drop_unfounded_clauses(struct blp_network *network)
{
    size_t *missing = count_missing_parents(network);
    for (size_t head = 0; head < network->nodes.count; head++) {
        struct blp_node *node = &network->nodes.items[head];
        size_t end = node->first + node->count;
        node->count = 0;
        for (size_t i = node->first; i < end; i++) {
            if (missing[i] == 0) {
                network->clauses.items[node->first + node->count++] = network->clauses.items[i];
            }
        }
    }
    free(missing);
}

struct step_back {
    size_t node, clause, column;
};

typedef VEC(struct step_back) trail;

static bool refuse_cycle(const struct blp_network *network, const trail *path, size_t again,
                         struct error *error)
{
    size_t start = 0;
    while (path->items[start].node != again) {
        start++;
    }
    struct buffer text = {0};
    for (size_t i = start; i < path->count && i < start + CYCLE_ATOMS_SHOWN; i++) {
        blp_print_atom(&text, &network->atoms.list.items[path->items[i].node], NULL);
        buffer_puts(&text,
                    i + 1 == start + CYCLE_ATOMS_SHOWN ? " depends on ... " : " depends on ");
    }
    blp_print_atom(&text, &network->atoms.list.items[again], NULL);
    error_set(error, ERROR_BAD_PROGRAM, "the support network is cyclic: %s", text.data);
    buffer_free(&text);
    return false;
}

/* The next Bayesian parent of the step's node, or BLP_NONE. */
static size_t next_parent(const struct blp_network *network, struct step_back *step)
{
    const struct blp_node *node = &network->nodes.items[step->node];
    for (; step->clause < node->count; step->clause++, step->column = 0) {
        const struct blp_ground_clause *ground =
            &network->clauses.items[node->first + step->clause];
        while (step->column < ground->clause->table.columns) {
            size_t parent = ground->parents[step->column++].node;
            if (parent != BLP_NONE) {
                return parent;
            }
        }
    }
    return BLP_NONE;
}

/* The search for a cycle has no recursion, since a chain may be long. */
bool blp_network_prune(struct blp_network *network, size_t roots, struct error *error)
{
    drop_unfounded_clauses(network);
    enum { UNSEEN, OPEN, SETTLED };
    unsigned char *states = mem_alloc(network->nodes.count, 1);
    trail path = {0};
    bool acyclic = true;
    for (size_t root = 0; acyclic && root < roots; root++) {
        for (size_t node = root; acyclic;) {
            if (node == BLP_NONE) {
                states[path.items[--path.count].node] = SETTLED;
            } else if (states[node] == UNSEEN) {
                states[node] = OPEN;
                VEC_PUSH(&path, (struct step_back){.node = node});
            } else if (states[node] == OPEN && path.count > 0) {
                acyclic = refuse_cycle(network, &path, node, error);
            }
            if (path.count == 0) {
                break;
            }
            node = next_parent(network, &path.items[path.count - 1]);
        }
    }
    for (size_t node = roots; node < network->nodes.count; node++) {
        if (states[node] == UNSEEN) { /* only a dropped clause led to it */
            network->nodes.items[node].count = 0;
        }
    }
    free(path.items);
    free(states);
    return acyclic;
}
