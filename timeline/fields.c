#include "timeline/fields.h"

#include <string.h>

#include "situation/view.h"

enum { LONGEST_NAME = 255 };

struct walk {
    field_visitor *visit;
    void *context;
    char name[LONGEST_NAME + 2];
};

static void walk_object(struct walk *walk, const struct datum *object, size_t length)
{
    for (size_t i = 0; i < object->count; i++) {
        const struct datum *item = &object->items[i];
        size_t own = strlen(item->key);
        if (item->kind == DATUM_ARRAY || length + own > LONGEST_NAME ||
            (length > 0 && strcmp(item->key, "id") == 0)) {
            continue;
        }
        memcpy(walk->name + length, item->key, own + 1);
        if (item->kind == DATUM_VALUE) {
            walk->visit(walk->context, walk->name, item->value);
        } else if (item->count > 0) {
            walk->name[length + own] = '.';
            walk_object(walk, item, length + own + 1);
        }
    }
}

void fields_visit(const struct situation *situation, field_visitor *visit, void *context)
{
    struct walk walk;
    walk.visit = visit;
    walk.context = context;
    if (situation->data.count > 0) {
        walk_object(&walk, &situation->data, 0);
    }
    for (size_t i = 0; i < situation->fact_count; i++) {
        const struct blp_fact *fact = &situation->facts[i];
        if (fact->atom.arity == 1 && view_is_self(fact->atom.args[0], view_self(situation))) {
            visit(context, fact->atom.name.text, fact->value);
        }
    }
}
