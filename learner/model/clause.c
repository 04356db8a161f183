#include "learner/model/clause.h"

#include <stdlib.h>
#include <string.h>

#include "blp/codec.h"
#include "blp/combine.h"
#include "features/measure.h"

/* Far beyond what learning reaches, so a checkpoint that exceeds it is damaged. */
static const double WILDEST_EFFECT = 1e4;

bool body_has(const struct body *body, uint32_t column)
{
    for (size_t i = 0; i < body->count; i++) {
        if (body->columns[i] == column) {
            return true;
        }
    }
    return false;
}

bool body_add(struct body *body, uint32_t column)
{
    if (body_has(body, column)) {
        return true;
    }
    if (body->count == COUNT_OF(body->columns)) {
        return false;
    }
    body->columns[body->count++] = column;
    return true;
}

bool body_equal(const struct body *left, const struct body *right)
{
    bool equal = left->count == right->count;
    for (size_t i = 0; equal && i < left->count; i++) {
        equal = body_has(right, left->columns[i]);
    }
    return equal;
}

void clause_add_row(struct clause *clause, const struct blp_pattern *patterns, double effect)
{
    struct blp_table *table = &clause->table;
    size_t room = clause->rows.capacity;
    VEC_PUSH(&clause->rows, (struct clause_row){.effect = effect, .guess = effect});
    table->columns = clause->body.count;
    table->outcomes = 2;
    if (clause->rows.capacity != room) {
        table->patterns = mem_grow(table->patterns, &(size_t){room * table->columns},
                                   clause->rows.capacity * table->columns, sizeof *table->patterns);
        table->probabilities = mem_grow(table->probabilities, &(size_t){2 * room},
                                        2 * clause->rows.capacity, sizeof(double));
    }
    for (size_t i = 0; i < table->columns; i++) {
        table->patterns[table->rows * table->columns + i] =
            blp_pattern_copy(patterns[i], &clause->arena);
    }
    clause_print_row(clause, table->rows++, 0.5, 0);
}

void clause_tidy(struct clause *clause)
{
    struct blp_table *table = &clause->table;
    bool asked[BLP_MAX_COLUMNS] = {0};
    size_t width = clause->body.count;
    for (size_t at = 0; at < table->rows * width; at++) {
        asked[at % width] |= table->patterns[at].kind != BLP_MATCH_ANY;
    }
    for (size_t at = 0, kept = 0; at < table->rows * width; at++) {
        table->patterns[kept] = table->patterns[at];
        kept += asked[at % width];
    }
    clause->body.count = 0;
    for (size_t i = 0; i < width; i++) {
        clause->body.columns[clause->body.count] = clause->body.columns[i];
        clause->body.count += asked[i];
    }
    table->columns = clause->body.count;
}

void clause_print_row(struct clause *clause, size_t row, double probability, double reference)
{
    blp_table_row(&clause->table, row)[0] = 1 - probability;
    blp_table_row(&clause->table, row)[1] = probability;
    clause->rows.items[row].shift = blp_logit(probability) - reference;
}

void clause_free(struct clause *clause)
{
    free(clause->table.patterns);
    free(clause->table.probabilities);
    free(clause->rows.items);
    arena_free(&clause->arena);
    *clause = (struct clause){0};
}

size_t clause_match(const struct clause *clause, const struct window *window)
{
    struct blp_term values[BLP_MAX_COLUMNS];
    for (size_t i = 0; i < clause->body.count; i++) {
        values[i] = window->columns.items[clause->body.columns[i]].reading;
    }
    return blp_table_match(&clause->table, values);
}

bool clause_is_latest(const struct clause *clause, const struct window *window)
{
    return !clause->inherited &&
           feature_is_latest(window->columns.items[clause->body.columns[0]].feature);
}

uint64_t clause_forget(struct clause *clause, const struct erasure *erasure)
{
    struct clause kept = {clause->body, .inherited = clause->inherited, .price = clause->price,
                          .merit = clause->merit};
    struct arena scratch = {0};
    uint64_t named = 0;
    for (size_t row = 0; row < clause->table.rows; row++) {
        struct blp_pattern *patterns = &clause->table.patterns[row * clause->body.count];
        enum pattern_fate fate =
            erasure_scrub_patterns(erasure, patterns, clause->body.count, &scratch);
        named += fate != PATTERNS_UNCHANGED;
        if (fate != PATTERNS_EMPTIED) {
            clause_add_row(&kept, patterns, 0);
            kept.rows.items[kept.table.rows - 1] = clause->rows.items[row];
            memcpy(blp_table_row(&kept.table, kept.table.rows - 1),
                   blp_table_row(&clause->table, row), 2 * sizeof(double));
        }
    }
    arena_free(&scratch);
    clause_free(clause);
    *clause = kept;
    blp_table_index(&clause->table, &clause->arena);
    return named;
}

void body_archive(struct archive *archive, struct body *body, const struct window *window)
{
    body->count = archive_small(archive, (unsigned)body->count, COUNT_OF(body->columns));
    for (size_t i = 0; i < body->count; i++) {
        archive_u32(archive, &body->columns[i]);
        archive_require(archive, body->columns[i] < window->columns.count);
    }
}

void clause_archive(struct archive *archive, struct clause *clause, const struct window *window,
                    double reference)
{
    bool loading = archive_loading(archive);
    size_t width = (body_archive(archive, &clause->body, window), clause->body.count);
    for (size_t i = 0; archive_require(archive, width > 0) && i < width; i++) {
        archive_require(archive, window->columns.items[clause->body.columns[i]].feature != NULL);
    }
    archive_bool(archive, &clause->inherited);
    archive_double(archive, &clause->merit);
    archive_double(archive, &clause->price);
    struct arena scratch = {0};
    for (size_t row = 0, rows = archive_count(archive, clause->table.rows);
         row < rows && !archive->failed; row++) {
        struct blp_pattern loaded[BLP_MAX_COLUMNS] = {0};
        for (size_t i = 0; i < width; i++) {
            blp_archive_pattern(
                archive, loading ? &loaded[i] : &clause->table.patterns[row * width + i], &scratch);
        }
        if (loading) {
            clause_add_row(clause, loaded, 0);
        }
        struct clause_row *own = &clause->rows.items[row];
        double probability = blp_table_row(&clause->table, row)[1];
        archive_within(archive, &probability, 0, 1);
        archive_within(archive, &own->variance, 0, WILDEST_EFFECT);
        archive_within(archive, &own->lift, -WILDEST_EFFECT, WILDEST_EFFECT);
        archive_array(archive, &own->effect, 1, sizeof own->effect);
        archive_array(archive, &own->guess, 1, sizeof own->guess);
        archive_require(archive, !(fabs(own->effect) > WILDEST_EFFECT) &&
                                     !(fabs(own->guess) > WILDEST_EFFECT) &&
                                     isnan(own->effect) == isnan(own->guess));
        clause_print_row(clause, row, probability, reference);
    }
    arena_free(&scratch);
    if (loading) {
        blp_table_index(&clause->table, &clause->arena);
    }
}
