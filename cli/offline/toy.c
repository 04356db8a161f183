#include "cli/offline/toy.h"

static const double AGREEMENT = 0.8;

void toy_init(struct toy *toy, size_t redundant, bool has_x0, uint64_t seed)
{
    *toy = (struct toy){.random = random_seeded(seed), .data.kind = DATUM_OBJECT, .has_x0 = has_x0};
    toy->data.items = arena_alloc(&toy->arena, redundant + 1, sizeof *toy->data.items);
    struct buffer name = {0};
    for (size_t i = has_x0 ? 0 : 1; i <= redundant; i++) {
        buffer_truncate(&name, 0);
        buffer_printf(&name, "x%zu", i);
        toy->data.items[toy->data.count++].key = arena_text(&toy->arena, name.data, name.length);
    }
    buffer_free(&name);
    struct error unused;
    datum_sort(&toy->data, &unused);
}

void toy_free(struct toy *toy)
{
    arena_free(&toy->arena);
}

struct situation toy_next(struct toy *toy)
{
    const struct blp_term values[] = {blp_boolean(false), blp_boolean(true)};
    bool x0 = random_next(&toy->random) & 1;
    for (size_t i = 0; i < toy->data.count; i++) { /* x0 sorts first */
        toy->data.items[i].value =
            values[i == 0 && toy->has_x0 ? x0 : random_next(&toy->random) & 1];
    }
    bool anomaly = x0 == (random_unit(&toy->random) < AGREEMENT);
    return (struct situation){.label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL, .data = toy->data};
}
