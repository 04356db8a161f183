/* The daemon's parts, put together. It starts no thread and opens no socket: process.c does. */
#ifndef DAEMON_DAEMON_H
#define DAEMON_DAEMON_H

#include "daemon/ops/server.h"
#include "daemon/settings.h"
#include "daemon/work/trainer.h"
#include "daemon/work/writer.h"

/* No part is handed the whole. It must not move. */
struct daemon {
    uv_loop_t loop;
    struct daemon_settings settings; /* in force */
    struct pipeline pipeline;
    struct server server;
    struct writer writer;
    struct trainer trainer;
};

/* With a loop, and nothing else yet. On failure there is nothing to free. */
bool daemon_init(struct daemon *daemon, struct error *error);
/* Opens the database, restores the learners, and configures. */
bool daemon_open(struct daemon *daemon, struct daemon_settings *settings, struct error *error);
/* Takes over the settings. What only a restart can change stays as it is. */
void daemon_configure(struct daemon *daemon, struct daemon_settings *settings);
/* Closes the loop's handles and waits for its thread pool. The workers and connections must have
 * ended. */
void daemon_free(struct daemon *daemon);

#endif
