#include "learner/monitor/approved.h"

#include "blp/text/parse.h"
#include "learner/state.h"

struct approved *approved_hold(struct approved *approved)
{
    if (approved != NULL) {
        approved->holders++;
    }
    return approved;
}

void approved_release(struct approved *approved)
{
    if (approved != NULL && --approved->holders == 0) {
        frozen_free(&approved->model);
        free(approved);
    }
}

bool learner_approve(struct learner *learner, uint64_t number, const char *text,
                     struct error *error)
{
    struct monitor *monitor = &learner->monitor;
    struct blp_program *program = text[0] != '\0' ? blp_parse_program(text, error) : NULL;
    if (text[0] != '\0' && program == NULL) {
        return false;
    }
    approved_release(monitor->approved);
    monitor->approved = NULL;
    if (program != NULL) {
        monitor->approved = approved_hold(mem_alloc(1, sizeof *monitor->approved));
        monitor->approved->model =
            (struct frozen){number, learner->window.seen, program, blp_scorer_new(program)};
    }
    /* The candidate brings its record along. */
    bool measured = monitor->candidate.program != NULL && monitor->candidate.number == number;
    for (size_t kind = 0; kind < 2; kind++) {
        monitor->approved_rates[kind] = measured ? monitor->rates[kind] : (struct rate){0};
    }
    return true;
}

struct approved *learner_approved(const struct learner *learner)
{
    return approved_hold(learner->monitor.approved);
}

void approved_archive(struct archive *archive, struct approved **approved)
{
    if (!archive_small(archive, *approved != NULL, 1)) {
        return;
    }
    if (*approved == NULL) {
        *approved = approved_hold(mem_alloc(1, sizeof **approved));
    }
    struct frozen copy = (*approved)->model; /* snapshots may be reading the original */
    frozen_archive(archive, &copy);
    archive_require(archive, copy.program != NULL);
    if (archive_loading(archive)) {
        (*approved)->model = copy;
    }
}
