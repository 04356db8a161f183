/* The socket's clients. */

#include <inttypes.h>
#include <poll.h>

#include "daemon/transport/socket/lines.h"
#include "daemon/transport/socket/ordering.h"
#include "daemon/transport/socket/outbox.h"
#include "daemon/transport/socket/recycle.h"
#include "daemon/transport/socket/socket.h"
#include "formats/json/reply.h"

enum {
    REQUESTS_PER_TURN = 64,
    MAX_AWAITED_REPLIES = 2048,
    MAX_UNSENT_BYTES = 4 << 20,
    /* While all the clients together have this much unread, each gets the smaller share. */
    CROWDED_UNSENT_BYTES = 64 << 20,
    CROWDED_SHARE_BYTES = 64 << 10,
    DEPARTURE_CHECK_MS = 10000,
    FLUSH_TIMEOUT_MS = 2000, /* how long clients that are slow to read may hold up a stop */
};

struct connection {
    uv_pipe_t pipe;
    struct socket_transport *transport;
    struct client client;
    bool reading;
    bool waiting; /* for a turn */

    struct lines lines;
    struct ordering ordering;
    bool blocks; /* its next request waits until every reply has come */

    struct subscriber subscriber;
    struct buffer events;    /* apart from the outbox, where a reply may be half written */
    uint64_t dropped_events; /* that the client has not been told of */

    struct outbox outbox;
    struct buffer sending; /* what the socket would not take at once */
    uv_write_t write;
    size_t counted_bytes; /* its part of the transport's `unsent_bytes` */
};

static void serve(struct connection *connection);
static void serve_waiting(void *context);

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
    struct socket_transport *transport = connection->transport;
    size_t at = 0;
    while (transport->connections.items[at] != connection) {
        at++;
    }
    VEC_REMOVE(&transport->connections, at);
    connection->transport->server->connections--;
    events_unsubscribe(&connection->transport->server->subscribers, &connection->subscriber);
    transport->unsent_bytes -= connection->counted_bytes;
    lines_free(&connection->lines);
    buffer_free(&connection->events);
    outbox_free(&connection->outbox);
    buffer_free(&connection->sending);
    free(connection);
}

/* The connection is freed later, by the loop. */
static void connection_close(struct connection *connection)
{
    if (!is_closing(connection)) {
        uv_close((uv_handle_t *)&connection->pipe, on_closed);
    }
}

/* False if no whole line has arrived. */
static bool take_request(struct connection *connection)
{
    struct server *server = connection->transport->server;
    struct line line;
    if (!lines_next(&connection->lines, server->config.limits.line_bytes, &line)) {
        return false;
    }
    struct buffer *out = outbox_tail(&connection->outbox);
    struct job *job = NULL;
    if (line.text != NULL) {
        job = ops_answer(server, &connection->client, line.text, line.length, out);
    } else {
        struct error error;
        error_set(&error, ERROR_LIMIT,
                  "the line is too long: the limit is %" PRIu64 " bytes (limits.line_bytes)",
                  server->config.limits.line_bytes);
        ops_refuse(server, out, NULL, &error);
        connection->client.added_to = BACKLOG_NONE;
    }
    /* What follows a sync or a query may depend on it, and reads may have very long replies. */
    connection->blocks = job != NULL && !job_is(job, JOB_TEACHES);
    if (job != NULL) {
        struct awaiter *awaiter = outbox_await(&connection->outbox);
        awaiter->failures_seen = connection->ordering.failures_seen;
        server_submit(server, job, awaiter);
    }
    return true;
}

static size_t unsent_bytes(const struct connection *connection)
{
    return outbox_bytes(&connection->outbox) + connection->sending.length +
           connection->events.length;
}

static size_t unsent_limit(const struct connection *connection)
{
    return connection->transport->unsent_bytes < CROWDED_UNSENT_BYTES ? MAX_UNSENT_BYTES
                                                                      : CROWDED_SHARE_BYTES;
}

static void count_unsent(struct connection *connection)
{
    size_t bytes = unsent_bytes(connection);
    connection->transport->unsent_bytes += bytes - connection->counted_bytes;
    connection->counted_bytes = bytes;
}

static bool may_proceed(const struct connection *connection)
{
    const struct server *server = connection->transport->server;
    return server->is_serving &&
           connection->outbox.awaited < (connection->blocks ? 1 : MAX_AWAITED_REPLIES) &&
           unsent_bytes(connection) < unsent_limit(connection) &&
           !backpressure_pauses(server->pipeline, connection->client.added_to,
                                lines_has_unread(&connection->lines));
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
    return connection->ordering.failures_seen !=
           connection->transport->server->pipeline->refused_batches;
}

