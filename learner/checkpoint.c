/* The learner's whole state as bytes: a format number, the state, and a hash of both. */
#include "base/text.h"
#include "learner/publish/skeleton.h"
#include "learner/state.h"

enum { CHECKPOINT_FORMAT = 1 };

static void archive_stretch(struct archive *archive, struct stretch *stretch, uint64_t now)
{
    archive_u64(archive, &stretch->start);
    archive_u64(archive, &stretch->end);
    archive_require(archive, stretch->start <= now && now < stretch->end + WINDOW_ROWS / 4 &&
                                 stretch->end - stretch->start <= WINDOW_ROWS / 4);
}

static void archive_world(struct archive *archive, struct learner *learner)
{
    struct error unused;
    for (size_t i = 0; i < TEXT_KINDS; i++) {
        archive_owned_text(archive, &learner->texts[i]);
    }
    if (archive_loading(archive)) {
        archive_require(
            archive, start_load(&learner->start, learner->texts[TEXT_START], &unused) &&
                         modes_parse(&learner->modes, learner_text(learner, TEXT_MODES), &unused));
        domain_parse(&learner->domain, learner_text(learner, TEXT_DOMAIN));
    }
    knowledge_archive(archive, learner->knowledge);
    past_archive(archive, &learner->past);
    features_archive(archive, &learner->features, &learner->start);
    probes_archive(archive, &learner->probes, &learner->start);
    archive_u64(archive, &learner->unread);
}

static void archive_learner(struct archive *archive, struct learner *learner)
{
    struct window *window = &learner->window;
    unsigned format = archive_small(archive, CHECKPOINT_FORMAT, CHECKPOINT_FORMAT);
    archive_require(archive, format == CHECKPOINT_FORMAT);
    learner_settings_archive(archive, &learner->settings);
    archive_u64(archive, &learner->random.state);
    archive_u64(archive, &learner->examples);
    archive_u64(archive, &learner->anomalies);
    archive_world(archive, learner);
    window_archive(archive, window);
    model_archive(archive, &learner->model, window);
    alarm_archive(archive, &learner->alarm);
    archive_double(archive, &learner->mean_loss);
    archive_stretch(archive, &learner->round, window->seen);
    archive_stretch(archive, &learner->span, window->seen);
    archive_require(archive, window->seen < learner->round.end);
    guard_archive(archive, &learner->guard, window);
    trials_archive(archive, learner);
    archive_double(archive, &learner->search_credit);
    archive_double(archive, &learner->richness);
    archive_u64(archive, &learner->refined_at);
    archive_u64(archive, &learner->refit_at);
    archive_double(archive, &learner->look_ahead_credit);
    archive_u64(archive, &learner->look_ahead_turn);
    archive_double(archive, &learner->simplify_credit);
    archive_u64(archive, &learner->simplify_turn);
    consistent_archive(archive, learner);
    structure_archive(archive, &learner->structure, window);
    monitor_archive(archive, &learner->monitor, window);
    archive_u64(archive, &learner->model_number);
    archive_u64(archive, &learner->model_frozen_at);
}

void learner_save(struct learner *learner, struct buffer *out)
{
    size_t start = out->length;
    struct archive archive = archive_saver(out);
    archive_learner(&archive, learner);
    uint64_t hash = hash_bytes(out->data + start, out->length - start);
    archive_array(&archive, &hash, 1, sizeof hash);
}

/* The program must print, now and with any column that may yet enter it. */
static bool has_sound_names(struct learner *learner)
{
    bool sound = true;
    for (size_t i = 0; sound && i < learner->window.columns.count; i++) {
        const char *name = learner->window.columns.items[i].name;
        sound = name == NULL || (feature_name_parse(name).definition != NULL
                                     ? features_has(&learner->features, name)
                                     : text_valid_bytes(name, strlen(name)) == strlen(name));
    }
    struct publisher publisher = learner_publisher(learner);
    struct blp_program *skeleton = sound ? skeleton_parse(&publisher) : NULL;
    sound = skeleton != NULL;
    blp_program_free(skeleton);
    return sound;
}

struct learner *learner_load(const void *bytes, size_t length, struct error *error)
{
    uint64_t hash = 0;
    size_t state_length = length > sizeof hash ? length - sizeof hash : 0;
    if (state_length > 0) {
        memcpy(&hash, (const char *)bytes + state_length, sizeof hash);
    }
    if (state_length == 0 || hash != hash_bytes(bytes, state_length)) {
        error_set(error, ERROR_DAMAGED, "the checkpoint does not match its checksum");
        return NULL;
    }
    struct learner *learner = learner_new(&(struct learner_settings){0});
    struct archive archive = archive_loader(bytes, state_length);
    archive_learner(&archive, learner);
    if (!archive_require(&archive, archive.remaining == 0) || !has_sound_names(learner)) {
        learner_free(learner);
        error_set(error, ERROR_DAMAGED,
                  "the checkpoint is not in a format that this release reads");
        return NULL;
    }
    return learner;
}
