#include "features/explore.h"

#include "features/phrase.h"
#include "situation/names.h"

/* In the knowledge base, a link that fans out wider is a hub, and too costly to follow for every
 * situation. Within the situation it is followed, though only so many members are looked at. */
enum { WIDEST_FAN = 256, MEMBERS_FOLLOWED = 2, MOST_FACTS_MET = 4000 };

struct explorer {
    const struct exploration *plan;
    const blp_atom_list *predicates; /* by layer */
    size_t facts_met;
};

typedef VEC(const struct blp_fact *) matches;

/* The facts of one layer that match. It stops once there are too many. */
static void find_matches(const struct blp_facts *layer, const struct blp_atom *pattern,
                         matches *found)
{
    struct blp_fact_cursor cursor = blp_facts_seek(layer, pattern);
    found->count = 0;
    for (const struct blp_fact *fact;
         found->count <= WIDEST_FAN && (fact = blp_facts_next(&cursor));) {
        bool same = true;
        for (size_t i = 0; i < pattern->arity; i++) {
            same = same && (pattern->args[i].kind == BLP_UNKNOWN ||
                            (blp_term_equal(pattern->args[i], fact->atom.args[i]) &&
                             blp_roles_agree(pattern->args[i], fact->atom.args[i])));
        }
        if (same) {
            VEC_PUSH(found, fact);
        }
    }
}

enum standing_as_entity { NOT_A_SUBJECT, HAS_ONLY_A_HISTORY, HAS_FACTS };

static enum standing_as_entity subject_standing(const struct explorer *explorer,
                                                struct blp_term term)
{
    enum standing_as_entity standing = NOT_A_SUBJECT;
    struct blp_term args[BLP_MAX_ARITY] = {term};
    for (size_t layer = 0; layer < BLP_WORLD_LAYERS; layer++) {
        const struct blp_facts *facts = explorer->plan->world->layers[layer];
        for (size_t i = 0; i < explorer->predicates[layer].count; i++) {
            struct blp_atom pattern = explorer->predicates[layer].items[i];
            pattern.args = args;
            struct blp_fact_cursor cursor = blp_facts_seek(facts, &pattern);
            if (pattern.arity > 0 && blp_facts_next(&cursor) != NULL) {
                if (!names_is_history(&pattern)) {
                    return HAS_FACTS;
                }
                standing = HAS_ONLY_A_HISTORY;
            }
        }
    }
    return standing;
}

static void visit(struct explorer *explorer, const struct path *path, struct blp_term entity);

/* Proposes what one free argument of the fact, or its value, can tell. */
static void generalise_slot(struct explorer *explorer, const struct phrase *phrase, size_t slot,
                            const struct mode *mode, bool follow)
{
    const struct exploration *plan = explorer->plan;
    const struct blp_fact *fact = phrase->fact;
    bool is_value = slot == fact->atom.arity;
    struct blp_term term = is_value ? fact->value : fact->atom.args[slot];
    struct blp_term self = plan->head->args[0];
    if (!is_value && phrase->path->links > 0 && plan->head->arity == 1 &&
        blp_term_equal(term, self) && blp_roles_agree(term, self)) {
        return; /* a way back to the situation would only give its fields longer names */
    }
    bool declared = mode != NULL && !is_value;
    bool number = term.kind == BLP_NUMBER && (!declared || (mode->numbers >> slot & 1));
    bool constant = declared && (mode->constants >> slot & 1);
    /* A number that is a value is a quantity, even if some entity has it for an id. */
    enum standing_as_entity standing = constant || (number && (is_value || declared))
                                           ? NOT_A_SUBJECT
                                           : subject_standing(explorer, term);
    if (standing != HAS_FACTS || is_value) {
        phrase_offer_value(phrase, slot, number && standing == NOT_A_SUBJECT);
    }
    if (!is_value && !phrase->single && (standing != NOT_A_SUBJECT || fact->atom.arity == 2)) {
        phrase_offer_members(phrase, slot);
    }
    if (standing != NOT_A_SUBJECT && follow && phrase->path->links < plan->max_links) {
        struct path further = phrase_follow(phrase, slot);
        visit(explorer, &further, term);
        path_free(&further);
    }
}

static void generalise(struct explorer *explorer, struct phrase *phrase, bool follow)
{
    const struct exploration *plan = explorer->plan;
    const struct blp_atom *atom = &phrase->fact->atom;
    uint64_t bound = phrase_bind(phrase);
    const struct mode *mode = modes_find(plan->modes, atom, bound);
    bool shares = (bound & (bound - 1)) != 0;
    bool backwards = phrase->path->links > 0 &&
                     blp_term_equal(atom->name, phrase->path->last_link) &&
                     phrase->position == phrase->path->last_position;
    if ((plan->modes->count > 0 && mode == NULL && !names_is_history(atom)) ||
        (backwards && !shares) || explorer->facts_met++ > MOST_FACTS_MET) {
        return;
    }
    /* A boolean of `data` has a value either way, but a plain fact is there or not. */
    bool valued = !blp_term_equal(phrase->fact->value, blp_boolean(true)) ||
                  (phrase->from_data && atom->arity == 1);
    if (!valued && (shares || atom->arity == 1)) {
        phrase_offer_truth(phrase);
    }
    for (size_t slot = 0; slot < atom->arity + valued; slot++) {
        if (!(bound >> slot & 1)) {
            generalise_slot(explorer, phrase, slot, mode, follow);
        }
    }
}

