#include "blp/lexer.h"

#include <ctype.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "blp/term.h"

/* Longer marks come first, so that `<=` is not read as `<`. */
static const char *const MARKS[] = {
    "<->", "->", "&", "~", ":-", "<=", ">=", "!=", "(", ")", "{", "}",
    "[",   "]",  ",", ".", ":",  "|",  "/",  "?",  "=", "<", ">"};

/* In a formula these are marks, and stand for the words. Elsewhere they may be part of a name. */
static const struct sign {
    const char *text, *word;
} SIGNS[] = {{"∀", "forall"}, {"∃", "exists"}, {"¬", "not"}, {"∧", "and"},
             {"∨", "or"},     {"→", "->"},     {"↔", "<->"}, {"≠", "!="}};

static const struct sign *find_sign(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        if (strncmp(text, SIGNS[i].text, strlen(SIGNS[i].text)) == 0) {
            return &SIGNS[i];
        }
    }
    return NULL;
}

/* The length of the run of letters, digits, underscores and printable non-ASCII characters. */
static size_t word_bytes(const char *text, bool in_formula)
{
    size_t at = 0;
    for (;;) {
        unsigned char byte = (unsigned char)text[at];
        size_t bytes = byte < 0x80 ? (size_t)(isalnum(byte) || byte == '_')
                                   : text_character_bytes(text + at, strnlen(text + at, 4));
        bool control_or_space = bytes == 2 && byte == 0xc2 && (unsigned char)text[at + 1] <= 0xa0;
        if (bytes == 0 || control_or_space || (bytes == 3 && text_turns_direction(text + at)) ||
            (in_formula && find_sign(text + at) != NULL)) {
            return at;
        }
        at += bytes;
    }
}

static bool starts_variable(const char *text)
{
    return isupper((unsigned char)text[0]) || text[0] == '_';
}

bool blp_is_plain_name(const char *text)
{
    return text[0] != '\0' && !starts_variable(text) && !isdigit((unsigned char)text[0]) &&
           text[word_bytes(text, false)] == '\0' && strcmp(text, "not") != 0 &&
           text_find(BLP_AGGREGATE_NAMES, text) < 0 && text_bom_bytes(text, strnlen(text, 3)) == 0;
}

static void skip(struct blp_lexer *lexer, size_t bytes)
{
    lexer->next_place.column += text_characters(lexer->next, bytes);
    lexer->next += bytes;
}

static void skip_blanks(struct blp_lexer *lexer)
{
    for (;;) {
        char byte = lexer->next[0];
        if (byte == '\n' || (byte == '\r' && lexer->next[1] != '\n')) {
            lexer->next++;
            lexer->next_place = (struct blp_place){lexer->next_place.line + 1, 1};
        } else if (byte == '%') {
            skip(lexer, strcspn(lexer->next, "\r\n"));
        } else if (isspace((unsigned char)byte)) {
            skip(lexer, 1);
        } else if (strncmp(lexer->next, "\xc2\xa0", 2) == 0) { /* no-break space */
            skip(lexer, 2);
        } else {
            return;
        }
    }
}

static void take(struct blp_lexer *lexer, enum blp_token_kind kind, size_t bytes)
{
    lexer->kind = kind;
    buffer_append(&lexer->text, lexer->next, bytes);
    skip(lexer, bytes);
}

static void reject(struct blp_lexer *lexer, const char *why)
{
    lexer->kind = BLP_TOKEN_INVALID;
    buffer_truncate(&lexer->text, 0);
    buffer_puts(&lexer->text, why);
}

/* Appends what the escape at `text` stands for and returns its length, or 0 if it is not one. */
static size_t unescape(const char *text, struct buffer *out)
{
    static const char spelt[] = "nrt\\'\"";
    static const char meant[] = "\n\r\t\\'\"";
    const char *found = text[1] != '\0' ? strchr(spelt, text[1]) : NULL;
    if (found != NULL) {
        buffer_put(out, meant[found - spelt]);
        return 2;
    }
    if (text[1] != 'x' || !isxdigit((unsigned char)text[2]) || !isxdigit((unsigned char)text[3])) {
        return 0;
    }
    unsigned long byte = strtoul((char[]){text[2], text[3], '\0'}, NULL, 16);
    buffer_put(out, (char)byte);
    return byte != 0 ? 4 : 0;
}

static void take_quoted(struct blp_lexer *lexer)
{
    const char *text = lexer->next;
    size_t at = 1;
    while (text[at] != text[0]) {
        size_t bytes = 1;
        if (text[at] == '\0' || text[at] == '\n') {
            reject(lexer, "a quote that is not closed on its line");
            return;
        }
        if (text[at] != '\\') {
            buffer_put(&lexer->text, text[at]);
        } else if ((bytes = unescape(text + at, &lexer->text)) == 0) {
            reject(lexer, "an escape other than \\n, \\r, \\t, \\\\, \\', \\\" or \\xHH");
            return;
        }
        at += bytes;
    }
    lexer->kind = BLP_TOKEN_QUOTED;
    skip(lexer, at + 1);
    if (text_valid_bytes(lexer->text.data, lexer->text.length) != lexer->text.length) {
        reject(lexer, "text that is not UTF-8");
    }
}

