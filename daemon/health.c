#include "daemon/health.h"

#include <systemd/sd-daemon.h>

#include "daemon/journal.h"

static const uint64_t UNHEALTHY_AFTER_NS = UINT64_C(60000000000);

static const char *stuck_worker(const struct pipeline *pipeline, uint64_t patience_ns)
{
    if (mailbox_is_stuck(&pipeline->writer, patience_ns)) {
        return "the database is making no progress";
    }
    return mailbox_is_stuck(&pipeline->student, patience_ns) ? "the learner is making no progress"
                                                             : NULL;
}

const char *health_ailment(const struct pipeline *pipeline)
{
    return pipeline->store_failing   ? "the database cannot be written"
           : pipeline->store_damaged ? "the database is damaged"
                                     : stuck_worker(pipeline, UNHEALTHY_AFTER_NS);
}

/* Silence makes systemd restart the daemon, so a stuck worker must silence the loop too. */
static void on_watchdog(uv_timer_t *timer)
{
    const char *stuck = stuck_worker(timer->data, uv_timer_get_repeat(timer) * 2 * 1000000);
    if (stuck != NULL) {
        journal(JOURNAL_ERROR, "%s", stuck);
    } else {
        sd_notify(0, "WATCHDOG=1");
    }
}

void health_watch(uv_timer_t *timer, struct pipeline *pipeline)
{
    uint64_t interval_us = 0;
    if (sd_watchdog_enabled(0, &interval_us) > 0) {
        uint64_t half_ms = interval_us / 2000 + 1;
        timer->data = pipeline;
        uv_timer_start(timer, on_watchdog, half_ms, half_ms);
    }
}
