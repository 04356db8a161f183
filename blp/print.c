#include "blp/print.h"

#include <ctype.h>

#include "base/number.h"
#include "base/text.h"
#include "blp/lexer.h"

enum { WIDEST_PADDING = 32 };

static void print_symbol(struct buffer *out, const char *text)
{
    if (blp_is_plain_name(text)) {
        buffer_puts(out, text);
        return;
    }
    buffer_put(out, '\'');
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (iscntrl(*at)) {
            buffer_printf(out, "\\x%02x", *at);
        } else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) { /* terminals obey these too */
            buffer_printf(out, "\\xc2\\x%02x", *++at);
        } else {
            buffer_puts(out, *at == '\'' || *at == '\\' ? "\\" : "");
            buffer_put(out, (char)*at);
        }
    }
    buffer_put(out, '\'');
}

void blp_print_term(struct buffer *out, struct blp_term term, const char *const *variables)
{
    switch (term.kind) {
    case BLP_UNKNOWN:
        buffer_put(out, '?');
        break;
    case BLP_SYMBOL:
        print_symbol(out, term.text);
        break;
    case BLP_NUMBER:
        number_print(out, term.number);
        break;
    case BLP_VARIABLE:
        buffer_puts(out, variables != NULL ? variables[term.variable] : "_");
        break;
    }
}

void blp_print_atom(struct buffer *out, const struct blp_atom *atom, const char *const *variables)
{
    print_symbol(out, atom->name.text);
    for (size_t i = 0; i < atom->arity; i++) {
        buffer_puts(out, i == 0 ? "(" : ", ");
        blp_print_term(out, atom->args[i], variables);
    }
    buffer_puts(out, atom->arity > 0 ? ")" : "");
}

void blp_print_fact(struct buffer *out, const struct blp_fact *fact)
{
    blp_print_atom(out, &fact->atom, NULL);
    if (!blp_term_equal(fact->value, blp_boolean(true))) {
        buffer_puts(out, " = ");
        blp_print_term(out, fact->value, NULL);
    }
}

static void print_range(struct buffer *out, const struct blp_range *range)
{
    if (isinf(range->low)) {
        buffer_puts(out, range->includes_high ? "<= " : "< ");
        number_print(out, range->high);
    } else if (isinf(range->high)) {
        buffer_puts(out, range->includes_low ? ">= " : "> ");
        number_print(out, range->low);
    } else {
        buffer_put(out, range->includes_low ? '[' : '(');
        number_print(out, range->low);
        buffer_puts(out, ", ");
        number_print(out, range->high);
        buffer_put(out, range->includes_high ? ']' : ')');
    }
}

/* Returns its width in characters. */
static size_t print_pattern(struct buffer *out, const struct blp_pattern *pattern)
{
    size_t start = out->length;
    if (pattern->kind == BLP_MATCH_RANGE) {
        print_range(out, &pattern->range);
    } else if (pattern->kind == BLP_MATCH_VALUE) {
        blp_print_term(out, pattern->value, NULL);
    } else {
        buffer_put(out, '_');
    }
    return text_characters(out->data + start, out->length - start);
}

static void measure_columns(const struct blp_table *table, size_t *widths)
{
    struct buffer scratch = {0};
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t column = 0; column < table->columns; column++) {
            size_t width = print_pattern(&scratch, &table->patterns[row * table->columns + column]);
            if (width > widths[column] && width <= WIDEST_PADDING) {
                widths[column] = width;
            }
            buffer_truncate(&scratch, 0);
        }
    }
    buffer_free(&scratch);
}

static void print_table(struct buffer *out, const struct blp_table *table)
{
    size_t widths[BLP_MAX_COLUMNS] = {0};
    measure_columns(table, widths);
    buffer_puts(out, " {");
    for (size_t row = 0; row < table->rows; row++) {
        buffer_puts(out, table->columns > 0 ? "\n    " : " ");
        for (size_t column = 0; column < table->columns; column++) {
            bool last = column + 1 == table->columns;
            size_t width = print_pattern(out, &table->patterns[row * table->columns + column]);
            buffer_puts(out, last ? "" : ", ");
            for (; width < widths[column]; width++) {
                buffer_put(out, ' ');
            }
            buffer_puts(out, last ? " : " : "");
        }
        number_print(out, blp_table_row(table, row)[1]);
    }
    buffer_puts(out, table->columns > 0 ? "\n}" : " }");
}

static void print_clause(struct buffer *out, const struct blp_clause *clause)
{
    blp_print_atom(out, &clause->head, clause->variables);
    for (size_t i = 0; i < clause->body_count; i++) {
        buffer_puts(out, i == 0 ? " | " : ", ");
        blp_print_atom(out, &clause->body[i], clause->variables);
    }
    print_table(out, &clause->table);
    buffer_puts(out, ".\n");
}

static void print_declarations(struct buffer *out, const struct blp_program *program,
                               enum blp_predicate_kind kind)
{
    for (size_t i = 0; i < program->predicates.count; i++) {
        const struct blp_predicate *predicate = &program->predicates.items[i];
        bool input = kind == BLP_INPUT;
        if (predicate->kind == kind) {
            buffer_puts(out, input ? "input " : "combine ");
            print_symbol(out, predicate->name.text);
            buffer_printf(out, "/%zu%s%s.\n", predicate->arity, input ? "" : " ",
                          input ? "" : BLP_RULE_NAMES[predicate->rule]);
        }
    }
}

static void print_directives(struct buffer *out, const struct blp_program *program)
{
    if (program->target.kind == BLP_SYMBOL) {
        buffer_puts(out, "target ");
        print_symbol(out, program->target.text);
        buffer_puts(out, "/1.\nthreshold ");
        number_print(out, program->threshold);
        buffer_puts(out, ".\n");
    }
    print_declarations(out, program, BLP_BAYESIAN);
    print_declarations(out, program, BLP_INPUT);
}

void blp_print_program(struct buffer *out, const struct blp_program *program)
{
    print_directives(out, program);
    for (size_t i = 0; i < program->clauses.count; i++) {
        buffer_put(out, '\n');
        print_clause(out, &program->clauses.items[i]);
    }
}
