#include "features/reader.h"
#include "features/measure.h"

/* The engine finds a measure as it would a fact. */
static void add_measures(struct reader *reader, const struct blp_body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        struct measure measure = measure_of(literal);
        struct blp_fact fact = {literal->atom,
                                measure_value(&measure, reader->observation, &reader->scratch)};
        if (fact.value.kind != BLP_UNKNOWN) {
            blp_facts_assert(&reader->view.facts, &fact);
        }
        if (literal->subject == BLP_OF_AGGREGATE) {
            add_measures(reader, &literal->aggregate.body);
        }
    }
}

static bool build_view(struct reader *reader, struct error *error)
{
    struct observation observation = *reader->observation;
    struct arena arena = {0};
    observation_lift_history(&observation, &arena);
    reader->facts.layers[0] = &reader->view.data;
    reader->facts.layers[1] = &reader->view.facts;
    bool good = view_build(&reader->view, &observation.situation, error);
    for (size_t i = 0; i < observation.history_count; i++) {
        struct blp_fact fact = observation.history[i];
        struct blp_term subject = history_subject(&fact.atom, reader->view.entities);
        fact.atom = (struct blp_atom){fact.atom.name, &subject, 1};
        if (subject.kind != BLP_UNKNOWN) {
            blp_facts_assert(&reader->view.facts, &fact);
        }
    }
    arena_free(&arena);
    for (size_t i = 0; reader->program != NULL && i < reader->program->clauses.count; i++) {
        add_measures(reader, &reader->program->clauses.items[i].body);
    }
    return good;
}

bool reader_open(struct reader *reader, const struct observation *observation,
                 const struct world *world, const struct blp_program *program, struct error *error)
{
    const struct situation *situation = &observation->situation;
    struct blp_atom target = head_of(program);
    /* The rest of the view is large, and is zeroed only if it is built. */
    reader->observation = observation;
    reader->program = program;
    reader->scratch = (struct arena){0};
    reader->knowledge = world->knowledge;
    reader->facts = (struct blp_world){
        {NULL, NULL, &world->knowledge->facts, program != NULL ? &program->facts : NULL}};
    reader->beyond_data = target.arity != 1;
    reader->view.self = view_self(situation);
    return ((target.arity <= 1 && situation_is_flat(situation)) || build_view(reader, error)) &&
           view_target(&reader->view, situation, target.name, target.arity, &reader->head, error);
}

void reader_close(struct reader *reader)
{
    if (reader->facts.layers[0] != NULL) {
        view_free(&reader->view);
    }
    arena_free(&reader->scratch);
}

const struct blp_world *reader_facts(struct reader *reader)
{
    if (reader->facts.layers[0] == NULL) {
        build_view(reader, &(struct error){0}); /* plain fields cannot clash */
    }
    return &reader->facts;
}

static int compare_key(const void *key, const void *fixed)
{
    uint64_t wanted = *(const uint64_t *)key;
    uint64_t own = ((const struct fixed_value *)fixed)->key;
    return (wanted > own) - (wanted < own);
}

static struct blp_term fixed_value(const struct observation *observation, uint64_t key)
{
    const struct fixed_value *found =
        observation->value_count > 0 ? bsearch(&key, observation->values, observation->value_count,
                                               sizeof *found, compare_key)
                                     : NULL;
    return found != NULL ? found->value : (struct blp_term){0};
}

static bool prove_value(struct blp_prover *prover, const struct feature *feature,
                        const struct blp_atom *head, struct blp_term *value)
{
    struct blp_term bindings[BLP_MAX_VARIABLES];
    for (size_t i = 0; i < feature->clause->variable_count; i++) {
        bindings[i] = i < head->arity ? head->args[i] : (struct blp_term){0};
    }
    struct blp_term found = blp_subject_value(prover, feature->literal, bindings);
    *value = prover->failed ? (struct blp_term){0} : found;
    return !prover->failed;
}

bool reader_value(struct reader *reader, const struct feature *feature, struct allowance *allowance,
                  struct blp_term *value, struct error *error)
{
    const struct observation *observation = reader->observation;
    if (feature->kind == FEATURE_MEASURE) {
        *value = measure_value(&feature->measure, observation, &reader->scratch);
        reader->beyond_data = true;
        return true;
    }
    bool is_field = feature->kind == FEATURE_FIELD;
    *value = is_field ? situation_field(&observation->situation, feature->text.field)
                      : (struct blp_term){0};
    if (value->kind != BLP_UNKNOWN) {
        return true;
    }
    struct revisions span;
    uint64_t then = observation->knowledge_version;
    bool changed = reader->knowledge->version > then &&
                   feature_revisions(feature, reader->knowledge, &span) && span.last > then;
    struct blp_world facts = is_field ? reader->facts : *reader_facts(reader);
    facts.layers[2] = changed ? NULL : facts.layers[2];
    bool good = true;
    if (changed && span.first <= then) { /* otherwise the knowledge base had nothing to add */
        *value = fixed_value(observation, feature->key);
    } else if (is_field) {
        *value = blp_world_value(
            &facts, &(struct blp_atom){blp_symbol(feature->text.field), reader->head.args, 1});
    } else {
        struct blp_prover prover = {facts, allowance->limit, error, .steps = allowance->spent};
        good = prove_value(&prover, feature, &reader->head, value);
        allowance->spent = prover.steps;
        blp_prover_free(&prover);
    }
    reader->beyond_data = reader->beyond_data || !is_field || value->kind != BLP_UNKNOWN;
    return good;
}
