#include "daemon/connection.h"

#include <inttypes.h>
#include <poll.h>

#include "daemon/ops/ops.h"
#include "daemon/reply.h"
#include "daemon/succession.h"

enum {
    REQUESTS_PER_TURN = 64,
    MAX_AWAITED_REPLIES = 2048,
    MAX_UNSENT_BYTES = 4 << 20,
    /* While all the clients together have this much unread, each gets the smaller share. */
    CROWDED_UNSENT_BYTES = 64 << 20,
    CROWDED_SHARE_BYTES = 64 << 10,
    IDLE_BUFFER_BYTES = 256 << 10,
};

/* The place of a reply that a worker is preparing. */
struct slot {
    struct awaiter awaiter; /* first, so that it leads to the slot */
    struct slot *next;
    struct connection *connection; /* NULL once that has closed */
    bool filled;
    struct buffer reply;
    struct buffer following; /* replies that were ready at once, and must wait their turn */
};

struct connection {
    uv_pipe_t pipe;
    struct server *server;
    struct caller caller;
    bool reading;
    bool ended;   /* the client will send no more */
    bool waiting; /* for a turn */

    struct buffer in; /* those before `taken` have been handled */
    size_t taken;
    size_t scanned;  /* no newline lies between `taken` and here */
    bool discarding; /* the rest of an overlong line */

    struct slot *first, *last;
    size_t awaited;
    size_t held_bytes; /* in slots */
    bool blocked;      /* until every slot is filled */
    bool taught;       /* its last request added to the learner's backlog */
    bool logged;       /* or to that of decisions */
    struct succession succession;

    struct interests interests;
    bool subscribed;
    uint64_t events_dropped;
    struct buffer events; /* that wait for the end of the reply being written */

