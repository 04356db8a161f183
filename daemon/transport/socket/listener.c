/* Accepts the socket's clients, up to a limit. */
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/system/journal.h"
#include "daemon/transport/socket/socket.h"

/* Kept free for the database, the loop and turning a client away. */
enum { RESERVED_DESCRIPTORS = 32, REFUSAL_LOG_GAP_MS = 10000 };

/* Past the descriptor limit libuv drops clients without a word, so the cap stays under it. */
static uint64_t connection_limit(const struct socket_transport *transport)
{
    struct rlimit files;
    uint64_t limit = transport->server->config.limits.connections;
    uint64_t reserved = RESERVED_DESCRIPTORS + transport->others_descriptors;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < limit + reserved) {
        return files.rlim_cur > reserved ? files.rlim_cur - reserved : 1;
    }
    return limit;
}

static void on_client(uv_stream_t *listener, int status)
{
    struct socket_transport *transport = listener->data;
    uint64_t limit = connection_limit(transport);
    if (status == 0 && transport->connections.count < limit) {
        connections_accept(transport, listener, NULL);
        return;
    }
    struct error error;
    if (status == 0) {
        error_set(&error, ERROR_LIMIT,
                  "too many clients: the limit is %" PRIu64
                  " (limits.connections, or the limit on open files)",
                  limit);
        connections_accept(transport, listener, &error);
    } else {
        error_set(&error, ERROR_IO, "cannot accept a client: %s", uv_strerror(status));
    }
    uint64_t now_ms = uv_now(transport->server->loop);
    if (transport->refusal_logged_ms == 0 ||
        now_ms - transport->refusal_logged_ms > REFUSAL_LOG_GAP_MS) {
        transport->refusal_logged_ms = now_ms;
        journal(JOURNAL_WARNING, "%s", error.message);
    }
}

bool listeners_add(struct socket_transport *transport, int descriptor, struct error *error)
{
    uv_pipe_t *pipe = mem_alloc(1, sizeof *pipe);
    uv_pipe_init(transport->server->loop, pipe, 0);
    pipe->data = transport;
    VEC_PUSH(&transport->listeners, pipe);
    int status = uv_pipe_open(pipe, descriptor);
    status = status != 0 ? status : uv_listen((uv_stream_t *)pipe, SOMAXCONN, on_client);
    return status == 0 || FAIL(error, ERROR_IO, "cannot listen: %s", uv_strerror(status));
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void listeners_close(struct socket_transport *transport)
{
    if (transport->owns_path) {
        unlink(transport->server->config.socket);
    }
    for (size_t i = 0; i < transport->listeners.count; i++) {
        uv_close((uv_handle_t *)transport->listeners.items[i], free_handle);
    }
    free(transport->listeners.items);
    transport->listeners.count = 0;
}
