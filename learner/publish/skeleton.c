#include "learner/publish/skeleton.h"

#include "blp/print.h"
#include "features/feature.h"

static bool is_taken(const struct window *window, const char *name)
{
    bool taken = window_column(window, name) != NULL;
    for (size_t i = 0; !taken && i < window->columns.count; i++) {
        const char *column = window->columns.items[i].name;
        const char *definition = column != NULL ? feature_name_parse(column).definition : NULL;
        taken = definition != NULL && strstr(definition, name) != NULL;
    }
    return taken;
}

static struct blp_atom choose_head(const struct publisher *publisher, struct buffer *name)
{
    struct blp_atom head = start_head(publisher->start);
    buffer_puts(name, head.name.text);
    while (publisher->start->written == NULL && is_taken(publisher->window, name->data)) {
        buffer_put(name, '_'); /* a field has the name */
    }
    head.name = blp_symbol(name->data);
    return head;
}

static void print_directive(struct buffer *out, const char *word, struct blp_atom atom,
                            const char *rest)
{
    buffer_puts(out, word);
    blp_print_term(out, atom.name, NULL);
    buffer_printf(out, "/%zu%s.\n", atom.arity, rest);
}

/* As text, since that is how features are kept. */
static void print_skeleton(const struct publisher *publisher, struct buffer *out)
{
    const struct model *model = publisher->model;
    struct buffer name = {0};
    struct blp_atom head = choose_head(publisher, &name);
    print_directive(out, "target ", head, "");
    print_directive(out, "combine ", head, " log_odds");
    for (size_t i = model->base_is_fixed; i <= model->clauses.count; i++) {
        const struct body *body = i > 0 ? &model->clauses.items[i - 1].body : &(struct body){0};
        for (size_t j = 0; j < body->count; j++) {
            const char *column = publisher->window->columns.items[body->columns[j]].name;
            if (feature_name_parse(column).definition == NULL) {
                print_directive(out, "input ", (struct blp_atom){blp_symbol(column), NULL, 1}, "");
            }
        }
        start_print_head(out, head);
        for (size_t j = 0; j < body->count; j++) {
            buffer_puts(out, j == 0 ? " | " : ", ");
            feature_print(out, publisher->window->columns.items[body->columns[j]].name);
        }
        buffer_puts(out, " { }.\n");
    }
    buffer_free(&name);
}

struct blp_program *skeleton_parse(const struct publisher *publisher)
{
    struct buffer skeleton = {0};
    struct error unused;
    if (publisher->start->adds_up) {
        print_skeleton(publisher, &skeleton);
    }
    struct blp_program *program =
        start_extend(publisher->start, buffer_text(&skeleton), true, &unused);
    buffer_free(&skeleton);
    return program;
}
