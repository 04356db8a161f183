/* The Bayesian Interchange Format. Its words may hold almost any character, as in <5 or Asy/Patch,
 * so it has a scanner of its own. */
#include "base/number.h"
#include "base/text.h"
#include "blp/text/parse.h"
#include "blp/text/parser.h"

static const char MARKS[] = "{}()[],;|";

struct bif {
    struct blp_lexer lexer; /* holds the token, so that messages read as they do for programs */
    struct blp_program *program;
    struct error *error;
};

static void skip_bytes(struct blp_lexer *lexer, size_t count)
{
    for (; count > 0; count--, lexer->next++) {
        bool newline = lexer->next[0] == '\n' || (lexer->next[0] == '\r' && lexer->next[1] != '\n');
        lexer->next_place.line += newline;
        lexer->next_place.column =
            newline ? 1 : lexer->next_place.column + text_characters(lexer->next, 1);
    }
}

static size_t blank_bytes(const char *text)
{
    if (strncmp(text, "/*", 2) == 0) {
        const char *end = strstr(text + 2, "*/");
        return end != NULL ? (size_t)(end - text) + 2 : strlen(text);
    }
    return strncmp(text, "//", 2) == 0 ? strcspn(text, "\r\n") : strspn(text, " \t\r\n,");
}

/* Commas are optional in BIF, so they count as space. */
static void advance(struct bif *bif)
{
    struct blp_lexer *lexer = &bif->lexer;
    for (size_t blanks; (blanks = blank_bytes(lexer->next)) > 0;) {
        skip_bytes(lexer, blanks);
    }
    const char *text = lexer->next;
    bool quoted = text[0] == '"' && strchr(text + 1, '"') != NULL;
    size_t length = quoted ? strcspn(text + 1, "\"") : strcspn(text, "{}()[],;| \t\r\n");
    lexer->place = lexer->next_place;
    lexer->kind = text[0] == '\0'          ? BLP_TOKEN_END
                  : quoted                 ? BLP_TOKEN_QUOTED
                  : strchr(MARKS, text[0]) ? BLP_TOKEN_MARK
                                           : BLP_TOKEN_NAME;
    length += lexer->kind == BLP_TOKEN_MARK;
    buffer_truncate(&lexer->text, 0);
    buffer_append(&lexer->text, text + quoted, length);
    text_make_printable(lexer->text.data);
    skip_bytes(lexer, length + (quoted ? 2 : 0));
}

static bool accept(struct bif *bif, const char *word)
{
    bool found = blp_lexer_at(&bif->lexer, word);
    if (found) {
        advance(bif);
    }
    return found;
}

static bool expect(struct bif *bif, const char *word)
{
    return accept(bif, word) || blp_lexer_expect(&bif->lexer, word);
}

static bool at_word(const struct bif *bif)
{
    return bif->lexer.kind == BLP_TOKEN_NAME || bif->lexer.kind == BLP_TOKEN_QUOTED;
}

static bool take_word(struct bif *bif, struct blp_term *word)
{
    if (!at_word(bif)) {
        return BLP_EXPECTED(&bif->lexer, "a name");
    }
    *word =
        blp_symbol(arena_text(&bif->program->arena, bif->lexer.text.data, bif->lexer.text.length));
    advance(bif);
    return true;
}

static bool skip_past(struct bif *bif, const char *mark)
{
    while (bif->lexer.kind != BLP_TOKEN_END && !blp_lexer_at(&bif->lexer, mark)) {
        advance(bif);
    }
    return expect(bif, mark);
}

static bool skip_properties(struct bif *bif)
{
    bool good = true;
    while (good && accept(bif, "property")) {
        good = skip_past(bif, ";");
    }
    return good;
}

