#include "features/types.h"

#include "features/measure.h"
#include "situation/names.h"

static struct expected_type *find_member(const struct expected_type *parent, const char *key)
{
    for (size_t i = 0; i < parent->members.count; i++) {
        if (strcmp(parent->members.items[i].key, key) == 0) {
            return &parent->members.items[i];
        }
    }
    return NULL;
}

static struct expected_type *expect_member(struct expected_type *owner, const char *key)
{
    if (find_member(owner, key) == NULL) {
        VEC_PUSH(&owner->members, (struct expected_type){.key = key});
    }
    return find_member(owner, key);
}

static unsigned type_of(struct blp_term constant)
{
    return constant.kind == BLP_SYMBOL || constant.kind == BLP_NUMBER ? 1U << constant.kind : 0;
}

static unsigned types_in_column(const struct blp_table *table, size_t column)
{
    unsigned types = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const struct blp_pattern *pattern = &table->patterns[row * table->columns + column];
        const struct blp_term *values = NULL;
        types |= pattern->kind == BLP_MATCH_RANGE ? TYPE_NUMBER : 0;
        for (size_t i = blp_pattern_values(pattern, &values); i > 0; i--) {
            types |= type_of(values[i - 1]);
        }
    }
    return types;
}

/* What becomes of the variable that an aggregate gives. */
struct result {
    struct blp_term variable;
    unsigned types;
};

/* Bounds the walk through an expert's body. */
enum { DEEPEST_LINK = 8 };

static void expect_body(struct expected_type *owner, struct blp_term subject,
                        const struct blp_body *body, const struct blp_table *table,
                        struct result result, uint64_t followed);

/* `types` are those that the literal's value is tested for. */
static void expect_atom(struct expected_type *owner, const struct blp_literal *literal,
                        unsigned types, const struct blp_body *body, struct result result,
                        uint64_t followed)
{
    struct expected_type *member = expect_member(owner, names_original(literal->atom.name.text));
    if (literal->atom.arity == 1) {
        member->types |= types != 0 ? types : TYPE_TEXT | TYPE_NUMBER;
        return;
    }
    struct blp_term far = literal->atom.args[1];
    member->types |= TYPE_NESTED;
    member->holds_numbers = member->holds_numbers ||
                            (blp_term_equal(far, result.variable) && result.types == TYPE_NUMBER);
    if (far.kind == BLP_VARIABLE && (followed >> far.variable & 1) == 0) {
        expect_body(member, far, body, NULL, result, followed | UINT64_C(1) << far.variable);
    }
}

static unsigned types_tested(const struct blp_literal *literal, const struct blp_table *table,
                             size_t column, struct result result)
{
    if (literal->comparison == BLP_BARE) {
        return table != NULL && literal->is_column ? types_in_column(table, column)
               : literal->is_column                ? 0
                                                   : TYPE_TEXT;
    }
    return literal->comparison > BLP_UNEQUAL                 ? TYPE_NUMBER
           : blp_term_equal(literal->right, result.variable) ? result.types
                                                             : type_of(literal->right);
}

/* Takes in what the body asks of `subject`, which stands for `owner`. `followed` has the variables
 * on the way there. */
static void expect_body(struct expected_type *owner, struct blp_term subject,
                        const struct blp_body *body, const struct blp_table *table,
                        struct result result, uint64_t followed)
{
    size_t column = 0;
    for (size_t i = 0; i < body->count && __builtin_popcountll(followed) < DEEPEST_LINK; i++) {
        const struct blp_literal *literal = &body->literals[i];
        const struct blp_atom *atom = &literal->atom;
        unsigned types = types_tested(literal, table, column, result);
        column += literal->is_column;
        struct measure measure = measure_of(literal);
        for (size_t k = 0; measure.kind != MEASURE_BEFORE && k < measure.field_count; k++) {
            expect_member(owner, measure.fields[k])->types |=
                measure.kind == MEASURE_PAIR   ? TYPE_TEXT
                : measure.kind == MEASURE_SAME ? TYPE_TEXT | TYPE_NUMBER
                                               : TYPE_NUMBER;
        }
        if (literal->subject == BLP_OF_AGGREGATE) {
            const struct blp_aggregate *aggregate = &literal->aggregate;
            struct result own = {aggregate->tuple[0], aggregate->kind == BLP_THE     ? types
                                                      : aggregate->kind == BLP_COUNT ? 0
                                                                                     : TYPE_NUMBER};
            expect_body(owner, subject, &aggregate->body, NULL, own, followed);
        } else if (literal->subject == BLP_OF_ATOM && (atom->arity == 1 || atom->arity == 2) &&
                   blp_term_equal(atom->args[0], subject) &&
                   (owner->key == NULL || !names_is_history(atom))) {
            expect_atom(owner, literal, types, body, result, followed);
        }
    }
}

