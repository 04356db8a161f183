/* The detectors that are served, in the order of the settings. The loop's thread owns them. */
#ifndef DAEMON_OPS_SERVED_H
#define DAEMON_OPS_SERVED_H

#include "config/learner.h"
#include "config/setup.h"
#include "daemon/work/job.h"
#include "detector/condition.h"
#include "detector/observer.h"
#include "detector/snapshot.h"
#include "fleet/edition.h"

struct served_detector {
    uint32_t number; /* in the database */
    struct config config;
    /* As last sent to the log. */
    bool configured;
    struct learner_settings settings;
    struct texts texts;

    struct snapshot *snapshot;
    struct observer observer;
    uint64_t unsaved_bytes, saved_at_ns; /* of its events, and its timelines */
    struct marking marking;
    struct traffic traffic;  /* since the start */
    struct traffic recorded; /* the part of it that has gone to the writer */
    struct traffic_watch watch;
    uint64_t troubled_gates; /* at a hub */
    bool has_terms;          /* at a gate: some of its settings are the hub's */
    uint64_t announced;      /* the digest of the condition that subscribers last heard of */
};

/* Zero-initialise. Once it is open, its items never move. */
typedef VEC(struct served_detector) served_detectors;

/* `roster` is as of entry `seq`. Free the list even on failure. */
bool served_open(served_detectors *list, const struct setup *setup, struct store *store,
                 const struct roster *roster, uint64_t seq, struct error *error);
void served_free(served_detectors *list);

/* The first if `name` is NULL. NULL, with the nearest name in the message, if there is none. */
struct served_detector *served_find(const served_detectors *list, const char *name,
                                    struct error *error);
/* NULL if the database has it and the settings do not. */
struct served_detector *served_numbered(const served_detectors *list, uint32_t number);

/* Adopts the settings and takes over the texts. Whatever has changed goes to the log, as jobs. */
void served_configure(struct served_detector *detector, const struct config *config,
                      struct texts *texts, struct jobs *for_writer);
/* Decides whether a scored situation is marked for inspection, and counts it. */
void served_mark(struct served_detector *detector, struct decision *decision,
                 const struct observation *observation, uint64_t secret);
/* At a hub: gives a decision that a gate has marked its counts and its place in this stream. */
void served_place(struct served_detector *detector, struct decision *decision);

/* The settings that a hub gives its gates. */
struct terms served_terms(const struct served_detector *detector, uint64_t secret);

/* At a gate: scores by the hub's offer from now on, and takes over its snapshot. */
void served_adopt(struct served_detector *detector, struct offer offer);

/* Call it after a change of the snapshot or the settings. */
void served_follow(struct served_detector *detector);
/* That of the model that answers its scores now. The caller frees it. */
struct condition served_condition(const struct served_detector *detector);
/* Adds a job for the traffic that has not been recorded, if any. */
void served_record_traffic(struct served_detector *detector, struct jobs *for_writer);

#endif
