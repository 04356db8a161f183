/* Tokens of the program language. The lexer always holds the next token. */
#ifndef BLP_LEXER_H
#define BLP_LEXER_H

#include "base/buffer.h"
#include "blp/program.h"

enum blp_token_kind {
    BLP_TOKEN_END,
    BLP_TOKEN_NAME,
    BLP_TOKEN_QUOTED,
    BLP_TOKEN_VARIABLE,
    BLP_TOKEN_NUMBER,
    BLP_TOKEN_MARK,    /* punctuation or an operator */
    BLP_TOKEN_INVALID, /* its text says why */
};

struct blp_lexer {
    enum blp_token_kind kind;
    struct buffer text; /* unquoted */
    double number;
    struct blp_place place;

    const char *start; /* of the token in the source */
    const char *next;
    struct blp_place next_place;
    bool in_formula;
    struct error *error;
};

/* Borrows `source` and `error` until blp_lexer_close. */
void blp_lexer_open(struct blp_lexer *lexer, const char *source, struct error *error);
/* The same, but a sign such as ∀ is a mark, whose text is the word that it stands for. */
void blp_lexer_open_formula(struct blp_lexer *lexer, const char *source, struct error *error);
void blp_lexer_close(struct blp_lexer *lexer);
void blp_lexer_advance(struct blp_lexer *lexer);

/* Whether the token is this mark, unquoted name or variable. */
bool blp_lexer_at(const struct blp_lexer *lexer, const char *text);
/* Moves past the token if it is `text`. */
bool blp_lexer_accept(struct blp_lexer *lexer, const char *text);
/* The same, but fails otherwise. */
bool blp_lexer_expect(struct blp_lexer *lexer, const char *text);
/* Sets "LINE:COLUMN: expected WANTED, found TOKEN". */
void blp_lexer_complain(struct blp_lexer *lexer, const char *wanted);

#define BLP_EXPECTED(lexer, wanted) (blp_lexer_complain(lexer, wanted), false)

/* Whether `text` reads back as this symbol without quotes. */
bool blp_is_plain_name(const char *text);

#endif
