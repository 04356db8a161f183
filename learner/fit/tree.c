#include "learner/fit/tree.h"

#include <stdlib.h>
#include <string.h>

/* A split that gains this many times its cost is crisp, and its exact place matters. */
static const double CRISP = 2;

/* Of its price, what the first split of a column pays if the clause had it already. */
static const double STAYING_SHARE = 0.7;

/* Of the prior on a child's step from its parent. */
static const double STIFFNESS = 1.5;

/* Nats for a split that had several columns to choose from. */
static const double COLUMN_CHOICE = 1;

struct grower {
    struct tree *tree;
    struct fitter *fitter;
    const struct growth *growth;
    struct split *offers; /* nodes x columns */
    struct point *spare;
    struct body body;
};

static double inflation_of(struct grower *grower, uint32_t column)
{
    return grower->growth->inflation > 0 ? grower->growth->inflation
                                         : fitter_inflation(grower->fitter, column);
}

static bool fits(const struct grower *grower, uint32_t column)
{
    return grower->body.count < grower->growth->max_body || body_has(&grower->body, column);
}

static void find_offers(struct grower *grower, size_t at)
{
    const struct node *node = &grower->tree->nodes.items[at];
    const struct window *window = grower->fitter->window;
    for (size_t i = 0; i < grower->growth->column_count; i++) {
        uint32_t column = grower->growth->columns[i];
        /* No split can save more than the node's loss. */
        if (fits(grower, column) &&
            node->loss > grower->fitter->row_price + inflation_of(grower, column)) {
            histogram_fill(&grower->fitter->cells, &window->columns.items[column],
                           grower->tree->points.items + node->first, node->end - node->first);
            grower->offers[at * grower->growth->column_count + i] =
                split_find(&grower->fitter->cells, &window->columns.items[column], column,
                           inflation_of(grower, column));
        }
    }
}

static double price_of(const struct grower *grower, const struct split *split)
{
    bool chooses = grower->growth->column_count > 1 && grower->growth->inflation == 0;
    double price = grower->fitter->caution * split->cost + grower->fitter->row_price +
                   (chooses ? COLUMN_CHOICE : 0);
    return body_has(&grower->body, split->column)           ? price
           : body_has(&grower->growth->paid, split->column) ? price * STAYING_SHARE
                                                            : price + grower->growth->literal_price;
}

static bool is_allowed(const struct grower *grower, uint32_t column)
{
    struct body wider = grower->body;
    return grower->growth->allows == NULL || body_has(&wider, column) ||
           (body_add(&wider, column) && grower->growth->allows(grower->growth->context, &wider));
}

/* NULL if no leaf has one. */
static struct split *best_offer(struct grower *grower, size_t *leaf)
{
    struct split *best = NULL;
    double most = -INFINITY;
    for (size_t at = 0; at < grower->tree->nodes.count; at++) {
        for (size_t i = 0;
             grower->tree->nodes.items[at].yes == 0 && i < grower->growth->column_count; i++) {
            struct split *offer = &grower->offers[at * grower->growth->column_count + i];
            double merit = offer->kind != SPLIT_NONE && fits(grower, offer->column)
                               ? offer->gain - price_of(grower, offer)
                               : -INFINITY;
            if (merit > most && is_allowed(grower, offer->column)) {
                best = offer;
                most = merit;
                *leaf = at;
            }
        }
    }
    return best;
}

/* Keeps the order on each side. Returns how many match. */
static size_t partition(struct grower *grower, const struct split *split, struct point *points,
                        size_t count)
{
    const struct column *column = &grower->fitter->window->columns.items[split->column];
    bool *sides = mem_alloc(column_span(column), sizeof *sides);
    uint32_t undecided = split_sides(split, column, sides);
    /* Moving a point as soon as its side is known would stall on each one. */
    bool *matches = mem_alloc_unzeroed(count + 1);
    for (size_t i = 0; i < count; i++) {
        uint16_t cell = column->cells[points[i].slot];
        matches[i] = cell == undecided ? split_matches(split, column, points[i].slot) : sides[cell];
    }
    size_t yes = 0;
    size_t no = 0;
    for (size_t i = 0; i < count; i++) {
        *(matches[i] ? &points[yes] : &grower->spare[no]) = points[i];
        yes += matches[i];
        no += !matches[i];
    }
    free(matches);
    memcpy(points + yes, grower->spare, no * sizeof *points);
    free(sides);
    return yes;
}

