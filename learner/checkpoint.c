/* The learner's sections of a checkpoint. */
#include "learner/state.h"

#include "base/sections.h"
#include "learner/publish/skeleton.h"

static void archive_settings(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    learner_settings_archive(archive, &learner->settings);
    archive_u64(archive, &learner->random.state);
}

static void archive_columns(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    archive_u64(archive, &learner->unread);
    archive_u64(archive, &learner->intake.abandoned);
    window_archive_columns(archive, &learner->window, &learner->start.background);
}

static void archive_rows(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    window_archive_rows(archive, &learner->window);
}

static void archive_members(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    members_archive(archive, &learner->window.members, &learner->start.background);
}

static void archive_picks(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    window_archive_picks(archive, &learner->window);
}

static void archive_budget(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    budget_archive(archive, &learner->budget);
}

static void archive_program(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    model_archive(archive, &learner->model, &learner->window);
    alarm_archive(archive, &learner->alarm);
    structure_archive(archive, &learner->structure, &learner->window);
    consistent_archive(archive, &learner->paper);
}

static void archive_guard(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    guard_archive(archive, &learner->guard, &learner->start.background);
}

static void archive_search(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    search_archive(archive, &learner->search);
}

static void archive_stability(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    monitor_archive_stability(archive, &learner->monitor);
}

static void archive_candidate(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    monitor_archive_candidate(archive, &learner->monitor);
}

static void archive_approval(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    monitor_archive_approval(archive, &learner->monitor);
}

static void archive_regret(struct archive *archive, void *owner)
{
    struct learner *learner = owner;
    regret_archive(archive, &learner->monitor.regret);
}

static const struct section SECTIONS[] = {
    {"settings", 1, true, archive_settings},
    {"columns", 2, true, archive_columns},
    {"rows", 1, false, archive_rows},
    {"members", 2, false,
     archive_members}, /* it saves columns too, so their versions go together */
    {"program", 1, true, archive_program},
    {"guard", 2, true, archive_guard},
    {"search", 1, false, archive_search},
    {"stability", 2, true, archive_stability},
    {"candidate", 2, true, archive_candidate},
    {"approval", 2, true, archive_approval},
    {"regret", 1, false, archive_regret},
    {"picks", 1, false, archive_picks},
    {"budget", 1, false, archive_budget},
};

void learner_save(struct learner *learner, struct buffer *out)
{
    sections_save(SECTIONS, COUNT_OF(SECTIONS), learner, out);
}

static bool can_print(const struct learner *learner, struct error *error)
{
    struct blp_program *skeleton = skeleton_parse(&learner->live);
    bool parses = skeleton != NULL;
    blp_program_free(skeleton);
    return parses || FAIL(error, ERROR_DAMAGED, "the checkpoint's program cannot be printed");
}

static bool take_guidance(struct learner *learner, struct guidance guidance, struct error *error)
{
    domain_parse(&learner->domain, guidance.domain);
    if (start_load(&learner->start, guidance.start, error) &&
        learner_set_modes(learner, guidance.modes, error)) {
        return true;
    }
    error->code = ERROR_DAMAGED; /* they were read before they were saved */
    return FAIL_AT(error, "its starting program or its modes cannot be read");
}

struct learner *learner_load(const struct world *world, struct guidance guidance, const void *bytes,
                             size_t length, struct error *error)
{
    struct learner *learner = learner_new(&(struct learner_settings){0}, world);
    if (!take_guidance(learner, guidance, error) ||
        !sections_load(SECTIONS, COUNT_OF(SECTIONS), learner, bytes, length, error) ||
        !can_print(learner, error)) {
        learner_free(learner);
        return NULL;
    }
    learner->search.is_audited = monitor_is_audited(&learner->monitor);
    guard_verify(&learner->guard);
    return learner;
}
