#include "blp/infer/factor.h"

#include <math.h>
#include <string.h>

#include "blp/infer/order.h"

void blp_graph_free(struct blp_graph *graph)
{
    arena_free(&graph->arena);
    free(graph->sizes.items);
    free(graph->outcomes.items);
    free(graph->turns.items);
    free(graph->factors.items);
    free(graph->buckets.items);
}

size_t blp_graph_add_variable(struct blp_graph *graph, size_t size)
{
    VEC_PUSH(&graph->sizes, size);
    VEC_PUSH(&graph->outcomes, 0);
    return graph->sizes.count - 1;
}

bool blp_graph_spend(struct blp_graph *graph, uint64_t cells)
{
    bool affordable = cells <= graph->max_cells - graph->cells;
    graph->cells += affordable ? cells : 0;
    return affordable;
}

/* Adds a variable that the scope lacks. False if the scope would be too large. */
static bool widen(const struct blp_graph *graph, struct blp_scope *scope, size_t variable)
{
    for (size_t i = 0; i < scope->count; i++) {
        if (scope->variables[i] == variable) {
            return true;
        }
    }
    if (scope->count == BLP_MAX_SCOPE ||
        scope->cells > graph->max_cells / graph->sizes.items[variable]) {
        return false;
    }
    scope->variables[scope->count++] = variable;
    scope->cells *= graph->sizes.items[variable];
    return true;
}

struct blp_factor *blp_graph_add_factor(struct blp_graph *graph, const size_t *variables,
                                        size_t count)
{
    size_t distinct[BLP_MAX_SCOPE];
    struct blp_scope scope = {0, distinct, 1};
    for (size_t i = 0; i < count; i++) {
        if (!widen(graph, &scope, variables[i])) {
            return NULL;
        }
    }
    if (!blp_graph_spend(graph, scope.cells)) {
        return NULL;
    }
    scope.variables = arena_copy(&graph->arena, distinct, scope.count, sizeof *distinct);
    VEC_PUSH(
        &graph->factors,
        (struct blp_factor){scope, arena_alloc(&graph->arena, scope.cells, sizeof(double)), NULL});
    return &graph->factors.items[graph->factors.count - 1];
}

void blp_graph_decode(struct blp_graph *graph, const struct blp_scope *scope, size_t cell)
{
    for (size_t i = scope->count; i-- > 0;) {
        size_t size = graph->sizes.items[scope->variables[i]];
        graph->outcomes.items[scope->variables[i]] = cell % size;
        cell /= size;
    }
}

static size_t current_cell(const struct blp_graph *graph, const struct blp_scope *scope)
{
    size_t cell = 0;
    for (size_t i = 0; i < scope->count; i++) {
        size_t variable = scope->variables[i];
        cell = cell * graph->sizes.items[variable] + graph->outcomes.items[variable];
    }
    return cell;
}

/* The logarithm of the bucket's product, with its variable at `outcome` and the rest as they are.
 */
static double log_product(struct blp_graph *graph, const struct blp_bucket *bucket, size_t outcome)
{
    double sum = 0;
    graph->outcomes.items[bucket->variable] = outcome;
    for (size_t i = 0; i < bucket->input_count; i++) {
        const struct blp_factor *input = &graph->factors.items[bucket->inputs[i]];
        sum += input->logs[current_cell(graph, &input->scope)];
    }
    return sum;
}

static double log_add(double left, double right)
{
    double top = fmax(left, right);
    return isinf(left) || isinf(right) ? top : top + log1p(exp(-fabs(left - right)));
}

static bool sum_out(struct blp_graph *graph, struct blp_bucket *bucket)
{
    size_t variables[BLP_MAX_SCOPE] = {bucket->variable};
    struct blp_scope joint = {1, variables, graph->sizes.items[bucket->variable]};
    for (size_t i = 0; i < bucket->input_count; i++) {
        const struct blp_scope *scope = &graph->factors.items[bucket->inputs[i]].scope;
        for (size_t j = 0; j < scope->count; j++) {
            if (!widen(graph, &joint, scope->variables[j])) {
                return false;
            }
        }
    }
    struct blp_factor *message = blp_graph_spend(graph, joint.cells * (1 + bucket->input_count / 4))
                                     ? blp_graph_add_factor(graph, variables + 1, joint.count - 1)
                                     : NULL;
    if (message == NULL) {
        return false;
    }
    bucket->message = graph->factors.count - 1;
    for (size_t cell = 0; cell < message->scope.cells; cell++) {
        blp_graph_decode(graph, &message->scope, cell);
        message->logs[cell] = -INFINITY;
        for (size_t outcome = 0; outcome < graph->sizes.items[bucket->variable]; outcome++) {
            message->logs[cell] = log_add(message->logs[cell], log_product(graph, bucket, outcome));
        }
    }
    return true;
}

