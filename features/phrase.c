#include "features/phrase.h"

#include <ctype.h>
#include <stdio.h>

#include "blp/print.h"
#include "situation/names.h"

struct path path_at_root(size_t root, const char *variable)
{
    struct path path = {.root = root};
    snprintf(path.variable, sizeof path.variable, "%s", variable);
    return path;
}

void path_free(struct path *path)
{
    buffer_free(&path->body);
    buffer_free(&path->field);
}

uint64_t phrase_bind(struct phrase *phrase)
{
    const struct blp_atom *atom = &phrase->fact->atom;
    const struct blp_atom *head = phrase->plan->head;
    const struct path *path = phrase->path;
    uint64_t bound = 0;
    for (size_t i = 0; i < atom->arity; i++) {
        bool is_bound = i == phrase->position;
        phrase->variables[i] = is_bound ? path->variable : NULL;
        for (size_t root = 0; head->arity > 1 && !is_bound && root < head->arity; root++) {
            bool back = root == path->root && blp_term_equal(atom->name, path->last_link);
            is_bound = !back && blp_term_equal(atom->args[i], head->args[root]);
            phrase->variables[i] = is_bound ? head_variable(head->arity, root) : NULL;
        }
        bound |= is_bound ? UINT64_C(1) << i : 0;
    }
    return bound;
}

/* A variable named after the predicate, and unlike any other in the path. */
static void name_variable(const struct phrase *phrase, char *name)
{
    size_t length = blp_variable_stem(phrase->fact->atom.name.text, name);
    if (length < 2 || strcmp(name, "Unit") == 0 || strcmp(name, "Value") == 0 ||
        strcmp(name, "Item") == 0 || strstr(buffer_text(&phrase->path->body), name) != NULL) {
        snprintf(name + length, BLP_VARIABLE_BYTES - length, "%s%zu", length == 0 ? "V" : "",
                 phrase->path->links + 1);
    }
}

/* The fact, with `filler` in the slot. */
static void print_fact(struct buffer *out, const struct phrase *phrase, size_t slot,
                       const char *filler)
{
    const struct blp_atom *atom = &phrase->fact->atom;
    blp_print_term(out, atom->name, NULL);
    for (size_t i = 0; i < atom->arity; i++) {
        const char *variable = phrase->variables[i] != NULL ? phrase->variables[i] : "_";
        buffer_printf(out, "%s%s", i == 0 ? "(" : ", ", i == slot ? filler : variable);
    }
    buffer_put(out, ')');
    if (slot == atom->arity || !blp_term_equal(phrase->fact->value, blp_boolean(true))) {
        buffer_printf(out, " = %s", slot == atom->arity ? filler : "_");
    }
}

static void print_field(struct buffer *out, const struct phrase *phrase)
{
    bool nested = phrase->from_data || phrase->is_history;
    buffer_printf(out, "%s%s", nested ? buffer_text(&phrase->path->field) : "",
                  names_original(phrase->fact->atom.name.text));
}

struct wording {
    const char *aggregate;
    const char *tuple;
    size_t slot;
    const char *filler;
    /* What the guard shuffles among the path's entities: the slot's value, or a count. */
    bool probes_value;
};

static void print_probe(struct buffer *out, const struct phrase *phrase, struct wording wording)
{
    /* Rows are the sample for what belongs to the situation itself, and for an entity's history. */
    const struct path *path = phrase->path;
    if (phrase->is_history || (path->links == 0 && (phrase->single || !wording.probes_value))) {
        return;
    }
    buffer_printf(out, "%s%s = Unit, ", buffer_text(&path->body), path->variable);
    if (wording.probes_value) {
        print_fact(out, phrase, wording.slot, "Value");
    } else {
        buffer_printf(out, "count { %s : ", wording.tuple);
        print_fact(out, phrase, wording.slot, wording.filler);
        buffer_puts(out, " } = Value");
    }
}

static void offer(const struct phrase *phrase, struct wording wording)
{
    struct buffer field = {0};
    struct buffer definition = {0};
    struct buffer probe = {0};

    print_field(&field, phrase);
    buffer_printf(&definition, "%s { %s : %s", wording.aggregate, wording.tuple,
                  buffer_text(&phrase->path->body));
    print_fact(&definition, phrase, wording.slot, wording.filler);
    buffer_puts(&definition, " }");
    print_probe(&probe, phrase, wording);

    phrase->plan->read(phrase->plan->context,
                       (struct feature_text){field.data, definition.data, .probe = probe.data});
    buffer_free(&field);
    buffer_free(&definition);
    buffer_free(&probe);
}