static bool parse_variable(struct bif *bif)
{
    struct blp_place place = bif->lexer.place;
    struct blp_term name;
    uint64_t declared = 0;
    if (!take_word(bif, &name) || !expect(bif, "{") || !skip_properties(bif) ||
        !expect(bif, "type") || !expect(bif, "discrete") || !expect(bif, "[")) {
        return false;
    }
    if (!number_parse_whole(bif->lexer.text.data, &declared) || declared < 1 ||
        declared > BLP_MAX_OUTCOMES) {
        return BLP_EXPECTED(&bif->lexer, "the number of values, at most 256");
    }
    advance(bif);
    struct blp_predicate *variable = blp_program_declare(bif->program, name, 0, BLP_BAYESIAN);
    if (variable->domain != NULL) {
        return BLP_FAIL_AT(bif->error, place, "the variable %s is declared twice", name.text);
    }
    struct blp_term *domain = arena_alloc(&bif->program->arena, declared, sizeof *domain);
    variable->domain = domain;
    variable->outcomes = declared;
    bool good = expect(bif, "]") && expect(bif, "{");
    for (size_t i = 0; good && i < declared; i++) {
        place = bif->lexer.place;
        good = take_word(bif, &domain[i]) &&
               (blp_outcome_of(variable, domain[i]) == i ||
                BLP_FAIL_AT(bif->error, place, "this value is in the domain twice"));
    }
    return good && expect(bif, "}") && expect(bif, ";") && skip_properties(bif) && expect(bif, "}");
}

static const struct blp_predicate *take_variable(struct bif *bif)
{
    const struct blp_predicate *variable =
        at_word(bif) ? blp_program_find(bif->program, blp_symbol(bif->lexer.text.data), 0) : NULL;
    if (variable == NULL) {
        blp_lexer_complain(&bif->lexer, "a variable that has been declared");
        return NULL;
    }
    advance(bif);
    return variable;
}

struct bif_table {
    const struct blp_predicate *parents[BLP_MAX_COLUMNS];
    size_t columns, outcomes;
    VEC(struct blp_pattern) patterns;
    VEC(double) probabilities;
    VEC(size_t) lines;
    VEC(double) numbers; /* of the entry being read */
    VEC(double) fallback;
};

static bool take_numbers(struct bif *bif, struct bif_table *table, size_t count)
{
    table->numbers.count = 0;
    while (table->numbers.count < count) {
        double number = 0;
        if (!number_parse(bif->lexer.text.data, &number) || number < 0 || number > 1) {
            return BLP_EXPECTED(&bif->lexer, "a probability from 0 to 1");
        }
        VEC_PUSH(&table->numbers, number);
        advance(bif);
    }
    return expect(bif, ";");
}

static void add_row(struct bif_table *table, const double *first, size_t stride, size_t line)
{
    for (size_t i = 0; i < table->outcomes; i++) {
        VEC_PUSH(&table->probabilities, first[i * stride]);
    }
    VEC_PUSH(&table->lines, line);
}

/* `table` lists every probability, the child varying slowest and the last parent fastest. */
static bool parse_whole_table(struct bif *bif, struct bif_table *table, size_t line)
{
    size_t rows = 1;
    for (size_t i = 0; i < table->columns; i++) {
        rows = rows < UINT32_MAX ? rows * table->parents[i]->outcomes : rows;
    }
    if (!take_numbers(bif, table, rows * table->outcomes)) {
        return false;
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0, stride = rows; i < table->columns; i++) {
            const struct blp_predicate *parent = table->parents[i];
            stride /= parent->outcomes;
            VEC_PUSH(
                &table->patterns,
                (struct blp_pattern){BLP_MATCH_VALUE,
                                     .value = parent->domain[row / stride % parent->outcomes]});
        }
        add_row(table, table->numbers.items + row, rows, line);
    }
    return true;
}

