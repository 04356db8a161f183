#include "blp/logic/fields.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATH = 32 };

struct member {
    struct blp_term term, place;
};

typedef VEC(struct member) member_list;

/* The values at the end of a path. */
struct walk {
    struct blp_prover *prover;
    VEC(struct blp_term) values;
    bool is_unordered; /* some link led to several things that are in no list */
};

enum { MEMBER, PLACE };

static bool note_member(void *members, struct blp_term *bindings)
{
    VEC_PUSH((member_list *)members, (struct member){bindings[MEMBER], bindings[PLACE]});
    return true;
}

static int compare_places(const void *left, const void *right)
{
    const struct member *first = left;
    const struct member *second = right;
    int order = blp_term_compare(first->place, second->place);
    return order != 0 ? order : blp_term_compare(first->term, second->term);
}

/* The items of the owner's list, in order, or else whatever it is linked to. */
static member_list find_members(struct walk *walk, struct blp_term owner, struct blp_term key)
{
    member_list members = {0};
    struct blp_term bindings[2] = {0};
    struct blp_term of_item[] = {owner, key, blp_variable(PLACE)};
    struct blp_term of_link[] = {owner, blp_variable(MEMBER)};
    struct blp_literal item = {.atom = {blp_symbol(BLP_ITEM), of_item, 3},
                               .comparison = BLP_EQUAL,
                               .right = blp_variable(MEMBER),
                               .binds = 1 << MEMBER | 1 << PLACE};
    struct blp_literal link = {.atom = {key, of_link, 2}, .binds = 1 << MEMBER};
    blp_prove(walk->prover, &(struct blp_body){&item, 1}, bindings, 0, note_member, &members);
    VEC_SORT(&members, compare_places);
    if (members.count == 0) {
        blp_prove(walk->prover, &(struct blp_body){&link, 1}, bindings, 0, note_member, &members);
        walk->is_unordered = walk->is_unordered || members.count > 1;
    }
    return members;
}

/* A key may have a dot in it, so the whole path is tried as one key first. */
static void follow(struct walk *walk, struct blp_term owner, struct blp_term path, size_t depth)
{
    struct blp_term value = blp_world_value(
        &walk->prover->world, &(struct blp_atom){path, &owner, owner.kind != BLP_UNKNOWN});
    if (value.kind != BLP_UNKNOWN) {
        VEC_PUSH(&walk->values, value);
    }
    if (value.kind != BLP_UNKNOWN || owner.kind == BLP_UNKNOWN || depth == LONGEST_PATH) {
        return;
    }
    member_list members = find_members(walk, owner, path);
    for (size_t i = 0; i < members.count; i++) {
        if (members.items[i].term.role != BLP_NAMELESS) {
            VEC_PUSH(&walk->values, members.items[i].term);
        }
    }
    const char *dot = members.count == 0 ? strchr(path.text, '.') : NULL;
    free(members.items);
    if (dot != NULL) {
        struct arena arena = {0};
        members = find_members(
            walk, owner, blp_symbol(arena_text(&arena, path.text, (size_t)(dot - path.text))));
        for (size_t i = 0; i < members.count; i++) {
            follow(walk, members.items[i].term, blp_symbol(dot + 1), depth + 1);
        }
        free(members.items);
        arena_free(&arena);
    }
}

/* A name stands for its field's one value. */
static struct blp_term operand(struct blp_prover *prover, struct blp_term owner,
                               struct blp_term written, const struct blp_term *bindings)
{
    if (written.kind != BLP_SYMBOL) {
        return blp_resolve(written, bindings);
    }
    struct walk walk = {.prover = prover};
    follow(&walk, owner, written, 0);
    struct blp_term value = walk.values.count > 0 ? walk.values.items[0] : (struct blp_term){0};
    for (size_t i = 1; i < walk.values.count; i++) {
        value = blp_term_equal(value, walk.values.items[i]) ? value : (struct blp_term){0};
    }
    free(walk.values.items);
    return value;
}

static struct blp_term comes_before(struct blp_prover *prover, struct blp_term owner,
                                    const struct blp_term *args)
{
    struct walk walk = {.prover = prover};
    follow(&walk, owner, args[0], 0);
    bool has_met_first = false;
    bool holds = false;
    for (size_t i = 0; i < walk.values.count; i++) {
        holds = holds || (has_met_first && blp_term_equal(walk.values.items[i], args[2]));
        has_met_first = has_met_first || blp_term_equal(walk.values.items[i], args[1]);
    }
    free(walk.values.items);
    return walk.values.count > 0 && !walk.is_unordered ? blp_boolean(holds) : (struct blp_term){0};
}

struct blp_term blp_function_value(struct blp_prover *prover, const struct blp_literal *literal,
                                   struct blp_term *bindings)
{
    const struct blp_atom *atom = &literal->atom;
    struct blp_term owner = blp_resolve(literal->owner, bindings);
    if (literal->function == BLP_FUNCTION_BEFORE) {
        struct blp_term args[3];
        return comes_before(prover, owner, blp_atom_resolve(atom, bindings, args).args);
    }
    struct blp_term left = operand(prover, owner, atom->args[0], bindings);
    struct blp_term right = operand(prover, owner, atom->args[1], bindings);
    return blp_function_apply(literal->function, left, right, &prover->arena);
}
