#include "learner/model/structure.h"

#include <limits.h>

size_t structure_size(const bodies *program)
{
    size_t size = 0;
    for (size_t i = 0; i < program->count; i++) {
        size += program->items[i].count;
    }
    return size;
}

/* A position past the end stands for a clause with no literals. */
static long body_distance(const bodies *from, size_t i, const bodies *to, size_t j)
{
    static const struct body none = {0};
    const struct body *left = i < from->count ? &from->items[i] : &none;
    const struct body *right = j < to->count ? &to->items[j] : &none;
    long distance = (long)(left->count + right->count);
    for (size_t k = 0; k < left->count; k++) {
        distance -= body_has(right, left->columns[k]) ? 2 : 0;
    }
    return distance;
}

/* A clause of `to` in the Hungarian method. One extra seat holds the clause being placed. */
struct seat {
    size_t holder; /* a clause of `from`, or SIZE_MAX */
    long price;
    long slack;
    size_t reached_from;
    bool reached;
};

/* Seats one more clause along a cheapest augmenting path. */
static void augment(const bodies *from, const bodies *to, struct seat *seats, long *bids, size_t n)
{
    for (size_t j = 0; j <= n; j++) {
        seats[j].slack = LONG_MAX;
        seats[j].reached = false;
    }
    size_t at = n;
    while (seats[at].holder != SIZE_MAX) {
        seats[at].reached = true;
        size_t holder = seats[at].holder;
        size_t next = n;
        for (size_t j = 0; j < n; j++) {
            if (seats[j].reached) {
                continue;
            }
            long reduced = body_distance(from, holder, to, j) - bids[holder] - seats[j].price;
            if (reduced < seats[j].slack) {
                seats[j].slack = reduced;
                seats[j].reached_from = at;
            }
            next = next == n || seats[j].slack < seats[next].slack ? j : next;
        }
        long rise = seats[next].slack;
        for (size_t j = 0; j <= n; j++) {
            if (seats[j].reached) {
                bids[seats[j].holder] += rise;
                seats[j].price -= rise;
            } else {
                seats[j].slack -= rise;
            }
        }
        at = next;
    }
    for (; at != n; at = seats[at].reached_from) {
        seats[at].holder = seats[seats[at].reached_from].holder;
    }
}

size_t structure_distance(const bodies *from, const bodies *to)
{
    size_t n = from->count > to->count ? from->count : to->count;
    struct seat *seats = mem_alloc(n + 1, sizeof *seats);
    long *bids = mem_alloc(n, sizeof *bids);
    for (size_t j = 0; j < n; j++) {
        seats[j].holder = SIZE_MAX;
    }
    for (size_t i = 0; i < n; i++) {
        seats[n].holder = i;
        augment(from, to, seats, bids, n);
    }
    long distance = 0;
    for (size_t j = 0; j < n; j++) {
        distance += body_distance(from, seats[j].holder, to, j);
    }
    free(seats);
    free(bids);
    return (size_t)distance;
}

static bool is_listed_alike(const bodies *program, const struct model *model)
{
    bool alike = program->count == model->clauses.count;
    for (size_t i = 0; alike && i < program->count; i++) {
        const struct body *old = &program->items[i];
        const struct body *now = &model->clauses.items[i].body;
        alike = old->count == now->count &&
                memcmp(old->columns, now->columns, old->count * sizeof *old->columns) == 0;
    }
    return alike;
}

bool structure_follow(struct structure *structure, const struct model *model, uint64_t now)
{
    if (is_listed_alike(&structure->bodies, model)) {
        return false;
    }
    bodies current = {0};
    for (size_t i = 0; i < model->clauses.count; i++) {
        VEC_PUSH(&current, model->clauses.items[i].body);
    }
    size_t hop = structure_distance(&structure->bodies, &current);
    free(structure->bodies.items);
    structure->bodies = current;
    if (hop > 0) {
        *structure = (struct structure){current, structure->number + 1, now, hop};
    }
    return hop > 0;
}

void structure_archive(struct archive *archive, struct structure *structure,
                       const struct window *window)
{
    archive_u64(archive, &structure->number);
    archive_u64(archive, &structure->born);
    archive_u64(archive, &structure->hop);
    bodies_archive(archive, &structure->bodies, window);
}

void bodies_archive(struct archive *archive, bodies *program, const struct window *window)
{
    ARCHIVE_VEC(archive, program);
    for (size_t i = 0; i < program->count; i++) {
        body_archive(archive, &program->items[i], window);
    }
}
