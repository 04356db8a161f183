/* Scores and queries by one of a snapshot's models. Any thread may make them. */
#ifndef DETECTOR_SERVICE_H
#define DETECTOR_SERVICE_H

#include "detector/decision.h"
#include "detector/snapshot.h"

/* It borrows. */
struct service {
    const struct snapshot *snapshot;
    const struct frozen *model;
    const char *stage; /* "learning" until there is a clause, then "provisional"; or "approved" */
    struct profile *profile;
    bool explains_alarms; /* each gets the reasons of a decision, even if it is none */
};

/* The approved model, unless there is none or the `latest` is wanted. */
struct service service_of(const struct snapshot *snapshot, bool latest);

/* Zero-initialise, and free it even on failure. */
struct assessment {
    double p;
    struct blp_answer answer;      /* with the reasons, if the query wants them */
    struct buffer reasons;         /* for a decision; see detector/reasons.h */
    struct forecast forecast;      /* for a decision */
    struct type_warnings warnings; /* for a score */
    struct blp_term *readings;     /* likewise; see detector/traffic_watch.h */
    bool cut_short;                /* the limits left some of a decision's values unknown */
};

/* Answers the query, which is about the target if its atom has no name. `for_decision` also fixes
 * the observation's values. What they and the answer point to is in `arena`. */
bool service_assess(const struct service *service, struct observation *observation,
                    struct blp_query query, bool for_decision, struct arena *arena,
                    struct assessment *assessment, struct error *error);
void assessment_free(struct assessment *assessment);

#endif
