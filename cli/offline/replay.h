/* A replay in progress, shared by the file that runs it and the one that writes its results. */
#ifndef CLI_OFFLINE_REPLAY_H
#define CLI_OFFLINE_REPLAY_H

#include "cli/delay.h"
#include "cli/offline/foresight.h"
#include "cli/offline/inspection.h"
#include "cli/offline/ledger.h"
#include "cli/offline/metrics.h"
#include "cli/source.h"
#include "config/config.h"
#include "detector/observer.h"
#include "learner/learner.h"
#include "report/input.h"

struct replay {
    struct source source;
    struct detector *detector;
    FILE *scores;
    struct delay delay;
    struct decision row; /* the one at hand */
    struct entry entry;  /* likewise */
    struct arena scratch;
    struct ledger ledger;
    uint64_t repeats;
    struct inspection inspection;
    uint64_t withheld; /* examples whose labels the inspection did not find */
    struct foresight foresight;
    const struct config *config;
    struct observer observer;
    statistic_list statistics;    /* that the models read */
    VEC(struct outcome) outcomes; /* one for each example */
    const char *name;             /* of the detector */
    struct history history;       /* only its structures */
};

/* Does nothing if `path` is NULL. */
bool replay_save_page(const struct replay *replay, const char *path, struct error *error);
/* May reorder the outcomes. */
void replay_print_result(struct replay *replay, bool as_json);

#endif
