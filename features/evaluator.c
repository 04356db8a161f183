#include "features/evaluator.h"

#include "blp/logic/prove.h"
#include "blp/numerals.h"
#include "blp/print.h"

static size_t enlist(feature_list *features, struct feature *feature)
{
    for (size_t i = 0; i < features->count; i++) {
        if (feature_text_equal(features->items[i]->text, feature->text)) {
            feature_release(feature);
            return i;
        }
    }
    return VEC_PUSH(features, feature);
}

static const char *spell(const struct blp_clause *clause, struct blp_literal literal,
                         struct arena *arena)
{
    struct blp_term bindings[BLP_MAX_VARIABLES] = {0};
    if (clause->head.arity == 1) {
        bindings[clause->head.args[0].variable] = blp_symbol("this");
    }
    struct buffer text = {0};
    literal.comparison = BLP_BARE;
    blp_print_literal(&text, &literal, clause->variables, bindings);
    const char *spelling = arena_text(arena, text.data, text.length);
    buffer_free(&text);
    return spelling;
}

static void add_clause(struct evaluator *evaluator, const struct blp_clause *clause)
{
    struct evaluated_clause added = {
        clause, arena_alloc(&evaluator->arena, clause->body.count, sizeof(size_t)),
        arena_alloc(&evaluator->arena, clause->body.count, sizeof(char *)),
        arena_alloc(&evaluator->arena, clause->table.rows, sizeof(double))};
    for (size_t i = 0; i < clause->body.count; i++) {
        added.features[i] =
            enlist(&evaluator->features, feature_of_literal(clause, &clause->body.literals[i]));
        added.spellings[i] = spell(clause, clause->body.literals[i], &evaluator->arena);
    }
    for (size_t row = 0; row < clause->table.rows; row++) {
        added.shifts[row] =
            blp_logit(blp_table_row(&clause->table, row)[1]) - evaluator->base_log_odds;
    }
    VEC_PUSH(&evaluator->clauses, added);
}

struct evaluator evaluator_new(const struct blp_program *program)
{
    struct evaluator evaluator = {.types = types_expected(program)};
    const struct blp_predicate *target =
        blp_program_find(program, program->target, program->target_arity);
    if (target == NULL || target->rule != BLP_LOG_ODDS || target->domain != NULL) {
        return evaluator;
    }
    for (size_t i = 0; evaluator.base == NULL && i < target->clauses.count; i++) {
        const struct blp_clause *clause = target->clauses.items[i];
        if (clause->body.count == 0 && clause->table.rows > 0) {
            evaluator.base = clause;
            evaluator.base_log_odds = blp_logit(blp_table_row(&clause->table, 0)[1]);
        }
    }
    for (size_t i = 0; i < target->clauses.count; i++) {
        if (target->clauses.items[i] != evaluator.base &&
            clause_has_only_features(target->clauses.items[i])) {
            add_clause(&evaluator, target->clauses.items[i]);
        }
    }
    evaluator.accepted = arena_alloc(&evaluator.arena, evaluator.features.count, sizeof(unsigned));
    for (size_t i = 0; i < evaluator.features.count; i++) {
        const struct feature *feature = evaluator.features.items[i];
        evaluator.accepted[i] = feature->kind == FEATURE_FIELD
                                    ? types_of_field(&evaluator.types, feature->text.field)
                                    : 0;
    }
    size_t bayesian = 0;
    for (size_t i = 0; i < program->clauses.count; i++) {
        bayesian += program->clauses.items[i].bayesian;
    }
    evaluator.is_whole = evaluator.base != NULL && head_is_general(evaluator.base) &&
                         isfinite(evaluator.base_log_odds) &&
                         bayesian == 1 + evaluator.clauses.count;
    return evaluator;
}

void evaluator_free(struct evaluator *evaluator)
{
    types_free(&evaluator->types);
    features_release(&evaluator->features);
    free(evaluator->clauses.items);
    arena_free(&evaluator->arena);
}

bool evaluator_expects(const struct evaluator *evaluator, const struct blp_term *values)
{
    bool all = true;
    for (size_t i = 0; i < evaluator->features.count; i++) {
        all = all && (evaluator->accepted[i] >> values[i].kind & 1) != 0;
    }
    return all;
}

double evaluator_score(const struct evaluator *evaluator, const struct blp_term *values,
                       size_t *rows)
{
    double log_odds = evaluator->base_log_odds;
    struct blp_term columns[BLP_MAX_COLUMNS];
    for (size_t i = 0; i < evaluator->clauses.count; i++) {
        const struct evaluated_clause *own = &evaluator->clauses.items[i];
        const struct blp_body *body = &own->clause->body;
        for (size_t j = 0; j < body->count; j++) {
            columns[j] = blp_column_value(&body->literals[j], values[own->features[j]]);
        }
        rows[i] = blp_clause_match(own->clause, columns);
        log_odds += rows[i] != BLP_NO_ROW ? own->shifts[rows[i]] : 0;
    }
    return blp_sigmoid(log_odds);
}

double evaluator_steady(const struct evaluator *evaluator, const size_t *rows)
{
    double log_odds = evaluator->base_log_odds;
    for (size_t i = 0; i < evaluator->clauses.count; i++) {
        const struct evaluated_clause *own = &evaluator->clauses.items[i];
        bool counts = rows[i] != BLP_NO_ROW &&
                      (own->clause->body.count == 0 ||
                       !feature_is_latest(evaluator->features.items[own->features[0]]));
        log_odds += counts ? own->shifts[rows[i]] : 0;
    }
    return log_odds;
}
