/* What `status` and the metrics say of a feed. Its transport keeps this up to date. */
#ifndef DAEMON_OPS_FEED_STATUS_H
#define DAEMON_OPS_FEED_STATUS_H

#include "config/feeds.h"
#include "formats/json/write.h"

enum feed_state { FEED_DOWN, FEED_REFUSED, FEED_PAUSED, FEED_LIVE, FEED_STATES };
extern const char *const FEED_STATE_NAMES[FEED_STATES];

/* What became of a message. */
enum feed_outcome { OUTCOME_ACCEPTED, OUTCOME_DUPLICATE, OUTCOME_REFUSED, FEED_OUTCOMES };
extern const char *const FEED_OUTCOME_NAMES[FEED_OUTCOMES];

struct feed_status {
    const struct feed_config *config;
    enum feed_state state;
    const char *problem; /* in words, or NULL */
    uint64_t received, outcomes[FEED_OUTCOMES];
    double last_message_s;      /* NaN before the first */
    enum error_code last_error; /* if any was refused. Its message could name an entity. */
};

/* Zero-initialise, and free `items`. */
typedef VEC(const struct feed_status *) feed_statuses;

/* As the member `feeds`. */
void feed_statuses_to_json(struct json *json, const feed_statuses *feeds);

#endif
