/* Bodies: literals, comparisons and aggregates. */
#include "base/text.h"
#include "blp/text/parser.h"

enum { DEEPEST_AGGREGATE = 4 };

static bool parse_aggregate(struct blp_parser *parser, struct blp_aggregate *aggregate)
{
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_place place = lexer->place;
    if (++parser->nesting > DEEPEST_AGGREGATE) {
        return BLP_FAIL_AT(parser->error, place, "aggregates may be nested at most %d deep",
                           DEEPEST_AGGREGATE);
    }
    bool good = blp_lexer_expect(lexer, "{") &&
                blp_parser_terms(parser, &aggregate->tuple, &aggregate->width) &&
                blp_lexer_expect(lexer, ":") && blp_parser_body(parser, &aggregate->body) &&
                (blp_lexer_accept(lexer, "}") || BLP_EXPECTED(lexer, "',' or '}'"));
    if (--parser->nesting == 0) {
        parser->spare |= parser->local;
        parser->local = 0;
    }
    return good && (aggregate->width == 1 || aggregate->kind == BLP_COUNT ||
                    BLP_FAIL_AT(parser->error, place, "only count takes several variables"));
}

/* An atom, a term or an aggregate. A name by itself is read as an atom. */
static bool parse_subject(struct blp_parser *parser, struct blp_literal *literal)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (lexer->kind == BLP_TOKEN_VARIABLE || lexer->kind == BLP_TOKEN_NUMBER) {
        literal->subject = BLP_OF_TERM;
        return blp_parser_term(parser, &literal->term);
    }
    if (lexer->kind != BLP_TOKEN_NAME && lexer->kind != BLP_TOKEN_QUOTED) {
        return BLP_EXPECTED(lexer, "an atom, a comparison or an aggregate");
    }
    int kind =
        lexer->kind == BLP_TOKEN_NAME ? text_find(BLP_AGGREGATE_NAMES, lexer->text.data) : -1;
    struct blp_term name;
    blp_parser_name(parser, &name);
    if (kind >= 0 && blp_lexer_at(lexer, "{")) {
        literal->subject = BLP_OF_AGGREGATE;
        literal->aggregate = (struct blp_aggregate){.kind = (enum blp_aggregate_kind)kind};
        return parse_aggregate(parser, &literal->aggregate);
    }
    literal->subject = BLP_OF_ATOM;
    literal->atom.name = name;
    return blp_parser_arguments(parser, &literal->atom);
}

static bool as_term(const struct blp_literal *side, struct blp_term *term)
{
    *term = side->subject == BLP_OF_TERM ? side->term : side->atom.name;
    return side->subject == BLP_OF_TERM || (side->subject == BLP_OF_ATOM && side->atom.arity == 0);
}

/* Keeps a plain term on the right, mirroring the comparison if need be. */
static bool join_sides(struct blp_parser *parser, struct blp_literal *literal,
                       struct blp_literal *other)
{
    static const enum blp_comparison mirrored[] = {
        BLP_BARE, BLP_EQUAL, BLP_UNEQUAL, BLP_GREATER, BLP_AT_LEAST, BLP_LESS, BLP_AT_MOST};
    if (as_term(other, &literal->right)) {
        if (literal->subject == BLP_OF_TERM && literal->comparison == BLP_EQUAL &&
            literal->right.kind != BLP_VARIABLE && literal->term.kind == BLP_VARIABLE) {
            struct blp_term variable = literal->term; /* X = a binds X */
            literal->term = literal->right;
            literal->right = variable;
        }
        return true;
    }
    if (!as_term(literal, &other->right)) {
        return BLP_FAIL_AT(parser->error, literal->place,
                           "one side of a comparison must be a variable or a constant; write "
                           "f(X) = A, g(X) < A");
    }
    other->comparison = mirrored[literal->comparison];
    other->negated = literal->negated;
    other->place = literal->place;
    *literal = *other;
    return true;
}

static bool parse_literal(struct blp_parser *parser, struct blp_literal *literal)
{
    struct blp_lexer *lexer = &parser->lexer;
    *literal = (struct blp_literal){.place = lexer->place};
    literal->negated = blp_lexer_accept(lexer, "not");
    if (!parse_subject(parser, literal)) {
        return false;
    }
    int comparison =
        lexer->kind == BLP_TOKEN_MARK ? text_find(BLP_COMPARISON_NAMES, lexer->text.data) : -1;
    if (comparison < 0) {
        return literal->subject != BLP_OF_TERM ||
               BLP_EXPECTED(lexer, "a comparison such as '=' or '>'");
    }
    literal->comparison = (enum blp_comparison)comparison;
    blp_lexer_advance(lexer);
    struct blp_literal other = {0};
    return parse_subject(parser, &other) && join_sides(parser, literal, &other);
}

bool blp_parser_body(struct blp_parser *parser, struct blp_body *body)
{
    VEC(struct blp_literal) literals = {0};
    bool good = true;
    do {
        struct blp_literal literal;
        good = parse_literal(parser, &literal) &&
               (literals.count < BLP_MAX_LITERALS ||
                BLP_FAIL_AT(parser->error, literal.place, "a body may have at most %d literals",
                            BLP_MAX_LITERALS));
        VEC_PUSH(&literals, literal);
    } while (good && blp_lexer_accept(&parser->lexer, ","));
    *body = (struct blp_body){ARENA_COPY_VEC(parser->arena, &literals), literals.count};
    free(literals.items);
    return good;
}
