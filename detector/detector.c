#include "detector/detector.h"

#include <math.h>
#include <stdlib.h>

#include "base/sections.h"
#include "blp/text/parse.h"
#include "situation/names.h"

static struct detector *allocate(void)
{
    struct detector *detector = mem_alloc(1, sizeof *detector);
    detector->world.knowledge = knowledge_new();
    return detector;
}

struct detector *detector_new(const struct learner_settings *settings)
{
    struct detector *detector = allocate();
    for (size_t kind = 0; kind < TEXT_KINDS; kind++) {
        detector->texts[kind] = mem_text("");
    }
    detector->learner = learner_new(settings, &detector->world);
    return detector;
}

void detector_free(struct detector *detector)
{
    if (detector == NULL) {
        return;
    }
    learner_free(detector->learner);
    world_release(&detector->world);
    for (size_t kind = 0; kind < TEXT_KINDS; kind++) {
        free(detector->texts[kind]);
    }
    free(detector);
}

struct observation detector_observe(const struct detector *detector,
                                    const struct situation *situation, struct arrival arrival,
                                    struct arena *arena)
{
    return world_observe(&detector->world, situation, arrival, arena);
}

double detector_score(struct detector *detector, struct observation *observation,
                      struct error *error)
{
    return learner_score(detector->learner, observation, error);
}

struct learner_news detector_learn(struct detector *detector, const struct example *example)
{
    world_record(&detector->world, &example->observation, LABEL_NONE,
                 learner_clock(detector->learner) + 1);
    return learner_learn(detector->learner, example);
}

struct learner_news detector_correct(struct detector *detector, const struct example *example,
                                     enum label was)
{
    world_record(&detector->world, &example->observation, was, learner_clock(detector->learner));
    return learner_correct(detector->learner, example, was);
}

struct learner_news detector_teach(struct detector *detector, const struct situation *situation,
                                   uint64_t seq)
{
    struct arena arena = {0};
    struct learner_news news = detector_learn(
        detector, &(struct example){detector_observe(detector, situation,
                                                     (struct arrival){NAN, &(uint64_t){0}}, &arena),
                                    .seq = seq});
    arena_free(&arena);
    return news;
}

struct learner_news detector_configure(struct detector *detector,
                                       const struct learner_settings *settings)
{
    return learner_configure(detector->learner, settings);
}

void detector_change_facts(struct detector *detector, const struct blp_fact *facts, size_t count,
                           bool retract)
{
    knowledge_change(&detector->world.knowledge, facts, count, retract);
    struct arena arena = {0};
    blp_fact_list aliases = {0}; /* for the facts that an entity's history would hide */
    for (size_t i = 0; i < count; i++) {
        if (names_is_history(&facts[i].atom)) {
            struct blp_fact alias = facts[i];
            alias.atom.name = names_alias(alias.atom.name, &arena);
            VEC_PUSH(&aliases, alias);
        }
    }
    if (aliases.count > 0) {
        knowledge_change(&detector->world.knowledge, aliases.items, aliases.count, retract);
    }
    free(aliases.items);
    arena_free(&arena);
}

static bool set_facts(struct detector *detector, const char *text, struct error *error)
{
    struct arena arena = {0};
    blp_fact_list old = {0};
    blp_fact_list new = {0};
    bool good = blp_parse_facts(detector->texts[TEXT_FACTS], &arena, &old, error) &&
                blp_parse_facts(text, &arena, &new, error);
    if (good) {
        detector_change_facts(detector, old.items, old.count, true);
        detector_change_facts(detector, new.items, new.count, false);
    }
    free(old.items);
    free(new.items);
    arena_free(&arena);
    return good;
}

