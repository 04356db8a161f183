#include "blp/print.h"

#include <ctype.h>

#include "base/number.h"
#include "base/text.h"
#include "blp/lexer.h"

enum { WIDEST_PADDING = 32, WIDEST_LINE = 96 };

static void print_symbol(struct buffer *out, const char *text)
{
    if (text[0] == BLP_MEASURE_SIGN[0]) {
        buffer_printf(out, "@%s", text + 1);
        return;
    }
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
        } else if (text_turns_direction((const char *)at)) {
            buffer_printf(out, "\\x%02x\\x%02x\\x%02x", at[0], at[1], at[2]);
            at += 2;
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

struct naming {
    const char *const *variables;
    const struct blp_term *bindings;
};

static void print_terms(struct buffer *out, const struct blp_term *terms, size_t count,
                        struct naming naming)
{
    for (size_t i = 0; i < count; i++) {
        struct blp_term bound =
            naming.bindings != NULL ? blp_resolve(terms[i], naming.bindings) : terms[i];
        buffer_puts(out, i > 0 ? ", " : "");
        blp_print_term(out, bound.kind != BLP_UNKNOWN ? bound : terms[i], naming.variables);
    }
}

static void print_atom(struct buffer *out, const struct blp_atom *atom, struct naming naming)
{
    print_symbol(out, atom->name.text);
    if (atom->arity > 0) {
        buffer_put(out, '(');
        print_terms(out, atom->args, atom->arity, naming);
        buffer_put(out, ')');
    }
}

void blp_print_atom(struct buffer *out, const struct blp_atom *atom, const char *const *variables)
{
    print_atom(out, atom, (struct naming){variables, NULL});
}

static void print_body(struct buffer *out, const struct blp_body *body, const char *separator,
                       struct naming naming)
{
    for (size_t i = 0; i < body->count; i++) {
        buffer_puts(out, i > 0 ? separator : "");
        blp_print_literal(out, &body->literals[i], naming.variables, naming.bindings);
    }
}

void blp_print_literal(struct buffer *out, const struct blp_literal *literal,
                       const char *const *variables, const struct blp_term *bindings)
{
    struct naming naming = {variables, bindings};
    buffer_puts(out, literal->negated ? "not " : "");
    if (literal->subject == BLP_OF_ATOM) {
        print_atom(out, &literal->atom, naming);
    } else if (literal->subject == BLP_OF_AGGREGATE) {
        buffer_printf(out, "%s { ", BLP_AGGREGATE_NAMES[literal->aggregate.kind]);
        print_terms(out, literal->aggregate.tuple, literal->aggregate.width, naming);
        buffer_puts(out, " : ");
        print_body(out, &literal->aggregate.body, ", ", naming);
        buffer_puts(out, " }");
    } else if (literal->term.kind != BLP_VARIABLE && literal->right.kind == BLP_VARIABLE &&
               literal->comparison == BLP_EQUAL) {
        print_terms(out, &literal->right, 1, naming); /* X = a is kept as a = X */
        buffer_puts(out, " = ");
        print_terms(out, &literal->term, 1, naming);
        return;
    } else {
        print_terms(out, &literal->term, 1, naming);
    }
    if (literal->comparison != BLP_BARE) {
        buffer_printf(out, " %s ", BLP_COMPARISON_NAMES[literal->comparison]);
        print_terms(out, &literal->right, 1, naming);
    }
}

void blp_print_domain(struct buffer *out, const struct blp_predicate *predicate)
{
    for (size_t i = 0; i < predicate->outcomes; i++) {
        buffer_puts(out, i == 0 ? "{" : ", ");
        blp_print_term(out, blp_outcome_value(predicate, i), NULL);
    }
    buffer_put(out, '}');
}

void blp_complain_of_gap(const struct blp_clause *clause, const struct blp_term *values,
                         struct error *error)
{
    struct buffer text = {0};
    print_terms(&text, values, clause->table.columns, (struct naming){0});
    error_set(error, ERROR_BAD_PROGRAM, "this table of %s has no row for (%s)",
              clause->head.name.text, buffer_text(&text));
    buffer_free(&text);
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
    } else if (pattern->kind == BLP_MATCH_SET) {
        for (size_t i = 0; i < pattern->set->count; i++) {
            buffer_puts(out, i == 0 ? "{" : ", ");
            blp_print_term(out, pattern->set->values[i], NULL);
        }
        buffer_put(out, '}');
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

static void print_table(struct buffer *out, const struct blp_table *table, bool abridged)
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
        for (size_t i = abridged; i < table->outcomes; i++) {
            number_print(out, blp_table_row(table, row)[i]);
            buffer_puts(out, i + 1 < table->outcomes ? ", " : "");
        }
    }
    buffer_puts(out, table->columns > 0 ? "\n}" : " }");
}

