#include "features/feature.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"
#include "blp/print.h"
#include "situation/names.h"

struct blp_program *feature_compile(const struct background *background, const char *body)
{
    struct buffer text = {0};
    struct blp_atom head = {blp_symbol(FEATURE_HEAD), NULL, head_of(background->program).arity};
    buffer_printf(&text, "combine '" FEATURE_HEAD "'/%zu log_odds.\n", head.arity);
    head_print(&text, head);
    buffer_printf(&text, " | %s { }.", body);
    struct blp_program *program = background_extend(background, text.data, &(struct error){0});
    buffer_free(&text);
    return program;
}

/* Returning true ends the visit, and is its result. */
typedef bool atom_visitor(void *context, const struct blp_literal *literal);

/* The predicates that a field such as vessel.flag may be read from. */
static bool visit_path(const char *path, atom_visitor *visit, void *context)
{
    struct arena arena = {0};
    bool found = visit(context, &(struct blp_literal){.atom.name = blp_symbol(path)});
    for (const char *dot; !found && (dot = strchr(path, '.')) != NULL; path = dot + 1) {
        const char *key = arena_text(&arena, path, (size_t)(dot - path));
        found = visit(context, &(struct blp_literal){.atom.name = blp_symbol(key)}) ||
                visit(context, &(struct blp_literal){.atom.name = blp_symbol(dot + 1)});
    }
    arena_free(&arena);
    return found;
}

static bool visit_literal(const struct blp_literal *literal, atom_visitor *visit, void *context)
{
    bool found = literal->subject == BLP_OF_ATOM && visit(context, literal);
    for (size_t i = 0; literal->function != BLP_NO_FUNCTION && !found && i < 2; i++) {
        found = literal->atom.args[i].kind == BLP_SYMBOL &&
                visit_path(literal->atom.args[i].text, visit, context);
    }
    for (size_t i = 0;
         literal->subject == BLP_OF_AGGREGATE && !found && i < literal->aggregate.body.count; i++) {
        found = visit_literal(&literal->aggregate.body.literals[i], visit, context);
    }
    return found;
}

static bool visit_atoms(const struct feature *feature, atom_visitor *visit, void *context)
{
    return feature->literal != NULL
               ? visit_literal(feature->literal, visit, context)
               : visit(context,
                       &(struct blp_literal){.atom.name = blp_symbol(feature->text.field)});
}

static bool is_history(void *context, const struct blp_literal *literal)
{
    (void)context;
    return names_is_history(&literal->atom);
}

static const char *copy(const char *text)
{
    return text != NULL ? mem_text(text) : NULL;
}

static struct feature *make(struct feature_text text, const struct blp_clause *clause,
                            const struct blp_literal *literal)
{
    struct feature *feature = mem_alloc(1, sizeof *feature);
    *feature =
        (struct feature){.text = {copy(text.field), copy(text.literal), .probe = copy(text.probe)},
                         .clause = clause,
                         .literal = literal};
    feature->kind = literal == NULL                          ? FEATURE_FIELD
                    : literal->subject == BLP_OF_ATOM        ? FEATURE_MEASURE
                    : visit_atoms(feature, is_history, NULL) ? FEATURE_HISTORY
                                                             : FEATURE_LINK;
    feature->measure = literal != NULL ? measure_of(literal) : feature->measure;
    const struct measure *measure = &feature->measure;
    const char *names[] = {measure->field_count == 0 ? feature->text.field : NULL,
                           measure->fields[0], measure->fields[1], measure->statistic.role,
                           measure->statistic.field};
    for (size_t i = 0; i < MOST_PARTS && text.parts[i] != NULL; i++) {
        feature->names[feature->name_count++] = feature->text.parts[i] = mem_text(text.parts[i]);
    }
    for (size_t i = 0; text.parts[0] == NULL && i < COUNT_OF(names); i++) {
        if (names[i] != NULL) {
            feature->names[feature->name_count++] = names[i];
        }
    }
    const char *identity = literal != NULL ? text.literal : text.field;
    feature->key = hash_bytes(identity, strlen(identity));
    return feature_hold(feature);
}

