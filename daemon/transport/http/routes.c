/* Who may ask for what over HTTP, and the answers. */
#include <inttypes.h>

#include "base/number.h"
#include "daemon/ops/ops.h"
#include "daemon/transport/http/address.h"
#include "daemon/transport/http/exchange.h"
#include "formats/json/read.h"

static const char PLAIN[] = "text/plain; charset=utf-8";

static unsigned status_of(const char *code)
{
    static const unsigned statuses[ERROR_CODES] = {
        [ERROR_UNKNOWN_ID] = 404, [ERROR_UNKNOWN_MODEL] = 404, [ERROR_UNAUTHORIZED] = 401,
        [ERROR_FORBIDDEN] = 403,  [ERROR_NOT_READY] = 409,     [ERROR_HUB_ONLY] = 421,
        [ERROR_CONFLICT] = 409,   [ERROR_LIMIT] = 413,         [ERROR_IO] = 503,
        [ERROR_DISK_FULL] = 507,  [ERROR_DAMAGED] = 500};
    for (enum error_code known = 0; known < ERROR_CODES; known++) {
        if (statuses[known] != 0 && strcmp(error_code_name(known), code) == 0) {
            return statuses[known];
        }
    }
    return 400;
}

/* Programs have always had JSON from the report's routes, and from one that does not exist. */
static bool wants_page(const struct exchange *exchange)
{
    const struct route *route = exchange->route;
    return exchange_is_from_browser(exchange) ||
           (route != NULL && route->page != NULL && strcmp(route->path, "/report") != 0 &&
            strcmp(route->path, "/") != 0);
}

static void respond_with_refusal(struct exchange *exchange, const struct buffer *reply)
{
    exchange->type = "application/json";
    buffer_truncate(&exchange->response, 0);
    buffer_append(&exchange->response, reply->data, reply->length);
    if (wants_page(exchange) &&
        (exchange->route == NULL || exchange->route->guard != TOKEN_ALWAYS)) {
        cJSON *json = cJSON_Parse(reply->data);
        site_draw_refusal(exchange, json);
        cJSON_Delete(json);
    }
}

void route_refuse(struct exchange *exchange, unsigned status, const struct error *error)
{
    struct buffer reply = {0};
    ops_refuse(exchange->http->server, &reply, NULL, error);
    exchange->status = status;
    respond_with_refusal(exchange, &reply);
    buffer_free(&reply);
}

void route_pass_reply(struct exchange *exchange, struct buffer *reply)
{
    static const char REFUSAL[] = "{\"ok\":false";
    cJSON *json = strncmp(buffer_text(reply), REFUSAL, strlen(REFUSAL)) == 0
                      ? cJSON_Parse(reply->data)
                      : NULL;
    exchange->status =
        json != NULL ? status_of(reply_text(json_member(json, "error"), "code")) : 200;
    if (json != NULL) {
        respond_with_refusal(exchange, reply);
    } else {
        exchange->type = "application/json";
        buffer_append(&exchange->response, reply->data, reply->length);
    }
    cJSON_Delete(json);
}

struct job *route_serve_request(struct exchange *exchange)
{
    struct buffer reply = {0};
    struct job *job = ops_handle(exchange->http->server, &exchange->client,
                                 buffer_text(&exchange->request), exchange->request.length, &reply);
    if (job == NULL) {
        exchange->route->conclude(exchange, &reply);
    }
    buffer_free(&reply);
    return job;
}

static struct job *serve_metrics(struct exchange *exchange)
{
    exchange->status = 200;
    exchange->type = "text/plain; version=0.0.4; charset=utf-8";
    metrics_write(&exchange->response, exchange->http->server,
                  (exchange->client.caller.roles & role_grants(MAY_READ)) != 0);
    return NULL;
}