static void print_clause(struct buffer *out, const struct blp_program *program,
                         const struct blp_clause *clause)
{
    size_t start = out->length;
    for (bool wrapped = false;; wrapped = true) {
        buffer_puts(out, clause->pinned ? "pinned " : "");
        blp_print_atom(out, &clause->head, clause->variables);
        if (clause->body.count > 0) {
            buffer_printf(out, " %s%s", clause->bayesian ? "|" : ":-",
                          wrapped ? "\n        " : " ");
        }
        print_body(out, &clause->body, wrapped ? ",\n        " : ", ",
                   (struct naming){clause->variables, NULL});
        if (wrapped || out->length - start <= WIDEST_LINE) {
            break;
        }
        buffer_truncate(out, start);
    }
    if (clause->bayesian) {
        print_table(out, &clause->table,
                    blp_program_find(program, clause->head.name, clause->head.arity)->domain ==
                        NULL);
    }
    buffer_puts(out, ".\n");
}

static void begin_directive(struct buffer *out, const char *word, struct blp_term name,
                            size_t arity)
{
    buffer_printf(out, "%s ", word);
    print_symbol(out, name.text);
    buffer_printf(out, "/%zu", arity);
}

static void print_declarations(struct buffer *out, const struct blp_predicate *predicate,
                               bool is_target)
{
    bool needs_a_line = predicate->kind == BLP_BAYESIAN && predicate->clauses.count == 0 &&
                        !is_target && predicate->rule == BLP_UNCOMBINED;
    if (predicate->kind == BLP_INPUT && !blp_is_measure(predicate->name)) {
        begin_directive(out, "input", predicate->name, predicate->arity);
        buffer_puts(out, ".\n");
    }
    if (predicate->domain != NULL || needs_a_line) {
        begin_directive(out, "domain", predicate->name, predicate->arity);
        buffer_puts(out, " = ");
        blp_print_domain(out, predicate);
        buffer_puts(out, ".\n");
    }
    if (predicate->rule != BLP_UNCOMBINED) {
        begin_directive(out, "combine", predicate->name, predicate->arity);
        buffer_printf(out, " %s.\n", BLP_RULE_NAMES[predicate->rule]);
    }
}

static void print_directives(struct buffer *out, const struct blp_program *program)
{
    const struct blp_predicate *target = NULL;
    if (program->target.kind == BLP_SYMBOL) {
        target = blp_program_find(program, program->target, program->target_arity);
        begin_directive(out, "target", program->target, program->target_arity);
        buffer_puts(out, ".\n");
    }
    if (target != NULL || program->threshold != BLP_DEFAULT_THRESHOLD) {
        buffer_puts(out, "threshold ");
        number_print(out, program->threshold);
        buffer_puts(out, ".\n");
    }
    if (target != NULL) {
        print_declarations(out, target, true);
    }
    for (size_t i = 0; i < program->predicates.count; i++) {
        if (&program->predicates.items[i] != target) {
            print_declarations(out, &program->predicates.items[i], false);
        }
    }
    for (size_t i = 0; i < program->dynamic.count; i++) {
        begin_directive(out, "dynamic", program->dynamic.items[i].name,
                        program->dynamic.items[i].arity);
        buffer_puts(out, ".\n");
    }
}

void blp_print_program(struct buffer *out, const struct blp_program *program)
{
    print_directives(out, program);
    buffer_puts(out, blp_facts_count(&program->facts) > 0 ? "\n" : "");
    size_t at = 0;
    for (const struct blp_fact *fact; (fact = blp_facts_each(&program->facts, &at)) != NULL;) {
        blp_print_fact(out, fact);
        buffer_puts(out, ".\n");
    }
    for (size_t i = 0; i < program->clauses.count; i++) {
        buffer_put(out, '\n');
        print_clause(out, program, &program->clauses.items[i]);
    }
}

size_t blp_variable_stem(const char *predicate, char *name)
{
    size_t length = 0;
    for (const char *at = predicate; *at != '\0' && length < 20; at++) {
        if (isalpha((unsigned char)*at) || (length > 0 && *at == '_')) {
            name[length] = (char)(length == 0 ? toupper((unsigned char)*at) : *at);
            length++;
        }
    }
    name[length] = '\0';
    return length;
}
