/* Formulas:  forall X, Y: friends(X, Y) and smokes(X) -> smokes(Y)
 * From the tightest: not, and, or, ->, <->. A quantifier reaches as far right as it can. */
#include "blp/text/parse.h"
#include "blp/text/parser.h"

enum { MOST_NODES = 500 };

struct reader {
    struct blp_parser parser;
    uint64_t bound;
    size_t nodes; /* bounds the depth too */
};

static const struct blp_formula *node(struct reader *reader, struct blp_formula formula)
{
    return arena_copy(reader->parser.arena, &formula, 1, sizeof formula);
}

static bool count_node(struct reader *reader)
{
    return ++reader->nodes <= MOST_NODES ||
           BLP_EXPECTED(&reader->parser.lexer, "a formula of at most 500 parts");
}

static bool accept_either(struct reader *reader, const char *one, const char *other)
{
    return blp_lexer_accept(&reader->parser.lexer, one) ||
           blp_lexer_accept(&reader->parser.lexer, other);
}

static const struct blp_formula *parse_level(struct reader *reader, enum blp_connective level);

static const struct blp_formula *parse_quantified(struct reader *reader, enum blp_connective kind)
{
    struct blp_lexer *lexer = &reader->parser.lexer;
    struct blp_term variable;
    if (!count_node(reader)) {
        return NULL;
    }
    if (lexer->kind != BLP_TOKEN_VARIABLE) {
        blp_lexer_complain(lexer, "a variable, which starts with a capital");
        return NULL;
    }
    if (!blp_parser_term(&reader->parser, &variable)) {
        return NULL;
    }
    uint64_t outer = reader->bound;
    reader->bound |= UINT64_C(1) << variable.variable;
    bool more = blp_lexer_accept(lexer, ",");
    if (!more) {
        accept_either(reader, ":", ".");
    }
    const struct blp_formula *body =
        more ? parse_quantified(reader, kind) : parse_level(reader, BLP_IFF);
    reader->bound = outer;
    return body != NULL
               ? node(reader, (struct blp_formula){kind, body, .variable = variable.variable})
               : NULL;
}

static const struct blp_formula *parse_atomic(struct reader *reader)
{
    struct blp_parser *parser = &reader->parser;
    struct blp_place place = parser->lexer.place;
    struct blp_formula formula = {.kind = parser->lexer.kind == BLP_TOKEN_VARIABLE ? BLP_SAME
                                                                                   : BLP_ATOM};
    struct blp_term *sides = arena_alloc(parser->arena, 2, sizeof *sides);
    bool unequal = false;
    bool good = formula.kind == BLP_ATOM
                    ? blp_parser_atom(parser, &formula.atom)
                    : blp_parser_term(parser, &sides[0]) &&
                          ((unequal = blp_lexer_accept(&parser->lexer, "!=")) ||
                           blp_lexer_expect(&parser->lexer, "=")) &&
                          blp_parser_term(parser, &sides[1]);
    formula.atom =
        formula.kind == BLP_ATOM ? formula.atom : (struct blp_atom){.args = sides, .arity = 2};
    uint64_t free_variables =
        good ? blp_terms_variables(formula.atom.args, formula.atom.arity) & ~reader->bound : 0;
    if (!good ||
        (free_variables != 0 &&
         !BLP_FAIL_AT(parser->error, place, "the formula is not closed: no quantifier binds %s",
                      parser->variables[__builtin_ctzll(free_variables)]))) {
        return NULL;
    }
    return node(reader,
                unequal ? (struct blp_formula){BLP_NOT, .left = node(reader, formula)} : formula);
}

static const struct blp_formula *parse_unary(struct reader *reader)
{
    struct blp_lexer *lexer = &reader->parser.lexer;
    if (!count_node(reader)) {
        return NULL;
    }
    if (accept_either(reader, "not", "~")) {
        const struct blp_formula *operand = parse_unary(reader);
        return operand != NULL ? node(reader, (struct blp_formula){BLP_NOT, .left = operand})
                               : NULL;
    }
    bool universal = blp_lexer_accept(lexer, "forall");
    if (universal || blp_lexer_accept(lexer, "exists")) {
        return parse_quantified(reader, universal ? BLP_FORALL : BLP_EXISTS);
    }
    if (!blp_lexer_accept(lexer, "(")) {
        return parse_atomic(reader);
    }
    const struct blp_formula *inner = parse_level(reader, BLP_IFF);
    return inner != NULL && blp_lexer_expect(lexer, ")") ? inner : NULL;
}

static const struct blp_formula *parse_level(struct reader *reader, enum blp_connective level)
{
    static const char *const spellings[][2] = {
        {"<->", "iff"}, {"->", "implies"}, {"or", "|"}, {"and", "&"}};
    const struct blp_formula *left =
        level == BLP_AND ? parse_unary(reader) : parse_level(reader, level + 1);
    if (left == NULL || !accept_either(reader, spellings[level][0], spellings[level][1])) {
        return left;
    }
    const struct blp_formula *right = parse_level(reader, level);
    return right != NULL ? node(reader, (struct blp_formula){level, left, .right = right}) : NULL;
}

const struct blp_formula *blp_parse_formula(const char *text, struct arena *arena,
                                            struct error *error)
{
    struct reader reader = {.parser = {.arena = arena, .error = error}};
    blp_lexer_open_formula(&reader.parser.lexer, text, error);
    const struct blp_formula *formula = parse_level(&reader, BLP_IFF);
    if (formula != NULL && reader.parser.lexer.kind != BLP_TOKEN_END) {
        blp_lexer_complain(&reader.parser.lexer, "and, or, ->, <-> or the end");
        formula = NULL;
    }
    blp_lexer_close(&reader.parser.lexer);
    return formula;
}
