/* Tables: rows of patterns and probabilities. */
#include "blp/parser.h"

struct rows {
    VEC(struct blp_pattern) patterns;
    VEC(double) probabilities;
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
    return blp_lexer_accept(lexer, "?") || blp_parser_constant(parser, &pattern->value);
}

static bool parse_row(struct blp_parser *parser, size_t columns, struct rows *rows)
{
    struct blp_lexer *lexer = &parser->lexer;
    for (size_t column = 0; column < columns; column++) {
        struct blp_pattern pattern;
        if (!parse_pattern(parser, &pattern) ||
            !blp_lexer_expect(lexer, column + 1 < columns ? "," : ":")) {
            return false;
        }
        VEC_PUSH(&rows->patterns, pattern);
    }
    if (lexer->kind != BLP_TOKEN_NUMBER || lexer->number < 0 || lexer->number > 1) {
        return BLP_EXPECTED(lexer, "a probability from 0 to 1");
    }
    VEC_PUSH(&rows->probabilities, 1 - lexer->number);
    VEC_PUSH(&rows->probabilities, lexer->number);
    blp_lexer_advance(lexer);
    return true;
}

bool blp_parser_table(struct blp_parser *parser, struct blp_table *table)
{
    struct rows rows = {0};
    bool good = blp_lexer_expect(&parser->lexer, "{");
    while (good && !blp_lexer_accept(&parser->lexer, "}")) {
        good = parse_row(parser, table->columns, &rows);
        table->rows++;
    }
    table->outcomes = 2;
    table->patterns = ARENA_COPY_VEC(parser->arena, &rows.patterns);
    table->probabilities = ARENA_COPY_VEC(parser->arena, &rows.probabilities);
    free(rows.patterns.items);
    free(rows.probabilities.items);
    return good;
}
