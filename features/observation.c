#include "features/observation.h"

#include "blp/codec.h"
#include <math.h>

struct world world_share(const struct world *world)
{
    return (struct world){knowledge_hold(world->knowledge), history_share(&world->history)};
}

void world_release(struct world *world)
{
    knowledge_release(world->knowledge);
    history_release(&world->history);
}

struct observation world_observe(const struct world *world, const struct situation *situation,
                                 double now_s, struct arena *arena)
{
    struct observation observation = {*situation, situation->has_time ? situation->time_s : now_s,
                                      .knowledge_version = world->knowledge->version};
    observation.history_count =
        history_state(&world->history, situation, arena, &observation.history);
    return observation;
}

void observation_merge_history(struct observation *observation, struct arena *arena)
{
    struct situation *situation = &observation->situation;
    size_t own = situation->fact_count;
    struct blp_fact *facts = arena_alloc(arena, own + observation->history_count, sizeof *facts);
    for (size_t i = 0; i < own; i++) {
        facts[i] = situation->facts[i];
    }
    for (size_t i = 0; i < observation->history_count; i++) {
        size_t same = 0;
        while (same < own && !blp_atom_equal(&facts[same].atom, &observation->history[i].atom)) {
            same++;
        }
        if (same == own) {
            facts[situation->fact_count++] = observation->history[i];
        }
    }
    situation->facts = facts;
    situation_sort_facts(situation);
    observation->history_count = 0;
}

void observation_lift_history(struct observation *observation, struct arena *arena)
{
    struct situation *situation = &observation->situation;
    size_t count = situation->fact_count;
    observation->history = arena_alloc(arena, count, sizeof *observation->history);
    observation->history_count = situation->fact_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct blp_fact fact = situation->facts[i];
        if (history_has_predicate(fact.atom.name.text)) {
            observation->history[observation->history_count++] = fact;
        } else {
            situation->facts[situation->fact_count++] = fact;
        }
    }
}

static void archive_observation(struct archive *archive, struct observation *observation,
                                struct arena *arena)
{
    archive_array(archive, &observation->time_s, 1, sizeof observation->time_s);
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
    struct archive archive = archive_saver(out);
    struct observation copy = *observation;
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
    bool changed =
        !sound || kept.history_count + kept.value_count < old.history_count + old.value_count;
    if (changed) {
        struct buffer scrubbed = {0};
        observation_encode(&kept, &scrubbed);
        buffer_free(bytes);
        *bytes = scrubbed;
    }
    arena_free(&arena);
    return changed;
}
