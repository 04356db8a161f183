#include "blp/text/rewrite.h"

#include "blp/lexer.h"
#include "blp/print.h"

bool blp_rewrite(const char *text, blp_constant_rewriter *rewrite, void *context,
                 struct buffer *out)
{
    struct blp_lexer lexer;
    struct error unused;
    const char *rest = text;
    bool after_name = false;
    bool in_atom = false;
    for (blp_lexer_open(&lexer, text, &unused);
         lexer.kind != BLP_TOKEN_END && lexer.kind != BLP_TOKEN_INVALID;
         blp_lexer_advance(&lexer)) {
        bool name = lexer.kind == BLP_TOKEN_NAME || lexer.kind == BLP_TOKEN_QUOTED;
        struct blp_term replacement = {0};
        if (name || lexer.kind == BLP_TOKEN_NUMBER) {
            replacement = rewrite(
                context, name ? blp_symbol(lexer.text.data) : blp_number(lexer.number), in_atom);
        }
        if (replacement.kind != BLP_UNKNOWN) {
            buffer_append(out, rest, (size_t)(lexer.start - rest));
            blp_print_term(out, replacement, NULL);
            rest = lexer.next;
        }
        in_atom =
            (in_atom && !blp_lexer_at(&lexer, ")")) || (after_name && blp_lexer_at(&lexer, "("));
        after_name = name;
    }
    blp_lexer_close(&lexer);
    buffer_puts(out, rest);
    return rest != text;
}
