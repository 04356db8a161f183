#include "situation/codes.h"

#include "base/hash.h"
#include "base/number.h"
#include "situation/view.h"

struct blp_term code_of(struct blp_term value, struct arena *arena)
{
    if (value.kind == BLP_NUMBER) {
        struct buffer digits = {0};
        number_print(&digits, value.number);
        value = blp_symbol(arena_text(arena, digits.data, digits.length));
        buffer_free(&digits);
    }
    return value;
}

struct blp_fact code_link(const char *role, struct blp_term code, struct arena *arena)
{
    struct blp_term args[] = {blp_symbol(VIEW_SELF), code};
    return (struct blp_fact){{blp_symbol(role), arena_copy(arena, args, 2, sizeof *args), 2},
                             blp_boolean(true)};
}

static uint64_t name_of(const char *role)
{
    return hash_bytes(role, strlen(role)) | 1;
}

/* Of the name, or else the first that is free; MOST_ENTITY_FIELDS if none is. */
static size_t place_of(const struct entity_fields *fields, uint64_t name)
{
    size_t at = 0;
    while (at < MOST_ENTITY_FIELDS && fields->names[at] != 0 && fields->names[at] != name) {
        at++;
    }
    return at;
}

static bool is_known(const struct entity_fields *fields, const char *role)
{
    uint64_t name = name_of(role);
    size_t at = place_of(fields, name);
    return at < MOST_ENTITY_FIELDS && fields->names[at] == name;
}

/* Whether the code is at the end of `path`, whose keys may have dots of their own. */
static bool holds(const struct datum *datum, const char *path, struct blp_term code)
{
    if (datum->kind == DATUM_VALUE) {
        return path[0] == '\0' && blp_term_equal(datum->value, code);
    }
    bool found = false;
    for (size_t i = 0; !found && i < datum->count; i++) {
        const struct datum *item = &datum->items[i];
        size_t length = item->key != NULL ? strlen(item->key) : 0;
        found = item->key == NULL ? holds(item, path, code)
                                  : strncmp(path, item->key, length) == 0 &&
                                        (path[length] == '\0' || path[length] == '.') &&
                                        holds(item, path + length + (path[length] == '.'), code);
    }
    return found;
}

/* An id may equal a link's code by chance, so a link to anything else ends it. */
static void note_id_role(struct entity_fields *fields, const char *role, bool is_id)
{
    if (is_id ? strlen(role) < sizeof fields->id_role : strcmp(fields->id_role, role) == 0) {
        strncpy(fields->id_role, is_id ? role : "", sizeof fields->id_role - 1);
    }
}

void entity_fields_note(struct entity_fields *fields, const struct situation *situation)
{
    const char *tried = "";
    for (size_t i = 0; i < situation->fact_count; i++) {
        const struct blp_atom *atom = &situation->facts[i].atom;
        const char *role = atom->name.text;
        /* One link of each role is tried, or many of them would cost their square. */
        if (strcmp(role, tried) == 0 || !entity_is_linked(atom, view_self(situation))) {
            continue;
        }
        tried = role;
        size_t at = place_of(fields, name_of(role));
        if (at == MOST_ENTITY_FIELDS || fields->names[at] != 0) {
            continue;
        }
        if (holds(&situation->data, role, atom->args[1])) {
            fields->names[at] = name_of(role);
        } else if (situation->id != NULL) {
            note_id_role(fields, role, strcmp(atom->args[1].text, situation->id) == 0);
        }
    }
}

void entity_fields_forget(struct entity_fields *fields, const struct erasure *erasure)
{
    if (erasure_is_in(erasure, fields->id_role)) {
        memset(fields->id_role, 0, sizeof fields->id_role);
    }
}

void entity_fields_archive(struct archive *archive, struct entity_fields *fields)
{
    archive_array(archive, fields, 1, sizeof *fields);
    archive_require(archive, fields->id_role[sizeof fields->id_role - 1] == '\0');
}

struct linker {
    struct entity_fields unlinked;
    struct arena *arena;
    VEC(struct blp_fact) facts;
};

/* An object is an entity already, and lacks only the field. */
static void state_id(struct linker *linker, const struct datum *object)
{
    struct blp_term id = entity_id(object);
    if (id.kind != BLP_UNKNOWN) {
        struct blp_fact fact = code_link(object->key, id, linker->arena);
        fact.atom.arity = 1;
        fact.value = code_of(id, linker->arena);
        VEC_PUSH(&linker->facts, fact);
    }
}

static void link_items(struct linker *linker, struct datum *parent, const char *parent_role)
{
    parent->items = arena_copy(linker->arena, parent->items, parent->count, sizeof *parent->items);
    for (size_t i = 0; i < parent->count; i++) {
        struct datum *item = &parent->items[i];
        bool is_in_list = parent_role != NULL && item->key == NULL;
        const char *role =
            is_in_list ? parent_role : entity_role(parent_role, item->key, linker->arena);
        if (item->kind == DATUM_OBJECT && parent_role == NULL &&
            is_known(&linker->unlinked, role)) {
            state_id(linker, item);
        }
        if (item->kind != DATUM_VALUE) {
            link_items(linker, item, role);
        } else if (is_known(&linker->unlinked, role)) {
            item->value = code_of(item->value, linker->arena);
            VEC_PUSH(&linker->facts, code_link(role, item->value, linker->arena));
        }
    }
}

/* What the situation's own facts say of a role stands. */
static struct entity_fields without_facts(struct entity_fields fields,
                                          const struct situation *situation)
{
    for (size_t i = 0; i < situation->fact_count; i++) {
        const char *role = situation->facts[i].atom.name.text;
        if (strcmp(role, fields.id_role) == 0) {
            fields.id_role[0] = '\0';
        }
        if (is_known(&fields, role)) {
            size_t at = place_of(&fields, name_of(role));
            memmove(fields.names + at, fields.names + at + 1,
                    (MOST_ENTITY_FIELDS - 1 - at) * sizeof *fields.names);
            fields.names[MOST_ENTITY_FIELDS - 1] = 0;
        }
    }
    return fields;
}

/* A field of that name has the code, where a client keeps other ids. */
static void link_id(struct linker *linker, const struct situation *situation)
{
    const char *role = linker->unlinked.id_role;
    const struct datum *field = datum_find(&situation->data, role);
    if (field != NULL ? field->kind == DATUM_VALUE : situation->id != NULL) {
        struct blp_term code =
            field != NULL ? code_of(field->value, linker->arena) : blp_symbol(situation->id);
        role = arena_text(linker->arena, role, strlen(role));
        VEC_PUSH(&linker->facts, code_link(role, code, linker->arena));
    }
}

struct situation entity_fields_link(const struct entity_fields *fields,
                                    const struct situation *situation, struct arena *arena)
{
    struct situation linked = *situation;
    if (situation->data.count == 0 || (fields->names[0] == 0 && fields->id_role[0] == '\0')) {
        return linked;
    }
    struct linker linker = {without_facts(*fields, situation), .arena = arena};
    if (linker.unlinked.names[0] != 0) {
        link_items(&linker, &linked.data, NULL);
    }
    if (linker.unlinked.id_role[0] != '\0') {
        link_id(&linker, situation);
    }
    situation_add_facts(&linked, linker.facts.items, linker.facts.count, arena);
    free(linker.facts.items);
    return linked;
}
