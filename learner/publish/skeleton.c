#include "learner/publish/skeleton.h"

#include "blp/print.h"
#include "features/feature.h"

static bool is_taken(const struct window *window, const char *name)
{
    bool taken = false;
    for (size_t i = 0; !taken && i < window->columns.count; i++) {
        const struct feature *feature = window->columns.items[i].feature;
        taken = feature != NULL && feature_reads(feature, blp_symbol(name));
    }
    return taken;
}

static struct blp_atom choose_head(const struct publisher *publisher, struct buffer *name)
{
    struct blp_atom head = head_of(publisher->start->background.program);
    buffer_puts(name, head.name.text);
    while (publisher->start->background.program == NULL &&
           is_taken(publisher->window, name->data)) {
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

/* As text, so that the parser gives each clause its variables. */
static void print_skeleton(const struct publisher *publisher, struct buffer *out)
{
    const struct model *model = publisher->model;
    struct buffer name = {0};
    struct blp_atom head = choose_head(publisher, &name);
    print_directive(out, "target ", head, "");
    print_directive(out, "combine ", head, " log_odds");
    for (size_t i = publisher->start->base_is_fixed; i <= model->clauses.count; i++) {
        const struct body *body = i > 0 ? &model->clauses.items[i - 1].body : &(struct body){0};
        for (size_t j = 0; j < body->count; j++) {
            const struct feature *feature =
                publisher->window->columns.items[body->columns[j]].feature;
            if (feature->kind == FEATURE_FIELD) {
                print_directive(out, "input ",
                                (struct blp_atom){blp_symbol(feature->text.field), NULL, 1}, "");
            }
        }
        head_print(out, head);
        for (size_t j = 0; j < body->count; j++) {
            buffer_puts(out, j == 0 ? " | " : ", ");
            feature_print(out, publisher->window->columns.items[body->columns[j]].feature);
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
    struct blp_program *program = start_extend(publisher->start, buffer_text(&skeleton), &unused);
    buffer_free(&skeleton);
    return program;
}
