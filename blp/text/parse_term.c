/* Terms and atoms. */
#include "blp/text/parser.h"

#include "base/number.h"

static bool at_symbol(const struct blp_lexer *lexer)
{
    return lexer->kind == BLP_TOKEN_NAME || lexer->kind == BLP_TOKEN_QUOTED;
}

bool blp_parser_name(struct blp_parser *parser, struct blp_term *name)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (!at_symbol(lexer)) {
        return BLP_EXPECTED(lexer, "a name (quote one that starts with a capital)");
    }
    *name = blp_symbol(arena_text(parser->arena, lexer->text.data, lexer->text.length));
    blp_lexer_advance(lexer);
    return true;
}

bool blp_parser_number(struct blp_parser *parser, double *number)
{
    if (parser->lexer.kind != BLP_TOKEN_NUMBER) {
        return BLP_EXPECTED(&parser->lexer, "a number");
    }
    *number = parser->lexer.number;
    blp_lexer_advance(&parser->lexer);
    return true;
}

bool blp_parser_constant(struct blp_parser *parser, struct blp_term *term)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (at_symbol(lexer)) {
        return blp_parser_name(parser, term);
    }
    if (lexer->kind != BLP_TOKEN_NUMBER) {
        return BLP_EXPECTED(lexer, lexer->kind == BLP_TOKEN_VARIABLE
                                       ? "a constant (quote a name that starts with a capital)"
                                       : "a name or a number");
    }
    const struct buffer *digits = &lexer->text;
    *term = parser->ground && number_is_too_long(digits->data, digits->length)
                ? blp_symbol(arena_text(parser->arena, digits->data, digits->length))
                : blp_number(lexer->number);
    blp_lexer_advance(lexer);
    return true;
}

bool blp_parser_term(struct blp_parser *parser, struct blp_term *term)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (lexer->kind != BLP_TOKEN_VARIABLE || parser->ground) {
        return blp_parser_constant(parser, term);
    }
    size_t at = blp_lexer_at(lexer, "_") ? parser->variable_count : 0; /* each _ is a new one */
    while (at < parser->variable_count && !blp_lexer_at(lexer, parser->variables[at])) {
        at++;
    }
    if (blp_lexer_at(lexer, "_") && parser->nesting > 0 &&
        at < BLP_MAX_VARIABLES + (size_t)(parser->spare != 0)) {
        at = parser->spare != 0 ? (size_t)__builtin_ctzll(parser->spare) : at;
        parser->spare &= parser->spare - 1;
        parser->local |= UINT64_C(1) << at;
    }
    if (at == BLP_MAX_VARIABLES) {
        return BLP_FAIL_AT(parser->error, lexer->place, "a clause may have at most %d variables",
                           BLP_MAX_VARIABLES);
    }
    if (at == parser->variable_count) {
        parser->variables[parser->variable_count++] =
            arena_text(parser->arena, lexer->text.data, lexer->text.length);
    }
    *term = blp_variable(at);
    blp_lexer_advance(lexer);
    return true;
}

bool blp_parser_terms(struct blp_parser *parser, const struct blp_term **terms, size_t *count)
{
    struct blp_term list[BLP_MAX_ARITY];
    *count = 0;
    do {
        if (*count == BLP_MAX_ARITY) {
            return BLP_FAIL_AT(parser->error, parser->lexer.place,
                               "there may be at most %d arguments", BLP_MAX_ARITY);
        }
        if (!blp_parser_term(parser, &list[(*count)++])) {
            return false;
        }
    } while (blp_lexer_accept(&parser->lexer, ","));
    *terms = arena_copy(parser->arena, list, *count, sizeof *list);
    return true;
}

bool blp_parser_arguments(struct blp_parser *parser, struct blp_atom *atom)
{
    struct blp_lexer *lexer = &parser->lexer;
    *atom = (struct blp_atom){.name = atom->name};
    return !blp_lexer_accept(lexer, "(") ||
           (blp_parser_terms(parser, &atom->args, &atom->arity) &&
            (blp_lexer_accept(lexer, ")") || BLP_EXPECTED(lexer, "',' or ')'")));
}

bool blp_parser_atom(struct blp_parser *parser, struct blp_atom *atom)
{
    return blp_parser_name(parser, &atom->name) && blp_parser_arguments(parser, atom);
}
