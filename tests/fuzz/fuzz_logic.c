/* Facts, formulas and modes. Each text is read as all three. */
#include "base/text.h"
#include "blp/print.h"
#include "blp/text/parse.h"
#include "features/modes.h"
#include "tests/fuzz/support.h"

enum { MOST_COST = 2000 };

static void require_round_trip(const struct blp_fact *fact, struct arena *arena)
{
    struct buffer text = {0};
    struct blp_fact copy;
    struct error error = {0};
    blp_print_fact(&text, fact);
    REQUIRE(blp_parse_fact(text.data, arena, &copy, &error), error.message);
    REQUIRE(blp_atom_equal(&fact->atom, &copy.atom), text.data);
    REQUIRE(blp_term_equal(fact->value, copy.value), text.data);
    buffer_free(&text);
}

/* The set must give each atom the last value that the list does. */
static void check_set(const blp_fact_list *list, const char *text)
{
    struct blp_facts set = {0};
    for (size_t i = 0; i < list->count; i++) {
        blp_facts_assert(&set, &list->items[i]);
    }
    for (size_t i = list->count; i-- > 0;) {
        const struct blp_fact *fact = &list->items[i];
        bool last = true;
        for (size_t later = i + 1; last && later < list->count; later++) {
            last = !blp_atom_equal(&list->items[later].atom, &fact->atom);
        }
        struct blp_term value = blp_facts_value(&set, &fact->atom);
        REQUIRE(blp_term_equal(value, last ? fact->value : (struct blp_term){0}), text);
        REQUIRE(blp_facts_retract(&set, fact) == last, text);
    }
    REQUIRE(blp_facts_count(&set) == 0, text);
    blp_facts_free(&set);
}

static void check_facts(const char *text, struct arena *arena)
{
    struct error error = {0};
    struct blp_fact fact;
    if (blp_parse_fact(text, arena, &fact, &error)) {
        require_round_trip(&fact, arena);
    } else {
        require_place(&error, text);
    }
    blp_fact_list list = {0};
    error = (struct error){0};
    if (blp_parse_facts(text, arena, &list, &error)) {
        for (size_t i = 0; i < list.count; i++) {
            require_round_trip(&list.items[i], arena);
        }
        check_set(&list, text);
    } else {
        require_place(&error, text);
    }
    free(list.items);
}

/* A formula's truth must not depend on the order of the fragment, and `not` must reverse it. */
static void check_truth(const struct blp_formula *formula, const char *text, struct arena *arena)
{
    struct blp_term forward[] = {blp_symbol("a"), blp_symbol("b"), blp_number(1)};
    struct blp_term backward[] = {forward[2], forward[1], forward[0]};
    struct blp_facts facts = {0};
    blp_facts_assert(&facts, &(struct blp_fact){{blp_symbol("p"), forward, 1}, blp_boolean(true)});
    blp_facts_assert(&facts, &(struct blp_fact){{blp_symbol("q"), forward, 2}, blp_boolean(true)});
    bool holds = blp_formula_holds(formula, &facts, forward, COUNT_OF(forward));
    REQUIRE(blp_formula_holds(formula, &facts, backward, COUNT_OF(backward)) == holds, text);

    struct buffer negated = {0};
    struct error error = {0};
    buffer_printf(&negated, "not (%s\n)", text + text_bom_bytes(text, strlen(text)));
    const struct blp_formula *opposite = blp_parse_formula(negated.data, arena, &error);
    REQUIRE(opposite != NULL || strstr(error.message, "at most 500 parts") != NULL, error.message);
    REQUIRE(opposite == NULL ||
                blp_formula_holds(opposite, &facts, forward, COUNT_OF(forward)) != holds,
            text);
    buffer_free(&negated);
    blp_facts_free(&facts);
}

static void check_formula(const char *text, struct arena *arena)
{
    struct error error = {0};
    const struct blp_formula *formula = blp_parse_formula(text, arena, &error);
    if (formula == NULL) {
        require_place(&error, text);
    } else if (blp_formula_cost(formula, 3) <= MOST_COST) {
        check_truth(formula, text, arena);
    }
}

static void check_modes(const char *text)
{
    modes list = {0};
    struct error error = {0};
    bool good = modes_parse(&list, text, &error);
    if (!good) {
        require_line(&error, "", text, strlen(text));
    }
    for (size_t i = 0; good && i < list.count; i++) {
        const struct mode *mode = &list.items[i];
        struct blp_atom atom = {.name = blp_symbol(mode->name), .arity = mode->arity};
        REQUIRE(mode->arity <= BLP_MAX_ARITY && (mode->inputs & mode->constants) == 0, text);
        REQUIRE(modes_find(&list, &atom, mode->inputs) != NULL, text);
    }
    modes_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = fuzz_text(bytes, length);
    struct arena arena = {0};
    check_facts(text, &arena);
    check_formula(text, &arena);
    check_modes(text);
    arena_free(&arena);
    free(text);
    return 0;
}