struct feature *feature_new(struct feature_text text, const struct background *background)
{
    if (text.literal == NULL) {
        return make(text, NULL, NULL);
    }
    struct blp_program *program = feature_compile(background, text.literal);
    const struct blp_clause *clause =
        program != NULL ? &program->clauses.items[program->clauses.count - 1] : NULL;
    if (clause == NULL || clause->body.count != 1 ||
        !(clause->body.literals->subject == BLP_OF_AGGREGATE ||
          measure_of(clause->body.literals).kind != MEASURE_NONE)) {
        blp_program_free(program);
        return NULL;
    }
    struct feature *feature = make(text, clause, clause->body.literals);
    feature->program = program;
    return feature;
}

/* With the variables that learned clauses give the target, and no others that could be taken for
 * those. */
static void print_subject(struct buffer *out, const struct blp_clause *clause,
                          struct blp_literal literal)
{
    const char *variables[BLP_MAX_VARIABLES];
    char renamed[BLP_MAX_VARIABLES][24];
    for (size_t i = 0; i < clause->variable_count; i++) {
        const char *name = clause->variables[i];
        snprintf(renamed[i], sizeof renamed[i], "%.1s_%zu_", name, i);
        bool clashes =
            name[1] == '\0' &&
            (name[0] == 'S' || (name[0] >= 'A' && name[0] < 'A' + MOST_TARGET_ARGUMENTS));
        variables[i] = i < clause->head.arity ? head_variable(clause->head.arity, i)
                       : clashes              ? renamed[i]
                                              : name;
    }
    literal.comparison = BLP_BARE;
    blp_print_literal(out, &literal, variables, NULL);
}

static const char *last_predicate(const struct blp_body *body)
{
    for (size_t i = body->count; i-- > 0;) {
        const struct blp_atom *atom = &body->literals[i].atom;
        if (body->literals[i].subject != BLP_OF_ATOM) {
            continue;
        }
        if (!blp_is_measure(atom->name)) {
            return atom->name.text;
        }
        if (blp_is_item(atom) && atom->args[1].kind == BLP_SYMBOL) {
            return atom->args[1].text;
        }
    }
    return "aggregate";
}

struct feature *feature_of_literal(const struct blp_clause *clause,
                                   const struct blp_literal *literal)
{

    struct measure measure = measure_of(literal);
    bool is_measure = measure.kind != MEASURE_NONE;
    if (literal->subject == BLP_OF_ATOM && !is_measure) {
        return make((struct feature_text){.field = literal->atom.name.text}, NULL, NULL);
    }

    struct buffer name = {0};
    if (is_measure) {
        measure_name(&name, &measure);
    }
    const char *field = is_measure ? name.data : last_predicate(&literal->aggregate.body);
    struct buffer text = {0};
    print_subject(&text, clause, *literal);
    struct feature *feature =
        make((struct feature_text){field, .literal = text.data}, clause, literal);
    buffer_free(&text);
    buffer_free(&name);
    return feature;
}

bool clause_has_only_features(const struct blp_clause *clause)
{
    bool only = clause->head.arity <= MOST_TARGET_ARGUMENTS && head_is_general(clause);
    for (size_t i = 0; only && i < clause->body.count; i++) {
        const struct blp_literal *literal = &clause->body.literals[i];
        bool is_field = literal->subject == BLP_OF_ATOM && clause->head.arity == 1 &&
                        literal->atom.arity == 1 && literal->binds == 1;
        only = literal->is_column && !blp_is_random(literal) &&
               (is_field || measure_of(literal).kind != MEASURE_NONE ||
                literal->subject == BLP_OF_AGGREGATE);
    }
    return only;
}

struct feature *feature_hold(struct feature *feature)
{
    feature->holders++;
    return feature;
}

void feature_release(struct feature *feature)
{
    if (feature != NULL && --feature->holders == 0) {
        free((char *)feature->text.field);
        free((char *)feature->text.literal);
        free((char *)feature->text.probe);
        for (size_t i = 0; i < MOST_PARTS; i++) {
            free((char *)feature->text.parts[i]);
        }
        blp_program_free(feature->program);
        free(feature);
    }
}

void features_release(feature_list *features)
{
    for (size_t i = 0; i < features->count; i++) {
        feature_release(features->items[i]);
    }
    free(features->items);
}

uint32_t feature_text_hash(struct feature_text text)
{
    return blp_symbol(text.literal != NULL ? text.literal : text.field).hash;
}

