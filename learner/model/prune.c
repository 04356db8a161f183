#include "learner/model/prune.h"

#include <math.h>

enum { FEW_CELLS = 8, FORK_MAX_CELLS = 4096 };

/* Credit is capped, so that past success cannot carry a fork for long. The cap rises with what the
 * fork claims to know: a flat table goes soon, and a sharp one outlasts a run of bad luck. */
static const double LEAST_CAP = 4;
static const double GREATEST_CAP = 30;

struct upkeep {
    struct window *window;
    double fading;
    double rent;
};

/* Returns whether the fork stays. */
static bool tend(struct fork *fork, const struct upkeep *upkeep)
{
    bool was_leaf = fork->branches == 0;
    double mass = 0;
    double moment = 0;
    double square = 0;
    for (size_t i = 0; i < fork->cells.count; i++) {
        struct cell *cell = &fork->cells.items[i];
        if (cell->fork != NULL && !tend(cell->fork, upkeep)) {
            cell->weight.mean += cell->fork->centre;
            fork_graft(fork, cell, NULL, upkeep->window);
        }
        cell->mass *= upkeep->fading;
        mass += cell->mass;
        moment += cell->mass * cell->weight.mean;
        square += cell->mass * cell->weight.mean * cell->weight.mean;
    }
    fork->centre = mass > 1e-9 ? moment / mass : 0;
    fork_trim(fork, FORK_MAX_CELLS, upkeep->window);
    if (was_leaf) {
        double claimed = (square - moment * fork->centre) / 2;
        fork->worth = fmin(fork->worth, fmin(LEAST_CAP + claimed, GREATEST_CAP)) - upkeep->rent;
    }
    return !was_leaf || fork->worth > 0;
}

/* Moves what a table's rows have in common into the base rate, so that this stays the rate of a
 * typical situation. Among many categories, zero is what new ones turn out like, so it stays. */
static void recentre(struct model *model, struct fork *root)
{
    if (root->cells.count > FEW_CELLS && root->curve == NULL) {
        return;
    }
    double before = model->base.mean;
    model_shift_base(model, root->centre);
    double moved = model->base.mean - before;
    for (size_t i = 0; i < root->cells.count; i++) {
        root->cells.items[i].weight.mean -= moved;
    }
    root->centre -= moved;
}

void prune_model(struct model *model, struct window *window, double fading, double rent)
{
    struct upkeep upkeep = {window, fading, rent};
    for (size_t i = model->clauses.count; i-- > 0;) {
        struct clause *clause = &model->clauses.items[i];
        if (tend(clause->root, &upkeep)) {
            clause_find_body(clause);
            recentre(model, clause->root);
        } else {
            model_shift_base(model, clause->root->centre);
            model_drop_clause(model, i, window);
        }
    }
}
