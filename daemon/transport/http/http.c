#include "daemon/transport/http/http.h"

#include <stdio.h>
#include <unistd.h>

#include "daemon/system/journal.h"
#include "daemon/transport/http/address.h"
#include "daemon/transport/http/exchange.h"

enum { IDLE_TIMEOUT_S = 30, SWEEP_GAP_MS = 250 };

static void exchange_free(struct exchange *exchange)
{
    buffer_free(&exchange->request);
    buffer_free(&exchange->response);
    buffer_free(&exchange->location);
    buffer_free(&exchange->cookie);
    cJSON_Delete(exchange->form);
    free(exchange);
}

static void on_timer(uv_timer_t *timer);

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode code)
{
    (void)state;
    struct http *http = context;
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    for (size_t i = http->clients.count; i-- > 0;) {
        if (http->clients.items[i].fd == socket) {
            VEC_REMOVE(&http->clients, i);
            http->has_lost_client = true;
        }
    }
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        VEC_PUSH(&http->clients, (struct pollfd){.fd = socket, .events = POLLRDHUP});
    }
}

/* The library misses a close that arrives together with part of a request, and would keep that
 * client's place until the timeout. A shutdown makes epoll report the socket again. */
static void point_out_departures(struct http *http)
{
    uint64_t now_ms = uv_now(http->server->loop);
    if (now_ms - http->swept_ms < SWEEP_GAP_MS) {
        return;
    }
    http->swept_ms = now_ms;
    bool any = poll(http->clients.items, http->clients.count, 0) > 0;
    for (size_t i = 0; any && i < http->clients.count; i++) {
        if (http->clients.items[i].revents != 0) {
            shutdown(http->clients.items[i].fd, SHUT_RD);
        }
    }
}

static void run(struct http *http)
{
    point_out_departures(http);
    http->has_lost_client = false;
    MHD_run(http->daemon);
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    /* At its limit on clients the library stops listening, until the run after one has left. */
    if (http->has_lost_client || MHD_get_timeout(http->daemon, &timeout_ms) == MHD_YES) {
        timeout_ms = timeout_ms < SWEEP_GAP_MS ? timeout_ms : SWEEP_GAP_MS;
        /* A timer that is due at once and keeps restarting would starve the rest of the loop. */
        uv_timer_start(&http->timer, on_timer, timeout_ms > 0 ? timeout_ms : 1, 0);
    }
    server_post(http->server);
}

static void on_timer(uv_timer_t *timer)
{
    run(timer->data);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    run(poll->data);
}

static void stop_awaiting(struct http *http, struct exchange *exchange)
{
    size_t at = 0;
    while (http->awaiting.items[at] != exchange) {
        at++;
    }
    VEC_REMOVE(&http->awaiting, at);
    MHD_resume_connection(exchange->connection);
}

static void deliver(struct awaiter *awaiter, struct buffer *reply)
{
    struct exchange *exchange = (struct exchange *)awaiter;
    if (exchange->connection == NULL) {
        exchange_free(exchange);
        return;
    }
    struct http *http = exchange->http;
    exchange->awaiting = false;
    exchange->route->conclude(exchange, reply);
    stop_awaiting(http, exchange);
    uv_timer_start(&http->timer, on_timer, 0, 0);
}

static enum MHD_Result respond(struct exchange *exchange)
{
    const char *const headers[][2] = {
        {MHD_HTTP_HEADER_CONTENT_TYPE, exchange->type},
        {MHD_HTTP_HEADER_ALLOW, exchange->allow},
        {MHD_HTTP_HEADER_WWW_AUTHENTICATE, exchange->challenge},
        {MHD_HTTP_HEADER_LOCATION, exchange->location.data},
        {MHD_HTTP_HEADER_SET_COOKIE, exchange->cookie.data},
        {"Referrer-Policy", "same-origin"},
        {MHD_HTTP_HEADER_CACHE_CONTROL, "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action "
                                    "'self'; base-uri 'none'; frame-ancestors 'none'"},
    };
    size_t length = exchange->response.length;
    struct MHD_Response *response = MHD_create_response_from_buffer(
        length, (char *)buffer_text(&exchange->response), MHD_RESPMEM_MUST_COPY);
    if (response == NULL) {
        return MHD_NO;
    }
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (headers[i][1] != NULL) {
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
        }
    }
    enum MHD_Result result = MHD_queue_response(exchange->connection, exchange->status, response);
    MHD_destroy_response(response);
    return result;
}