static void visit_pattern(struct explorer *explorer, struct phrase phrase,
                          const struct blp_facts *layer, const struct blp_atom *pattern)
{
    matches found = {0};
    find_matches(layer, pattern, &found);
    phrase.single = found.count == 1;
    const struct blp_world *world = explorer->plan->world;
    bool hub = found.count > WIDEST_FAN && layer != world->layers[0] && layer != world->layers[1];
    for (size_t i = 0; !hub && i < found.count; i++) {
        phrase.fact = found.items[i];
        generalise(explorer, &phrase, i < MEMBERS_FOLLOWED);
    }
    free(found.items);
}

/* The entity at one position, alone and then with each of the target's arguments at another. The
 * second finds shared variables even where the first meets a hub. */
static void visit_position(struct explorer *explorer, struct phrase phrase,
                           const struct blp_facts *layer, struct blp_atom pattern,
                           struct blp_term entity)
{
    const struct blp_atom *head = explorer->plan->head;
    struct blp_term args[BLP_MAX_ARITY] = {0};
    args[phrase.position] = entity;
    pattern.args = args;
    struct blp_fact_cursor cursor = blp_facts_seek(layer, &pattern);
    if (blp_facts_next(&cursor) == NULL) {
        return;
    }
    visit_pattern(explorer, phrase, layer, &pattern);
    for (size_t pair = 0; head->arity > 1 && pair < pattern.arity * head->arity; pair++) {
        size_t other = pair % pattern.arity;
        if (other != phrase.position) {
            args[other] = head->args[pair / pattern.arity];
            visit_pattern(explorer, phrase, layer, &pattern);
            args[other] = (struct blp_term){0};
        }
    }
}

/* Whether the layer's facts of this predicate are followed under their alias instead. */
static bool has_alias(const struct blp_world *world, size_t layer, const struct blp_atom *atom)
{
    if (!names_is_taken(atom) || names_original(atom->name.text) != atom->name.text || layer == 1) {
        return false;
    }
    struct arena arena = {0};
    struct blp_atom alias = {names_alias(atom->name, &arena), &(struct blp_term){0}, 1};
    struct blp_fact_cursor cursor = blp_facts_seek(world->layers[layer], &alias);
    arena_free(&arena);
    return layer == 0 || blp_facts_next(&cursor) != NULL;
}

/* Without a program, the target gives way to a predicate with its name. */
static bool may_follow(const struct exploration *plan, size_t layer, const struct blp_atom *atom)
{
    const struct blp_program *written = plan->background->program;
    const struct blp_predicate *known =
        written != NULL ? blp_program_find(written, atom->name, atom->arity) : NULL;
    return !blp_is_measure(atom->name) && (known == NULL || known->kind != BLP_BAYESIAN) &&
           !has_alias(plan->world, layer, atom);
}

static void visit(struct explorer *explorer, const struct path *path, struct blp_term entity)
{
    for (size_t layer = 0; layer < BLP_WORLD_LAYERS; layer++) {
        const struct blp_facts *facts = explorer->plan->world->layers[layer];
        for (size_t i = 0; i < explorer->predicates[layer].count; i++) {
            struct blp_atom pattern = explorer->predicates[layer].items[i];
            struct phrase phrase = {.plan = explorer->plan,
                                    .path = path,
                                    .from_data = layer == 0,
                                    .is_history = names_is_history(&pattern)};
            bool follows = may_follow(explorer->plan, layer, &pattern);
            for (; follows && phrase.position < pattern.arity; phrase.position++) {
                visit_position(explorer, phrase, facts, pattern, entity);
            }
        }
    }
}

void explore(const struct exploration *exploration)
{
    const struct blp_atom *head = exploration->head;
    blp_atom_list predicates[BLP_WORLD_LAYERS];
    for (size_t layer = 0; layer < BLP_WORLD_LAYERS; layer++) {
        const struct blp_facts *facts = exploration->world->layers[layer];
        predicates[layer] = facts != NULL ? blp_facts_predicates(facts) : (blp_atom_list){0};
    }
    for (size_t root = 0; root < head->arity; root++) {
        struct explorer explorer = {exploration, predicates, 0};
        struct path path = path_at_root(root, head_variable(head->arity, root));
        visit(&explorer, &path, head->args[root]);
        path_free(&path);
    }
    for (size_t layer = 0; layer < BLP_WORLD_LAYERS; layer++) {
        free(predicates[layer].items);
    }
}
