#include "detector/entry.h"

#include "base/unicode.h"

#include <inttypes.h>

struct entry entry_for_settings(struct learner_settings settings)
{
    struct entry entry = {.kind = ENTRY_SETTINGS};
    struct archive archive = archive_saver(&entry.body);
    learner_settings_archive(&archive, &settings);
    return entry;
}

struct entry entry_for_text(enum text_kind which, const char *text)
{
    struct entry entry = {.kind = ENTRY_TEXT};
    buffer_put(&entry.body, (char)which);
    buffer_puts(&entry.body, text);
    return entry;
}

struct approved_text {
    uint64_t model;
    struct approval_date date;
    const char *program;
};

static void archive_approval(struct archive *archive, struct approved_text *approved)
{
    archive_u64(archive, &approved->model);
    archive_double(archive, &approved->date.at_s);
    approved->program = archive_text(archive, approved->program);
    if (!archive_loading(archive) || archive->remaining > 0) { /* format 1 ended here */
        archive_u64(archive, &approved->date.examples);
    }
}

struct entry entry_for_approval(uint64_t model, const char *program, struct approval_date date)
{
    struct entry entry = {.kind = ENTRY_APPROVAL};
    struct archive archive = archive_saver(&entry.body);
    archive_approval(&archive, &(struct approved_text){model, date, program});
    return entry;
}

void entry_free(struct entry *entry)
{
    free(entry->id);
    buffer_free(&entry->body);
    buffer_free(&entry->features);
    *entry = (struct entry){0};
}

static bool apply_settings(const struct entry *entry, struct detector *detector,
                           struct learner_news *news)
{
    struct learner_settings settings = {0};
    struct archive archive = archive_loader(entry->body.data, entry->body.length);
    learner_settings_archive(&archive, &settings);
    if (!archive.failed) {
        *news = detector_configure(detector, &settings);
    }
    return !archive.failed;
}

static struct approved_text load_approval(const struct entry *entry)
{
    struct approved_text approved = {.date.examples = UINT64_MAX};
    struct archive archive = archive_loader(entry->body.data, entry->body.length);
    archive_approval(&archive, &approved);
    return approved;
}

static bool apply_approval(const struct entry *entry, struct detector *detector,
                           struct error *error)
{
    struct approved_text approved = load_approval(entry);
    return approved.program != NULL &&
           detector_approve(detector, approved.model, approved.program, approved.date, error);
}

static bool observe_entry(const struct entry *entry, const struct detector *detector,
                          struct arena *scratch, struct observation *observation)
{
    if (!observation_decode(&entry->body, &entry->features, scratch, observation)) {
        return false;
    }
    observation->situation.id = entry->id != NULL ? unicode_compose(entry->id, scratch) : NULL;
    if (entry->features.length > 0 && observation->knowledge_version != OBSERVED_IN_PART) {
        return true;
    }
    struct observation part = *observation;
    *observation = detector_observe(detector, &part.situation,
                                    (struct arrival){part.time_s, &(uint64_t){0}}, scratch);
    observation->statistics = part.statistics;
    if (!isnan(observation->time_s)) {
        statistic_list wanted = learner_statistics(detector->learner);
        world_read_shares(&detector->world, &wanted, true, observation, scratch);
        free(wanted.items);
    }
    return true;
}

static bool apply_label(const struct entry *entry, struct detector *detector, struct arena *scratch,
                        struct learner_news *news)
{
    bool is_first = entry->kind == ENTRY_EXAMPLE;
    struct example example = {.selection = entry->selection,
                              .seq = is_first ? entry->seq : entry->corrects};
    if (entry->label > LABEL_ANOMALY || entry->was > LABEL_ANOMALY ||
        (is_first && entry->label == LABEL_NONE) ||
        !observe_entry(entry, detector, scratch, &example.observation)) {
        return false;
    }
    example.observation.situation.label = entry->label;
    *news = is_first ? detector_learn(detector, &example)
                     : detector_correct(detector, &example, entry->was);
    return true;
}

bool entry_apply(const struct entry *entry, struct detector *detector, struct arena *scratch,
                 struct learner_news *news, struct error *error)
{
    arena_reset(scratch);
    bool applied = false;
    struct situation facts;
    *news = (struct learner_news){0};
    if (entry->kind == ENTRY_ASSERT || entry->kind == ENTRY_RETRACT) {
        applied = situation_decode(entry->body.data, entry->body.length, scratch, &facts);
        detector_change_facts(detector, facts.facts, applied ? facts.fact_count : 0,
                              entry->kind == ENTRY_RETRACT);
    } else if (entry->kind == ENTRY_TEXT) {
        const char *body = buffer_text(&entry->body);
        applied = entry->body.length > 0 && (unsigned char)body[0] < TEXT_KINDS &&
                  detector_set_text(detector, (enum text_kind)body[0], body + 1, news, error);
    } else if (entry->kind == ENTRY_APPROVAL) {
        applied = apply_approval(entry, detector, error);
    } else if (entry->kind == ENTRY_TRAFFIC) {
        learner_note_traffic(detector->learner, entry->id, &entry->body, &entry->features);
        applied = true;
    } else if (entry->kind == ENTRY_SETTINGS) {
        applied = apply_settings(entry, detector, news);
    } else if (entry->kind == ENTRY_EXAMPLE || entry->kind == ENTRY_CORRECTION) {
        applied = apply_label(entry, detector, scratch, news);
    }
    return applied ||
           FAIL(error, ERROR_DAMAGED, "entry %" PRIu64 " of the log is damaged", entry->seq);
}

bool entry_scrub(struct entry *entry, const struct erasure *erasure)
{
    if (entry->kind == ENTRY_SETTINGS || entry->kind == ENTRY_ERASURE) {
        return false;
    }
    if (entry->kind != ENTRY_TEXT && entry->kind != ENTRY_APPROVAL) {
        bool in_features = observation_scrub(&entry->features, erasure);
        return erasure_scrub_encoded(erasure, &entry->id, &entry->body) || in_features;
    }
    const char *text = entry->kind == ENTRY_TEXT
                           ? buffer_text(&entry->body) + (entry->body.length > 0)
                           : load_approval(entry).program;
    bool found = text != NULL && erasure_is_in_source(erasure, text);
    buffer_truncate(&entry->body, found ? 0 : entry->body.length);
    return found;
}
