#include "situation/view.h"

#include "base/number.h"
#include "blp/function.h"
#include "blp/print.h"
#include "blp/text/parse.h"
#include "situation/names.h"

struct blp_term view_entity(struct blp_term id)
{
    uint64_t whole = 0;
    bool digits = id.kind == BLP_SYMBOL && (id.text[0] != '0' || id.text[1] == '\0') &&
                  number_parse_whole(id.text, &whole) && whole < UINT64_C(1) << 53;
    return digits ? blp_number((double)whole) : id;
}

struct blp_term view_self(const struct situation *situation)
{
    return view_entity(blp_symbol(situation->id != NULL ? situation->id : VIEW_SELF));
}

bool view_is_self(struct blp_term term, struct blp_term self)
{
    return blp_term_equal(term, self) ||
           (term.kind == BLP_SYMBOL && strcmp(term.text, VIEW_SELF) == 0);
}

bool view_is_nameless(struct blp_term entity)
{
    return entity.role == BLP_NAMELESS;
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

static bool has_an_id_within(const struct datum *datum)
{
    bool has = false;
    for (size_t i = 0; !has && datum->kind != DATUM_VALUE && i < datum->count; i++) {
        has = entity_id(&datum->items[i]).kind != BLP_UNKNOWN || has_an_id_within(&datum->items[i]);
    }
    return has;
}

/* Keys at the top are distinct, so objects there are never one entity. */
bool situation_is_simple(const struct situation *situation)
{
    bool is = true;
    for (size_t i = 0; is && i < situation->data.count; i++) {
        is = !has_an_id_within(&situation->data.items[i]);
    }
    for (size_t i = 0; is && i < situation->fact_count; i++) {
        is = situation->facts[i].atom.arity == 2 &&
             blp_term_equal(situation->facts[i].value, blp_boolean(true));
    }
    return is;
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
                  "the situation gives two values for %s; does a list repeat an id?", text.data);
        buffer_free(&text);
        return false;
    }
    return true;
}

/* A name that is taken goes under its alias. Where no history needs the name, the fact has it too,
 * since an expert's program may read it there. */
static bool state_of_user(struct view *view, struct blp_facts *layer, struct blp_fact fact,
                          struct error *error)
{
    struct blp_term name = fact.atom.name;
    if (!names_is_taken(&fact.atom) ||
        blp_atom_equal(&fact.atom, &(struct blp_atom){name, &view->self, 1})) {
        return state(view, layer, fact, error);
    }
    bool is_needed = names_original(name.text) != name.text ||
                     (names_is_history(&fact.atom) &&
                      entities_find(view->entities, fact.atom.args[0], NULL) != NULL);
    bool good = is_needed || state(view, &view->data, fact, error);
    fact.atom.name = names_alias(name, &view->arena);
    return good && state(view, layer, fact, error);
}

static struct blp_term make_up_name(struct view *view)
{
    struct buffer name = {0};
    buffer_printf(&name, "#%zu", blp_facts_count(&view->data) + 1);
    while (entities_find(view->entities, blp_symbol(name.data), NULL) != NULL ||
           blp_term_equal(view->self, blp_symbol(name.data))) {
        buffer_put(&name, '#');
    }
    struct blp_term made = blp_symbol(arena_text(&view->arena, name.data, name.length));
    made.role = BLP_NAMELESS;
    buffer_free(&name);
    return made;
}

static bool add_members(struct view *view, struct blp_term owner, const char *role,
                        const struct datum *object, struct error *error);

/* An item of an array, or an object. Arrays within arrays are one relation. `places` counts the
 * items so far, and is NULL outside an array. */
static bool add_related(struct view *view, struct blp_term owner, struct blp_term name,
                        const char *role, const struct datum *datum, size_t *places,
                        struct error *error)
{
    if (datum->kind == DATUM_ARRAY) {
        bool good = true;
        for (size_t i = 0; good && i < datum->count; i++) {
            good = add_related(view, owner, name, role, &datum->items[i], places, error);
        }
        return good;
    }
    bool object = datum->kind == DATUM_OBJECT;
    struct blp_term id = entity_id(datum);
    const struct entity *entity =
        id.kind != BLP_UNKNOWN ? entities_find(view->entities, id, role) : NULL;
    struct blp_term args[] = {owner, entity != NULL ? entity->id
                                     : object       ? make_up_name(view)
                                                    : datum->value};
    /* The only object with an id describes it for every link to that id. */
    struct blp_term subject = entity != NULL && !entity->has_twin ? id : args[1];
    if (places != NULL) {
        struct blp_term item[] = {owner, name, blp_number((double)++*places)};
        blp_facts_assert(&view->facts,
                         &(struct blp_fact){{blp_symbol(BLP_ITEM), item, 3}, args[1]});
    }
    return state(view, &view->data, (struct blp_fact){{name, args, 2}, blp_boolean(true)}, error) &&
           (!object || add_members(view, subject, role, datum, error));
}

static bool add_members(struct view *view, struct blp_term owner, const char *role,
                        const struct datum *object, struct error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < object->count; i++) {
        const struct datum *member = &object->items[i];
        struct blp_term name = blp_symbol(member->key);
        if (member->kind != DATUM_VALUE) {
            good = add_related(view, owner, name, entity_role(role, member->key, &view->arena),
                               member, member->kind == DATUM_ARRAY ? &(size_t){0} : NULL, error);
        } else if (role == NULL || strcmp(member->key, "id") != 0) {
            good = state_of_user(view, &view->data,
                                 (struct blp_fact){{name, &owner, 1}, member->value}, error);
        }
    }
    return good;
}

static bool add_fact(struct view *view, struct blp_fact fact, struct error *error)
{
    struct blp_term args[BLP_MAX_ARITY] = {0};
    for (size_t i = 0; i < fact.atom.arity; i++) {
        struct blp_term written = fact.atom.args[i];
        args[i] = written.kind == BLP_SYMBOL && strcmp(written.text, VIEW_SELF) == 0 ? view->self
                                                                                     : written;
    }
    if (entity_is_linked(&fact.atom, view->self) && blp_term_equal(args[1], fact.atom.args[1])) {
        args[1] = entities_find(view->entities, args[1], fact.atom.name.text)->id;
    }
    fact.atom.args = args;
    return state_of_user(view, &view->facts, fact, error);
}

bool view_build(struct view *view, const struct situation *situation, struct error *error)
{
    *view = (struct view){.self = view_self(situation)};
    view->entities = entities_of(situation, &view->arena);
    for (size_t i = 0; i < view->entities.count; i++) {
        struct blp_term id = view->entities.items[i].id;
        view->self.role = blp_term_equal(id, view->self) ? VIEW_SELF_ROLE : view->self.role;
    }
    bool good = add_members(view, view->self, NULL, &situation->data, error);
    for (size_t i = 0; good && i < situation->fact_count; i++) {
        good = add_fact(view, situation->facts[i], error);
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
