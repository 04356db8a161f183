#include "features/compound.h"

#include <string.h>

#include "blp/print.h"

/* Neither the target nor a link has a variable with one of these names. X is the aggregate's. */
static const char *const LETTERS[] = {"Y", "Z", "U", "V", "W", "P", "Q", "R"};

static const struct blp_body *body_of(const struct feature *feature)
{
    return &feature->literal->aggregate.body;
}

bool is_member_field(const struct feature *field)
{
    bool fits = field->kind == FEATURE_LINK && field->text.probe != NULL &&
                field->literal->aggregate.width == 2 &&
                field->literal->aggregate.tuple[0].kind == BLP_VARIABLE &&
                field->literal->aggregate.tuple[1].kind == BLP_VARIABLE;
    for (size_t i = 0; fits && i < body_of(field)->count; i++) {
        fits = body_of(field)->literals[i].subject == BLP_OF_ATOM &&
               body_of(field)->literals[i].atom.arity > 0;
    }
    return fits;
}

/* How many of the literals lead to the member, or to the owner of plain values. */
static size_t count_links(const struct feature *field)
{
    const struct blp_body *body = body_of(field);
    uint64_t member = blp_terms_variables(field->literal->aggregate.tuple, 1);
    size_t links = 0;
    while (links + 1 < body->count &&
           (links == 0 || (body->literals[links - 1].binds & member) == 0)) {
        links++;
    }
    return links;
}

/* Each is followed by a comma. */
static void print_links(struct buffer *out, const struct feature *field)
{
    for (size_t i = 0; i < count_links(field); i++) {
        blp_print_literal(out, &body_of(field)->literals[i], field->clause->variables, NULL);
        buffer_puts(out, ", ");
    }
}

bool members_are_the_same(const struct feature *left, const struct feature *right)
{
    struct buffer first = {0};
    struct buffer second = {0};
    print_links(&first, left);
    print_links(&second, right);
    bool same = !member_is_plain(left) && !member_is_plain(right) &&
                strcmp(buffer_text(&first), buffer_text(&second)) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return same;
}

struct composer {
    struct buffer text;
    struct feature_text names;
    size_t letters, parts; /* that have been taken */
    bool overflows;
};

static const char *take_letter(struct composer *composer)
{
    composer->overflows = composer->overflows || composer->letters == COUNT_OF(LETTERS);
    return LETTERS[composer->letters++ % COUNT_OF(LETTERS)];
}

static void add_part(struct composer *composer, const struct feature *field)
{
    for (size_t i = 0; i < composer->parts; i++) {
        if (strcmp(composer->names.parts[i], field->text.field) == 0) {
            return;
        }
    }
    composer->overflows = composer->overflows || composer->parts == MOST_PARTS;
    if (!composer->overflows) {
        composer->names.parts[composer->parts++] = field->text.field;
    }
}

/* The literals from the member to its value, which is either tested or called `name`. */
static void print_field(struct composer *composer, const struct feature *field,
                        const struct member_test *test, const char *name)
{
    const struct blp_body *body = body_of(field);
    struct blp_term value = field->literal->aggregate.tuple[1];
    struct blp_literal last = body->literals[body->count - 1];
    bool is_valued = blp_term_equal(last.right, value);
    bool is_inline = test != NULL && (is_valued || test->comparison == BLP_EQUAL);
    uint64_t shared = (UINT64_C(1) << field->clause->head.arity) - 1;
    for (size_t i = 0; i < count_links(field); i++) {
        shared |= body->literals[i].binds;
    }
    const char *variables[BLP_MAX_VARIABLES];
    struct blp_term bindings[BLP_MAX_VARIABLES] = {0};
    for (size_t i = 0; i < field->clause->variable_count; i++) {
        const char *own = field->clause->variables[i];
        bool stays =
            (shared >> i & 1) || strcmp(own, "_") == 0 || (i == value.variable && is_inline);
        variables[i] = stays                                 ? own
                       : i == value.variable && test == NULL ? name
                                                             : take_letter(composer);
    }
    if (is_inline) {
        bindings[value.variable] = test->value;
        last.comparison = is_valued ? test->comparison : last.comparison;
    }
    for (size_t i = count_links(field); i < body->count; i++) {
        blp_print_literal(&composer->text, i + 1 < body->count ? &body->literals[i] : &last,
                          variables, bindings);
        buffer_puts(&composer->text, ", ");
    }
    if (test != NULL && !is_inline) {
        buffer_printf(&composer->text, "%s %s ", variables[value.variable],
                      BLP_COMPARISON_NAMES[test->comparison]);
        blp_print_term(&composer->text, test->value, NULL);
        buffer_puts(&composer->text, ", ");
    }
    add_part(composer, field);
}

/* Without a test, it is the aggregate's value. */
static void print_quantity(struct composer *composer, const struct member_quantity *quantity,
                           const struct member_test *test)
{
    if (quantity->kind == MEASURE_NONE) {
        print_field(composer, quantity->fields[0], test, "X");
        return;
    }
    const char *left = take_letter(composer);
    const char *right = take_letter(composer);
    print_field(composer, quantity->fields[0], NULL, left);
    print_field(composer, quantity->fields[1], NULL, right);
    buffer_printf(&composer->text, "@%s(%s, %s) %s ", measure_word(quantity->kind), left, right,
                  BLP_COMPARISON_NAMES[test != NULL ? test->comparison : BLP_EQUAL]);
    blp_print_term(&composer->text, test != NULL ? test->value : blp_variable(0),
                   (const char *const[]){"X"});
    buffer_puts(&composer->text, ", ");
}

