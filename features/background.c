#include "features/background.h"

#include "blp/print.h"
#include "blp/text/parse.h"
#include "situation/names.h"

struct blp_program *background_extend(const struct background *background, const char *more,
                                      struct error *error)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s\n%s", background->text != NULL ? background->text : "", more);
    struct blp_program *program = blp_parse_program(text.data, error);
    buffer_free(&text);
    return program;
}

/* Declaring such a field as an input would turn the expert's condition into a column. */
static bool is_a_condition(const struct blp_program *written, struct blp_term name)
{
    for (size_t i = 0; i < written->clauses.count; i++) {
        const struct blp_clause *clause = &written->clauses.items[i];
        for (size_t j = 0; clause->bayesian && j < clause->body.count; j++) {
            const struct blp_literal *literal = &clause->body.literals[j];
            if (literal->subject == BLP_OF_ATOM && literal->atom.arity == 1 &&
                blp_term_equal(literal->atom.name, name)) {
                return true;
            }
        }
    }
    return false;
}

bool background_allows_field(const struct background *background, const char *name)
{
    const struct blp_program *program = background->program;
    if (program == NULL) {
        return true;
    }
    const struct blp_predicate *known = blp_program_find(program, blp_symbol(name), 1);
    return program->target_arity == 1 &&
           (known != NULL ? known->kind == BLP_INPUT : !is_a_condition(program, blp_symbol(name)));
}

struct blp_atom head_of(const struct blp_program *program)
{
    return program != NULL ? (struct blp_atom){program->target, NULL, program->target_arity}
                           : (struct blp_atom){blp_symbol(DEFAULT_TARGET), NULL, 1};
}

const char *head_variable(size_t arity, size_t position)
{
    static const char *const names[MOST_TARGET_ARGUMENTS] = {"A", "B", "C", "D",
                                                             "E", "F", "G", "H"};
    return arity == 1 ? "S" : names[position];
}

void head_print(struct buffer *out, struct blp_atom head)
{
    blp_print_term(out, head.name, NULL);
    for (size_t i = 0; i < head.arity; i++) {
        buffer_printf(out, "%s%s", i == 0 ? "(" : ", ", head_variable(head.arity, i));
    }
    buffer_puts(out, head.arity > 0 ? ")" : "");
}

bool head_is_general(const struct blp_clause *clause)
{
    bool general = true;
    for (size_t i = 0; i < clause->head.arity; i++) {
        general = general && clause->head.args[i].kind == BLP_VARIABLE &&
                  clause->head.args[i].variable == i;
    }
    return general;
}
