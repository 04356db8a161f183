#include "fleet/edition.h"

#include "base/hash.h"
#include "blp/text/parse.h"
#include <limits.h>

/* For the types whose layout goes by the version of their section in a checkpoint. */
static const unsigned LATEST = UINT_MAX;

static struct archive loader_of(const struct buffer *bytes)
{
    struct archive archive = archive_loader(bytes->data, bytes->length);
    archive.version = LATEST;
    return archive;
}

static void archive_status(struct archive *archive, struct learner_status *status)
{
    uint64_t *const counts[] = {&status->examples,
                                &status->anomalies,
                                &status->learned,
                                &status->model,
                                &status->candidate,
                                &status->structure,
                                &status->clauses,
                                &status->fields_seen,
                                &status->fields_cleared,
                                &status->values_dropped,
                                &status->facts,
                                &status->unread,
                                &status->features_abandoned,
                                &status->trials};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        archive_u64(archive, counts[i]);
    }
    archive_double(archive, &status->slope);
    archive_double(archive, &status->alpha_spent);
}

static void archive_changeable(struct archive *archive, struct snapshot *snapshot)
{
    archive_owned_text(archive, &snapshot->background);
    struct background background = {snapshot->background, NULL};
    size_t count = archive_count(archive, snapshot->changeable.count);
    if (archive_loading(archive) && background.text != NULL) {
        background.program = blp_parse_program(background.text, &(struct error){0});
        archive_require(archive, background.program != NULL &&
                                     background.program->target_arity <= MOST_TARGET_ARGUMENTS);
    }
    for (size_t i = 0; i < count && !archive->failed; i++) {
        struct feature *feature = archive_loading(archive) ? NULL : snapshot->changeable.items[i];
        feature_archive(archive, &feature, &background);
        if (archive_loading(archive) && feature != NULL) {
            VEC_PUSH(&snapshot->changeable, feature);
        }
    }
    blp_program_free(background.program);
}

static void archive_statistics(struct archive *archive, statistic_list *statistics)
{
    size_t count = archive_count(archive, statistics->count);
    for (size_t i = 0; i < count && !archive->failed; i++) {
        struct statistic one =
            archive_loading(archive) ? (struct statistic){0} : statistics->items[i];
        one.kind = archive_small(archive, one.kind, STAT_KINDS - 1);
        archive_u32(archive, &one.role);
        archive_u32(archive, &one.field);
        archive_within(archive, &one.window_s, 0, INFINITY);
        if (archive_loading(archive) && archive_require(archive, one.kind != STAT_NONE)) {
            VEC_PUSH(statistics, one);
        }
    }
}

static void archive_fields(struct archive *archive, field_list *fields)
{
    size_t count = archive_count(archive, fields->count);
    for (size_t i = 0; i < count && !archive->failed; i++) {
        const char *field =
            archive_text(archive, archive_loading(archive) ? NULL : fields->items[i]);
        if (archive_loading(archive) && field != NULL) {
            VEC_PUSH(fields, mem_text(field));
        }
    }
}

/* Saving stores each value back, and the loop may be reading the original. */
static void archive_profile(struct archive *archive, struct profile **profile)
{
    if (archive_loading(archive) || *profile == NULL) {
        profile_archive(archive, archive_loading(archive) ? profile : &(struct profile *){NULL});
        return;
    }
    struct profile copy = {.alarm_share = (*profile)->alarm_share,
                           .alarms = (*profile)->alarms,
                           .quiet = (*profile)->quiet};
    VEC_COPY(&copy.fields, &(*profile)->fields);
    profile_archive(archive, &(struct profile *){&copy});
    free(copy.fields.items);
}

static void archive_models(struct archive *archive, struct snapshot *snapshot, struct terms *terms)
{
    archive_bool(archive, &terms->serve_latest);
    archive_within(archive, &terms->audit_share, 0, 1);
    archive_u64(archive, &terms->audit_seed);
    archive_within(archive, &terms->novel_share, 0, 1);
    archive_status(archive, &snapshot->status);
    struct report *report = &snapshot->report;
    learner_settings_archive(archive, &report->settings);
    archive_bool(archive, &report->ready);
    archive_u64(archive, &report->examples);
    archive_u64(archive, &report->approved.began);
    archive_double(archive, &report->approved_at_s);
    frozen_archive(archive, &snapshot->live);
    frozen_archive(archive, &report->approved.model);
    archive_profile(archive, &snapshot->live_profile);
    archive_profile(archive, &snapshot->approved_profile);
    archive_require(archive,
                    snapshot->live != NULL && snapshot->live_profile != NULL &&
                        (report->approved.model == NULL || snapshot->approved_profile != NULL));
    archive_u64(archive, &snapshot->structure.number);
    archive_fields(archive, &snapshot->structure.fields);
    archive_changeable(archive, snapshot);
    archive_statistics(archive, &snapshot->statistics);
    archive_u64(archive, &snapshot->world.last_position);
    latest_archive(archive, &snapshot->world.latest);
    shares_archive(archive, &snapshot->world.shares);
    archive_array(archive, &snapshot->world.kinds, 1, sizeof snapshot->world.kinds);
    entity_fields_archive(archive, &snapshot->world.entity_fields);
}