static struct feature *finish(struct composer *composer, const struct measure *name,
                              const struct background *background)
{
    struct buffer field = {0};
    if (name->kind != MEASURE_NONE) {
        measure_name(&field, name);
    }
    composer->names.field = name->kind != MEASURE_NONE ? field.data : name->fields[0];
    composer->names.literal = composer->text.data;
    struct feature *feature = composer->overflows ? NULL : feature_new(composer->names, background);
    buffer_free(&field);
    buffer_free(&composer->text);
    return feature;
}

struct feature *compound_of_members(enum blp_aggregate_kind kind,
                                    const struct member_quantity *value,
                                    const struct member_test *tests, size_t count,
                                    const struct background *background)
{
    const struct member_quantity *chief = value != NULL ? value : &tests[0].quantity;
    const struct feature *field = chief->fields[0];
    struct composer composer = {0};
    buffer_printf(&composer.text, "%s { %s : ", BLP_AGGREGATE_NAMES[kind],
                  value != NULL
                      ? "X"
                      : field->clause->variables[field->literal->aggregate.tuple[0].variable]);
    print_links(&composer.text, field);
    for (size_t i = 0; i < count; i++) {
        print_quantity(&composer, &tests[i].quantity, &tests[i]);
    }
    if (value != NULL) {
        print_quantity(&composer, value, NULL);
    }
    buffer_truncate(&composer.text, composer.text.length - strlen(", "));
    buffer_puts(&composer.text, " }");
    struct measure name = {
        chief->kind,
        {field->text.field, chief->kind != MEASURE_NONE ? chief->fields[1]->text.field : NULL},
        .field_count = 2};
    return finish(&composer, &name, background);
}

/* Appends the keys that lead from the situation to the aggregate's last variable, with dots between
 * them. False if its body is no such chain. */
static bool print_path(struct buffer *out, const struct feature *feature)
{
    if (feature->kind != FEATURE_LINK) {
        buffer_puts(out, feature->text.field);
        return feature->kind == FEATURE_FIELD;
    }
    const struct blp_aggregate *aggregate = &feature->literal->aggregate;
    struct blp_term reached = blp_variable(0);
    for (size_t i = 0; i < aggregate->body.count; i++) {
        const struct blp_literal *literal = &aggregate->body.literals[i];
        const struct blp_atom *atom = &literal->atom;
        bool is_last = i + 1 == aggregate->body.count;
        if (literal->subject != BLP_OF_ATOM || literal->negated) {
            return false;
        }
        bool is_link = atom->arity == 2 && literal->comparison == BLP_BARE;
        bool is_value =
            is_last && (atom->arity == 1 || blp_is_item(atom)) && literal->comparison == BLP_EQUAL;
        struct blp_term key = blp_is_item(atom) ? atom->args[1] : atom->name;
        if (!(is_link || is_value) || !blp_term_equal(atom->args[0], reached) ||
            key.kind != BLP_SYMBOL || (!is_last && strchr(key.text, '.') != NULL)) {
            return false;
        }
        buffer_printf(out, "%s%s", key.text, is_last ? "" : ".");
        reached = is_link ? atom->args[1] : literal->right;
    }
    return feature->clause->head.arity == 1 &&
           blp_term_equal(reached, aggregate->tuple[aggregate->width - 1]);
}

bool compound_takes(const struct feature *feature)
{
    struct buffer path = {0};
    bool takes = feature->kind == FEATURE_FIELD ||
                 (feature->kind == FEATURE_LINK && feature->literal->aggregate.kind == BLP_THE &&
                  print_path(&path, feature));
    buffer_free(&path);
    return takes;
}

/* Gives the measure its fields, and takes their names from the features. */
static struct feature *measure_paths(struct measure measure, const struct feature *const *features,
                                     const struct background *background)
{
    struct composer composer = {0};
    struct measure name = measure;
    struct buffer paths[2] = {0};
    for (size_t i = 0; i < measure.field_count; i++) {
        composer.overflows = !print_path(&paths[i], features[i]) || composer.overflows;
        measure.fields[i] = buffer_text(&paths[i]);
        name.fields[i] = features[i]->text.field;
        add_part(&composer, features[i]);
    }
    measure_print(&composer.text, &measure);
    buffer_free(&paths[0]);
    buffer_free(&paths[1]);
    return finish(&composer, &name, background);
}

struct feature *compound_of_order(const struct feature *field, struct blp_term first,
                                  struct blp_term second, const struct background *background)
{
    return measure_paths(
        (struct measure){MEASURE_BEFORE, .field_count = 1, .values = {first, second}}, &field,
        background);
}

struct feature *compound_of_pair(enum measure_kind kind, const struct feature *left,
                                 const struct feature *right, const struct background *background)
{
    struct measure measure = {kind, {left->text.field, right->text.field}, .field_count = 2};
    return left->kind == FEATURE_FIELD && right->kind == FEATURE_FIELD
               ? feature_of_measure(&measure, background)
               : measure_paths(measure, (const struct feature *[]){left, right}, background);
}
