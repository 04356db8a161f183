#include "blp/infer/order.h"

#include <math.h>

#include "base/hash.h"
#include "base/index.h"

struct vertex {
    size_t variable;
    VEC(size_t) neighbours; /* may still list some that are gone */
    size_t degree;
    double cost;
    bool gone;
};

struct edge {
    size_t low, high;
};

struct candidate {
    double cost;
    size_t vertex;
};

struct orderer {
    const struct blp_graph *graph;
    size_t last;
    VEC(struct vertex) vertices;
    struct index vertex_index;
    VEC(struct edge) edges;
    struct index edge_index;
    VEC(struct candidate) heap; /* an entry is stale if its vertex's cost has changed */
};

static size_t vertex_of(struct orderer *orderer, size_t variable)
{
    uint32_t hash = (uint32_t)hash_mix(variable);
    struct index_cursor cursor = index_find(&orderer->vertex_index, hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (orderer->vertices.items[at].variable == variable) {
            return at;
        }
    }
    index_add(&orderer->vertex_index, hash, orderer->vertices.count);
    VEC_PUSH(&orderer->vertices, (struct vertex){.variable = variable});
    return orderer->vertices.count - 1;
}

/* Says whether the two were joined, and joins them if asked. */
static bool join(struct orderer *orderer, size_t one, size_t other, bool add)
{
    struct edge edge = {one < other ? one : other, one < other ? other : one};
    uint32_t hash = (uint32_t)hash_mix(edge.low << 32 | edge.high);
    struct index_cursor cursor = index_find(&orderer->edge_index, hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (orderer->edges.items[at].low == edge.low &&
            orderer->edges.items[at].high == edge.high) {
            return true;
        }
    }
    if (add) {
        index_add(&orderer->edge_index, hash, orderer->edges.count);
        VEC_PUSH(&orderer->edges, edge);
        VEC_PUSH(&orderer->vertices.items[one].neighbours, other);
        VEC_PUSH(&orderer->vertices.items[other].neighbours, one);
        orderer->vertices.items[one].degree++;
        orderer->vertices.items[other].degree++;
    }
    return false;
}

static bool comes_before(struct candidate left, struct candidate right)
{
    return left.cost != right.cost ? left.cost < right.cost : left.vertex < right.vertex;
}

static void heap_push(struct orderer *orderer, struct candidate candidate)
{
    size_t at = orderer->heap.count;
    VEC_PUSH(&orderer->heap, candidate);
    for (; at > 0 && comes_before(candidate, orderer->heap.items[(at - 1) / 2]);
         at = (at - 1) / 2) {
        orderer->heap.items[at] = orderer->heap.items[(at - 1) / 2];
    }
    orderer->heap.items[at] = candidate;
}

static struct candidate heap_pop(struct orderer *orderer)
{
    struct candidate *heap = orderer->heap.items;
    struct candidate top = heap[0];
    size_t count = --orderer->heap.count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], heap[count])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return top;
}

/* A vertex with more neighbours than a table can have is not looked at, which keeps hubs cheap. */
static void appraise(struct orderer *orderer, size_t index)
{
    struct vertex *vertex = &orderer->vertices.items[index];
    vertex->cost = vertex->variable == orderer->last ? INFINITY : 1e9;
    if (vertex->degree < BLP_MAX_SCOPE && vertex->variable != orderer->last) {
        size_t *neighbours = vertex->neighbours.items;
        size_t kept = 0;
        vertex->cost = 0;
        for (size_t i = 0; i < vertex->neighbours.count; i++) {
            const struct vertex *neighbour = &orderer->vertices.items[neighbours[i]];
            for (size_t j = 0; !neighbour->gone && j < kept; j++) {
                vertex->cost += join(orderer, neighbours[i], neighbours[j], false) ? 0 : 1;
            }
            if (!neighbour->gone) {
                vertex->cost +=
                    log((double)orderer->graph->sizes.items[neighbour->variable]) / 1000;
                neighbours[kept++] = neighbours[i];
            }
        }
        vertex->neighbours.count = kept;
    }
    heap_push(orderer, (struct candidate){vertex->cost, index});
}

static void remove_vertex(struct orderer *orderer, size_t index, bool connect)
{
    struct vertex *vertex = &orderer->vertices.items[index];
    vertex->gone = true;
    const size_t *neighbours = vertex->neighbours.items;
    for (size_t i = 0; connect && i < vertex->neighbours.count; i++) {
        orderer->vertices.items[neighbours[i]].degree--;
        for (size_t j = 0; j < i; j++) {
            join(orderer, neighbours[i], neighbours[j], true);
        }
    }
    for (size_t i = 0; connect && i < vertex->neighbours.count; i++) {
        appraise(orderer, neighbours[i]);
    }
}

void blp_order_choose(const struct blp_graph *graph, const size_t *factors, size_t count,
                      size_t last, blp_order *order)
{
    struct orderer orderer = {.graph = graph, .last = last};
    for (size_t i = 0; i < count; i++) {
        const struct blp_scope *scope = &graph->factors.items[factors[i]].scope;
        size_t vertices[BLP_MAX_SCOPE];
        for (size_t j = 0; j < scope->count; j++) {
            vertices[j] = vertex_of(&orderer, scope->variables[j]);
            for (size_t k = 0; k < j; k++) {
                join(&orderer, vertices[j], vertices[k], true);
            }
        }
    }
    for (size_t i = 0; i < orderer.vertices.count; i++) {
        appraise(&orderer, i);
    }
    /* Once one table is too wide, elimination will stop there, and the rest need no thought. */
    bool hopeful = true;
    while (orderer.heap.count > 0) {
        struct candidate next = heap_pop(&orderer);
        const struct vertex *vertex = &orderer.vertices.items[next.vertex];
        if (!vertex->gone && vertex->cost == next.cost) {
            hopeful = hopeful && vertex->degree < BLP_MAX_SCOPE && vertex->variable != last;
            VEC_PUSH(order, vertex->variable);
            remove_vertex(&orderer, next.vertex, hopeful);
        }
    }
    for (size_t i = 0; i < orderer.vertices.count; i++) {
        free(orderer.vertices.items[i].neighbours.items);
    }
    free(orderer.vertices.items);
    index_free(&orderer.vertex_index);
    free(orderer.edges.items);
    index_free(&orderer.edge_index);
    free(orderer.heap.items);
}
