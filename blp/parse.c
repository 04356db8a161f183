#include "blp/parse.h"

#include "base/text.h"
#include "blp/parser.h"

/* name/arity */
static bool parse_predicate(struct blp_parser *parser, struct blp_program *program,
                            enum blp_predicate_kind kind, struct blp_predicate **predicate)
{
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_term name;
    if (!blp_parser_name(parser, &name) || !blp_lexer_expect(lexer, "/")) {
        return false;
    }
    if (lexer->kind != BLP_TOKEN_NUMBER || lexer->number < 0 || lexer->number > BLP_MAX_ARITY ||
        lexer->number != floor(lexer->number)) {
        return BLP_EXPECTED(lexer, "the number of arguments");
    }
    *predicate = blp_program_declare(program, name, (size_t)lexer->number, kind);
    blp_lexer_advance(lexer);
    return true;
}

static bool parse_directive(struct blp_parser *parser, struct blp_program *program,
                            const char *word)
{
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_predicate *predicate = NULL;
    if (strcmp(word, "threshold") == 0) {
        return blp_parser_number(parser, &program->threshold);
    }
    if (strcmp(word, "input") == 0) {
        bool good = true;
        do {
            good = parse_predicate(parser, program, BLP_INPUT, &predicate);
        } while (good && blp_lexer_accept(lexer, ","));
        return good;
    }
    if (!parse_predicate(parser, program, BLP_BAYESIAN, &predicate)) {
        return false;
    }
    if (strcmp(word, "target") == 0) {
        program->target = predicate->name;
        return true;
    }
    int rule = text_find(BLP_RULE_NAMES, lexer->text.data);
    if (rule < 0) {
        return BLP_EXPECTED(lexer, "a combining rule");
    }
    predicate->rule = (enum blp_combining_rule)rule;
    blp_lexer_advance(lexer);
    return true;
}

static bool parse_clause(struct blp_parser *parser, struct blp_program *program,
                         struct blp_clause clause)
{
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_atom body[BLP_MAX_COLUMNS];
    if (!blp_parser_arguments(parser, &clause.head)) {
        return false;
    }
    for (const char *mark = "|"; blp_lexer_accept(lexer, mark); mark = ",") {
        if (clause.body_count == BLP_MAX_COLUMNS) {
            return BLP_FAIL_AT(parser->error, lexer->place, "a body may have at most %d atoms",
                               BLP_MAX_COLUMNS);
        }
        if (!blp_parser_atom(parser, &body[clause.body_count++])) {
            return false;
        }
    }
    clause.body = arena_copy(parser->arena, body, clause.body_count, sizeof *body);
    clause.variable_count = parser->variable_count;
    clause.variables =
        arena_copy(parser->arena, parser->variables, parser->variable_count, sizeof(char *));
    clause.table.columns = clause.body_count;
    if (!blp_parser_table(parser, &clause.table)) {
        return false;
    }
    blp_program_declare(program, clause.head.name, clause.head.arity, BLP_BAYESIAN);
    VEC_PUSH(&program->clauses, clause);
    return true;
}

static bool parse_statement(struct blp_parser *parser, struct blp_program *program)
{
    static const char *const directives[] = {"target", "threshold", "input", "combine", NULL};
    struct blp_lexer *lexer = &parser->lexer;
    struct blp_clause clause = {.place = lexer->place};
    parser->variable_count = 0;
    if (!blp_parser_name(parser, &clause.head.name)) {
        return false;
    }
    /* A directive's word is an ordinary name when punctuation follows it. */
    const char *word = clause.head.name.text;
    bool directive = lexer->kind != BLP_TOKEN_MARK && text_find(directives, word) >= 0;
    return (directive ? parse_directive(parser, program, word)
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

bool blp_parse_fact(const char *text, struct arena *arena, struct blp_fact *fact,
                    struct error *error)
{
    struct blp_parser parser = {.arena = arena, .error = error, .ground = true};
    struct blp_lexer *lexer = &parser.lexer;
    blp_lexer_open(lexer, text, error);
    fact->value = blp_boolean(true);
    bool good = blp_parser_atom(&parser, &fact->atom) &&
                (!blp_lexer_accept(lexer, "=") || blp_parser_constant(&parser, &fact->value));
    if (good) {
        blp_lexer_accept(lexer, ".");
        good = lexer->kind == BLP_TOKEN_END || BLP_EXPECTED(lexer, "the end of the fact");
    }
    blp_lexer_close(lexer);
    return good;
}
