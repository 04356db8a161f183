#include "situation/entities.h"

#include "base/text.h"
#include "situation/names.h"
#include "situation/view.h"

typedef VEC(struct entity) entity_list;

/* The end of a longer path tells roles apart well enough, and bounds the cost of deep nesting. */
enum { LONGEST_PARENT_ROLE = 255 };

const char *entity_role(const char *parent, const char *key, struct arena *arena)
{
    if (parent == NULL) {
        return key;
    }
    size_t length = strlen(parent);
    for (; length > LONGEST_PARENT_ROLE || (*parent & 0xc0) == 0x80; length--) {
        parent++;
    }
    char *role = arena_alloc(arena, length + strlen(key) + 2, 1);
    stpcpy(stpcpy(stpcpy(role, parent), "."), key);
    return role;
}

struct blp_term entity_id(const struct datum *datum)
{
    const struct datum *id = datum->kind == DATUM_OBJECT ? datum_find(datum, "id") : NULL;
    return id != NULL && id->kind == DATUM_VALUE ? view_entity(id->value) : (struct blp_term){0};
}

bool entity_is_linked(const struct blp_atom *atom, struct blp_term self)
{
    return atom->arity == 2 && view_is_self(atom->args[0], self) &&
           atom->args[1].kind == BLP_SYMBOL && text_find(HISTORY_PREDICATES, atom->name.text) < 0;
}

static void gather_objects(const struct datum *datum, const char *role, struct arena *arena,
                           entity_list *found)
{
    for (size_t i = 0; i < datum->count; i++) {
        const struct datum *item = &datum->items[i];
        if (item->kind == DATUM_VALUE) {
            continue;
        }
        struct entity entity = {item->key != NULL ? entity_role(role, item->key, arena) : role,
                                entity_id(item), .is_object = true};
        if (entity.id.kind != BLP_UNKNOWN) {
            VEC_PUSH(found, entity);
        }
        gather_objects(item, entity.role, arena, found);
    }
}

static int compare_names(const void *left, const void *right)
{
    const struct entity *first = left;
    const struct entity *second = right;
    int order = blp_term_compare(first->id, second->id);
    return order != 0 || first->role == NULL ? order : strcmp(first->role, second->role);
}

/* An object comes before a link with its id and role, which is the same entity. */
static int compare_entities(const void *left, const void *right)
{
    int order = compare_names(left, right);
    return order != 0 ? order
                      : ((const struct entity *)right)->is_object -
                            ((const struct entity *)left)->is_object;
}

static void number_roles(entity_list *list, struct blp_term self)
{
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        struct blp_term id = list->items[first].id;
        size_t objects = blp_term_equal(id, self);
        while (end < list->count && blp_term_equal(list->items[end].id, id)) {
            objects += list->items[end++].is_object;
        }
        for (size_t i = first; i < end && (end - first > 1 || blp_term_equal(id, self)); i++) {
            list->items[i].has_twin = objects > 1;
            list->items[i].id.role =
                (uint16_t)(VIEW_SELF_ROLE + 1 + (i - first) % (BLP_NAMELESS - VIEW_SELF_ROLE - 1));
        }
    }
}

struct entities entities_of(const struct situation *situation, struct arena *arena)
{
    entity_list found = {0};
    gather_objects(&situation->data, NULL, arena, &found);
    if (found.count + situation->fact_count == 0) {
        return (struct entities){0};
    }
    struct blp_term self = view_self(situation);
    for (size_t i = 0; i < situation->fact_count; i++) {
        const struct blp_atom *atom = &situation->facts[i].atom;
        if (entity_is_linked(atom, self)) {
            VEC_PUSH(&found, (struct entity){.role = atom->name.text, .id = atom->args[1]});
        }
    }
    VEC_SORT(&found, compare_entities);
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (kept == 0 || compare_names(&found.items[kept - 1], &found.items[i]) != 0) {
            found.items[kept++] = found.items[i];
        }
    }
    found.count = kept;
    number_roles(&found, self);
    struct entities entities = {ARENA_COPY_VEC(arena, &found), kept};
    free(found.items);
    return entities;
}

const struct entity *entities_find(struct entities entities, struct blp_term id, const char *role)
{
    struct entity wanted = {.role = role, .id = id};
    return entities.count > 0
               ? bsearch(&wanted, entities.items, entities.count, sizeof wanted, compare_names)
               : NULL;
}
