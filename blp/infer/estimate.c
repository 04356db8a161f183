#include "blp/infer/estimate.h"

#include "blp/infer/solve.h"

/* Nats per case. */
static const double CONVERGED_GAIN = 1e-7;

/* Laid out as the clause's probabilities are. */
struct counts {
    double *met;       /* expected uses of each row with each outcome */
    double *predicted; /* under log_odds, how many the tables expected */
};

struct estimator {
    struct blp_program *program;
    struct arena arena;
    struct counts *counts; /* by clause */
    const struct blp_network *network;
    double *crowding; /* by clause: the most ground clauses beside one of its own */
};

static void count_use(void *context, const struct blp_use *use)
{
    struct estimator *estimator = context;
    const struct blp_clause *clause = estimator->network->clauses.items[use->clause].clause;
    size_t index = (size_t)(clause - estimator->program->clauses.items);
    size_t at = (size_t)(use->row - clause->table.probabilities);
    struct counts *counts = &estimator->counts[index];
    if (use->outcome != BLP_NONE) {
        counts->met[at + use->outcome] += use->weight;
    }
    for (size_t i = 0; use->predicted != NULL && i < clause->table.outcomes; i++) {
        counts->predicted[at + i] += use->weight * use->predicted[i];
    }
    estimator->crowding[index] =
        fmax(estimator->crowding[index], (double)estimator->network->nodes.items[use->node].count);
}

static void normalise(double *row, const double *weights, size_t outcomes)
{
    double sum = 0;
    for (size_t i = 0; i < outcomes; i++) {
        sum += weights[i];
    }
    for (size_t i = 0; sum > 0 && i < outcomes; i++) {
        row[i] = weights[i] / sum;
    }
}

/* The factor by which iterative scaling multiplies one entry's weight. */
static double scaling(const struct estimator *estimator, size_t clause, size_t at)
{
    const struct counts *counts = &estimator->counts[clause];
    double ratio = (counts->met[at] + 1e-12) / (counts->predicted[at] + 1e-12);
    return estimator->program->clauses.items[clause].pinned
               ? 1
               : pow(ratio, 1 / fmax(estimator->crowding[clause], 1));
}

/* The predicate's base rate, if it can move. Rows are relative to it, so it stays where a pinned
 * row would change its meaning, or where several clauses are base rates for different atoms. */
static size_t movable_base(const struct blp_program *program, const struct blp_predicate *predicate)
{
    size_t base = BLP_NONE;
    for (size_t i = 0; i < predicate->clauses.count; i++) {
        const struct blp_clause *clause = predicate->clauses.items[i];
        if (clause->pinned || (clause->body.count == 0 && base != BLP_NONE)) {
            return BLP_NONE;
        }
        base = clause->body.count == 0 ? (size_t)(clause - program->clauses.items) : base;
    }
    return base;
}

static void maximise(struct estimator *estimator, size_t index)
{
    const struct blp_clause *clause = &estimator->program->clauses.items[index];
    const struct blp_predicate *head =
        blp_program_find(estimator->program, clause->head.name, clause->head.arity);
    size_t outcomes = clause->table.outcomes;
    size_t base = head->rule == BLP_LOG_ODDS ? movable_base(estimator->program, head) : BLP_NONE;
    if (clause->pinned || (head->rule == BLP_LOG_ODDS && base == BLP_NONE &&
                           clause->body.count == 0 && head->clauses.count > 1)) {
        return;
    }
    for (size_t row = 0; row < clause->table.rows; row++) {
        double *probabilities = blp_table_row(&clause->table, row);
        double weights[BLP_MAX_OUTCOMES];
        for (size_t i = 0; i < outcomes; i++) {
            size_t at = row * outcomes + i;
            weights[i] =
                head->rule != BLP_LOG_ODDS
                    ? estimator->counts[index].met[at]
                    : probabilities[i] * scaling(estimator, index, at) *
                          (base != BLP_NONE && base != index ? scaling(estimator, base, i) : 1);
        }
        normalise(probabilities, weights, outcomes);
        probabilities[0] = head->domain == NULL ? 1 - probabilities[1] : probabilities[0];
    }
}

static void clear_counts(struct estimator *estimator)
{
    const struct blp_program *program = estimator->program;
    struct arena *arena = &estimator->arena;
    arena_reset(arena);
    estimator->counts = arena_alloc(arena, program->clauses.count, sizeof *estimator->counts);
    estimator->crowding = arena_alloc(arena, program->clauses.count, sizeof(double));
    for (size_t i = 0; i < program->clauses.count; i++) {
        size_t cells =
            program->clauses.items[i].table.rows * program->clauses.items[i].table.outcomes;
        estimator->counts[i] = (struct counts){arena_alloc(arena, cells, sizeof(double)),
                                               arena_alloc(arena, cells, sizeof(double))};
    }
}

static bool expect(struct estimator *estimator, const struct blp_network *network,
                   uint64_t max_cells, double *log_likelihood, struct error *error)
{
    struct blp_solution solution;
    bool solved = blp_solve(&solution, network, max_cells, BLP_ITEMISED, NULL, error);
    for (size_t i = 0; solved && i < solution.compiler.origins.count; i++) {
        if (solution.compiler.origins.items[i].kind == BLP_LEVEL) {
            blp_blame_node(
                network, solution.compiler.origins.items[i].node, "",
                " has more than 12 clauses with hidden parents, the limit for estimating under max",
                ERROR_LIMIT, error);
            solved = false;
        }
    }
    if (solved) {
        estimator->network = network;
        blp_solution_uses(&solution, count_use, estimator);
        *log_likelihood += solution.log_evidence;
    }
    blp_solution_free(&solution);
    return solved;
}

bool blp_estimate_tables(struct blp_program *program, const struct blp_facts *cases, size_t count,
                         struct blp_limits limits, uint64_t max_iterations,
                         struct blp_estimate *estimate, size_t *culprit, struct error *error)
{
    struct estimator estimator = {.program = program};
    struct blp_network *networks = mem_alloc(count, sizeof *networks);
    bool good = true;
    for (size_t i = 0; good && i < count; i++) {
        struct blp_prover prover = {{{&cases[i], &program->facts}}, limits.steps, .error = error};
        *culprit = i;
        good = blp_network_build(&networks[i], program, &prover, NULL, false);
        blp_prover_free(&prover);
    }
    *estimate = (struct blp_estimate){.log_likelihood = -INFINITY};
    while (good && !estimate->converged && estimate->iterations < max_iterations) {
        double log_likelihood = 0;
        clear_counts(&estimator);
        for (size_t i = 0; good && i < count; i++) {
            *culprit = i;
            good = expect(&estimator, &networks[i], limits.cells, &log_likelihood, error);
        }
        for (size_t i = 0; good && i < program->clauses.count; i++) {
            maximise(&estimator, i);
        }
        bool converged =
            fabs(log_likelihood - estimate->log_likelihood) <= CONVERGED_GAIN * (double)count;
        *estimate = (struct blp_estimate){estimate->iterations + 1, log_likelihood, converged};
    }
    for (size_t i = 0; i < count; i++) {
        blp_network_free(&networks[i]);
    }
    free(networks);
    arena_free(&estimator.arena);
    return good;
}
