/* Keeps systemd waiting through a long start or stop. It has a thread of its own, so no step, be it
 * reading facts, an upgrade, a replay or an erasure, has to know of the time-out. */
#ifndef DAEMON_EXTENDER_H
#define DAEMON_EXTENDER_H

#include "daemon/work/pipeline.h"

/* Zero-initialise. */
struct extender {
    const struct pipeline *pipeline; /* NULL unless it runs */
    uv_thread_t thread;
    uv_mutex_t mutex;
    uv_cond_t ended;
    bool has_ended;
};

/* It is silent while one of the pipeline's workers is stuck. Either call may be repeated. */
void extender_start(struct extender *extender, const struct pipeline *pipeline);
void extender_stop(struct extender *extender);

#endif
