#include "features/observation.h"

#include <math.h>

#include "base/text.h"
#include "blp/codec.h"
#include "situation/names.h"

struct world world_share(const struct world *world)
{
    timeline_hold(world->shares.stream);
    return (struct world){knowledge_hold(world->knowledge),
                          history_share(&world->history),
                          world->latest,
                          world->shares,
                          world->kinds,
                          world->last_position,
                          world->entity_fields};
}

void world_release(struct world *world)
{
    knowledge_release(world->knowledge);
    history_release(&world->history);
    timeline_release(world->shares.stream);
}

static int compare_with_fact(const void *atom, const void *fact)
{
    return blp_atom_compare(atom, &((const struct blp_fact *)fact)->atom);
}

static bool states(const struct situation *situation, enum history_predicate predicate,
                   const struct blp_term *args, size_t arity)
{
    struct blp_atom atom = {blp_symbol(HISTORY_PREDICATES[predicate]), args, arity};
    return situation->fact_count > 0 &&
           bsearch(&atom, situation->facts, situation->fact_count, sizeof *situation->facts,
                   compare_with_fact) != NULL;
}

static bool carries_history(const struct situation *situation, const struct blp_term *args,
                            size_t arity)
{
    return situation->fact_count > 1 && states(situation, TIMES_SEEN, args, arity) &&
           states(situation, RECENT_ANOMALIES, args, arity);
}

struct observation world_observe(const struct world *world, const struct situation *situation,
                                 struct arrival arrival, struct arena *arena)
{
    struct observation observation = {*situation,
                                      situation->has_time ? situation->time_s : arrival.now_s,
                                      .knowledge_version = world->knowledge->version};
    if (arrival.position != NULL) { /* examples that were never scored have taken positions too */
        *arrival.position = 1 + (*arrival.position > world->last_position ? *arrival.position
                                                                          : world->last_position);
        observation.position = *arrival.position;
    }
    observation.latest = latest_state(&world->latest, observation.position);
    struct entities entities = observation.entities = entities_of(situation, arena);
    if (entities.count == 0) {
        return observation;
    }
    history_prefetch(&world->history, entities);
    size_t count = 0;
    struct blp_fact *facts = arena_alloc(arena, HISTORY_FACTS * entities.count, sizeof *facts);
    for (size_t i = 0; i < entities.count; i++) {
        const struct entity *entity = &entities.items[i];
        struct blp_term args[] = {entity->id, blp_symbol(entity->role)};
        if (!carries_history(situation, args, 1) && !carries_history(situation, args, 2)) {
            count += history_state(&world->history, entity, arena, facts + count);
        }
    }
    observation.history = facts;
    observation.history_count = count;
    return observation;
}

void world_read_shares(const struct world *world, const statistic_list *wanted, bool candidates,
                       struct observation *observation, struct arena *arena)
{
    shares_read(&world->shares, &world->history, observation->entities, observation->time_s, wanted,
                candidates, &observation->statistics, arena);
}

void world_record(struct world *world, const struct observation *observation, enum label was,
                  uint64_t now)
{
    entity_fields_note(&world->entity_fields, &observation->situation);
    history_record(&world->history, &observation->situation, was, now,
                   observation_has_roles(observation));
    shares_record(&world->shares, &world->history, &observation->situation, observation->time_s,
                  was);
    latest_record(&world->latest, observation->position, observation->situation.label, was);
    kinds_record(&world->kinds, observation->novelty.kind, observation->situation.label, was);
    world->last_position =
        observation->position > world->last_position ? observation->position : world->last_position;
}

/* Beside a user's fact of the same name, history is told apart by naming its role. */
static struct blp_atom set_apart(struct blp_atom atom, const struct situation *situation,
                                 struct entities entities, struct arena *arena)
{
    bool clashes = false;
    for (enum history_predicate i = 0; atom.arity == 1 && i <= ANOMALY_RATE; i++) {
        clashes = clashes || states(situation, i, atom.args, 1);
    }
    const struct entity *entity = clashes ? entities_find(entities, atom.args[0], NULL) : NULL;
    if (entity == NULL) {
        return atom;
    }
    struct blp_term args[] = {atom.args[0], blp_symbol(entity->role)};
    return (struct blp_atom){atom.name, arena_copy(arena, args, 2, sizeof *args), 2};
}

void observation_merge_history(struct observation *observation, struct arena *arena)
{
    struct situation *situation = &observation->situation;
    struct entities entities = entities_of(situation, arena);
    size_t count = observation->history_count;
    struct blp_fact *facts = arena_copy(arena, observation->history, count, sizeof *facts);
    for (size_t i = 0; i < count; i++) {
        facts[i].atom = set_apart(facts[i].atom, situation, entities, arena);
    }
    situation_add_facts(situation, facts, count, arena);
    observation->history_count = 0;
}

void observation_lift_history(struct observation *observation, struct arena *arena)
{
    const struct situation whole = observation->situation;
    struct situation *own = &observation->situation;
    if (whole.fact_count == 0) {
        return;
    }
    own->facts = arena_alloc(arena, whole.fact_count, sizeof *own->facts);
    own->fact_count = 0;
    struct blp_fact *history =
        arena_alloc(arena, observation->history_count + whole.fact_count, sizeof *history);
    for (size_t i = 0; i < observation->history_count; i++) {
        history[i] = observation->history[i];
    }
    observation->history = history;
    for (size_t i = 0; i < whole.fact_count; i++) {
        const struct blp_atom *atom = &whole.facts[i].atom;
        if (text_find(HISTORY_PREDICATES, atom->name.text) >= 0 &&
            (atom->arity == 1 || atom->arity == 2) &&
            carries_history(&whole, atom->args, atom->arity)) {
            observation->history[observation->history_count++] = whole.facts[i];
        } else {
            own->facts[own->fact_count++] = whole.facts[i];
        }
    }
}

