/* Tables: rows of patterns and probabilities. */
#include "blp/text/parser.h"

struct rows {
    VEC(struct blp_pattern) patterns;
    VEC(double) probabilities;
    VEC(size_t) lines;
};

/* (1, 2] and its three siblings. */
static bool parse_interval(struct blp_parser *parser, struct blp_range *range)
{
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_place place = lexer->place;
    range->includes_low = blp_lexer_at(lexer, "[");
    blp_lexer_advance(lexer);
    if (!blp_parser_number(parser, &range->low) || !blp_lexer_expect(lexer, ",") ||
        !blp_parser_number(parser, &range->high)) {
        return false;
    }
    range->includes_high = blp_lexer_accept(lexer, "]");
    if (!range->includes_high && !blp_lexer_accept(lexer, ")")) {
        return BLP_EXPECTED(lexer, "')' or ']'");
    }
    return range->low <= range->high ||
           BLP_FAIL_AT(parser->error, place, "this range ends before it starts");
}

static bool parse_value(struct blp_parser *parser, struct blp_term *value)
{
    *value = (struct blp_term){0};
    return blp_lexer_accept(&parser->lexer, "?") || blp_parser_constant(parser, value);
}

static bool parse_set(struct blp_parser *parser, struct blp_pattern *pattern)
{
    VEC(struct blp_term) values = {0};
    bool good = true;
    do {
        VEC_PUSH(&values, (struct blp_term){0});
        good = parse_value(parser, &values.items[values.count - 1]);
    } while (good && blp_lexer_accept(&parser->lexer, ","));
    good = good &&
           (blp_lexer_accept(&parser->lexer, "}") || BLP_EXPECTED(&parser->lexer, "',' or '}'"));
    if (good) {
        *pattern = blp_pattern_among(values.items, values.count, parser->arena);
    }
    free(values.items);
    return good;
}

static bool parse_pattern(struct blp_parser *parser, struct blp_pattern *pattern)
{
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_range *range = &pattern->range;
    *pattern = (struct blp_pattern){BLP_MATCH_RANGE, .range = {-INFINITY, INFINITY, false, false}};
    if (blp_lexer_at(lexer, "(") || blp_lexer_at(lexer, "[")) {
        return parse_interval(parser, range);
    }
    range->includes_high = blp_lexer_accept(lexer, "<=");
    if (range->includes_high || blp_lexer_accept(lexer, "<")) {
        return blp_parser_number(parser, &range->high);
    }
    range->includes_low = blp_lexer_accept(lexer, ">=");
    if (range->includes_low || blp_lexer_accept(lexer, ">")) {
        return blp_parser_number(parser, &range->low);
    }
    if (blp_lexer_accept(lexer, "_")) {
        *pattern = (struct blp_pattern){.kind = BLP_MATCH_ANY};
        return true;
    }
    *pattern = (struct blp_pattern){.kind = BLP_MATCH_VALUE};
    return blp_lexer_accept(lexer, "{") ? parse_set(parser, pattern)
                                        : parse_value(parser, &pattern->value);
}

static bool parse_patterns(struct blp_parser *parser, struct rows *rows)
{
    do {
        struct blp_pattern pattern;
        if (!parse_pattern(parser, &pattern)) {
            return false;
        }
        VEC_PUSH(&rows->patterns, pattern);
    } while (blp_lexer_accept(&parser->lexer, ","));
    return true;
}

static bool parse_probabilities(struct blp_parser *parser, struct rows *rows)
{
    struct blp_lexer *lexer = &parser->lexer;
    do {
        if (lexer->kind != BLP_TOKEN_NUMBER || lexer->number < 0 || lexer->number > 1) {
            return BLP_EXPECTED(lexer, "a probability from 0 to 1");
        }
        VEC_PUSH(&rows->probabilities, lexer->number);
        blp_lexer_advance(lexer);
    } while (blp_lexer_accept(lexer, ","));
    return true;
}

/* In a table without columns, what was read as patterns is the probabilities. */
static bool take_patterns_as_probabilities(struct blp_parser *parser, struct rows *rows)
{
    for (size_t i = 0; i < rows->patterns.count; i++) {
        const struct blp_pattern *pattern = &rows->patterns.items[i];
        if (pattern->kind != BLP_MATCH_VALUE || pattern->value.kind != BLP_NUMBER ||
            pattern->value.number < 0 || pattern->value.number > 1) {
            return BLP_EXPECTED(&parser->lexer, "':' and probabilities from 0 to 1");
        }
        VEC_PUSH(&rows->probabilities, pattern->value.number);
    }
    rows->patterns.count = 0;
    return true;
}

static bool parse_row(struct blp_parser *parser, struct blp_table *table, struct rows *rows)
{
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_place place = lexer->place;
    bool good = parse_patterns(parser, rows) &&
                (table->rows == 0 && blp_lexer_at(lexer, "}")
                     ? take_patterns_as_probabilities(parser, rows)
                     : (blp_lexer_accept(lexer, ":") || BLP_EXPECTED(lexer, "',' or ':'")) &&
                           parse_probabilities(parser, rows));
    if (!good) {
        return false;
    }
    size_t columns = rows->patterns.count - table->rows * table->columns;
    size_t outcomes = rows->probabilities.count - table->rows * table->outcomes;
    if (outcomes == 1) {
        double *truth = &rows->probabilities.items[rows->probabilities.count - 1];
        double probability = *truth;
        *truth = 1 - probability;
        VEC_PUSH(&rows->probabilities, probability);
        table->abridged = true;
        outcomes = 2;
    }
    if (table->rows > 0 && (columns != table->columns || outcomes != table->outcomes)) {
        return BLP_FAIL_AT(parser->error, place,
                           "this row has a different number of %s from the first",
                           columns != table->columns ? "values" : "probabilities");
    }
    table->rows++;
    table->columns = columns;
    table->outcomes = outcomes;
    VEC_PUSH(&rows->lines, place.line);
    return true;
}

bool blp_parser_table(struct blp_parser *parser, struct blp_table *table)
{
    struct rows rows = {0};
    bool good = blp_lexer_accept(&parser->lexer, "{") ||
                BLP_EXPECTED(&parser->lexer, "',' or the '{' of a table");
    while (good && !blp_lexer_accept(&parser->lexer, "}")) {
        good = parse_row(parser, table, &rows);
    }
    table->patterns = ARENA_COPY_VEC(parser->arena, &rows.patterns);
    table->probabilities = ARENA_COPY_VEC(parser->arena, &rows.probabilities);
    table->lines = ARENA_COPY_VEC(parser->arena, &rows.lines);
    free(rows.patterns.items);
    free(rows.probabilities.items);
    free(rows.lines.items);
    return good;
}
