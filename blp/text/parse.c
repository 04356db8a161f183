#include "blp/text/parse.h"

#include "base/text.h"
#include "blp/text/parser.h"

static struct blp_predicate *declare(struct blp_parser *parser, struct blp_program *program,
                                     struct blp_atom atom, enum blp_predicate_kind kind,
                                     struct blp_place place)
{
    static const char *const roles[] = {"defined by rules", "an input", "Bayesian"};
    struct blp_predicate *predicate = blp_program_declare(program, atom.name, atom.arity, kind);
    predicate->place = predicate->place.line == 0 ? place : predicate->place;
    bool good =
        predicate->kind == kind ||
        BLP_FAIL_AT(parser->error, place, "%s/%zu is %s here, but %s on line %zu", atom.name.text,
                    atom.arity, roles[kind], roles[predicate->kind], predicate->place.line);
    return good ? predicate : NULL;
}

/* name/arity */
static bool parse_signature(struct blp_parser *parser, struct blp_atom *atom)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (!blp_parser_name(parser, &atom->name) || !blp_lexer_expect(lexer, "/")) {
        return false;
    }
    if (lexer->kind != BLP_TOKEN_NUMBER || lexer->number < 0 || lexer->number > BLP_MAX_ARITY ||
        lexer->number != floor(lexer->number)) {
        return BLP_EXPECTED(lexer, "the number of arguments");
    }
    atom->arity = (size_t)lexer->number;
    blp_lexer_advance(lexer);
    return true;
}

static struct blp_predicate *parse_predicate(struct blp_parser *parser, struct blp_program *program,
                                             enum blp_predicate_kind kind)
{
    struct blp_place place = parser->lexer.place;
    struct blp_atom atom = {0};
    return parse_signature(parser, &atom) ? declare(parser, program, atom, kind, place) : NULL;
}

static bool parse_dynamic(struct blp_parser *parser, struct blp_program *program)
{
    bool good = true;
    do {
        struct blp_atom atom = {0};
        good = parse_signature(parser, &atom);
        VEC_PUSH(&program->dynamic, atom);
    } while (good && blp_lexer_accept(&parser->lexer, ","));
    return good;
}

static bool parse_domain(struct blp_parser *parser, struct blp_predicate *predicate)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (predicate->domain != NULL) {
        return BLP_FAIL_AT(parser->error, lexer->place, "%s already has a domain",
                           predicate->name.text);
    }
    struct blp_term values[BLP_MAX_OUTCOMES];
    struct blp_predicate so_far = {.domain = values};
    bool good = blp_lexer_expect(lexer, "=") && blp_lexer_expect(lexer, "{");
    while (good && (so_far.outcomes == 0 || blp_lexer_accept(lexer, ","))) {
        struct blp_place place = lexer->place;
        if (so_far.outcomes == BLP_MAX_OUTCOMES) {
            return BLP_FAIL_AT(parser->error, place, "a domain may have at most %d values",
                               BLP_MAX_OUTCOMES);
        }
        good = blp_parser_constant(parser, &values[so_far.outcomes]) &&
               (blp_outcome_of(&so_far, values[so_far.outcomes]) == SIZE_MAX ||
                BLP_FAIL_AT(parser->error, place, "this value is in the domain twice"));
        so_far.outcomes++;
    }
    predicate->domain = arena_copy(parser->arena, values, so_far.outcomes, sizeof *values);
    predicate->outcomes = so_far.outcomes;
    return good && (blp_lexer_accept(lexer, "}") || BLP_EXPECTED(lexer, "',' or '}'"));
}

static bool parse_directive(struct blp_parser *parser, struct blp_program *program,
                            const char *word)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (strcmp(word, "threshold") == 0) {
        return (lexer->number >= 0 && lexer->number <= 1
                    ? blp_parser_number(parser, &program->threshold)
                    : BLP_EXPECTED(lexer, "a probability"));
    }
    if (strcmp(word, "dynamic") == 0) {
        return parse_dynamic(parser, program);
    }
    bool input = strcmp(word, "input") == 0;
    struct blp_predicate *predicate = NULL;
    do {
        predicate = parse_predicate(parser, program, input ? BLP_INPUT : BLP_BAYESIAN);
    } while (predicate != NULL && input && blp_lexer_accept(lexer, ","));
    if (predicate == NULL || input) {
        return predicate != NULL;
    }
    if (strcmp(word, "target") == 0) {
        program->target = predicate->name;
        program->target_arity = predicate->arity;
        return true;
    }
    if (strcmp(word, "domain") == 0) {
        return parse_domain(parser, predicate);
    }
    int rule = text_find(BLP_RULE_NAMES, lexer->text.data);
    if (rule <= BLP_UNCOMBINED) {
        return BLP_EXPECTED(lexer, "log_odds, noisy_or, max or average");
    }
    predicate->rule = (enum blp_combining_rule)rule;
    blp_lexer_advance(lexer);
    return true;
}

static bool parse_value(struct blp_parser *parser, struct blp_fact *fact)
{
    fact->value = blp_boolean(true);
    return !blp_lexer_accept(&parser->lexer, "=") || blp_parser_constant(parser, &fact->value);
}

