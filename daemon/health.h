/* Whether the daemon is well, for HTTP's clients and for systemd's watchdog. */
#ifndef DAEMON_HEALTH_H
#define DAEMON_HEALTH_H

#include "daemon/work/pipeline.h"

/* NULL if all is well, and otherwise what is wrong. Any thread may call. */
const char *health_ailment(const struct pipeline *pipeline);
/* Feeds the watchdog, if there is one, from a timer that is initialised and outlasts the loop. */
void health_watch(uv_timer_t *timer, struct pipeline *pipeline);

#endif
