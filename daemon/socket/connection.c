#include "daemon/socket/connection.h"

#include <inttypes.h>
#include <poll.h>

#include "daemon/ops/ops.h"
#include "daemon/socket/lines.h"
#include "daemon/socket/outbox.h"
#include "daemon/socket/recycle.h"
#include "daemon/socket/succession.h"
#include "formats/json/reply.h"

enum {
    REQUESTS_PER_TURN = 64,
    MAX_AWAITED_REPLIES = 2048,
    MAX_UNSENT_BYTES = 4 << 20,
    /* While all the clients together have this much unread, each gets the smaller share. */
    CROWDED_UNSENT_BYTES = 64 << 20,
    CROWDED_SHARE_BYTES = 64 << 10,
};

struct connection {
    uv_pipe_t pipe;
    struct server *server;
    struct caller caller;
    bool reading;
    bool waiting; /* for a turn */

    struct lines lines;
    struct succession succession;
    /* Of its last request. */
    bool blocks; /* the next waits until every reply has come */
    bool taught; /* it added to the learner's backlog */
    bool logged; /* or to that of decisions */

    struct subscription subscription;
    struct outbox outbox;
    struct buffer sending; /* what the socket would not take at once */
    uv_write_t write;
    size_t counted_bytes; /* its part of the server's `unsent_bytes` */
};

static void serve(struct connection *connection);

static uv_stream_t *stream_of(struct connection *connection)
{
    return (uv_stream_t *)&connection->pipe;
}

static bool is_closing(const struct connection *connection)
{
    return uv_is_closing((const uv_handle_t *)&connection->pipe);
}

static int descriptor_of(const struct connection *connection)
{
    uv_os_fd_t descriptor = -1;
    uv_fileno((const uv_handle_t *)&connection->pipe, &descriptor);
    return descriptor;
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    struct server *server = connection->server;
    size_t at = 0;
    while (server->connections.items[at] != connection) {
        at++;
    }
    VEC_REMOVE(&server->connections, at);
    server->subscribers -= connection->subscription.is_active;
    server->unsent_bytes -= connection->counted_bytes;
    lines_free(&connection->lines);
    subscription_free(&connection->subscription);
    outbox_free(&connection->outbox);
    buffer_free(&connection->sending);
    free(connection);
}

void connection_close(struct connection *connection)
{
    if (!is_closing(connection)) {
        uv_close((uv_handle_t *)&connection->pipe, on_closed);
    }
}

/* False if no whole line has arrived. */
static bool take_request(struct connection *connection)
{
    struct server *server = connection->server;
    struct line line;
    if (!lines_next(&connection->lines, server->config.limits.line_bytes, &line)) {
        return false;
    }
    struct buffer *out = outbox_tail(&connection->outbox);
    const struct job *last_for_writer = server->for_writer.last;
    struct job *job = NULL;
    if (line.text != NULL) {
        job = ops_handle(server, &connection->caller, line.text, line.length, out);
    } else {
        struct error error;
        error_set(&error, ERROR_LIMIT,
                  "the line is too long: the limit is %" PRIu64 " bytes (limits.line_bytes)",
                  server->config.limits.line_bytes);
        ops_refuse(server, out, NULL, &error);
    }
    connection->logged = job == NULL && server->for_writer.last != last_for_writer;
    connection->taught = job != NULL && job->charge > 0;
    /* What follows a sync or an inquiry may depend on it, and reads may have very long replies. */
    connection->blocks = job != NULL && !job_is(job, JOB_TEACHES);
    if (job != NULL) {
        struct awaiter *awaiter = outbox_await(&connection->outbox);
        awaiter->failures_seen = connection->succession.failures_seen;
        server_submit(server, job, awaiter);
    }
    return true;
}

static size_t unsent_bytes(const struct connection *connection)
{
    return outbox_bytes(&connection->outbox) + connection->sending.length +
           connection->subscription.events.length;
}

