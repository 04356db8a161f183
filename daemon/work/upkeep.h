/* What the writer does for the database's own sake, between batches. */
#ifndef DAEMON_WORK_UPKEEP_H
#define DAEMON_WORK_UPKEEP_H

#include "daemon/work/writer.h"

/* Records whether writing works, and logs a change. `failure` is NULL if it does. */
void upkeep_note_health(struct pipeline *pipeline, const struct error *failure);
/* Finds that out with a write that changes nothing. */
void upkeep_probe(struct writer *writer);
/* In a transaction of its own, so that its failure refuses no request. */
bool upkeep_write_checkpoint(struct writer *writer, const struct record *checkpoint);
void upkeep_write_timelines(struct writer *writer, const struct job *job);
/* Makes up for earlier failures, if it can now, and calls for a trim. */
void upkeep_run(struct writer *writer);
/* Deletes some rows that are past retention, if that is due. `must_trim` says that more remain. */
void upkeep_trim(struct writer *writer);

#endif