static bool parse_entry(struct bif *bif, struct bif_table *table)
{
    size_t line = bif->lexer.place.line;
    if (accept(bif, "table")) {
        return parse_whole_table(bif, table, line);
    }
    bool fallback = accept(bif, "default");
    bool good = fallback || expect(bif, "(");
    for (size_t i = 0; good && !fallback && i < table->columns; i++) {
        struct blp_pattern pattern = {.kind = BLP_MATCH_VALUE};
        good = take_word(bif, &pattern.value);
        VEC_PUSH(&table->patterns, pattern);
    }
    if (!good || !(fallback || expect(bif, ")")) || !take_numbers(bif, table, table->outcomes)) {
        return false;
    }
    for (size_t i = 0; fallback && i < table->outcomes; i++) {
        VEC_PUSH(&table->fallback, table->numbers.items[i]);
    }
    if (!fallback) {
        add_row(table, table->numbers.items, 1, line);
    }
    return true;
}

static void add_clause(struct blp_program *program, struct blp_clause clause,
                       struct bif_table *table)
{
    for (size_t i = 0; table->fallback.count > 0 && i < table->columns; i++) {
        VEC_PUSH(&table->patterns, (struct blp_pattern){.kind = BLP_MATCH_ANY});
    }
    if (table->fallback.count > 0) {
        add_row(table, table->fallback.items, 1, clause.place.line);
    }
    struct arena *arena = &program->arena;
    clause.body = (struct blp_body){arena_alloc(arena, table->columns, sizeof(struct blp_literal)),
                                    table->columns};
    for (size_t i = 0; i < table->columns; i++) {
        clause.body.literals[i].atom.name = table->parents[i]->name;
    }
    clause.table = (struct blp_table){.rows = table->lines.count,
                                      .columns = table->columns,
                                      .outcomes = table->outcomes,
                                      .patterns = ARENA_COPY_VEC(arena, &table->patterns),
                                      .probabilities = ARENA_COPY_VEC(arena, &table->probabilities),
                                      .lines = ARENA_COPY_VEC(arena, &table->lines)};
    VEC_PUSH(&program->clauses, clause);
}

static bool parse_probability(struct bif *bif)
{
    struct blp_place place = bif->lexer.place;
    const struct blp_predicate *child = expect(bif, "(") ? take_variable(bif) : NULL;
    if (child == NULL) {
        return false;
    }
    struct bif_table table = {.outcomes = child->outcomes};
    accept(bif, "|");
    while (at_word(bif) && table.columns < BLP_MAX_COLUMNS) {
        if ((table.parents[table.columns++] = take_variable(bif)) == NULL) {
            return false;
        }
    }
    bool good = expect(bif, ")") && expect(bif, "{");
    while (good && (good = skip_properties(bif)) && !accept(bif, "}")) {
        good = parse_entry(bif, &table);
    }
    if (good) {
        add_clause(bif->program,
                   (struct blp_clause){.head.name = child->name, .bayesian = true, .place = place},
                   &table);
    }
    free(table.patterns.items);
    free(table.probabilities.items);
    free(table.lines.items);
    free(table.numbers.items);
    free(table.fallback.items);
    return good;
}

struct blp_program *blp_parse_bif(const char *text, struct error *error)
{
    struct bif bif = {.lexer = {.next = text + text_bom_bytes(text, strlen(text)),
                                .next_place = {1, 1},
                                .error = error},
                      .program = blp_program_new(),
                      .error = error};
    advance(&bif);
    bool good = true;
    while (good && bif.lexer.kind != BLP_TOKEN_END) {
        good = accept(&bif, "network")    ? skip_past(&bif, "}")
               : accept(&bif, "variable") ? parse_variable(&bif)
               : accept(&bif, "probability")
                   ? parse_probability(&bif)
                   : BLP_EXPECTED(&bif.lexer, "network, variable or probability");
    }
    blp_lexer_close(&bif.lexer);
    if (!good || !blp_program_finish(bif.program, error)) {
        blp_program_free(bif.program);
        return NULL;
    }
    return bif.program;
}