static size_t unsent_limit(const struct server *server)
{
    return server->unsent_bytes < CROWDED_UNSENT_BYTES ? MAX_UNSENT_BYTES : CROWDED_SHARE_BYTES;
}

static void count_unsent(struct connection *connection)
{
    size_t bytes = unsent_bytes(connection);
    connection->server->unsent_bytes += bytes - connection->counted_bytes;
    connection->counted_bytes = bytes;
}

static bool has_room(const struct connection *connection)
{
    const struct server *server = connection->server;
    return server->phase == SERVER_RUNNING &&
           connection->outbox.awaited < (connection->blocks ? 1 : MAX_AWAITED_REPLIES) &&
           unsent_bytes(connection) < unsent_limit(server) &&
           (!connection->taught || server->pipeline.lesson_backlog < MAX_LESSON_BACKLOG_BYTES);
}

/* A client that pipelines scores with ids is slowed to the disk's pace, so that none is lost. One
 * that waits for each reply has no next line yet, and is never held up. */
static bool outruns_the_disk(const struct connection *connection)
{
    struct pipeline *pipeline = &connection->server->pipeline;
    if (!connection->logged || !lines_has_unread(&connection->lines) ||
        pipeline->decision_backlog < EASY_DECISION_BACKLOG_BYTES) {
        return false;
    }
    /* Set before the second look, so that the bell cannot be missed. */
    pipeline->decisions_awaited = true;
    return pipeline->decision_backlog >= EASY_DECISION_BACKLOG_BYTES && !pipeline->store_failing;
}

static bool may_proceed(const struct connection *connection)
{
    return has_room(connection) && !outruns_the_disk(connection);
}

static void on_written(uv_write_t *write, int status)
{
    struct connection *connection = write->handle->data;
    recycle_buffer(&connection->sending);
    if (status < 0) {
        connection_close(connection);
    }
    serve(connection);
}

static bool is_behind_a_failure(const struct connection *connection)
{
    return connection->succession.failures_seen != connection->server->pipeline.refused_batches;
}