/* The library calls this for the headers, for each piece of the body, at the end, and again when a
 * suspended connection is resumed. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_length, void **state)
{
    struct http *http = context;
    struct exchange *exchange = *state;
    if (exchange == NULL) {
        exchange = *state = mem_alloc(1, sizeof *exchange);
        *exchange =
            (struct exchange){.awaiter.deliver = deliver, .http = http, .connection = connection};
        route_admit(exchange, method, path, version);
        return exchange->status != 0 ? respond(exchange) : MHD_YES;
    }
    if (exchange->awaiting) {
        return MHD_NO; /* the daemon is stopping */
    }
    if (*piece_length > 0) {
        if (exchange->request.length + *piece_length > http->server->config.limits.line_bytes) {
            route_refuse_length(exchange);
        } else {
            buffer_append(&exchange->request, piece, *piece_length);
        }
        *piece_length = 0;
        return MHD_YES;
    }
    struct job *job = exchange->status == 0 ? route_serve(exchange) : NULL;
    if (job == NULL) {
        return respond(exchange);
    }
    exchange->awaiting = true;
    exchange->awaiter.failures_seen = http->server->pipeline->refused_batches;
    VEC_PUSH(&http->awaiting, exchange);
    MHD_suspend_connection(connection);
    server_submit(http->server, job, &exchange->awaiter);
    return MHD_YES;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    (void)context, (void)connection, (void)why;
    struct exchange *exchange = *state;
    if (exchange != NULL && exchange->awaiting) {
        exchange->connection = NULL;
    } else if (exchange != NULL) {
        exchange_free(exchange);
    }
    *state = NULL;
}

bool http_open(struct http *http, int descriptor, struct error *error)
{
    getsockname(descriptor, (struct sockaddr *)&http->address, &(socklen_t){sizeof http->address});
    if (!address_check_exposure(&http->address, http->tokens->count > 0, error)) {
        close(descriptor);
        return false;
    }
    http->daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, http,
                         MHD_OPTION_LISTEN_SOCKET, descriptor, MHD_OPTION_NOTIFY_COMPLETED,
                         on_completed, NULL, MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)HTTP_MAX_CLIENTS,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
    if (http->daemon == NULL) {
        return FAIL(error, ERROR_IO, "cannot start the HTTP server");
    }
    uv_poll_init(http->server->loop, &http->poll,
                 MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(http->server->loop, &http->timer);
    http->poll.data = http->timer.data = http;
    uv_poll_start(&http->poll, UV_READABLE, on_ready);
    uv_timer_start(&http->timer, on_timer, 0, 0);

    struct buffer address = {0};
    address_print(&address, &http->address);
    journal(JOURNAL_NOTICE, "the report is at http://%s/report", address.data);
    buffer_free(&address);
    if (http->server->http_address[0] == '\0') {
        address_print_for_link(&address, &http->address);
        snprintf(http->server->http_address, sizeof http->server->http_address, "%s", address.data);
        buffer_free(&address);
    }
    return true;
}

void http_close(struct http *http)
{
    if (http->daemon == NULL) {
        return;
    }
    while (http->awaiting.count > 0) {
        stop_awaiting(http, http->awaiting.items[0]);
    }
    for (int pass = 0; pass < 2; pass++) { /* one to resume connections, and one to write */
        MHD_run(http->daemon);
    }
    uv_close((uv_handle_t *)&http->poll, NULL);
    uv_close((uv_handle_t *)&http->timer, NULL);
    /* Stopping would otherwise shut down a listener that systemd still holds. */
    MHD_socket listener = MHD_quiesce_daemon(http->daemon);
    MHD_stop_daemon(http->daemon);
    close(listener);
    http->daemon = NULL;
    free(http->awaiting.items);
    free(http->clients.items);
}
