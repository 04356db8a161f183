/* The live program and the learner's figures at one moment. The learner's thread makes a snapshot
 * and hands it to the loop, which scores from it without a lock. */
#ifndef DAEMON_SNAPSHOT_H
#define DAEMON_SNAPSHOT_H

#include "blp/scorer.h"
#include "learner/learner.h"

struct snapshot {
    uint64_t seq; /* of the last entry that it reflects */
    struct blp_program *program;
    struct blp_scorer *scorer;
    struct learner_settings settings;
    struct learner_status status;
    struct structure_record structure;
};

struct snapshot *snapshot_take(const struct learner *learner, uint64_t seq);
void snapshot_free(struct snapshot *snapshot);

/* "learning" until there is a clause, then "provisional". */
const char *snapshot_stage(const struct snapshot *snapshot);

#endif
