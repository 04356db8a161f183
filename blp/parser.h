/* What the parts of the parser share. Private to blp/; others use blp/parse.h. */
#ifndef BLP_PARSER_H
#define BLP_PARSER_H

#include "blp/lexer.h"

enum { BLP_MAX_ARITY = 32, BLP_MAX_VARIABLES = 64 };

struct blp_parser {
    struct blp_lexer lexer;
    struct arena *arena;
    struct error *error;
    bool ground; /* variables are refused */
    /* Those of the clause being read. */
    const char *variables[BLP_MAX_VARIABLES];
    size_t variable_count;
};

bool blp_parser_name(struct blp_parser *parser, struct blp_term *name);
bool blp_parser_number(struct blp_parser *parser, double *number);
bool blp_parser_constant(struct blp_parser *parser, struct blp_term *term);
bool blp_parser_term(struct blp_parser *parser, struct blp_term *term);
/* The arguments, if any, of an atom whose name has been read. */
bool blp_parser_arguments(struct blp_parser *parser, struct blp_atom *atom);
bool blp_parser_atom(struct blp_parser *parser, struct blp_atom *atom);
/* `{ rows }` */
bool blp_parser_table(struct blp_parser *parser, struct blp_table *table);

#endif