static void divide(struct grower *grower, size_t at, struct split split)
{
    struct tree *tree = grower->tree;
    struct node parent = tree->nodes.items[at];
    struct point *points = tree->points.items;
    if (split.kind != SPLIT_AMONG && split.gain > CRISP * split.cost) {
        split_sharpen(&split, grower->fitter->window, points + parent.first,
                      parent.end - parent.first);
    }
    /* A new code must go with the rest, and not fall through to a row that is about other cases. */
    if (split.kind == SPLIT_AMONG && grower->growth->column_count != 1 &&
        !column_is_a_flag(&grower->fitter->window->columns.items[split.column])) {
        split.rest_is_known = false;
    }
    size_t middle =
        parent.first + partition(grower, &split, points + parent.first, parent.end - parent.first);
    double stiffness = STIFFNESS * sqrt(inflation_of(grower, split.column)) + grower->growth->doubt;
    parent.split = split;
    parent.price = price_of(grower, &split);
    parent.yes = tree->nodes.count;
    tree->nodes.items[at] = parent;
    body_add(&grower->body, split.column);
    for (int side = 0; side < 2; side++) {
        struct node child = {side ? middle : parent.first, side ? parent.end : middle,
                             .parent = at};
        child.effect =
            parent.effect + points_settle(points + child.first, child.end - child.first,
                                          tally_shift(side ? split.no : split.yes, stiffness),
                                          stiffness);
        child.loss = points_loss(points + child.first, child.end - child.first);
        VEC_PUSH(&tree->nodes, child);
    }
}

/* Returns the loss and the prices below the node, which becomes a leaf if that is no worse. */
static double prune(struct tree *tree, size_t at)
{
    struct node *node = &tree->nodes.items[at];
    double divided = node->yes > 0
                         ? node->price + prune(tree, node->yes) + prune(tree, node->yes + 1)
                         : INFINITY;
    node->divides = divided < node->loss;
    return fmin(divided, node->loss);
}

static void take_stock(struct tree *tree, size_t at)
{
    const struct node *node = &tree->nodes.items[at];
    if (!node->divides) {
        tree->gain -= node->loss;
        return;
    }
    tree->cost += node->price;
    body_add(&tree->body, node->split.column);
    take_stock(tree, node->yes);
    take_stock(tree, node->yes + 1);
}

void tree_grow(struct tree *tree, struct fitter *fitter, const struct growth *growth,
               const struct point *points, size_t count)
{
    struct grower grower = {
        tree,
        fitter,
        growth,
        mem_alloc(2 * growth->max_leaves * growth->column_count, sizeof(struct split)),
        mem_alloc_unzeroed((count + 1) * sizeof *points),
        growth->taken};
    VEC_RESIZE(&tree->points, count);
    memcpy(tree->points.items, points, count * sizeof *points);
    tree->level = points_settle(tree->points.items, count, 0, growth->root_stiffness);
    tree->nodes.count = 0;
    VEC_PUSH(&tree->nodes,
             (struct node){.end = count, .loss = points_loss(tree->points.items, count)});
    if (growth->seed != NULL) {
        divide(&grower, 0, *growth->seed);
    }
    size_t searched = growth->seed != NULL;
    for (unsigned patience = growth->patience; tree->nodes.count + 1 < 2 * growth->max_leaves;) {
        for (; searched < tree->nodes.count; searched++) {
            find_offers(&grower, searched);
        }
        size_t leaf = 0;
        struct split *offer = best_offer(&grower, &leaf);
        double price = offer != NULL ? price_of(&grower, offer) : 0;
        if (offer == NULL ||
            (offer->gain < price && (offer->gain < price / 2 || patience-- == 0))) {
            break;
        }
        divide(&grower, leaf, *offer);
    }
    prune(tree, 0);
    tree->body.count = 0;
    tree->gain = tree->nodes.items[0].loss;
    tree->cost = 0;
    take_stock(tree, 0);
    free(grower.offers);
    free(grower.spare);
}

bool tree_reaches(const struct tree *tree, size_t node, const struct window *window, uint32_t slot)
{
    for (; node > 0; node = tree->nodes.items[node].parent) {
        const struct node *parent = &tree->nodes.items[tree->nodes.items[node].parent];
        if (split_matches(&parent->split, &window->columns.items[parent->split.column], slot) !=
            (node == parent->yes)) {
            return false;
        }
    }
    return true;
}

struct tabulator {
    const struct tree *tree;
    const struct window *window;
    struct blp_pattern *box;
    double level;
    struct clause *clause;
    struct arena arena;
};