static void archive_observation(struct archive *archive, struct observation *observation,
                                struct arena *arena)
{
    archive_array(archive, &observation->time_s, 1, sizeof observation->time_s);
    archive_u64(archive, &observation->position);
    latest_state_archive(archive, &observation->latest);
    values_archive(archive, &observation->statistics, arena);
    archive_bool(archive, &observation->forecast.is_known);
    float *const figures[] = {&observation->forecast.log_odds, &observation->forecast.effect};
    for (size_t i = 0; observation->forecast.is_known && i < COUNT_OF(figures); i++) {
        archive_array(archive, figures[i], 1, sizeof(float));
        archive_require(archive, isfinite(*figures[i]));
    }
    novelty_archive(archive, &observation->novelty);
    archive_u64(archive, &observation->knowledge_version);
    blp_archive_facts(archive, &observation->history, &observation->history_count, arena);
    observation->value_count = archive_count(archive, observation->value_count);
    if (archive_loading(archive)) {
        observation->values =
            arena_alloc(arena, observation->value_count, sizeof *observation->values);
    }
    for (size_t i = 0; i < observation->value_count; i++) {
        archive_array(archive, &observation->values[i].key, 1, sizeof(uint64_t));
        blp_archive_constant(archive, &observation->values[i].value);
    }
}

void observation_encode(const struct observation *observation, struct buffer *out)
{
    enum { USUAL_BYTES = 64, USUAL_VALUE_BYTES = 10, USUAL_FACT_BYTES = 48 };
    struct archive archive = archive_saver(out);
    struct observation copy = *observation;
    buffer_reserve(out, USUAL_BYTES + USUAL_VALUE_BYTES * observation->statistics.count +
                            USUAL_FACT_BYTES * observation->history_count);
    archive_observation(&archive, &copy, NULL);
}

static bool decode_rest(const struct buffer *bytes, struct arena *arena,
                        struct observation *observation)
{
    struct archive archive = archive_loader(bytes->data, bytes->length);
    archive_observation(&archive, observation, arena);
    return archive_require(&archive, archive.remaining == 0);
}

bool observation_decode(const struct buffer *situation, const struct buffer *bytes,
                        struct arena *arena, struct observation *observation)
{
    *observation = (struct observation){.time_s = NAN};
    return situation_decode(situation->data, situation->length, arena, &observation->situation) &&
           (bytes->length == 0 || decode_rest(bytes, arena, observation));
}

struct novelty observation_novelty(const struct buffer *bytes)
{
    struct arena arena = {0};
    struct observation observation = {0};
    bool sound = bytes->length > 0 && decode_rest(bytes, &arena, &observation);
    arena_free(&arena);
    return sound ? observation.novelty : (struct novelty){0};
}

void observation_follow(struct buffer *bytes, uint64_t *position)
{
    enum { LONGEST_STEP = 1 << 20 };
    struct archive old = archive_loader(bytes->data, bytes->length);
    uint64_t own = 0;
    archive_take(&old, sizeof(double));
    archive_u64(&old, &own);
    uint64_t step = own > *position ? own - *position : 1;
    *position += step < LONGEST_STEP ? step : LONGEST_STEP;
    if (!old.failed && own != *position) {
        struct buffer moved = {0};
        struct archive archive = archive_saver(&moved);
        buffer_append(&moved, bytes->data, sizeof(double));
        archive_u64(&archive, position);
        buffer_append(&moved, old.in, old.remaining);
        buffer_free(bytes);
        *bytes = moved;
    }
}

bool observation_scrub(struct buffer *bytes, const struct erasure *erasure)
{
    struct arena arena = {0};
    struct observation old = {0};
    bool sound = bytes->length == 0 || decode_rest(bytes, &arena, &old);
    struct observation kept = old;
    kept.history_count = kept.value_count = 0;
    for (size_t i = 0; sound && i < old.history_count; i++) {
        kept.history[kept.history_count] = old.history[i];
        kept.history_count += !erasure_is_in_fact(erasure, &old.history[i]);
    }
    for (size_t i = 0; sound && i < old.value_count; i++) {
        kept.values[kept.value_count] = old.values[i];
        kept.value_count +=
            !erasure_is_in_fact(erasure, &(struct blp_fact){.value = old.values[i].value});
    }
    kept.statistics = (struct statistic_values){0};
    for (size_t i = 0; sound && i < old.statistics.count; i++) {
        const char *text = old.statistics.items[i].text;
        if (text == NULL || !erasure_is_in(erasure, text)) {
            values_put(&kept.statistics, old.statistics.items[i], &arena);
        }
    }
    struct buffer words = {0};
    bool in_words = sound && old.novelty.words != NULL &&
                    erasure_scrub_prose(erasure, old.novelty.words, &words);
    kept.novelty.words = sound ? words.data : NULL;
    bool changed = !sound || in_words || kept.statistics.count < old.statistics.count ||
                   kept.history_count + kept.value_count < old.history_count + old.value_count;
    if (changed) {
        struct buffer scrubbed = {0};
        observation_encode(&kept, &scrubbed);
        buffer_free(bytes);
        *bytes = scrubbed;
    }
    buffer_free(&words);
    arena_free(&arena);
    return changed;
}
