#include "daemon/extender.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

static const uint64_t GAP_NS = 1000000000;
static const uint64_t EXTENSION_US = 60000000;

static bool extend(void)
{
    return sd_notifyf(0, "EXTEND_TIMEOUT_USEC=%" PRIu64, EXTENSION_US) != 0;
}

static void run(void *context)
{
    struct extender *extender = context;
    uv_mutex_lock(&extender->mutex);
    while (!extender->has_ended) {
        if (uv_cond_timedwait(&extender->ended, &extender->mutex, GAP_NS) == UV_ETIMEDOUT &&
            pipeline_stuck_worker(extender->pipeline, EXTENSION_US * 1000) == NULL) {
            extend();
        }
    }
    uv_mutex_unlock(&extender->mutex);
}

void extender_start(struct extender *extender, const struct pipeline *pipeline)
{
    /* Without systemd there is nobody to tell. */
    if (extender->pipeline != NULL || !extend()) {
        return;
    }
    *extender = (struct extender){.pipeline = pipeline};
    if (uv_mutex_init(&extender->mutex) != 0 || uv_cond_init(&extender->ended) != 0 ||
        uv_thread_create(&extender->thread, run, extender) != 0) {
        abort();
    }
}

void extender_stop(struct extender *extender)
{
    if (extender->pipeline == NULL) {
        return;
    }
    uv_mutex_lock(&extender->mutex);
    extender->has_ended = true;
    uv_cond_signal(&extender->ended);
    uv_mutex_unlock(&extender->mutex);
    uv_thread_join(&extender->thread);
    uv_cond_destroy(&extender->ended);
    uv_mutex_destroy(&extender->mutex);
    extender->pipeline = NULL;
}