void phrase_offer_truth(const struct phrase *phrase)
{
    offer(phrase, (struct wording){"count", phrase->path->variable, SIZE_MAX, "", false});
}

void phrase_offer_members(const struct phrase *phrase, size_t slot)
{
    char member[BLP_VARIABLE_BYTES];
    name_variable(phrase, member);
    offer(phrase, (struct wording){"count", member, slot, member, false});
}

/* Counts the fact's first free entity if it has one, such as the atoms of a molecule. */
static void offer_count_of_constant(const struct phrase *phrase, size_t slot, const char *member)
{
    const struct blp_atom *atom = &phrase->fact->atom;
    struct phrase counted = *phrase;
    const char *tuple = phrase->path->variable;
    for (size_t i = 0; slot < atom->arity && i < slot && tuple != member; i++) {
        if (counted.variables[i] == NULL && atom->args[i].kind == BLP_SYMBOL) {
            counted.variables[i] = tuple = member;
        }
    }
    struct buffer constant = {0};
    blp_print_term(&constant, slot < atom->arity ? atom->args[slot] : phrase->fact->value, NULL);
    offer(&counted, (struct wording){"count", tuple, slot, constant.data, true});
    buffer_free(&constant);
}

/* For a fact that is one of several. */
static bool is_list(const struct phrase *phrase)
{
    return phrase->from_data && phrase->position == 0 && phrase->fact->atom.arity == 2 &&
           (!phrase->path->many || phrase->path->is_ordered);
}

/* Several values of one fact are members themselves. A list may repeat one, so it is read by place.
 */
static void offer_member_field(const struct phrase *phrase, size_t slot)
{
    const struct path *path = phrase->path;
    struct buffer field = {0};
    struct buffer definition = {0};
    struct buffer probe = {0};
    print_field(&field, phrase);
    print_probe(&probe, phrase, (struct wording){.slot = slot, .probes_value = true});
    buffer_printf(&definition, "count { %s, X : %s", phrase->single ? path->member : "X",
                  buffer_text(&path->body));
    if (!phrase->single && is_list(phrase)) {
        buffer_printf(&definition, "@item(%s, ", path->variable);
        blp_print_term(&definition, phrase->fact->atom.name, NULL);
        buffer_puts(&definition, ", _) = X");
    } else {
        print_fact(&definition, phrase, slot, "X");
    }
    buffer_puts(&definition, " }");
    phrase->plan->read_member(
        phrase->plan->context,
        (struct feature_text){field.data, definition.data, .probe = probe.data},
        phrase->single ? path->is_ordered : is_list(phrase));
    buffer_free(&field);
    buffer_free(&definition);
    buffer_free(&probe);
}

void phrase_offer_value(const struct phrase *phrase, size_t slot, bool number)
{
    const struct blp_atom *atom = &phrase->fact->atom;
    const char *value = "X";
    if (phrase->path->links == 0 && atom->arity == 1 && phrase->plan->head->arity == 1) {
        phrase->plan->read(phrase->plan->context, (struct feature_text){.field = atom->name.text});
    } else if (phrase->single && !phrase->path->many) {
        offer(phrase, (struct wording){"the", value, slot, value, true});
    } else if (number) {
        offer(phrase, (struct wording){"max", value, slot, value, true});
        offer(phrase, (struct wording){"min", value, slot, value, true});
    } else {
        offer_count_of_constant(phrase, slot, "Item");
    }
    if (!phrase->is_history && (!phrase->single || phrase->path->many)) {
        offer_member_field(phrase, slot);
    }
}

struct path phrase_follow(const struct phrase *phrase, size_t slot)
{
    const struct path *path = phrase->path;
    struct path further = {.root = path->root,
                           .links = path->links + 1,
                           .many = path->many || !phrase->single,
                           .last_link = phrase->fact->atom.name,
                           .last_position = slot};
    name_variable(phrase, further.variable);
    memcpy(further.member, phrase->single ? path->member : further.variable, sizeof further.member);
    further.is_ordered = phrase->single ? path->is_ordered : is_list(phrase);
    buffer_puts(&further.body, buffer_text(&path->body));
    print_fact(&further.body, phrase, slot, further.variable);
    buffer_puts(&further.body, ", ");
    print_field(&further.field, phrase);
    buffer_put(&further.field, '.');
    return further;
}
