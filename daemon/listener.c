#include "daemon/listener.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "config/socket.h"
#include "daemon/http/address.h"
#include "daemon/http/http.h"
#include "daemon/journal.h"
#include "daemon/socket/connection.h"

/* Kept free for the database, the loop and turning a client away. */
enum { RESERVED_DESCRIPTORS = 32, REFUSAL_LOG_GAP_MS = 10000 };

/* Past the descriptor limit libuv drops clients without a word, so the cap stays under it. */
static uint64_t connection_limit(const struct server *server)
{
    struct rlimit files;
    uint64_t limit = server->config.limits.connections;
    uint64_t reserved = RESERVED_DESCRIPTORS + (server->http != NULL ? HTTP_MAX_CLIENTS : 0);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < limit + reserved) {
        return files.rlim_cur > reserved ? files.rlim_cur - reserved : 1;
    }
    return limit;
}

static void on_client(uv_stream_t *listener, int status)
{
    struct server *server = listener->loop->data;
    uint64_t limit = connection_limit(server);
    if (status == 0 && server->connections.count < limit) {
        connection_accept(server, listener, NULL);
        return;
    }
    struct error error;
    if (status == 0) {
        error_set(&error, ERROR_LIMIT,
                  "too many clients: the limit is %" PRIu64
                  " (limits.connections, or the limit on open files)",
                  limit);
        connection_accept(server, listener, &error);
    } else {
        error_set(&error, ERROR_IO, "cannot accept a client: %s", uv_strerror(status));
    }
    uint64_t now_ms = uv_now(&server->loop);
    if (server->refusal_logged_ms == 0 || now_ms - server->refusal_logged_ms > REFUSAL_LOG_GAP_MS) {
        server->refusal_logged_ms = now_ms;
        journal(JOURNAL_WARNING, "%s", error.message);
    }
}

static bool listen_on(struct server *server, int descriptor, struct error *error)
{
    uv_pipe_t *pipe = mem_alloc(1, sizeof *pipe);
    uv_pipe_init(&server->loop, pipe, 0);
    VEC_PUSH(&server->listeners, pipe);
    int status = uv_pipe_open(pipe, descriptor);
    status = status != 0 ? status : uv_listen((uv_stream_t *)pipe, SOMAXCONN, on_client);
    return status == 0 || FAIL(error, ERROR_IO, "cannot listen: %s", uv_strerror(status));
}

static bool adopt_passed(struct server *server, int descriptor, struct error *error)
{
    if (sd_is_socket_unix(descriptor, SOCK_STREAM, 1, NULL, 0) > 0) {
        return listen_on(server, descriptor, error);
    }
    if (server->http == NULL && sd_is_socket_inet(descriptor, 0, SOCK_STREAM, 1, 0) > 0) {
        return http_open(server, descriptor, error);
    }
    return FAIL(error, ERROR_IO,
                "systemd may pass Unix stream sockets, and one TCP socket for HTTP, but passed "
                "something else");
}

bool listener_open(struct server *server, struct error *error)
{
    for (int passed = sd_listen_fds(0), i = 0; i < passed; i++) {
        if (!adopt_passed(server, SD_LISTEN_FDS_START + i, error)) {
            return false;
        }
    }
    if (server->http == NULL && server->config.http.listen[0] != '\0') {
        struct sockaddr_storage address;
        int descriptor = address_parse(server->config.http.listen, &address, error)
                             ? address_listen(&address, error)
                             : -1;
        if (descriptor < 0 || !http_open(server, descriptor, error)) {
            return false;
        }
    }
    if (server->listeners.count > 0) {
        return true;
    }
    int descriptor = socket_listen(server->config.socket, error);
    server->owns_socket_path = descriptor >= 0;
    return descriptor >= 0 && listen_on(server, descriptor, error);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void listener_close(struct server *server)
{
    if (server->owns_socket_path) {
        unlink(server->config.socket);
    }
    for (size_t i = 0; i < server->listeners.count; i++) {
        uv_close((uv_handle_t *)server->listeners.items[i], free_handle);
    }
    free(server->listeners.items);
    server->listeners.count = 0;
}
