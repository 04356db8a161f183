#include "learner/paper/consistent.h"

#include "blp/combine.h"

/* One example's vote, in log-odds: enough to outweigh any base rate. */
static const double VOTE = 64;
/* Conflicts that one example may check while it looks for the fewest fields. */
enum { SEARCH_STEPS = 20000000 };

/* A smallest set of splits that tells the new row from every row that it conflicts with. */
struct cover {
    const struct window *window;
    struct random *random;
    uint32_t slot;
    VEC(uint32_t) conflicts;
    VEC(struct split) candidates;
    size_t chosen[CONTEXT_MAX_DEPTH];
    size_t best[CONTEXT_MAX_DEPTH];
    size_t ties;
    size_t steps;
};

static bool separates(const struct cover *cover, struct split split, uint32_t other)
{
    return split_slot(cover->window, split, other) != split_slot(cover->window, split, cover->slot);
}

static bool is_separated(const struct cover *cover, const size_t *splits, size_t count,
                         uint32_t other)
{
    for (size_t i = 0; i < count; i++) {
        if (separates(cover, cover->candidates.items[splits[i]], other)) {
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

static void find_conflicts(struct cover *cover, const struct consistent *paper)
{
    const struct window_row *rows = cover->window->rows;
    for (uint32_t other = 0; other < window_size(cover->window); other++) {
        bool conflict =
            rows[other].label != LABEL_NONE && rows[other].label != rows[cover->slot].label;
        for (size_t i = 0; conflict && i < paper->count; i++) {
            conflict = !separates(cover, paper->splits[i], other);
        }
        if (conflict) {
            VEC_PUSH(&cover->conflicts, other);
        }
    }
}

/* A number counts as above or below its middle cut. Returns whether all the candidates together
 * would resolve the conflicts. */
static bool find_candidates(struct cover *cover, const struct consistent *paper)
{
    const struct model *model = paper->model;
    for (uint32_t index = 0; index < cover->window->columns.count; index++) {
        const struct column *column = &cover->window->columns.items[index];
        struct split split = {.column = index, .by_value = column->cuts.count == 0};
        split.threshold = split.by_value ? 0 : column->cuts.at[column->cuts.count / 2];
        if ((!split.by_value || column->codes != NULL) && !model_uses(model, index) &&
            domain_allows(paper->domain, model, cover->window, &(struct body){1, {index}})) {
            VEC_PUSH(&cover->candidates, split);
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
static bool restore_fit(struct consistent *paper, uint32_t slot)
{
    struct cover cover = {.window = paper->window, .random = paper->random, .slot = slot};
    find_conflicts(&cover, paper);
    size_t size = 0;
    if (cover.conflicts.count > 0 && find_candidates(&cover, paper)) {
        while (cover.ties == 0 &&
               paper->count + size < body_limit(paper->settings, paper->window)) {
            try_subsets(&cover, 0, ++size);
        }
    }
    for (size_t i = 0; cover.ties > 0 && i < size; i++) {
        paper->splits[paper->count++] = cover.candidates.items[cover.best[i]];
    }
    paper->exhausted = cover.conflicts.count > 0 && cover.ties == 0;
    free(cover.conflicts.items);
    free(cover.candidates.items);
    return cover.ties > 0;
}

static void vote(struct consistent *paper, struct fork *fork, uint32_t slot)
{
    struct window *window = paper->window;
    for (size_t level = 1; window->rows[slot].label != LABEL_NONE; level++) {
        struct cell *cell = fork_reach(fork, split_slot(window, fork->split, slot), window);
        if (cell == NULL) {
            return;
        }
        if (level == paper->count) {
            cell->weight.mean += window->rows[slot].label == LABEL_ANOMALY ? VOTE : -VOTE;
            return;
        }
        if (cell->fork == NULL) {
            fork_graft(fork, cell, fork_new(paper->splits[level], 1), window);
        }
        fork = cell->fork;
    }
}

/* Whoever drops the clause drops its body. */
static void follow_model(struct consistent *paper)
{
    paper->count = paper->model->clauses.count > 0 ? paper->count : 0;
}

static void recount(struct consistent *paper)
{
    struct model *model = paper->model;
    model->base.mean =
        blp_logit(((double)paper->window->anomalies + 0.5) / ((double)paper->window->examples + 1));
    while (model->clauses.count > 0) {
        model_drop_clause(model, 0, paper->window);
    }
    if (paper->count > 0) {
        struct fork *root = fork_new(paper->splits[0], 1);
        for (uint32_t slot = 0; slot < window_size(paper->window); slot++) {
            vote(paper, root, slot);
        }
        model_add_clause(model, root);
    }
}

void consistent_recount(struct consistent *paper)
{
    follow_model(paper);
    recount(paper);
}

void consistent_adopt(struct consistent *paper)
{
    paper->count = 0;
    struct body taken = {0};
    const struct fork *fork =
        paper->model->clauses.count > 0 ? paper->model->clauses.items[0].root : NULL;
    for (; fork != NULL && fork->cells.count > 0; fork = fork->cells.items[0].fork) {
        if (!body_has(&taken, fork->split.column) && body_add(&taken, fork->split.column)) {
            paper->splits[paper->count++] = fork->split;
        }
    }
    recount(paper);
}

void consistent_learn(struct consistent *paper)
{
    struct model *model = paper->model;
    uint32_t slot = window_slot(paper->window, paper->window->seen - 1);
    follow_model(paper);
    bool grew = !paper->exhausted && restore_fit(paper, slot);
    /* Recounting once a window also forgets the categories that have left it. */
    if (grew || slot == 0 || model->clauses.count == 0) {
        recount(paper);
    } else {
        vote(paper, model->clauses.items[0].root, slot);
        clause_find_body(&model->clauses.items[0]);
    }
}

void consistent_archive(struct archive *archive, struct consistent *paper)
{
    archive_bool(archive, &paper->exhausted);
    follow_model(paper);
    paper->count = archive_small(archive, (unsigned)paper->count, CONTEXT_MAX_DEPTH);
    for (size_t i = 0; i < paper->count; i++) {
        split_archive(archive, &paper->splits[i], paper->window);
    }
}