static void flush(struct connection *connection)
{
    struct buffer *ready = &connection->outbox.ready;
    if (ready->length == 0 || connection->sending.length > 0) {
        return;
    }
    if (is_behind_a_failure(connection)) {
        ordering_note_replies(&connection->ordering, descriptor_of(connection),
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
    struct socket_transport *transport = ((struct connection *)handle->data)->transport;
    *buffer = uv_buf_init(transport->read_buffer, sizeof transport->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    if (length < 0 && length != UV_EOF) {
        connection_close(connection);
        return;
    }
    if (is_behind_a_failure(connection)) {
        ordering_note_requests(&connection->ordering, descriptor_of(connection),
                               connection->outbox.awaited == 0 && unsent_bytes(connection) == 0,
                               connection->transport->server->pipeline->refused_batches,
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
    serve_waiting(idle->data);
}

static bool can_report_drops(const struct connection *connection)
{
    return connection->dropped_events > 0 &&
           unsent_bytes(connection) < unsent_limit(connection) / 2;
}

static void serve(struct connection *connection)
{
    struct socket_transport *transport = connection->transport;
    if (is_closing(connection)) {
        return;
    }
    bool needs_input = false;
    for (int turn = 0; turn < REQUESTS_PER_TURN && !needs_input && may_proceed(connection);
         turn++) {
        needs_input = !take_request(connection);
    }
    if (can_report_drops(connection)) {
        buffer_printf(&connection->events, "{\"event\":\"dropped\",\"count\":%" PRIu64 "}\n",
                      connection->dropped_events);
        connection->dropped_events = 0;
    }
    if (connection->events.length > 0) {
        buffer_append(outbox_tail(&connection->outbox), connection->events.data,
                      connection->events.length);
        recycle_buffer(&connection->events);
    }
    connection->outbox.has_news = false;
    flush(connection);
    ops_settle(transport->server);
    count_unsent(connection);
    server_post(connection->transport->server);
    if (is_closing(connection)) {
        return;
    }
    bool owed_news = can_report_drops(connection);
    connection->waiting = !needs_input || owed_news;
    if (owed_news || (!needs_input && may_proceed(connection))) {
        uv_idle_start(&transport->busy, on_busy);
    }
    set_reading(connection, needs_input && !connection->lines.ended);

    bool over = transport->is_flushing ||
                (needs_input && connection->lines.ended && !connection->subscriber.is_active);
    if (over && connection->outbox.awaited == 0 && connection->sending.length == 0) {
        connection_close(connection);
    }
}

/* Gives a turn to every connection that is waiting for something. */
static void serve_waiting(void *context)
{
    struct socket_transport *transport = context;
    for (size_t i = 0; i < transport->connections.count; i++) {
        struct connection *connection = transport->connections.items[i];
        if (connection->waiting || connection->outbox.has_news || transport->is_flushing) {
            serve(connection);
        }
    }
}

void connections_review_roles(struct socket_transport *transport)
{
    for (size_t i = 0; i < transport->connections.count; i++) {
        struct connection *connection = transport->connections.items[i];
        grants_apply(transport->grants, descriptor_of(connection), &connection->client.caller);
        if (connection->subscriber.is_active &&
            !(connection->client.caller.roles & role_grants(MAY_READ))) {
            connection_close(connection);
        }
    }
}

/* A client with too much unread loses the event, and all later ones until it has been told so. */
static void receive_event(void *context, const struct buffer *line)
{
    struct connection *connection = context;
    if (connection->dropped_events > 0 || unsent_bytes(connection) >= unsent_limit(connection)) {
        connection->dropped_events++;
        return;
    }
    buffer_append(&connection->events, line->data, line->length);
    connection->waiting = true;
    uv_idle_start(&connection->transport->busy, on_busy);
}

/* A subscriber that has finished sending is not read, so its leaving must be looked for. */
static void drop_departed(uv_timer_t *timer)
{
    struct socket_transport *transport = timer->data;
    for (size_t i = 0; i < transport->connections.count; i++) {
        struct connection *connection = transport->connections.items[i];
        struct pollfd hang_up = {.fd = descriptor_of(connection)};
        if (connection->subscriber.is_active && connection->lines.ended &&
            poll(&hang_up, 1, 0) > 0) {
            connection_close(connection);
        }
    }
}

void connections_start(struct socket_transport *transport)
{
    uv_idle_init(transport->server->loop, &transport->busy);
    uv_timer_init(transport->server->loop, &transport->timer);
    transport->busy.data = transport->timer.data = transport;
    uv_timer_start(&transport->timer, drop_departed, DEPARTURE_CHECK_MS, DEPARTURE_CHECK_MS);
    VEC_PUSH(&transport->server->wakers, (struct waker){serve_waiting, transport});
}

void connections_accept(struct socket_transport *transport, uv_stream_t *listener,
                        const struct error *refusal)
{
    struct server *server = transport->server;
    struct connection *connection = mem_alloc(1, sizeof *connection);
    connection->transport = transport;
    connection->subscriber = (struct subscriber){.receive = receive_event, .context = connection};
    connection->client.subscriber = &connection->subscriber;
    connection->ordering.failures_seen = server->pipeline->refused_batches;
    uv_pipe_init(server->loop, &connection->pipe, 0);
    connection->pipe.data = connection;
    VEC_PUSH(&transport->connections, connection);
    server->connections++;
    if (uv_accept(listener, stream_of(connection)) != 0) {
        connection_close(connection);
    } else if (refusal != NULL) {
        reply_error(&connection->outbox.ready, NULL, refusal);
        flush(connection); /* a new socket takes one line at once */
        connection_close(connection);
    }
    grants_apply(transport->grants, descriptor_of(connection), &connection->client.caller);
    serve(connection);
}

static void close_all(uv_timer_t *timer)
{
    struct socket_transport *transport = timer->data;
    for (size_t i = 0; i < transport->connections.count; i++) {
        connection_close(transport->connections.items[i]);
    }
}

void connections_finish(struct socket_transport *transport)
{
    transport->is_flushing = true;
    uv_timer_start(&transport->timer, close_all, FLUSH_TIMEOUT_MS, 0);
    serve_waiting(transport);
    while (transport->connections.count > 0) {
        uv_run(transport->server->loop, UV_RUN_ONCE);
    }
    free(transport->connections.items);
}
