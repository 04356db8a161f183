/* One anomaly type, as the loop sees it. */
#ifndef DAEMON_DETECTOR_H
#define DAEMON_DETECTOR_H

#include "config/config.h"
#include "config/learner.h"
#include "daemon/work/job.h"
#include "detector/snapshot.h"

struct detector {
    uint32_t number; /* in the database */
    struct config config;
    /* As last sent to the log. */
    bool configured;
    struct learner_settings settings;
    struct texts texts;

    struct snapshot *snapshot;
    struct selection logged; /* only its counts of decisions */
    struct traffic traffic;  /* since the start */
    struct traffic recorded; /* the part of it that has gone to the writer */
};

/* Enrols it in the database, and takes up what its learner, if it has one, was last told. */
bool detector_open(struct detector *detector, const struct config *config, struct store *store,
                   const struct roster *roster, uint64_t seq, struct error *error);
/* Adopts the settings and takes over the texts. Whatever has changed goes to the log, as jobs. */
void detector_configure(struct detector *detector, const struct config *config, struct texts *texts,
                        struct jobs *for_writer);
/* Decides whether a scored situation is marked for inspection, and counts it. Only one with an id
 * can be audited, and the same id always has the same luck. */
struct selection detector_select(struct detector *detector, const char *id, bool alarm,
                                 uint64_t secret);
/* Adds a job for the traffic that has not been recorded, if any. */
void detector_record_traffic(struct detector *detector, struct jobs *for_writer);
void detector_free(struct detector *detector);

#endif
