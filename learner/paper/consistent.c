#include "learner/paper/consistent.h"

#include "blp/combine.h"
#include "learner/state.h"

/* One example's vote, in log-odds: enough to outweigh any base rate. */
static const double VOTE = 64;
/* Conflicts that one example may check while it looks for the fewest fields. */
enum { SEARCH_STEPS = 20000000 };

/* A smallest set of tests that tells the new row from every row that it conflicts with. */
struct cover {
    const struct window *window;
    struct random *random;
    uint32_t slot;
    VEC(uint32_t) conflicts;
    VEC(struct test) candidates;
    size_t chosen[CONTEXT_MAX_DEPTH];
    size_t best[CONTEXT_MAX_DEPTH];
    size_t ties;
    size_t steps;
};

static bool separates(const struct cover *cover, struct test test, uint32_t other)
{
    return test_slot(cover->window, test, other) != test_slot(cover->window, test, cover->slot);
}

static bool is_separated(const struct cover *cover, const size_t *tests, size_t count,
                         uint32_t other)
{
    for (size_t i = 0; i < count; i++) {
        if (separates(cover, cover->candidates.items[tests[i]], other)) {
            return true;
        }
    }
    return false;
}

static void try_subsets(struct cover *cover, size_t filled, size_t size)
{
    if (filled == size) {
        for (size_t i = 0; i < cover->conflicts.count; i++) {
            cover->steps++;
            if (!is_separated(cover, cover->chosen, size, cover->conflicts.items[i])) {
                return;
            }
        }
        if (random_below(cover->random, ++cover->ties) == 0) {
            memcpy(cover->best, cover->chosen, size * sizeof *cover->best);
        }
        return;
    }
    size_t next = filled > 0 ? cover->chosen[filled - 1] + 1 : 0;
    for (; next < cover->candidates.count && cover->steps < SEARCH_STEPS; next++) {
        cover->chosen[filled] = next;
        try_subsets(cover, filled + 1, size);
    }
}

static void find_conflicts(struct cover *cover, const struct consistent *body)
{
    const struct window_row *rows = cover->window->rows;
    for (uint32_t other = 0; other < window_size(cover->window); other++) {
        bool conflict =
            rows[other].label != LABEL_NONE && rows[other].label != rows[cover->slot].label;
        for (size_t i = 0; conflict && i < body->count; i++) {
            conflict = !separates(cover, body->tests[i], other);
        }
        if (conflict) {
            VEC_PUSH(&cover->conflicts, other);
        }
    }
}

/* A number counts as above or below its middle cut. Returns whether all the candidates together
 * would resolve the conflicts. */
static bool find_candidates(struct cover *cover, const struct learner *learner)
{
    const struct model *model = &learner->model;
    for (uint32_t index = 0; index < cover->window->columns.count; index++) {
        const struct column *column = &cover->window->columns.items[index];
        struct test test = {.column = index, .by_value = column->cuts.count == 0};
        test.threshold = test.by_value ? 0 : column->cuts.at[column->cuts.count / 2];
        if ((!test.by_value || column->codes != NULL) && !model_uses(model, index) &&
            domain_allows(&learner->domain, model, cover->window, &(struct body){1, {index}})) {
            VEC_PUSH(&cover->candidates, test);
        }
    }
    for (size_t i = 0; i < cover->conflicts.count; i++) {
        bool separable = false;
        for (size_t j = 0; !separable && j < cover->candidates.count; j++) {
            separable = separates(cover, cover->candidates.items[j], cover->conflicts.items[i]);
        }
        if (!separable) {
            return false;
        }
    }
    return true;
}

/* Returns whether the body grew. */
static bool restore_fit(struct learner *learner, uint32_t slot)
{
    struct consistent *body = &learner->consistent;
    struct cover cover = {.window = &learner->window, .random = &learner->random, .slot = slot};
    find_conflicts(&cover, body);
    size_t size = 0;
    if (cover.conflicts.count > 0 && find_candidates(&cover, learner)) {
        while (cover.ties == 0 && body->count + size < learner_body_limit(learner)) {
            try_subsets(&cover, 0, ++size);
        }
    }
    for (size_t i = 0; cover.ties > 0 && i < size; i++) {
        body->tests[body->count++] = cover.candidates.items[cover.best[i]];
    }
    body->exhausted = cover.conflicts.count > 0 && cover.ties == 0;
    free(cover.conflicts.items);
    free(cover.candidates.items);
    return cover.ties > 0;
}

static void vote(struct learner *learner, struct fork *fork, uint32_t slot)
{
    const struct consistent *body = &learner->consistent;
    struct window *window = &learner->window;
    for (size_t level = 1; window->rows[slot].label != LABEL_NONE; level++) {
        struct cell *cell = fork_reach(fork, test_slot(window, fork->test, slot), window);
        if (cell == NULL) {
            return;
        }
        if (level == body->count) {
            cell->weight.mean += window->rows[slot].label == LABEL_ANOMALY ? VOTE : -VOTE;
            return;
        }
        if (cell->fork == NULL) {
            fork_graft(fork, cell, fork_new(body->tests[level], 1), window);
        }
        fork = cell->fork;
    }
}

void consistent_recount(struct learner *learner)
{
    struct model *model = &learner->model;
    model->base.mean =
        blp_logit(((double)learner->anomalies + 0.5) / ((double)learner->examples + 1));
    while (model->clauses.count > 0) {
        model_drop_clause(model, 0, &learner->window);
    }
    if (learner->consistent.count > 0) {
        struct fork *root = fork_new(learner->consistent.tests[0], 1);
        for (uint32_t slot = 0; slot < window_size(&learner->window); slot++) {
            vote(learner, root, slot);
        }
        model_add_clause(model, root);
    }
}

void consistent_adopt(struct learner *learner)
{
    struct consistent *body = &learner->consistent;
    struct body taken = {0};
    const struct fork *fork =
        learner->model.clauses.count > 0 ? learner->model.clauses.items[0].root : NULL;
    for (; fork != NULL && fork->cells.count > 0; fork = fork->cells.items[0].fork) {
        if (!body_has(&taken, fork->test.column) && body_add(&taken, fork->test.column)) {
            body->tests[body->count++] = fork->test;
        }
    }
    consistent_recount(learner);
}

void consistent_learn(struct learner *learner)
{
    struct model *model = &learner->model;
    uint32_t slot = window_slot(learner->window.seen - 1);
    bool grew = !learner->consistent.exhausted && restore_fit(learner, slot);
    /* Recounting once a window also forgets the categories that have left it. */
    if (grew || slot == 0 || model->clauses.count == 0) {
        consistent_recount(learner);
    } else {
        vote(learner, model->clauses.items[0].root, slot);
        clause_find_body(&model->clauses.items[0]);
    }
}

void consistent_archive(struct archive *archive, struct learner *learner)
{
    struct consistent *body = &learner->consistent;
    archive_bool(archive, &body->exhausted);
    body->count = archive_small(archive, (unsigned)body->count, CONTEXT_MAX_DEPTH);
    for (size_t i = 0; i < body->count; i++) {
        test_archive(archive, &body->tests[i], &learner->window);
    }
}
