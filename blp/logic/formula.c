#include "blp/logic/formula.h"

#include "blp/text/parser.h"

enum connective { IFF, IMPLIES, OR, AND, NOT, FORALL, EXISTS, ATOM, EQUAL };
enum { MOST_NODES = 500 };

struct blp_formula {
    enum connective kind;
    const struct blp_formula *left, *right;
    struct blp_atom atom; /* for EQUAL, the two sides */
    size_t variable;
};

struct reader {
    struct blp_parser parser;
    uint64_t bound;
    size_t nodes; /* bounds the depth too */
};

static const struct blp_formula *node(struct reader *reader, struct blp_formula formula)
{
    return arena_copy(reader->parser.arena, &formula, 1, sizeof formula);
}

static bool accept_either(struct reader *reader, const char *one, const char *other)
{
    return blp_lexer_accept(&reader->parser.lexer, one) ||
           blp_lexer_accept(&reader->parser.lexer, other);
}

static const struct blp_formula *parse_level(struct reader *reader, enum connective level);

static const struct blp_formula *parse_quantified(struct reader *reader, enum connective kind)
{
    struct blp_lexer *lexer = &reader->parser.lexer;
    struct blp_term variable;
    if (lexer->kind != BLP_TOKEN_VARIABLE || ++reader->nodes > MOST_NODES) {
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
        more ? parse_quantified(reader, kind) : parse_level(reader, IFF);
    reader->bound = outer;
    return body != NULL
               ? node(reader, (struct blp_formula){kind, body, .variable = variable.variable})
               : NULL;
}

static const struct blp_formula *parse_atomic(struct reader *reader)
{
    struct blp_parser *parser = &reader->parser;
    struct blp_place place = parser->lexer.place;
    struct blp_formula formula = {.kind = parser->lexer.kind == BLP_TOKEN_VARIABLE ? EQUAL : ATOM};
    struct blp_term *sides = arena_alloc(parser->arena, 2, sizeof *sides);
    bool unequal = false;
    bool good = formula.kind == ATOM ? blp_parser_atom(parser, &formula.atom)
                                     : blp_parser_term(parser, &sides[0]) &&
                                           ((unequal = blp_lexer_accept(&parser->lexer, "!=")) ||
                                            blp_lexer_expect(&parser->lexer, "=")) &&
                                           blp_parser_term(parser, &sides[1]);
    formula.atom =
        formula.kind == ATOM ? formula.atom : (struct blp_atom){.args = sides, .arity = 2};
    uint64_t free_variables =
        good ? blp_terms_variables(formula.atom.args, formula.atom.arity) & ~reader->bound : 0;
    if (!good ||
        (free_variables != 0 &&
         !BLP_FAIL_AT(parser->error, place, "the formula is not closed: no quantifier binds %s",
                      parser->variables[__builtin_ctzll(free_variables)]))) {
        return NULL;
    }
    return node(reader,
                unequal ? (struct blp_formula){NOT, .left = node(reader, formula)} : formula);
}

static const struct blp_formula *parse_unary(struct reader *reader)
{
    struct blp_lexer *lexer = &reader->parser.lexer;
    if (++reader->nodes > MOST_NODES) {
        blp_lexer_complain(lexer, "a formula of at most 500 parts");
        return NULL;
    }
    if (accept_either(reader, "not", "~")) {
        const struct blp_formula *operand = parse_unary(reader);
        return operand != NULL ? node(reader, (struct blp_formula){NOT, .left = operand}) : NULL;
    }
    bool universal = blp_lexer_accept(lexer, "forall");
    if (universal || blp_lexer_accept(lexer, "exists")) {
        return parse_quantified(reader, universal ? FORALL : EXISTS);
    }
    if (!blp_lexer_accept(lexer, "(")) {
        return parse_atomic(reader);
    }
    const struct blp_formula *inner = parse_level(reader, IFF);
    return inner != NULL && blp_lexer_expect(lexer, ")") ? inner : NULL;
}

static const struct blp_formula *parse_level(struct reader *reader, enum connective level)
{
    static const char *const spellings[][2] = {
        {"<->", "iff"}, {"->", "implies"}, {"or", "|"}, {"and", "&"}};
    const struct blp_formula *left =
        level == AND ? parse_unary(reader) : parse_level(reader, level + 1);
    if (left == NULL || !accept_either(reader, spellings[level][0], spellings[level][1])) {
        return left;
    }
    const struct blp_formula *right = parse_level(reader, level);
    return right != NULL ? node(reader, (struct blp_formula){level, left, .right = right}) : NULL;
}

static void spell_out(const char *text, struct buffer *out)
{
    static const char *const signs[][2] = {{"∀", " forall "}, {"∃", " exists "}, {"¬", " not "},
                                           {"∧", " and "},    {"∨", " or "},     {"→", " -> "},
                                           {"↔", " <-> "},    {"≠", " != "}};
    while (*text != '\0') {
        size_t i = 0;
        while (i < COUNT_OF(signs) && strncmp(text, signs[i][0], strlen(signs[i][0])) != 0) {
            i++;
        }
        buffer_puts(out, i < COUNT_OF(signs) ? signs[i][1] : (char[]){*text, '\0'});
        text += i < COUNT_OF(signs) ? strlen(signs[i][0]) : 1;
    }
}

const struct blp_formula *blp_parse_formula(const char *text, struct arena *arena,
                                            struct error *error)
{
    struct buffer plain = {0};
    struct reader reader = {.parser = {.arena = arena, .error = error}};
    spell_out(text, &plain);
    blp_lexer_open(&reader.parser.lexer, buffer_text(&plain), error);
    const struct blp_formula *formula = parse_level(&reader, IFF);
    if (formula != NULL && reader.parser.lexer.kind != BLP_TOKEN_END) {
        blp_lexer_complain(&reader.parser.lexer, "and, or, ->, <-> or the end");
        formula = NULL;
    }
    blp_lexer_close(&reader.parser.lexer);
    buffer_free(&plain);
    return formula;
}

struct setting {
    const struct blp_facts *facts;
    const struct blp_term *fragment;
    size_t width;
    struct blp_term bindings[BLP_MAX_VARIABLES];
};

static bool atom_holds(const struct blp_formula *formula, const struct setting *setting)
{
    struct blp_term args[BLP_MAX_ARITY] = {0};
    struct blp_atom atom = blp_atom_resolve(&formula->atom, setting->bindings, args);
    if (formula->kind == EQUAL) {
        return blp_term_equal(args[0], args[1]);
    }
    for (size_t i = 0; i < atom.arity; i++) {
        bool inside = formula->atom.args[i].kind == BLP_VARIABLE;
        for (size_t j = 0; !inside && j < setting->width; j++) {
            inside = blp_term_equal(args[i], setting->fragment[j]);
        }
        if (!inside) {
            return false;
        }
    }
    return blp_compare(blp_facts_value(setting->facts, &atom), BLP_BARE, (struct blp_term){0});
}

static bool holds(const struct blp_formula *formula, struct setting *setting)
{
    if (formula->kind >= ATOM) {
        return atom_holds(formula, setting);
    }
    if (formula->kind >= FORALL) {
        struct blp_term outer = setting->bindings[formula->variable];
        bool result = formula->kind == FORALL;
        for (size_t i = 0; i < setting->width && result == (formula->kind == FORALL); i++) {
            setting->bindings[formula->variable] = setting->fragment[i];
            result = holds(formula->left, setting);
        }
        setting->bindings[formula->variable] = outer;
        return result;
    }
    bool left = holds(formula->left, setting);
    switch (formula->kind) {
    case NOT:
        return !left;
    case AND:
        return left && holds(formula->right, setting);
    case IFF:
        return left == holds(formula->right, setting);
    default:
        return left == (formula->kind == OR) || holds(formula->right, setting);
    }
}

bool blp_formula_holds(const struct blp_formula *formula, const struct blp_facts *facts,
                       const struct blp_term *fragment, size_t width)
{
    return holds(formula, &(struct setting){facts, fragment, .width = width});
}

double blp_formula_cost(const struct blp_formula *formula, size_t width)
{
    if (formula == NULL || formula->kind >= ATOM) {
        return formula != NULL;
    }
    return (formula->kind >= FORALL ? (double)width : 1) *
           (blp_formula_cost(formula->left, width) + blp_formula_cost(formula->right, width));
}