static void tabulate(struct tabulator *rows, size_t at)
{
    const struct node *node = &rows->tree->nodes.items[at];
    if (!node->divides) {
        if (!node->merged) {
            clause_add_row(rows->clause, rows->box, rows->level + node->effect);
        }
        return;
    }
    struct blp_pattern *pattern = rows->box;
    while (rows->clause->body.columns[pattern - rows->box] != node->split.column) {
        pattern++;
    }
    struct blp_pattern before = *pattern;
    for (size_t side = 0; side < 2; side++) {
        split_narrow(&node->split, side == 0, rows->window, pattern, &rows->arena);
        tabulate(rows, node->yes + side);
        *pattern = before;
    }
}

void tree_add_rows(const struct tree *tree, const struct window *window, struct blp_pattern *box,
                   double level, struct clause *clause)
{
    struct tabulator rows = {tree, window, box, level, .clause = clause};
    tabulate(&rows, 0);
    arena_free(&rows.arena);
}

/* Leaves that share the default row, at the effect of the commonest. */
struct merger {
    struct tree *tree;
    double price;
    double effect;
    size_t leaves;
    double loss;
};

static double curvature_of(const struct tree *tree, const struct node *node)
{
    double curvature = 1e-9;
    for (size_t i = node->first; i < node->end; i++) {
        curvature += tree->points.items[i].curvature;
    }
    return curvature;
}

/* The effect of the leaf with most rows of the stream. */
static void find_commonest(const struct tree *tree, size_t at, double *most, double *effect)
{
    const struct node *node = &tree->nodes.items[at];
    double weight = 0;
    for (size_t i = node->first; !node->divides && i < node->end; i++) {
        weight += tree->points.items[i].weight;
    }
    if (weight > *most) {
        *most = weight;
        *effect = node->effect;
    }
    for (size_t side = 0; node->divides && side < 2; side++) {
        find_commonest(tree, node->yes + side, most, effect);
    }
}

/* A leaf must keep its row if a later, wider one would catch its cases. Returns whether any row
 * stays. */
static bool merge(struct merger *merger, size_t at, bool shadowed)
{
    struct node *node = &merger->tree->nodes.items[at];
    if (node->divides) {
        bool later = merge(merger, node->yes + 1, shadowed);
        return merge(merger, node->yes, shadowed || (later && !node->split.rest_is_known)) || later;
    }
    double curvature = curvature_of(merger->tree, node);
    double distance = fabs(node->effect - merger->effect);
    double loss = curvature * (expm1(distance) - distance);
    node->merged = !shadowed && loss < merger->price;
    merger->leaves += node->merged;
    merger->loss += node->merged ? loss : 0;
    return !node->merged;
}

static bool ends_in_a_catch_all(const struct tree *tree)
{
    const struct node *node = tree->nodes.items;
    while (node->divides && !node->split.rest_is_known) {
        node = &tree->nodes.items[node->yes + 1];
    }
    return !node->divides;
}

struct draft tree_draft(struct tree *tree, const struct fitter *fitter)
{
    struct draft draft = {{.body = tree->body}, tree->gain, tree->cost};
    if (tree->body.count == 0) {
        return draft;
    }
    struct merger merger = {tree, .price = fitter->row_price + 1};
    find_commonest(tree, 0, &(double){0}, &merger.effect);
    bool any_left = tree->body.count == 1 || merge(&merger, 0, false);
    bool merges = any_left && merger.leaves > 1;
    for (size_t at = 0; !merges && at < tree->nodes.count; at++) {
        tree->nodes.items[at].merged = false;
    }
    struct node *last = tree->nodes.items;
    while (last->divides) {
        last = &tree->nodes.items[last->yes + 1];
    }
    bool catches_all = ends_in_a_catch_all(tree) && !last->merged;
    last->merged = last->merged || catches_all;
    tree_add_rows(tree, fitter->window, (struct blp_pattern[BLP_MAX_COLUMNS]){0}, 0, &draft.clause);
    clause_tidy(&draft.clause);
    if (merges || catches_all) {
        draft_add_default(&draft, fitter, catches_all ? last->effect : merger.effect);
    }
    draft.gain -= merges ? merger.loss : 0;
    draft.cost -= merges ? fitter->row_price * (double)(merger.leaves - 1) : 0;
    return draft;
}

void tree_free(struct tree *tree)
{
    free(tree->nodes.items);
    free(tree->points.items);
}
