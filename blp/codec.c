#include "blp/codec.h"

#include <math.h>

#include "blp/body.h"

void blp_archive_constant(struct archive *archive, struct blp_term *term)
{
    unsigned kind = archive_small(archive, term->kind, BLP_NUMBER);
    if (kind == BLP_SYMBOL) {
        const char *text = archive_text(archive, term->text);
        if (archive_loading(archive) && archive_require(archive, text != NULL)) {
            *term = blp_symbol(text);
        }
    } else if (kind == BLP_NUMBER) {
        double number = term->number;
        archive_double(archive, &number);
        if (archive_loading(archive) && archive_require(archive, isfinite(number))) {
            *term = blp_number(number);
        }
    }
}

void blp_archive_fact(struct archive *archive, struct blp_fact *fact, struct arena *arena)
{
    struct blp_atom *atom = &fact->atom;
    blp_archive_constant(archive, &atom->name);
    archive_require(archive, atom->name.kind == BLP_SYMBOL);
    atom->arity = archive_small(archive, (unsigned)atom->arity, BLP_MAX_ARITY);
    struct blp_term *loaded = NULL;
    if (archive_loading(archive)) {
        atom->args = loaded = arena_alloc(arena, atom->arity, sizeof *loaded);
    }
    for (size_t i = 0; i < atom->arity; i++) {
        struct blp_term saved = atom->args[i];
        blp_archive_constant(archive, loaded != NULL ? &loaded[i] : &saved);
    }
    blp_archive_constant(archive, &fact->value);
    if (loaded != NULL) { /* format 1 kept text as it was sent */
        atom->name = blp_term_compose(arena, atom->name);
        for (size_t i = 0; i < atom->arity; i++) {
            loaded[i] = blp_term_compose(arena, loaded[i]);
        }
        fact->value = blp_term_compose(arena, fact->value);
    }
}

void blp_archive_facts(struct archive *archive, struct blp_fact **facts, size_t *count,
                       struct arena *arena)
{
    *count = archive_count(archive, *count);
    if (archive_loading(archive)) {
        *facts = arena_alloc(arena, *count, sizeof **facts);
    }
    for (size_t i = 0; i < *count; i++) {
        blp_archive_fact(archive, &(*facts)[i], arena);
    }
}

void blp_archive_pattern(struct archive *archive, struct blp_pattern *pattern, struct arena *arena)
{
    bool loading = archive_loading(archive);
    if (loading) {
        *pattern = (struct blp_pattern){0};
    }
    if (archive_small(archive, pattern->kind == BLP_MATCH_RANGE, 1)) {
        pattern->kind = BLP_MATCH_RANGE;
        archive_double(archive, &pattern->range.low);
        archive_double(archive, &pattern->range.high);
        archive_bool(archive, &pattern->range.includes_low);
        archive_bool(archive, &pattern->range.includes_high);
        archive_require(archive, pattern->range.low <= pattern->range.high &&
                                     pattern->range.low < INFINITY &&
                                     pattern->range.high > -INFINITY);
        return;
    }
    const struct blp_term *saved = NULL;
    size_t count = archive_count(archive, blp_pattern_values(pattern, &saved));
    struct blp_term *values = arena_alloc(arena, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = loading ? values[i] : saved[i];
        blp_archive_constant(archive, &values[i]);
    }
    if (loading && count > 0) {
        *pattern = blp_pattern_among(values, count, arena);
    }
}