static void flush(struct connection *connection)
{
    struct buffer *ready = &connection->outbox.ready;
    if (ready->length == 0 || connection->sending.length > 0) {
        return;
    }
    if (is_behind_a_failure(connection)) {
        succession_note_replies(&connection->succession, descriptor_of(connection),
                                connection->outbox.awaited == 0 &&
                                    !lines_has_unread(&connection->lines));
    }
    /* A write request would cost another system call, and another turn of the loop. */
    uv_buf_t bytes = {.base = ready->data, .len = ready->length};
    int sent = uv_try_write(stream_of(connection), &bytes, 1);
    if (sent > 0 && (size_t)sent == bytes.len) {
        recycle_buffer(ready);
        return;
    }
    buffer_consume(ready, sent > 0 ? (size_t)sent : 0);
    struct buffer spare = connection->sending;
    connection->sending = *ready;
    *ready = spare;
    bytes = (uv_buf_t){.base = connection->sending.data, .len = connection->sending.length};
    if (uv_write(&connection->write, stream_of(connection), &bytes, 1, on_written) != 0) {
        connection_close(connection);
    }
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    struct server *server = handle->loop->data;
    *buffer = uv_buf_init(server->read_buffer, sizeof server->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    if (length < 0 && length != UV_EOF) {
        connection_close(connection);
        return;
    }
    if (is_behind_a_failure(connection)) {
        succession_note_requests(&connection->succession, descriptor_of(connection),
                                 connection->outbox.awaited == 0 && unsent_bytes(connection) == 0,
                                 connection->server->pipeline.refused_batches,
                                 uv_now(stream->loop));
    }
    lines_add(&connection->lines, buffer->base, length > 0 ? (size_t)length : 0);
    connection->lines.ended = length == UV_EOF;
    serve(connection);
}

static void set_reading(struct connection *connection, bool wanted)
{
    if (wanted && !connection->reading) {
        uv_read_start(stream_of(connection), lend_buffer, on_read);
    } else if (!wanted && connection->reading) {
        uv_read_stop(stream_of(connection));
    }
    connection->reading = wanted;
}

static void on_busy(uv_idle_t *idle)
{
    uv_idle_stop(idle);
    connections_serve(idle->loop->data);
}

static bool can_report_drops(const struct connection *connection)
{
    return connection->subscription.dropped > 0 &&
           unsent_bytes(connection) < unsent_limit(connection->server) / 2;
}

static void serve(struct connection *connection)
{
    struct server *server = connection->server;
    if (is_closing(connection)) {
        return;
    }
    bool hungry = false;
    for (int turn = 0; turn < REQUESTS_PER_TURN && !hungry && may_proceed(connection); turn++) {
        hungry = !take_request(connection);
    }
    if (can_report_drops(connection)) {
        subscription_admit_drops(&connection->subscription);
    }
    subscription_collect(&connection->subscription, outbox_tail(&connection->outbox));
    connection->outbox.has_news = false;
    flush(connection);
    count_unsent(connection);
    server_post(server);
    if (is_closing(connection)) {
        return;
    }
    bool owed_news = can_report_drops(connection);
    connection->waiting = !hungry || owed_news;
    if (owed_news || (!hungry && may_proceed(connection))) {
        uv_idle_start(&server->busy, on_busy);
    }
    set_reading(connection, hungry && !connection->lines.ended);

    bool over = server->phase == SERVER_FLUSHING ||
                (hungry && connection->lines.ended && !connection->subscription.is_active);
    if (over && connection->outbox.awaited == 0 && connection->sending.length == 0) {
        connection_close(connection);
    }
}

void connections_serve(struct server *server)
{
    for (size_t i = 0; i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        if (connection->waiting || connection->outbox.has_news ||
            server->phase == SERVER_FLUSHING) {
            serve(connection);
        }
    }
}

void connections_review_roles(struct server *server)
{
    for (size_t i = 0; i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        grants_apply(&server->grants, descriptor_of(connection), &connection->caller);
        if (connection->subscription.is_active &&
            !(connection->caller.roles & role_grants(MAY_READ))) {
            connection_close(connection);
        }
    }
}

void connection_subscribe(struct connection *connection, uint32_t detector, unsigned topics)
{
    connection->server->subscribers -= connection->subscription.is_active;
    subscription_set(&connection->subscription, detector, topics);
    connection->server->subscribers += connection->subscription.is_active;
}

void connections_publish(struct server *server, enum topic topic, uint32_t detector,
                         const struct buffer *line)
{
    for (size_t i = 0; server->subscribers > 0 && i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        if (subscription_offer(&connection->subscription, topic, detector, line,
                               unsent_bytes(connection) < unsent_limit(server))) {
            connection->waiting = true;
            uv_idle_start(&server->busy, on_busy);
        }
    }
}

void connections_drop_departed(struct server *server)
{
    for (size_t i = 0; i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        struct pollfd hang_up = {.fd = descriptor_of(connection)};
        if (connection->subscription.is_active && connection->lines.ended &&
            poll(&hang_up, 1, 0) > 0) {
            connection_close(connection);
        }
    }
}

void connection_accept(struct server *server, uv_stream_t *listener, const struct error *refusal)
{
    struct connection *connection = mem_alloc(1, sizeof *connection);
    connection->server = server;
    connection->succession.failures_seen = server->pipeline.refused_batches;
    uv_pipe_init(&server->loop, &connection->pipe, 0);
    connection->pipe.data = connection;
    VEC_PUSH(&server->connections, connection);
    if (uv_accept(listener, stream_of(connection)) != 0) {
        connection_close(connection);
    } else if (refusal != NULL) {
        reply_error(&connection->outbox.ready, NULL, refusal);
        flush(connection); /* a new socket takes one line at once */
        connection_close(connection);
    }
    connection->caller.connection = connection;
    grants_apply(&server->grants, descriptor_of(connection), &connection->caller);
    serve(connection);
}
