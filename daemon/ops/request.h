/* What the handlers of ops share. Private to daemon/ops/. */
#ifndef DAEMON_OPS_REQUEST_H
#define DAEMON_OPS_REQUEST_H

#include "daemon/ops/ops.h"
#include "formats/json/read.h"
#include "formats/json/reply.h"

struct request {
    struct server *server;
    const struct client *client; /* NULL once the request has left the loop */
    struct served_detector *detector;
    const cJSON *json;
    struct arena *arena; /* lasts for this request */
    const char *tag;
    struct buffer *out;
    struct job *job; /* set by request_defer */
};

/* A handler fails before it writes a reply or defers, or it does exactly one of the two. */
typedef bool op_handler(struct request *request, struct error *error);

op_handler op_score, op_learn, op_label, op_sync, op_status, op_model, op_history, op_queue,
    op_console, op_assert, op_retract, op_query, op_report, op_approve, op_rollback, op_subscribe,
    op_backup, op_forget;

/* Fails at a gate. `what` is the op, or the part of it that is meant. */
bool request_needs_hub(const struct request *request, const char *what, struct error *error);

bool request_read_situation(const struct request *request, struct situation *situation,
                            struct error *error);

/* A job that carries the request's tag, for the handler to fill. */
struct job *request_defer(struct request *request, enum job_kind kind);

/* Defers an entry made from the situation, counting it against the learner's backlog. */
struct entry *request_teach(struct request *request, enum job_kind kind,
                            const struct situation *situation);

/* For the present report. It holds the snapshot, and sends the traffic ahead. */
struct report_request request_report(struct request *request);

#endif