    struct buffer out, sending;
    size_t counted_bytes; /* its part of the server's `unsent_bytes` */
    uv_write_t write;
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

static void slot_free(struct slot *slot)
{
    buffer_free(&slot->reply);
    buffer_free(&slot->following);
    free(slot);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    for (struct slot *slot = connection->first, *next; slot != NULL; slot = next) {
        next = slot->next;
        slot->connection = NULL;
        if (slot->filled) {
            slot_free(slot);
        }
    }
    connection->server->subscribers -= connection->subscribed;
    connection->server->unsent_bytes -= connection->counted_bytes;
    server_forget(connection->server, connection);
    buffer_free(&connection->events);
    buffer_free(&connection->in);
    buffer_free(&connection->out);
    buffer_free(&connection->sending);
    free(connection);
}

void connection_close(struct connection *connection)
{
    if (!is_closing(connection)) {
        uv_close((uv_handle_t *)&connection->pipe, on_closed);
    }
}

static void slot_fill(struct awaiter *awaiter, struct buffer *reply)
{
    struct slot *slot = (struct slot *)awaiter;
    struct connection *connection = slot->connection;
    if (connection == NULL) {
        slot_free(slot);
        return;
    }
    slot->filled = true;
    slot->reply = *reply;
    *reply = (struct buffer){0};
    while ((slot = connection->first) != NULL && slot->filled) {
        buffer_append(&connection->out, slot->reply.data, slot->reply.length);
        buffer_append(&connection->out, slot->following.data, slot->following.length);
        connection->held_bytes -= slot->following.length;
        connection->awaited--;
        connection->first = slot->next;
        slot_free(slot);
    }
    connection->blocked = connection->blocked && connection->first != NULL;
    connection->waiting = true;
}

static void await_reply(struct connection *connection, struct job *job)
{
    struct slot *slot = mem_alloc(1, sizeof *slot);
    *slot = (struct slot){.awaiter = {slot_fill, connection->succession.failures_seen},
                          .connection = connection};
    *(connection->first != NULL ? &connection->last->next : &connection->first) = slot;
    connection->last = slot;
    connection->awaited++;
    /* What follows a sync or an inquiry may depend on it, and reads may have very long replies. */
    connection->blocked = !job_teaches(job);
    server_submit(connection->server, job, &slot->awaiter);
}

/* Where a line goes that is ready now. */
static struct buffer *tail_of(struct connection *connection)
{
    return connection->first != NULL ? &connection->last->following : &connection->out;
}

/* `line` is NULL for one that was too long. */
static void handle_line(struct connection *connection, const char *line, size_t length)
{
    struct server *server = connection->server;
    bool behind = connection->first != NULL;
    struct buffer *out = tail_of(connection);
    size_t before = out->length;
    const struct job *last_for_writer = server->for_writer.last;
    struct job *job = NULL;
    if (line != NULL) {
        job = ops_handle(server, &connection->caller, line, length, out);
    } else {
        struct error error;
        error_set(&error, ERROR_LIMIT,
                  "the line is too long: the limit is %" PRIu64 " bytes (limits.line_bytes)",
                  server->config.limits.line_bytes);
        reply_error(out, NULL, &error);
    }
    connection->held_bytes += behind ? out->length - before : 0;
    connection->logged = job == NULL && server->for_writer.last != last_for_writer;
    connection->taught = job != NULL && job->charge > 0;
    if (job != NULL) {
        await_reply(connection, job);
    }
}

/* False if no whole line has arrived. */
static bool take_line(struct connection *connection)
{
    struct buffer *in = &connection->in;
    char *line = in->data + connection->taken;
    char *end = memchr(in->data + connection->scanned, '\n', in->length - connection->scanned);
    size_t length = end != NULL ? (size_t)(end - line) : in->length - connection->taken;
    bool overlong = length > connection->server->config.limits.line_bytes;
    if (end == NULL && !overlong && !(connection->ended && length > 0)) {
        connection->scanned = in->length;
        return false;
    }
    line[length] = '\0';
    if (!connection->discarding) {
        handle_line(connection, overlong ? NULL : line, length);
    }
    connection->discarding = end == NULL;
    connection->scanned = connection->taken += length + (end != NULL);
    return true;
}

static size_t unsent_bytes(const struct connection *connection)
{
    return connection->out.length + connection->sending.length + connection->held_bytes +
           connection->events.length;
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
    return server->phase == SERVER_RUNNING && !connection->blocked &&
           connection->awaited < MAX_AWAITED_REPLIES &&
           unsent_bytes(connection) < unsent_limit(server) &&
           (!connection->taught || server->pipeline.lesson_backlog < MAX_LESSON_BACKLOG_BYTES);
}

/* A client that pipelines scores with ids is slowed to the disk's pace, so that none is lost. One
 * that waits for each reply has no next line yet, and is never held up. */
static bool outruns_the_disk(const struct connection *connection)
{
    struct pipeline *pipeline = &connection->server->pipeline;
    if (!connection->logged || connection->taken == connection->in.length ||
        pipeline->decision_backlog < EASY_DECISION_BACKLOG_BYTES) {
        return false;
    }
    pipeline->decisions_awaited =
        true; /* before the second look, so that the bell cannot be missed */
    return pipeline->decision_backlog >= EASY_DECISION_BACKLOG_BYTES && !pipeline->store_failing;
}

static bool may_proceed(const struct connection *connection)
{
    return has_room(connection) && !outruns_the_disk(connection);
}

static void empty(struct buffer *buffer)
{
    if (buffer->capacity > IDLE_BUFFER_BYTES) {
        buffer_free(buffer);
        buffer_puts(buffer, "");
    }
    buffer_truncate(buffer, 0);
}

static void on_written(uv_write_t *write, int status)
{
    struct connection *connection = write->handle->data;
    empty(&connection->sending);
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
    if (connection->out.length == 0 || connection->sending.length > 0) {
        return;
    }
    if (is_behind_a_failure(connection)) {
        succession_note_replies(&connection->succession, descriptor_of(connection),
                                connection->first == NULL &&
                                    connection->taken == connection->in.length);
    }
    /* A write request would cost another system call, and another turn of the loop. */
    uv_buf_t bytes = {.base = connection->out.data, .len = connection->out.length};
    int sent = uv_try_write(stream_of(connection), &bytes, 1);
    if (sent > 0 && (size_t)sent == bytes.len) {
        empty(&connection->out);
        return;
    }
    buffer_consume(&connection->out, sent > 0 ? (size_t)sent : 0);
    struct buffer spare = connection->sending;
    connection->sending = connection->out;
    connection->out = spare;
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
                                 connection->first == NULL && unsent_bytes(connection) == 0,
                                 connection->server->pipeline.refused_batches,
                                 uv_now(stream->loop));
    }
    if (connection->taken == connection->in.length) {
        empty(&connection->in);
    } else {
        buffer_consume(&connection->in, connection->taken);
    }
    connection->scanned -= connection->taken;
    connection->taken = 0;
    buffer_append(&connection->in, buffer->base, length > 0 ? (size_t)length : 0);
    connection->ended = length == UV_EOF;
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
    return connection->events_dropped > 0 &&
           unsent_bytes(connection) < unsent_limit(connection->server) / 2;
}

