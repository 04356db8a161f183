/* Runs a backup on libuv's thread pool, so that neither scoring nor learning waits for it. */
#ifndef DAEMON_WORK_BACKUP_H
#define DAEMON_WORK_BACKUP_H

#include "daemon/server.h"

/* Takes over a JOB_BACKUP that has come back from the writer, and delivers its reply in the end. */
void backup_start(struct server *server, struct job *job);

#endif