static struct job *serve_health(struct exchange *exchange)
{
    const char *problem = pipeline_problem(exchange->http->server->pipeline);
    exchange->status = problem == NULL ? 200 : 503;
    exchange->type = PLAIN;
    buffer_printf(&exchange->response, "%s\n", problem == NULL ? "ok" : problem);
    return NULL;
}

static const struct route ROUTES[] = {
    {"/metrics", "GET, HEAD", TOKEN_IF_THERE_ARE_ANY, serve_metrics, NULL, NULL},
    {"/healthz", "GET, HEAD", OPEN, serve_health, NULL, NULL},
    {"/v1/rpc", "POST", TOKEN_ALWAYS, route_serve_request, route_pass_reply, NULL},
};

static bool has_our_host(const struct exchange *exchange, const char *version)
{
    const char *host = exchange_header(exchange, MHD_HTTP_HEADER_HOST);
    if (host == NULL) { /* HTTP/1.0 needs none, and a browser always sends one */
        return strcmp(version, MHD_HTTP_VERSION_1_0) == 0;
    }
    struct sockaddr_storage local = {0};
    getsockname(MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                    ->connect_fd,
                (struct sockaddr *)&local, &(socklen_t){sizeof local});
    return address_is_our_host(host, &local, exchange->http->server->config.http.hosts);
}

static bool allows(const struct route *route, const char *method)
{
    char name[CONFIG_TEXT_BYTES];
    bool found = false;
    for (const char *list = route->methods; !found && config_list_next(&list, name);) {
        found = strcmp(name, method) == 0;
    }
    return found;
}

void route_refuse_length(struct exchange *exchange)
{
    if (exchange->status == 0) {
        REFUSE(exchange, 413, ERROR_LIMIT,
               "the body is too long: the limit is %" PRIu64 " bytes (limits.line_bytes)",
               exchange->http->server->config.limits.line_bytes);
    }
}

void route_admit(struct exchange *exchange, const char *method, const char *path,
                 const char *version)
{
    exchange->route = console_route(path);
    exchange->is_head = strcmp(method, MHD_HTTP_METHOD_HEAD) == 0;
    exchange->is_post = strcmp(method, MHD_HTTP_METHOD_POST) == 0;
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        exchange->route = strcmp(ROUTES[i].path, path) == 0 ? &ROUTES[i] : exchange->route;
    }
    const char *length = exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t bytes = 0;
    if (!has_our_host(exchange, version)) {
        REFUSE(exchange, 403, ERROR_FORBIDDEN,
               "the Host header must be localhost, this host's address, or a name in the setting "
               "http.hosts");
    } else if (exchange->route == NULL) {
        identity_find(exchange);
        REFUSE(exchange, 404, ERROR_BAD_REQUEST,
               "there is no such page; there are /, /report, /metrics, /healthz and /v1/rpc");
    } else if (!allows(exchange->route, method)) {
        exchange->allow = exchange->route->methods;
        REFUSE(exchange, 405, ERROR_BAD_REQUEST, "%s takes %s", exchange->route->path,
               exchange->allow);
    } else {
        identity_find(exchange);
    }
    if (length != NULL && number_parse_whole(length, &bytes) &&
        bytes > exchange->http->server->config.limits.line_bytes) {
        route_refuse_length(exchange);
    }
}

struct job *route_serve(struct exchange *exchange)
{
    if (!exchange->http->server->is_serving) {
        REFUSE(exchange, 503, ERROR_IO, "the daemon is stopping");
        return NULL;
    }
    struct error behind;
    if (exchange->route->guard == TOKEN_ALWAYS &&
        !backpressure_may_request(exchange->http->server->pipeline, &behind)) {
        route_refuse(exchange, 503, &behind);
        return NULL;
    }
    struct error error;
    if (exchange->route->page != NULL &&
        !(form_read(exchange, &error) &&
          (!exchange->is_post || identity_check_form(exchange, &error)))) {
        route_refuse(exchange, status_of(error_code_name(error.code)), &error);
        return NULL;
    }
    return exchange->route->serve(exchange);
}
