/* The feeds, whatever brings their messages: each message becomes a request, and gets one answer.
 * Only the loop's thread may call. */
#ifndef DAEMON_TRANSPORT_FEEDS_FEEDS_H
#define DAEMON_TRANSPORT_FEEDS_FEEDS_H

#include "daemon/ops/ops.h"
#include "daemon/transport/feeds/converter.h"

/* How a transport knows a message again when its answer comes. */
struct receipt {
    int number, quality;
};

struct message {
    const char *topic;
    const char *payload; /* NULL if the transport dropped it for its length */
    size_t length;
    struct receipt receipt;
};

struct answer {
    struct awaiter awaiter; /* first, so that it leads to the rest */
    struct answer *next;
    struct receipt receipt;
    bool is_ready, blocks;
    bool may_succeed_later; /* the database failed, so the message should come again */
    struct buffer text;     /* the reply, as JSON with the record's id */
    size_t reply_start;     /* where the members after the id start */
};

struct feed {
    struct feed_config config;
    struct feed_status status;
    bool is_configured; /* one that a reload removed stays, as it may be owed answers */
    struct converter converter;
    size_t warnings_logged;
    uint64_t refusal_logged_ms;
    struct answer *first, *last;
};

/* Set `server` and zero the rest. */
struct feeds {
    struct server *server;
    VEC(struct feed *) all;
    size_t unanswered;
    size_t blocking; /* messages on the thread pool, on which the next may depend */
    bool has_failed; /* examples and labels are refused until the owner clears this */
    uint32_t failures_seen;
    enum backlog added_to;
    struct buffer payload, request, reply; /* scratch */
};

/* Whether feeds_configure can take the settings. */
bool feeds_check(const feed_configs *configs, struct error *error);
/* A feed that keeps its name keeps its counts. */
void feeds_configure(struct feeds *feeds, const feed_configs *configs);
/* Once the loop has closed. */
void feeds_free(struct feeds *feeds);

/* Whether the workers are too far behind for another message, until the wakers are next called. */
bool feeds_must_pause(struct feeds *feeds);
/* Call server_post after a run of these. */
void feed_take(struct feeds *feeds, struct feed *feed, const struct message *message);
/* Counts a message that the transport knows to have been taken before. */
void feed_count_repeat(struct feed *feed);
/* The feed's next answer, in the order of its messages, or NULL if that has yet to come. */
struct answer *feed_next_answer(struct feeds *feeds, struct feed *feed);
void answer_free(struct answer *answer);

#endif
