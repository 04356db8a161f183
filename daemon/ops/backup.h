/* The backup op. Its job passes the writer, so that the copy has all that came before it. The
 * copying is on libuv's thread pool, so that neither scoring nor learning waits for it. */
#ifndef DAEMON_OPS_BACKUP_H
#define DAEMON_OPS_BACKUP_H

#include "daemon/ops/server.h"

/* Takes over a JOB_BACKUP that has come back from the writer, and delivers its reply in the end. */
void op_backup_resume(struct server *server, struct job *job);

#endif
