/* Strongly connected components of the graph of predicates, by Kosaraju's two passes. */
#include "blp/check.h"

struct dependency {
    size_t head, used;
    const struct blp_literal *barrier; /* the negation or aggregate that it passes through */
};

typedef VEC(struct dependency) dependencies;
typedef VEC(size_t) numbers;

static void gather(const struct blp_program *program, const struct blp_body *body,
                   struct dependency dependency, dependencies *all)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        struct dependency found = dependency;
        if (literal->negated || literal->subject == BLP_OF_AGGREGATE) {
            found.barrier = literal;
        }
        if (literal->subject == BLP_OF_AGGREGATE) {
            gather(program, &literal->aggregate.body, found, all);
        } else if (literal->predicate != NULL) {
            found.used = (size_t)(literal->predicate - program->predicates.items);
            VEC_PUSH(all, found);
        }
    }
}

/* Depth first from `root`, using up the edges. Marks what it reaches, and lists it on the way back.
 */
static void search(numbers *edges, size_t root, size_t *marks, numbers *finished)
{
    numbers path = {0};
    if (marks[root] == 0) {
        marks[root] = root + 1;
        VEC_PUSH(&path, root);
    }
    while (path.count > 0) {
        numbers *out = &edges[path.items[path.count - 1]];
        if (out->count == 0) {
            path.count--;
            VEC_PUSH(finished, path.items[path.count]);
        } else if (marks[out->items[--out->count]] == 0) {
            marks[out->items[out->count]] = root + 1;
            VEC_PUSH(&path, out->items[out->count]);
        }
    }
    free(path.items);
}

static void find_components(struct blp_program *program, const dependencies *all)
{
    size_t count = program->predicates.count;
    numbers *edges = mem_alloc(2 * count, sizeof *edges); /* forward, then backward */
    size_t *marks = mem_alloc(2 * count, sizeof *marks);
    for (size_t i = 0; i < all->count; i++) {
        VEC_PUSH(&edges[all->items[i].head], all->items[i].used);
        VEC_PUSH(&edges[count + all->items[i].used], all->items[i].head);
    }
    numbers finished = {0};
    for (size_t i = 0; i < count; i++) {
        search(edges, i, marks, &finished);
    }
    for (size_t i = finished.count; i-- > 0;) {
        search(edges + count, finished.items[i], marks + count, &finished);
    }
    for (size_t i = 0; i < count; i++) {
        program->predicates.items[i].component = marks[count + i];
        free(edges[i].items);
        free(edges[count + i].items);
    }
    free(finished.items);
    free(marks);
    free(edges);
}

bool blp_check_strata(struct blp_program *program, struct error *error)
{
    dependencies all = {0};
    const struct blp_predicate *predicates = program->predicates.items;
    for (size_t head = 0; head < program->predicates.count; head++) {
        for (size_t i = 0; i < predicates[head].clauses.count; i++) {
            gather(program, &predicates[head].clauses.items[i]->body,
                   (struct dependency){.head = head}, &all);
        }
    }
    find_components(program, &all);
    bool good = true;
    for (size_t i = 0; good && i < all.count; i++) {
        const struct dependency *edge = &all.items[i];
        if (edge->barrier != NULL &&
            predicates[edge->head].component == predicates[edge->used].component) {
            good = BLP_FAIL_AT(
                error, edge->barrier->place,
                "%s depends on itself through %s of %s, so the rules are not stratified",
                predicates[edge->head].name.text,
                edge->barrier->negated ? "the negation" : "an aggregate",
                predicates[edge->used].name.text);
        }
    }
    free(all.items);
    return good;
}
