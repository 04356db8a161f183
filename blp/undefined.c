#include "blp/undefined.h"

#include "base/text.h"
#include "blp/print.h"

struct search {
    const char *path;
    blp_warner *warn;
    struct blp_facts settled; /* a fact for each predicate that is defined, or has been warned of */
    size_t defined;           /* how many come before those warned of */
};

/* Returns whether it is new. */
static bool settle(struct search *search, struct blp_term name, size_t arity)
{
    struct blp_term blanks[BLP_MAX_ARITY] = {0};
    return blp_facts_assert(&search->settled,
                            &(struct blp_fact){{name, blanks, arity}, blp_boolean(true)});
}

static void settle_set(struct search *search, const struct blp_facts *facts)
{
    blp_atom_list atoms = blp_facts_predicates(facts);
    for (size_t i = 0; i < atoms.count; i++) {
        settle(search, atoms.items[i].name, atoms.items[i].arity);
    }
    free(atoms.items);
}

static void print_predicate(struct buffer *out, const char *before, const struct blp_atom *atom)
{
    buffer_puts(out, before);
    blp_print_term(out, atom->name, NULL);
    buffer_printf(out, "/%zu", atom->arity);
}

/* A defined predicate whose name is at most two edits away, or NULL. */
static const struct blp_atom *find_similar(const struct search *search, const char *name)
{
    struct nearest_name nearest = {.wanted = name};
    const struct blp_atom *best = NULL;
    for (size_t i = 0, at = 0; i < search->defined; i++) {
        const struct blp_atom *atom = &blp_facts_each(&search->settled, &at)->atom;
        nearest_offer(&nearest, atom->name.text);
        best = nearest.best == atom->name.text ? atom : best;
    }
    return nearest.distance <= 2 && nearest.distance < strlen(name) ? best : NULL;
}

static void warn_of(const struct search *search, const struct blp_literal *literal)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s:%zu:%zu: ", search->path, literal->place.line, literal->place.column);
    print_predicate(&text, "nothing defines or declares ", &literal->atom);
    const struct blp_atom *similar = find_similar(search, literal->atom.name.text);
    if (similar != NULL) {
        print_predicate(&text, ", though there is ", similar);
    }
    print_predicate(&text, "; if its facts come later, declare it: dynamic ", &literal->atom);
    buffer_put(&text, '.');
    text_make_printable(text.data);
    search->warn(text.data);
    buffer_free(&text);
}

static void search_body(struct search *search, const struct blp_body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        if (literal->subject == BLP_OF_AGGREGATE) {
            search_body(search, &literal->aggregate.body);
        } else if (literal->subject == BLP_OF_ATOM &&
                   settle(search, literal->atom.name, literal->atom.arity)) {
            warn_of(search, literal);
        }
    }
}

void blp_warn_of_undefined(const struct blp_program *program, const char *path,
                           const struct blp_facts *sets, size_t count, blp_warner *warn)
{
    struct search search = {path, .warn = warn};
    for (size_t i = 0; i < program->predicates.count; i++) {
        settle(&search, program->predicates.items[i].name, program->predicates.items[i].arity);
    }
    for (size_t i = 0; i < program->dynamic.count; i++) {
        settle(&search, program->dynamic.items[i].name, program->dynamic.items[i].arity);
    }
    settle_set(&search, &program->facts);
    for (size_t i = 0; i < count; i++) {
        settle_set(&search, &sets[i]);
    }
    search.defined = blp_facts_count(&search.settled);
    for (size_t i = 0; i < program->clauses.count; i++) {
        search_body(&search, &program->clauses.items[i].body);
    }
    blp_facts_free(&search.settled);
}