struct expected_type types_expected(const struct blp_program *program)
{
    struct expected_type root = {0};
    for (size_t i = 0; program->target_arity == 1 && i < program->clauses.count; i++) {
        const struct blp_clause *clause = &program->clauses.items[i];
        if (clause->head.arity == 1 && blp_term_equal(clause->head.name, program->target)) {
            expect_body(&root, clause->head.args[0], &clause->body, &clause->table,
                        (struct result){0}, 1);
        }
    }
    return root;
}

void types_free(struct expected_type *expected)
{
    for (size_t i = 0; i < expected->members.count; i++) {
        types_free(&expected->members.items[i]);
    }
    free(expected->members.items);
}

unsigned types_of_field(const struct expected_type *expected, const char *name)
{
    const struct expected_type *member = find_member(expected, name);
    return TYPE_UNKNOWN | (member != NULL ? member->types : 0);
}

struct check {
    const struct situation *situation;
    struct arena *arena;
    struct type_warnings warnings;
};

struct trail {
    const struct trail *parent;
    const char *key;
};

static void print_trail(struct buffer *out, const struct trail *trail)
{
    if (trail != NULL) {
        print_trail(out, trail->parent);
        buffer_printf(out, "%s%s", trail->parent != NULL ? "." : "", trail->key);
    }
}

static void warn(struct check *check, const struct trail *trail, const struct datum *datum,
                 unsigned types)
{
    struct type_warnings *warnings = &check->warnings;
    if (warnings->count == MOST_TYPE_WARNINGS) {
        return;
    }
    struct buffer text = {0};
    print_trail(&text, trail);
    buffer_printf(&text, " is %s, but the model expects %s",
                  datum->kind == DATUM_OBJECT       ? "an object"
                  : datum->kind == DATUM_ARRAY      ? "an array"
                  : datum->value.kind == BLP_NUMBER ? "a number"
                                                    : "a category",
                  types == TYPE_NUMBER  ? "a number"
                  : types == TYPE_TEXT  ? "a category"
                  : types & TYPE_NESTED ? "an object or an array"
                                        : "a single value");
    if (warnings->items == NULL) {
        warnings->items = arena_alloc(check->arena, MOST_TYPE_WARNINGS, sizeof *warnings->items);
    }
    bool is_new = true;
    for (size_t i = 0; i < warnings->count; i++) {
        is_new = is_new && strcmp(warnings->items[i], text.data) != 0;
    }
    if (is_new) {
        warnings->items[warnings->count++] = arena_text(check->arena, text.data, text.length);
    }
    buffer_free(&text);
}

static bool fits(struct blp_term value, unsigned types)
{
    return (types & type_of(value)) != 0 || (types & type_of(blp_as_number(value))) != 0;
}

/* Facts may give a field's link, as --entity makes it, or an object's code. */
static bool is_in_facts(const struct situation *situation, const char *key)
{
    bool found = false;
    for (size_t i = 0; !found && i < situation->fact_count; i++) {
        found = strcmp(situation->facts[i].atom.name.text, key) == 0;
    }
    return found;
}

static void check_members(struct check *check, const struct expected_type *expected,
                          const struct datum *datum, const struct trail *trail)
{
    if (datum->kind == DATUM_VALUE && expected->holds_numbers && !fits(datum->value, TYPE_NUMBER)) {
        warn(check, trail, datum, TYPE_NUMBER);
    }
    for (size_t i = 0; datum->kind == DATUM_ARRAY && i < datum->count; i++) {
        check_members(check, expected, &datum->items[i], trail);
    }
    for (size_t i = 0; datum->kind == DATUM_OBJECT && i < expected->members.count; i++) {
        const struct expected_type *member = &expected->members.items[i];
        const struct datum *found = datum_find(datum, member->key);
        struct trail further = {trail, member->key};
        if (found != NULL && found->kind != DATUM_VALUE && (member->types & TYPE_NESTED) != 0) {
            check_members(check, member, found, &further);
        } else if (found != NULL &&
                   !(found->kind == DATUM_VALUE && fits(found->value, member->types)) &&
                   !(trail == NULL &&
                     ((member->types & TYPE_NESTED) != 0 || found->kind == DATUM_OBJECT) &&
                     is_in_facts(check->situation, member->key))) {
            warn(check, &further, found, member->types);
        }
    }
}

struct type_warnings types_check(const struct expected_type *expected,
                                 const struct situation *situation, struct arena *arena)
{
    struct check check = {.situation = situation, .arena = arena};
    check_members(&check, expected, &situation->data, NULL);
    return check.warnings;
}