static void take_mark(struct blp_lexer *lexer)
{
    const struct sign *sign = lexer->in_formula ? find_sign(lexer->next) : NULL;
    if (sign != NULL) {
        lexer->kind = BLP_TOKEN_MARK;
        buffer_puts(&lexer->text, sign->word);
        skip(lexer, strlen(sign->text));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(MARKS); i++) {
        if (strncmp(lexer->next, MARKS[i], strlen(MARKS[i])) == 0) {
            take(lexer, BLP_TOKEN_MARK, strlen(MARKS[i]));
            return;
        }
    }
    char why[48] = "a control character or text that is not UTF-8";
    if (isprint((unsigned char)lexer->next[0])) {
        snprintf(why, sizeof why, "'%c'", lexer->next[0]);
    }
    reject(lexer, why);
}

static void compose(struct buffer *name)
{
    struct arena arena = {0};
    const char *composed = unicode_compose(name->data, &arena);
    if (composed != name->data) {
        buffer_truncate(name, 0);
        buffer_puts(name, composed);
        arena_free(&arena);
    }
}

void blp_lexer_advance(struct blp_lexer *lexer)
{
    skip_blanks(lexer);
    lexer->place = lexer->next_place;
    buffer_truncate(&lexer->text, 0);
    lexer->number = 0;

    const char *text = lexer->start = lexer->next;
    size_t word = word_bytes(text, lexer->in_formula);
    size_t number = number_scan(text, &lexer->number);
    if (text[0] == '\0') {
        lexer->kind = BLP_TOKEN_END;
    } else if (text[0] == '\'' || text[0] == '"') {
        take_quoted(lexer);
    } else if (text[0] == '@' && (word = word_bytes(text + 1, lexer->in_formula)) > 0) {
        take(lexer, BLP_TOKEN_NAME, 1 + word);
        lexer->text.data[0] = BLP_MEASURE_SIGN[0];
    } else if (word > number) { /* 3rd_shift is a name */
        take(lexer, starts_variable(text) ? BLP_TOKEN_VARIABLE : BLP_TOKEN_NAME, word);
    } else if (number == 0) {
        take_mark(lexer);
    } else if (isfinite(lexer->number)) {
        take(lexer, BLP_TOKEN_NUMBER, number);
    } else {
        reject(lexer, "a number that is too large");
    }
    if (lexer->kind == BLP_TOKEN_NAME || lexer->kind == BLP_TOKEN_QUOTED) {
        compose(&lexer->text);
    }
}

static void open_source(struct blp_lexer *lexer, const char *source, bool in_formula,
                        struct error *error)
{
    *lexer = (struct blp_lexer){.next = source + text_bom_bytes(source, strnlen(source, 3)),
                                .next_place = {1, 1},
                                .in_formula = in_formula,
                                .error = error};
    buffer_puts(&lexer->text, "");
    blp_lexer_advance(lexer);
}

void blp_lexer_open(struct blp_lexer *lexer, const char *source, struct error *error)
{
    open_source(lexer, source, false, error);
}

void blp_lexer_open_formula(struct blp_lexer *lexer, const char *source, struct error *error)
{
    open_source(lexer, source, true, error);
}

void blp_lexer_close(struct blp_lexer *lexer)
{
    buffer_free(&lexer->text);
}

bool blp_lexer_at(const struct blp_lexer *lexer, const char *text)
{
    return lexer->kind != BLP_TOKEN_QUOTED && lexer->kind != BLP_TOKEN_INVALID &&
           strcmp(lexer->text.data, text) == 0;
}

bool blp_lexer_accept(struct blp_lexer *lexer, const char *text)
{
    bool found = blp_lexer_at(lexer, text);
    if (found) {
        blp_lexer_advance(lexer);
    }
    return found;
}

bool blp_lexer_expect(struct blp_lexer *lexer, const char *text)
{
    if (blp_lexer_accept(lexer, text)) {
        return true;
    }
    char wanted[32];
    snprintf(wanted, sizeof wanted, "'%s'", text);
    return BLP_EXPECTED(lexer, wanted);
}

void blp_lexer_complain(struct blp_lexer *lexer, const char *wanted)
{
    bool at_end = lexer->kind == BLP_TOKEN_END;
    const char *quote = at_end || lexer->kind == BLP_TOKEN_INVALID ? "" : "'";
    error_set(lexer->error, ERROR_BAD_PROGRAM, "%zu:%zu: expected %s, found %s%.80s%s",
              lexer->place.line, lexer->place.column, wanted, quote,
              at_end ? "the end" : lexer->text.data, quote);
}
