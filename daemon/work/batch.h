/* Writes a batch of jobs in one transaction, on the writer's thread. */
#ifndef DAEMON_WORK_BATCH_H
#define DAEMON_WORK_BATCH_H

#include "daemon/work/writer.h"

/* Borrows the jobs. If it succeeds, each has its `result`, and one that was refused has its reply.
 * If it fails, nothing was stored. */
bool batch_commit(struct writer *writer, const struct jobs *batch, struct error *error);

#endif