static bool same(const char *left, const char *right)
{
    return left == NULL || right == NULL ? left == right : strcmp(left, right) == 0;
}

bool feature_text_equal(struct feature_text left, struct feature_text right)
{
    return same(left.literal, right.literal) && same(left.field, right.field) &&
           same(left.probe, right.probe);
}

void feature_print(struct buffer *out, const struct feature *feature)
{
    if (feature->kind == FEATURE_FIELD) {
        head_print(out, (struct blp_atom){blp_symbol(feature->text.field), NULL, 1});
    } else {
        buffer_puts(out, feature->text.literal);
    }
}

bool feature_is_count(const struct feature *feature)
{
    return feature->kind != FEATURE_FIELD && feature->kind != FEATURE_MEASURE &&
           feature->literal->aggregate.kind == BLP_COUNT;
}

static bool take_constant(void *value, const struct blp_literal *literal)
{
    bool found = literal->comparison == BLP_EQUAL && literal->right.kind != BLP_VARIABLE;
    *(struct blp_term *)value = found ? literal->right : (struct blp_term){0};
    return found;
}

struct blp_term feature_counted_value(const struct feature *feature)
{
    struct blp_term value = {0};
    return feature_is_count(feature) && visit_atoms(feature, take_constant, &value)
               ? value
               : (struct blp_term){0};
}

static bool is_of(void *predicate, const struct blp_literal *literal)
{
    return blp_term_equal(literal->atom.name, *(struct blp_term *)predicate);
}

bool feature_reads(const struct feature *feature, struct blp_term predicate)
{
    return visit_atoms(feature, is_of, &predicate);
}

struct span_search {
    const struct knowledge *knowledge;
    struct revisions span;
};

static bool widen_span(void *context, const struct blp_literal *literal)
{
    struct span_search *search = context;
    bool has_rules = literal->predicate != NULL &&
                     literal->predicate->clauses.count > 0; /* which may read any */
    const struct revisions *own = has_rules
                                      ? &(struct revisions){.last = search->knowledge->version}
                                      : knowledge_revisions(search->knowledge, literal->atom.name);
    if (own != NULL) {
        search->span.first = own->first < search->span.first ? own->first : search->span.first;
        search->span.last = own->last > search->span.last ? own->last : search->span.last;
    }
    return false;
}

bool feature_revisions(const struct feature *feature, const struct knowledge *knowledge,
                       struct revisions *span)
{
    struct span_search search = {knowledge, {.first = UINT64_MAX}};
    if (knowledge->revisions.count > 0) {
        visit_atoms(feature, widen_span, &search);
    }
    *span = search.span;
    return span->first != UINT64_MAX;
}

bool feature_has_name(const struct feature *feature, const struct erasure *erasure)
{
    return erasure_is_in(erasure, feature->text.field) ||
           (feature->text.literal != NULL && erasure_is_in_source(erasure, feature->text.literal));
}

static bool is_valid(const char *text)
{
    return text_valid_bytes(text, strlen(text)) == strlen(text);
}

void feature_archive(struct archive *archive, struct feature **feature,
                     const struct background *background)
{
    struct feature_text text = *feature != NULL ? (*feature)->text : (struct feature_text){0};
    text.field = archive_text(archive, text.field);
    text.literal = archive_text(archive, text.literal);
    text.probe = archive_text(archive, text.probe);
    for (size_t i = 0;
         archive->version > 1 && i < MOST_PARTS && (i == 0 || text.parts[i - 1] != NULL); i++) {
        text.parts[i] = archive_text(archive, text.parts[i]);
        archive_require(archive, text.parts[i] == NULL || is_valid(text.parts[i]));
    }
    if (archive_loading(archive) && text.field != NULL) {

        *feature = feature_new(text, background);
        archive_require(archive, *feature != NULL && is_valid(text.field));
    }
}

struct feature *feature_of_measure(const struct measure *measure,
                                   const struct background *background)
{
    struct buffer name = {0};
    struct buffer literal = {0};
    measure_name(&name, measure);
    measure_print(&literal, measure);
    struct feature *feature =
        feature_new((struct feature_text){name.data, .literal = literal.data}, background);
    buffer_free(&name);
    buffer_free(&literal);
    return feature;
}
