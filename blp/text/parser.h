/* What the parts of the parser share. Private to blp/; others use blp/text/parse.h. */
#ifndef BLP_TEXT_PARSER_H
#define BLP_TEXT_PARSER_H

#include "blp/lexer.h"

struct blp_parser {
    struct blp_lexer lexer;
    struct arena *arena;
    struct error *error;
    bool ground; /* variables are refused */
    /* Those of the clause being read. */
    const char *variables[BLP_MAX_VARIABLES];
    size_t variable_count;
    uint64_t local, spare; /* each _ inside the open aggregates, and inside earlier ones */
    int nesting;           /* of aggregates */
};

bool blp_parser_name(struct blp_parser *parser, struct blp_term *name);
bool blp_parser_number(struct blp_parser *parser, double *number);
bool blp_parser_constant(struct blp_parser *parser, struct blp_term *term);
bool blp_parser_term(struct blp_parser *parser, struct blp_term *term);
/* Terms separated by commas. */
bool blp_parser_terms(struct blp_parser *parser, const struct blp_term **terms, size_t *count);
/* The arguments, if any, of an atom whose name has been read. */
bool blp_parser_arguments(struct blp_parser *parser, struct blp_atom *atom);
bool blp_parser_atom(struct blp_parser *parser, struct blp_atom *atom);
bool blp_parser_body(struct blp_parser *parser, struct blp_body *body);
/* `{ rows }` */
bool blp_parser_table(struct blp_parser *parser, struct blp_table *table);

#endif