static bool finish_fact(struct blp_parser *parser, struct blp_program *program,
                        const struct blp_clause *clause)
{
    struct blp_fact fact = {.atom = clause->head};
    if (!blp_lexer_at(&parser->lexer, ".") && !blp_lexer_at(&parser->lexer, "=")) {
        return BLP_EXPECTED(&parser->lexer, "'.', '=', ':-', '|' or '{'");
    }
    if (parser->variable_count > 0) {
        return BLP_FAIL_AT(parser->error, clause->place,
                           "a fact cannot have the variable %s; quote it if it is a name",
                           parser->variables[0]);
    }
    if (!parse_value(parser, &fact)) {
        return false;
    }
    struct blp_term earlier = blp_facts_value(&program->facts, &fact.atom);
    blp_facts_assert(&program->facts, &fact);
    return earlier.kind == BLP_UNKNOWN || blp_term_equal(earlier, fact.value) ||
           BLP_FAIL_AT(parser->error, clause->place,
                       "an earlier fact gives this atom another value");
}

/* Whatever starts with an atom, whose name has been read. */
static bool parse_clause(struct blp_parser *parser, struct blp_program *program,
                         struct blp_clause clause)
{
    struct blp_lexer *lexer = &parser->lexer;
    if (!blp_parser_arguments(parser, &clause.head)) {
        return false;
    }
    clause.bayesian = blp_lexer_at(lexer, "|") || blp_lexer_at(lexer, "{");
    bool has_body = blp_lexer_accept(lexer, "|") || blp_lexer_accept(lexer, ":-");
    if (!has_body && !clause.bayesian) {
        return finish_fact(parser, program, &clause);
    }
    if ((has_body && !blp_parser_body(parser, &clause.body)) ||
        (clause.bayesian && !blp_parser_table(parser, &clause.table)) ||
        !declare(parser, program, clause.head, clause.bayesian ? BLP_BAYESIAN : BLP_LOGICAL,
                 clause.place)) {
        return false;
    }
    clause.variable_count = parser->variable_count;
    clause.variables =
        arena_copy(parser->arena, parser->variables, parser->variable_count, sizeof(char *));
    VEC_PUSH(&program->clauses, clause);
    return true;
}

static bool parse_statement(struct blp_parser *parser, struct blp_program *program)
{
    static const char *const directives[] = {"target", "threshold", "input",  "combine",
                                             "domain", "dynamic",   "pinned", NULL};
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_clause clause = {.place = lexer->place};
    parser->variable_count = 0;
    parser->spare = 0;
    if (!blp_parser_name(parser, &clause.head.name)) {
        return false;
    }
    /* A directive's word is an ordinary name when punctuation follows it. */
    const char *word = clause.head.name.text;
    bool directive = lexer->kind != BLP_TOKEN_MARK && text_find(directives, word) >= 0;
    clause.pinned = directive && strcmp(word, "pinned") == 0;
    if (clause.pinned && !blp_parser_name(parser, &clause.head.name)) {
        return false;
    }
    return (directive && !clause.pinned ? parse_directive(parser, program, word)
                                        : parse_clause(parser, program, clause)) &&
           blp_lexer_expect(lexer, ".");
}

struct blp_program *blp_parse_program(const char *text, struct error *error)
{
    struct blp_program *program = blp_program_new();
    struct blp_parser parser = {.arena = &program->arena, .error = error};
    blp_lexer_open(&parser.lexer, text, error);
    bool good = true;
    while (good && parser.lexer.kind != BLP_TOKEN_END) {
        good = parse_statement(&parser, program);
    }
    blp_lexer_close(&parser.lexer);
    if (!good || !blp_program_finish(program, error)) {
        blp_program_free(program);
        return NULL;
    }
    return program;
}

static bool parse_alone(const char *text, struct arena *arena, struct blp_fact *fact, bool valued,
                        struct error *error)
{
    struct blp_parser parser = {.arena = arena, .error = error, .ground = true};
    struct blp_lexer *lexer = &parser.lexer;
    blp_lexer_open(lexer, text, error);
    bool good = blp_parser_atom(&parser, &fact->atom) && (!valued || parse_value(&parser, fact));
    if (good) {
        blp_lexer_accept(lexer, ".");
        good = lexer->kind == BLP_TOKEN_END || BLP_EXPECTED(lexer, "nothing more");
    }
    blp_lexer_close(lexer);
    return good;
}

bool blp_parse_fact(const char *text, struct arena *arena, struct blp_fact *fact,
                    struct error *error)
{
    return parse_alone(text, arena, fact, true, error);
}

bool blp_parse_atom(const char *text, struct arena *arena, struct blp_atom *atom,
                    struct error *error)
{
    struct blp_fact fact = {0};
    bool good = parse_alone(text, arena, &fact, false, error);
    *atom = fact.atom;
    return good;
}

bool blp_parse_facts(const char *text, struct arena *arena, blp_fact_list *facts,
                     struct error *error)
{
    struct blp_parser parser = {.arena = arena, .error = error, .ground = true};
    struct blp_lexer *lexer = &parser.lexer;
    blp_lexer_open(lexer, text, error);
    bool good = true;
    while (good && lexer->kind != BLP_TOKEN_END) {
        struct blp_fact fact = {0};
        good = blp_parser_atom(&parser, &fact.atom) && parse_value(&parser, &fact) &&
               (blp_lexer_accept(lexer, ".") || BLP_EXPECTED(lexer, "the '.' that ends a fact"));
        VEC_PUSH(facts, fact);
    }
    blp_lexer_close(lexer);
    return good;
}