static void queue_events(struct connection *connection)
{
    if (can_report_drops(connection)) {
        buffer_printf(&connection->events, "{\"event\":\"dropped\",\"count\":%" PRIu64 "}\n",
                      connection->events_dropped);
        connection->events_dropped = 0;
    }
    if (connection->events.length > 0) {
        connection->held_bytes += connection->first != NULL ? connection->events.length : 0;
        buffer_append(tail_of(connection), connection->events.data, connection->events.length);
        empty(&connection->events);
    }
}

static void serve(struct connection *connection)
{
    struct server *server = connection->server;
    if (is_closing(connection)) {
        return;
    }
    bool hungry = false;
    for (int turn = 0; turn < REQUESTS_PER_TURN && !hungry && may_proceed(connection); turn++) {
        hungry = !take_line(connection);
    }
    queue_events(connection);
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
    set_reading(connection, hungry && !connection->ended);

    bool over = server->phase == SERVER_FLUSHING ||
                (hungry && connection->ended && !connection->subscribed);
    if (over && connection->first == NULL && connection->sending.length == 0) {
        connection_close(connection);
    }
}

void connections_serve(struct server *server)
{
    for (size_t i = 0; i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        if (connection->waiting || server->phase == SERVER_FLUSHING) {
            serve(connection);
        }
    }
}

void connections_review_roles(struct server *server)
{
    for (size_t i = 0; i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        grants_apply(&server->grants, descriptor_of(connection), &connection->caller);
        if (connection->subscribed && !(connection->caller.roles & role_grants(MAY_READ))) {
            connection_close(connection);
        }
    }
}

void connection_subscribe(struct connection *connection, uint32_t detector, unsigned topics)
{
    uint64_t any = 0;
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        uint64_t *detectors = &connection->interests.detectors[topic];
        *detectors = (*detectors & ~(UINT64_C(1) << detector)) | (uint64_t)(topics >> topic & 1)
                                                                     << detector;
        any |= *detectors;
    }
    connection->server->subscribers += (size_t)((any != 0) - connection->subscribed);
    connection->subscribed = any != 0;
}

void connections_publish(struct server *server, enum topic topic, uint32_t detector,
                         const struct buffer *line)
{
    for (size_t i = 0; server->subscribers > 0 && i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        if (!(connection->interests.detectors[topic] >> detector & 1)) {
            continue;
        }
        if (connection->events_dropped > 0 || unsent_bytes(connection) >= unsent_limit(server)) {
            connection->events_dropped++;
        } else {
            buffer_append(&connection->events, line->data, line->length);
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
        if (connection->subscribed && connection->ended && poll(&hang_up, 1, 0) > 0) {
            connection_close(connection);
        }
    }
}

void connection_accept(struct server *server, uv_stream_t *listener, const struct error *refusal)
{
    struct connection *connection = mem_alloc(1, sizeof *connection);
    connection->server = server;
    connection->succession.failures_seen = server->pipeline.refused_batches;
    buffer_puts(&connection->in, "");
    uv_pipe_init(&server->loop, &connection->pipe, 0);
    connection->pipe.data = connection;
    VEC_PUSH(&server->connections, connection);
    if (uv_accept(listener, stream_of(connection)) != 0) {
        connection_close(connection);
    } else if (refusal != NULL) {
        reply_error(&connection->out, NULL, refusal);
        flush(connection); /* a new socket takes one line at once */
        connection_close(connection);
    }
    connection->caller.connection = connection;
    grants_apply(&server->grants, descriptor_of(connection), &connection->caller);
    serve(connection);
}
