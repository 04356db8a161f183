/* Jobs for the writer whose clients are answered first. The spool has them until they are stored.
 */
#ifndef DAEMON_OPS_SPOOLING_H
#define DAEMON_OPS_SPOOLING_H

#include "daemon/ops/server.h"

/* Takes over the job. False if a crash would lose it. */
bool spooling_submit(struct server *server, struct job *job);
/* Opens the spool, and submits again what the last run left there. */
bool spooling_recover(struct server *server, struct store *store, struct error *error);

/* The same for the record of an event, which made that count of them. */
void spooling_submit_event(struct server *server, uint32_t detector, uint64_t number,
                           const struct buffer *record);

#endif
