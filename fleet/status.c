#include "fleet/status.h"

enum { MOST_FAULTS = 16 };

static void archive_name(struct archive *archive, char **name)
{
    archive_owned_text(archive, name);
    archive_require(archive, *name != NULL);
}

static void archive_condition(struct archive *archive, struct condition *condition)
{
    condition->state = archive_small(archive, condition->state, SERVICE_ATTENTION);
    archive_bool(archive, &condition->is_approved);
    archive_u64(archive, &condition->storm);
    archive_u64(archive, &condition->silence);
    archive_double(archive, &condition->alarm_share);
    size_t count = condition->faults.count < MOST_FAULTS ? condition->faults.count : MOST_FAULTS;
    count = archive_small(archive, (unsigned)count, MOST_FAULTS);
    for (size_t i = 0; i < count && !archive->failed; i++) {
        if (archive_loading(archive)) {
            VEC_PUSH(&condition->faults, (struct reported_fault){0});
        }
        struct reported_fault *fault = &condition->faults.items[i];
        archive_name(archive, &fault->field);
        fault->fault = archive_small(archive, fault->fault, FIELD_OUT_OF_RANGE);
        archive_u64(archive, &fault->duration);
        bool *const flags[] = {&fault->used, &fault->approved, &fault->live, &fault->scored};
        for (size_t j = 0; j < COUNT_OF(flags); j++) {
            archive_bool(archive, flags[j]);
        }
    }
}

void gate_status_archive(struct archive *archive, struct gate_status *status)
{
    archive_owned_text(archive, &status->release);
    archive_owned_text(archive, &status->problem);
    archive_u64(archive, &status->backlog);
    archive_u64(archive, &status->dropped);
    archive_u64(archive, &status->seq);
    ARCHIVE_VEC(archive, &status->detectors);
    for (size_t i = 0; i < status->detectors.count && !archive->failed; i++) {
        archive_name(archive, &status->detectors.items[i].name);
        archive_u64(archive, &status->detectors.items[i].model);
        archive_condition(archive, &status->detectors.items[i].condition);
    }
    ARCHIVE_VEC(archive, &status->feeds);
    for (size_t i = 0; i < status->feeds.count && !archive->failed; i++) {
        archive_name(archive, &status->feeds.items[i].name);
        archive_name(archive, &status->feeds.items[i].state);
        archive_owned_text(archive, &status->feeds.items[i].problem);
        archive_bool(archive, &status->feeds.items[i].is_broken);
    }
}

struct gate_status gate_status_copy(struct gate_status *status)
{
    struct buffer bytes = {0};
    struct archive saver = archive_saver(&bytes);
    gate_status_archive(&saver, status);
    struct gate_status copy = {0};
    struct archive loader = archive_loader(bytes.data, bytes.length);
    gate_status_archive(&loader, &copy);
    buffer_free(&bytes);
    return copy;
}

const struct gate_detector *gate_status_find(const struct gate_status *status, const char *detector)
{
    for (size_t i = 0; i < status->detectors.count; i++) {
        if (strcmp(status->detectors.items[i].name, detector) == 0) {
            return &status->detectors.items[i];
        }
    }
    return NULL;
}

void gate_status_free(struct gate_status *status)
{
    for (size_t i = 0; i < status->detectors.count; i++) {
        free(status->detectors.items[i].name);
        condition_free(&status->detectors.items[i].condition);
    }
    for (size_t i = 0; i < status->feeds.count; i++) {
        free(status->feeds.items[i].name);
        free(status->feeds.items[i].state);
        free(status->feeds.items[i].problem);
    }
    free(status->detectors.items);
    free(status->feeds.items);
    free(status->release);
    free(status->problem);
    *status = (struct gate_status){0};
}