bool detector_set_text(struct detector *detector, enum text_kind kind, const char *text,
                       struct learner_news *news, struct error *error)
{
    *news = kind == TEXT_DOMAIN ? learner_set_domain(detector->learner, text)
                                : (struct learner_news){0};
    if ((kind == TEXT_START && !learner_set_start(detector->learner, text, news, error)) ||
        (kind == TEXT_FACTS && !set_facts(detector, text, error)) ||
        (kind == TEXT_MODES && !learner_set_modes(detector->learner, text, error))) {
        return false;
    }
    free(detector->texts[kind]);
    detector->texts[kind] = mem_text(text);
    return true;
}

bool detector_approve(struct detector *detector, uint64_t model, const char *program,
                      struct approval_date date, struct error *error)
{
    return learner_approve(detector->learner, model, program, date, error);
}

bool detector_forget(struct detector *detector, const struct erasure *erasure,
                     struct forgotten *forgotten, struct learner_news *news, struct error *error)
{
    uint64_t structure = learner_status(detector->learner).structure;
    uint64_t model = learner_status(detector->learner).model;
    bool good = true;
    for (enum text_kind kind = 0; good && kind < TEXT_KINDS; kind++) {
        good = !erasure_is_in_source(erasure, detector->texts[kind]) ||
               detector_set_text(detector, kind, "", news, error);
    }
    if (!good || !learner_forget(detector->learner, erasure, forgotten, news, error)) {
        return false;
    }
    forgotten->facts += knowledge_forget(&detector->world.knowledge, erasure);
    history_forget(&detector->world.history, erasure->name);
    entity_fields_forget(&detector->world.entity_fields, erasure);
    struct learner_status after = learner_status(detector->learner);
    *news = (struct learner_news){.structure = after.structure != structure,
                                  .model = after.model != model};
    return true;
}

static void archive_texts(struct archive *archive, void *owner)
{
    struct detector *detector = owner;
    for (size_t kind = 0; kind < TEXT_KINDS; kind++) {
        archive_owned_text(archive, &detector->texts[kind]);
        archive_require(archive, detector->texts[kind] != NULL);
    }
}

static void archive_facts(struct archive *archive, void *detector)
{
    knowledge_archive(archive, ((struct detector *)detector)->world.knowledge);
}

static void archive_entities(struct archive *archive, void *detector)
{
    history_archive(archive, &((struct detector *)detector)->world.history);
}

static void archive_latest(struct archive *archive, void *detector)
{
    struct world *world = &((struct detector *)detector)->world;
    archive_u64(archive, &world->last_position);
    latest_archive(archive, &world->latest);
}

static void archive_kinds(struct archive *archive, void *detector)
{
    archive_array(archive, &((struct detector *)detector)->world.kinds, 1,
                  sizeof(struct kind_tallies));
}

static void archive_codes(struct archive *archive, void *detector)
{
    entity_fields_archive(archive, &((struct detector *)detector)->world.entity_fields);
}

static void archive_shares(struct archive *archive, void *detector)
{
    shares_archive(archive, &((struct detector *)detector)->world.shares);
}

static const struct section SECTIONS[] = {
    {"texts", 1, true, archive_texts},       {"facts", 1, true, archive_facts},
    {"entities", 2, true, archive_entities}, {"latest", 1, true, archive_latest},
    {"shares", 1, true, archive_shares},     {"kinds", 1, false, archive_kinds},
    {"codes", 1, false, archive_codes},
};

void detector_save(struct detector *detector, struct buffer *out)
{
    sections_save(SECTIONS, COUNT_OF(SECTIONS), detector, out);
    learner_save(detector->learner, out);
}

struct detector *detector_load(const void *bytes, size_t length, struct error *error)
{
    struct detector *detector = allocate();
    if (sections_load(SECTIONS, COUNT_OF(SECTIONS), detector, bytes, length, error)) {
        struct guidance guidance = {detector->texts[TEXT_START], detector->texts[TEXT_MODES],
                                    detector->texts[TEXT_DOMAIN]};
        detector->learner = learner_load(&detector->world, guidance, bytes, length, error);
    }
    if (detector->learner == NULL) {
        detector_free(detector);
        return NULL;
    }
    return detector;
}