struct schedule {
    size_t *turns;      /* by variable */
    blp_order *waiting; /* factors, by turn */
    double log_total;
};

/* A factor waits for the first of its variables to be eliminated. */
static void deliver(const struct blp_graph *graph, struct schedule *schedule, size_t factor)
{
    const struct blp_factor *delivered = &graph->factors.items[factor];
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < delivered->scope.count; i++) {
        size_t turn = schedule->turns[delivered->scope.variables[i]];
        first = turn < first ? turn : first;
    }
    if (first == SIZE_MAX) {
        schedule->log_total += delivered->logs[0];
    } else {
        VEC_PUSH(&schedule->waiting[first], factor);
    }
}

bool blp_graph_eliminate(struct blp_graph *graph, const size_t *factors, size_t count, size_t last,
                         double *log_total, size_t *culprit)
{
    blp_order order = {0};
    blp_order_choose(graph, factors, count, last, &order);
    VEC_RESERVE(&graph->turns, graph->sizes.count);
    struct schedule schedule = {graph->turns.items, mem_alloc(order.count, sizeof(blp_order)), 0};
    for (size_t turn = 0; turn < order.count; turn++) {
        schedule.turns[order.items[turn]] = turn;
    }
    for (size_t i = 0; i < count; i++) {
        deliver(graph, &schedule, factors[i]);
    }
    bool good = true;
    for (size_t turn = 0; turn < order.count; turn++) {
        blp_order *inputs = &schedule.waiting[turn];
        if (good) {
            struct blp_bucket bucket = {order.items[turn], ARENA_COPY_VEC(&graph->arena, inputs),
                                        inputs->count, 0};
            *culprit = bucket.variable;
            if ((good = sum_out(graph, &bucket))) {
                VEC_PUSH(&graph->buckets, bucket);
                deliver(graph, &schedule, bucket.message);
            }
        }
        free(inputs->items);
    }
    *log_total = schedule.log_total;
    free(schedule.waiting);
    free(order.items);
    return good;
}

void blp_graph_last_posterior(struct blp_graph *graph, double *posterior)
{
    const struct blp_bucket *bucket = &graph->buckets.items[graph->buckets.count - 1];
    double log_total = graph->factors.items[bucket->message].logs[0];
    for (size_t outcome = 0; outcome < graph->sizes.items[bucket->variable]; outcome++) {
        posterior[outcome] = exp(log_product(graph, bucket, outcome) - log_total);
    }
}

/* P(variable, message's scope) = P(message's scope) * product / message. */
static void pass_back(struct blp_graph *graph, const struct blp_bucket *bucket)
{
    const struct blp_factor *message = &graph->factors.items[bucket->message];
    for (size_t i = 0; i < bucket->input_count; i++) {
        struct blp_factor *input = &graph->factors.items[bucket->inputs[i]];
        input->posterior = arena_alloc(&graph->arena, input->scope.cells, sizeof(double));
    }
    for (size_t cell = 0; cell < message->scope.cells; cell++) {
        double weight = message->posterior != NULL ? message->posterior[cell] : 1;
        blp_graph_decode(graph, &message->scope, cell);
        for (size_t outcome = 0; weight > 0 && outcome < graph->sizes.items[bucket->variable];
             outcome++) {
            double share = weight * exp(log_product(graph, bucket, outcome) - message->logs[cell]);
            for (size_t i = 0; i < bucket->input_count; i++) {
                struct blp_factor *input = &graph->factors.items[bucket->inputs[i]];
                input->posterior[current_cell(graph, &input->scope)] += share;
            }
        }
    }
}

void blp_graph_calibrate(struct blp_graph *graph)
{
    for (size_t i = graph->buckets.count; i-- > 0;) {
        pass_back(graph, &graph->buckets.items[i]);
    }
}
