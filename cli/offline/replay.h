/* A replay in progress, shared by the file that runs it and the one that writes its results. */
#ifndef CLI_OFFLINE_REPLAY_H
#define CLI_OFFLINE_REPLAY_H

#include "cli/offline/metrics.h"
#include "cli/source.h"
#include "detector/decision.h"
#include "learner/learner.h"
#include "report/input.h"

/* A row whose label is being held back. */
struct delayed_row {
    struct decision decision;
    enum label label;
};

struct known_id {
    uint64_t id_hash;
    uint64_t digest;
};

struct replay {
    struct source source;
    struct detector *detector;
    FILE *scores;
    uint64_t delay;
    VEC(struct delayed_row) delayed; /* row n is at n % delay */
    struct entry entry;
    struct arena scratch;
    VEC(struct known_id) ids;
    struct index id_index;
    uint64_t repeats;
    uint64_t learned;
    VEC(struct outcome) outcomes;
    const char *name;       /* of the detector */
    struct history history; /* only its structures */
};

/* Does nothing if `path` is NULL. */
bool replay_save_page(const struct replay *replay, const char *path, struct error *error);
/* May reorder the outcomes. */
void replay_print_result(struct replay *replay, bool as_json);

#endif
