#include "features/reader.h"
#include "features/measure.h"

/* The engine finds a measure as it would a fact, unless it can compute it. */
static void add_measures(struct reader *reader, const struct blp_body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        struct measure measure = measure_of(literal);
        struct blp_fact fact = {literal->atom,
                                measure_value(&measure, reader->observation, &reader->scratch)};
        if (fact.value.kind != BLP_UNKNOWN && literal->function == BLP_NO_FUNCTION) {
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
    reader->beyond_data = false;
    reader->view.self = view_self(situation);
    return ((target.arity <= 1 && situation_is_simple(situation)) || build_view(reader, error)) &&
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
        build_view(reader, &(struct error){0}); /* a simple situation cannot fail */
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

static void bind_head(const struct feature *feature, const struct blp_atom *head,
                      struct blp_term *bindings)
{
    for (size_t i = 0; i < feature->clause->variable_count; i++) {
        bindings[i] = i < head->arity ? head->args[i] : (struct blp_term){0};
    }
}

static bool prove_value(struct blp_prover *prover, const struct feature *feature,
                        const struct blp_atom *head, struct blp_term *value)
{
    struct blp_term bindings[BLP_MAX_VARIABLES];
    bind_head(feature, head, bindings);
    struct blp_term found = blp_subject_value(prover, feature->literal, bindings);
    *value = prover->failed ? (struct blp_term){0} : found;
    return !prover->failed;
}

/* Whether there is nothing to read but plain fields. */
static bool is_bare(const struct reader *reader)
{
    return reader->facts.layers[0] == NULL && situation_is_flat(&reader->observation->situation) &&
           blp_facts_count(&reader->knowledge->facts) == 0 &&
           (reader->program == NULL || blp_facts_count(&reader->program->facts) == 0);
}

/* What has become of the lasting facts that a feature may read, since the observation. */
enum since_then { UNCHANGED, ALL_NEW, REVISED };

static enum since_then compare_knowledge(const struct reader *reader, const struct feature *feature)
{
    struct revisions span;
    uint64_t then = reader->observation->knowledge_version;
    bool changed = reader->knowledge->version > then &&
                   feature_revisions(feature, reader->knowledge, &span) && span.last > then;
    return !changed ? UNCHANGED : span.first > then ? ALL_NEW : REVISED;
}

bool reader_value(struct reader *reader, const struct feature *feature, struct allowance *allowance,
                  struct blp_term *value, struct error *error)
{
    const struct observation *observation = reader->observation;
    if (feature->kind == FEATURE_MEASURE) {
        *value = measure_value(&feature->measure, observation, &reader->scratch);
        reader->beyond_data = true;
        if (value->kind != BLP_UNKNOWN || feature->measure.field_count == 0 || is_bare(reader)) {
            return true;
        }
    }
    bool is_field = feature->kind == FEATURE_FIELD;
    *value = is_field ? situation_field(&observation->situation, feature->text.field)
                      : (struct blp_term){0};
    if (value->kind != BLP_UNKNOWN) {
        return true;
    }
    enum since_then change = compare_knowledge(reader, feature);
    struct blp_world facts = is_field ? reader->facts : *reader_facts(reader);
    facts.layers[2] = change != UNCHANGED ? NULL : facts.layers[2];
    bool good = true;
    if (change == REVISED) {
        *value = fixed_value(observation, feature->key);
    } else if (is_field) {
        *value = blp_world_value(
            &facts, &(struct blp_atom){blp_symbol(feature->text.field), reader->head.args, 1});
    } else {
        struct blp_prover prover = {facts, allowance->limit, error, .steps = allowance->spent};
        good = prove_value(&prover, feature, &reader->head, value);
        allowance->spent = prover.steps;
        *value = prover.arena.newest != NULL ? blp_term_copy(&reader->scratch, *value) : *value;
        blp_prover_free(&prover);
    }
    reader->beyond_data = reader->beyond_data || !is_field || value->kind != BLP_UNKNOWN;
    return good;
}

bool reader_solutions(struct reader *reader, const struct feature *feature,
                      struct allowance *allowance, blp_solution_reader *read, void *context)
{
    enum since_then change = compare_knowledge(reader, feature);
    struct error unused;
    struct blp_prover prover = {*reader_facts(reader), allowance->limit, &unused,
                                .steps = allowance->spent};
    prover.world.layers[2] = change != UNCHANGED ? NULL : prover.world.layers[2];
    struct blp_term bindings[BLP_MAX_VARIABLES];
    bind_head(feature, &reader->head, bindings);
    bool whole = change != REVISED && blp_prove(&prover, &feature->literal->aggregate.body,
                                                bindings, feature->literal->needs, read, context);
    allowance->spent = prover.steps;
    blp_prover_free(&prover);
    return whole;
}