/* What two snapshots share has not changed between them. */
bool offer_may_differ(const struct offer *offer, const struct offer *before, size_t part)
{
    if (before->snapshot == NULL) {
        return true;
    }
    const struct world *now = &offer->snapshot->world;
    const struct world *then = &before->snapshot->world;
    if (part == PART_MODELS) {
        return offer->snapshot != before->snapshot ||
               offer->terms.serve_latest != before->terms.serve_latest ||
               offer->terms.audit_share != before->terms.audit_share ||
               offer->terms.audit_seed != before->terms.audit_seed ||
               offer->terms.novel_share != before->terms.novel_share;
    }
    return part == PART_FACTS
               ? now->knowledge != then->knowledge
               : !history_shares_part(&now->history, &then->history, part - PART_FIRST_ENTITIES);
}

/* From copies, since saving stores each value back and other threads are reading. */
void offer_write(const struct offer *offer, size_t part, struct buffer *out)
{
    struct archive archive = {.out = out, .version = LATEST};
    struct snapshot *shared = offer->snapshot;
    if (part == PART_MODELS) {
        struct snapshot copy = {.live = shared->live,
                                .live_profile = shared->live_profile,
                                .approved_profile = shared->approved_profile,
                                .world = shared->world,
                                .background = shared->background,
                                .changeable = shared->changeable,
                                .statistics = shared->statistics,
                                .status = shared->status,
                                .structure = shared->structure,
                                .report = shared->report};
        struct terms terms = offer->terms;
        archive_models(&archive, &copy, &terms);
    } else if (part == PART_FACTS) {
        knowledge_archive(&archive, shared->world.knowledge);
    } else {
        history_archive_part(&archive, &shared->world.history, part - PART_FIRST_ENTITIES);
    }
}

uint64_t part_digest(const struct buffer *bytes)
{
    return bytes->length > 0 ? hash_bytes(bytes->data, bytes->length) | 1 : 0;
}

static bool is_whole(struct archive *archive, struct error *error)
{
    return archive_require(archive, archive->remaining == 0) ||
           FAIL(error, ERROR_DAMAGED, "a part of the hub's state is damaged");
}

bool edition_take(struct edition *edition, size_t part, const struct buffer *bytes,
                  struct error *error)
{
    struct archive archive = loader_of(bytes);
    bool good = true;
    if (part == PART_MODELS) {
        buffer_truncate(&edition->models, 0);
        buffer_append(&edition->models, bytes->data, bytes->length);
    } else if (part == PART_FACTS) {
        struct knowledge *knowledge = knowledge_new();
        knowledge_archive(&archive, knowledge);
        good = is_whole(&archive, error);
        knowledge_release(good ? edition->knowledge : knowledge);
        edition->knowledge = good ? knowledge : edition->knowledge;
    } else {
        struct entity_history history = history_share(&edition->history);
        history_archive_part(&archive, &history, part - PART_FIRST_ENTITIES);
        good = is_whole(&archive, error);
        history_release(good ? &edition->history : &history);
        edition->history = good ? history : edition->history;
    }
    edition->digests[part] = good ? part_digest(bytes) : edition->digests[part];
    return good;
}

bool edition_open(const struct edition *edition, struct offer *offer, struct error *error)
{
    struct snapshot *snapshot = snapshot_hold(mem_alloc(1, sizeof *snapshot));
    struct archive archive = loader_of(&edition->models);
    archive_models(&archive, snapshot, &offer->terms);
    snapshot->world.knowledge =
        edition->knowledge != NULL ? knowledge_hold(edition->knowledge) : knowledge_new();
    snapshot->world.history = history_share(&edition->history);
    if (!is_whole(&archive, error)) {
        snapshot_release(snapshot);
        snapshot = NULL;
    }
    offer->snapshot = snapshot;
    return snapshot != NULL;
}

void edition_free(struct edition *edition)
{
    buffer_free(&edition->models);
    knowledge_release(edition->knowledge);
    history_release(&edition->history);
    *edition = (struct edition){0};
}
