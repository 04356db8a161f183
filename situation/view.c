#include "situation/view.h"

#include <stdio.h>

#include "base/number.h"
#include "blp/print.h"
#include "blp/text/parse.h"

static const char SELF[] = "this";
static const char NAMELESS = '#';

struct blp_term view_entity(struct blp_term id)
{
    uint64_t whole = 0;
    bool digits = id.kind == BLP_SYMBOL && (id.text[0] != '0' || id.text[1] == '\0') &&
                  number_parse_whole(id.text, &whole) && whole < UINT64_C(1) << 53;
    return digits ? blp_number((double)whole) : id;
}

struct blp_term view_self(const struct situation *situation)
{
    return view_entity(blp_symbol(situation->id != NULL ? situation->id : SELF));
}

bool view_is_self(struct blp_term term, struct blp_term self)
{
    return blp_term_equal(term, self) || (term.kind == BLP_SYMBOL && strcmp(term.text, SELF) == 0);
}

bool view_is_nameless(struct blp_term entity)
{
    return entity.kind == BLP_SYMBOL && entity.text[0] == NAMELESS;
}

bool situation_is_flat(const struct situation *situation)
{
    for (size_t i = 0; i < situation->data.count; i++) {
        if (situation->data.items[i].kind != DATUM_VALUE) {
            return false;
        }
    }
    return situation->fact_count == 0;
}

static bool state(struct view *view, struct blp_facts *layer, struct blp_fact fact,
                  struct error *error)
{
    struct blp_term known = blp_facts_value(&view->data, &fact.atom);
    known = known.kind != BLP_UNKNOWN ? known : blp_facts_value(&view->facts, &fact.atom);
    if (known.kind == BLP_UNKNOWN) {
        blp_facts_assert(layer, &fact);
    } else if (!blp_term_equal(known, fact.value)) {
        struct buffer text = {0};
        blp_print_atom(&text, &fact.atom, NULL);
        error_set(error, ERROR_BAD_REQUEST,
                  "the situation gives two values for %s; do two entities share an id?", text.data);
        buffer_free(&text);
        return false;
    }
    return true;
}

static struct blp_term name_object(struct view *view, const struct datum *object)
{
    const struct datum *id = datum_find(object, "id");
    if (id != NULL && id->kind == DATUM_VALUE) {
        return view_entity(id->value);
    }
    char name[64];
    snprintf(name, sizeof name, "%c%zu", NAMELESS, blp_facts_count(&view->data) + 1);
    return blp_symbol(arena_text(&view->arena, name, strlen(name)));
}

static bool add_members(struct view *view, struct blp_term owner, const struct datum *object,
                        bool is_root, struct error *error);

/* An item of an array, or an object. Arrays within arrays are one relation. */
static bool add_related(struct view *view, struct blp_term owner, struct blp_term name,
                        const struct datum *datum, struct error *error)
{
    if (datum->kind == DATUM_ARRAY) {
        bool good = true;
        for (size_t i = 0; good && i < datum->count; i++) {
            good = add_related(view, owner, name, &datum->items[i], error);
        }
        return good;
    }
    bool object = datum->kind == DATUM_OBJECT;
    struct blp_term args[] = {owner, object ? name_object(view, datum) : datum->value};
    return state(view, &view->data, (struct blp_fact){{name, args, 2}, blp_boolean(true)}, error) &&
           (!object || add_members(view, args[1], datum, false, error));
}

static bool add_members(struct view *view, struct blp_term owner, const struct datum *object,
                        bool is_root, struct error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < object->count; i++) {
        const struct datum *member = &object->items[i];
        struct blp_term name = blp_symbol(member->key);
        if (member->kind != DATUM_VALUE) {
            good = add_related(view, owner, name, member, error);
        } else if (is_root || strcmp(member->key, "id") != 0) {
            good = state(view, &view->data, (struct blp_fact){{name, &owner, 1}, member->value},
                         error);
        }
    }
    return good;
}

bool view_build(struct view *view, const struct situation *situation, struct error *error)
{
    *view = (struct view){.self = view_self(situation)};
    bool good = add_members(view, view->self, &situation->data, true, error);
    for (size_t i = 0; good && i < situation->fact_count; i++) {
        struct blp_fact fact = situation->facts[i];
        struct blp_term args[BLP_MAX_ARITY];
        for (size_t j = 0; j < fact.atom.arity; j++) {
            args[j] = view_is_self(fact.atom.args[j], view->self) ? view->self : fact.atom.args[j];
        }
        fact.atom.args = args;
        good = state(view, &view->facts, fact, error);
    }
    return good;
}

void view_free(struct view *view)
{
    blp_facts_free(&view->data);
    blp_facts_free(&view->facts);
    arena_free(&view->arena);
}

bool view_target(struct view *view, const struct situation *situation, struct blp_term name,
                 size_t arity, struct blp_atom *atom, struct error *error)
{
    *atom = (struct blp_atom){name, &view->self, arity};
    if (arity <= 1) {
        return true;
    }
    struct blp_fact fact;
    if (situation->id == NULL || !blp_parse_fact(situation->id, &view->arena, &fact, error) ||
        fact.atom.arity != arity || !blp_term_equal(fact.atom.name, name)) {
        return FAIL(
            error, ERROR_BAD_REQUEST,
            "the target %s has %zu arguments, so the id must be its atom, as in \"%s(a, b)\"",
            name.text, arity, name.text);
    }
    *atom = fact.atom;
    return true;
}
