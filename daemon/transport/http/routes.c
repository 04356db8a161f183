/* Who may ask for what over HTTP, and the answers. */
#include <inttypes.h>
#include <strings.h>

#include "base/number.h"
#include "daemon/ops/ops.h"
#include "daemon/transport/http/address.h"
#include "daemon/transport/http/exchange.h"
#include "formats/json/read.h"
#include "formats/json/write.h"
#include "report/page/page.h"

static const char PLAIN[] = "text/plain; charset=utf-8";

static unsigned status_of(const char *code)
{
    static const unsigned statuses[ERROR_CODES] = {
        [ERROR_UNKNOWN_ID] = 404,   [ERROR_UNKNOWN_MODEL] = 404,
        [ERROR_UNAUTHORIZED] = 401, [ERROR_FORBIDDEN] = 403,
        [ERROR_NOT_READY] = 409,    [ERROR_CONFLICT] = 409,
        [ERROR_LIMIT] = 413,        [ERROR_IO] = 503,
        [ERROR_DISK_FULL] = 507,    [ERROR_DAMAGED] = 500};
    for (enum error_code known = 0; known < ERROR_CODES; known++) {
        if (statuses[known] != 0 && strcmp(error_code_name(known), code) == 0) {
            return statuses[known];
        }
    }
    return 400;
}

static void refuse(struct exchange *exchange, unsigned status, const struct error *error)
{
    exchange->status = status;
    exchange->type = "application/json";
    buffer_truncate(&exchange->response, 0);
    ops_refuse(exchange->http->server, &exchange->response, NULL, error);
}

#define REFUSE(exchange, status, ...)     \
    do {                                  \
        struct error error;               \
        error_set(&error, __VA_ARGS__);   \
        refuse(exchange, status, &error); \
    } while (0)

static void pass_reply(struct exchange *exchange, struct buffer *reply)
{
    static const char REFUSAL[] = "{\"ok\":false";
    cJSON *json = strncmp(buffer_text(reply), REFUSAL, strlen(REFUSAL)) == 0
                      ? cJSON_Parse(reply->data)
                      : NULL;
    exchange->status =
        json != NULL ? status_of(reply_text(json_member(json, "error"), "code")) : 200;
    exchange->type = "application/json";
    buffer_append(&exchange->response, reply->data, reply->length);
    cJSON_Delete(json);
}

static void render_page(struct exchange *exchange, struct buffer *reply)
{
    cJSON *report = cJSON_Parse(buffer_text(reply));
    if (cJSON_IsTrue(json_member(report, "ok"))) {
        exchange->status = 200;
        exchange->type = "text/html; charset=utf-8";
        page_write(&exchange->response, report);
    } else {
        pass_reply(exchange, reply);
    }
    cJSON_Delete(report);
}

static struct job *serve_request(struct exchange *exchange)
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

static struct job *serve_page(struct exchange *exchange)
{
    struct json json = {.out = &exchange->request};
    buffer_truncate(json.out, 0);
    json_begin_object(&json, NULL);
    json_text(&json, "op", "report");
    for (const char *const *key = (const char *const[]){"detector", "at", "approval", NULL};
         *key != NULL; key++) {
        const char *value =
            MHD_lookup_connection_value(exchange->connection, MHD_GET_ARGUMENT_KIND, *key);
        uint64_t number = 0;
        if (value != NULL && strcmp(*key, "detector") != 0 && number_parse_whole(value, &number)) {
            json_whole(&json, *key, number);
        } else if (value != NULL) {
            json_text(&json, *key, value);
        }
    }
    json_end_object(&json);
    return serve_request(exchange);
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
    {"/report", "GET, HEAD", TOKEN_IF_THERE_ARE_ANY, serve_page, render_page},
    {"/", "GET, HEAD", TOKEN_IF_THERE_ARE_ANY, serve_page, render_page},
    {"/metrics", "GET, HEAD", TOKEN_IF_THERE_ARE_ANY, serve_metrics, NULL},
    {"/healthz", "GET, HEAD", OPEN, serve_health, NULL},
    {"/v1/rpc", "POST", TOKEN_ALWAYS, serve_request, pass_reply},
};

static const char *header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

/* A browser gives the token as a password. It then adds that to any page's requests, so requests
 * that change something need the bearer form. */
static const struct caller *find_caller(const struct exchange *exchange)
{
    static const char BEARER[] = "Bearer ";
    const tokens *known = exchange->http->tokens;
    const char *given = header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    if (given != NULL && strncasecmp(given, BEARER, strlen(BEARER)) == 0) {
        return tokens_find(known, given + strlen(BEARER));
    }
    char *password = NULL;
    char *user = exchange->route->guard != TOKEN_ALWAYS
                     ? MHD_basic_auth_get_username_password(exchange->connection, &password)
                     : NULL;
    const struct caller *caller = password != NULL ? tokens_find(known, password) : NULL;
    MHD_free(user);
    MHD_free(password);
    return caller;
}

static void identify(struct exchange *exchange)
{
    bool has_tokens = exchange->http->tokens->count > 0;
    bool always = exchange->route->guard == TOKEN_ALWAYS;
    if (exchange->route->guard == OPEN || (!always && !has_tokens)) {
        exchange->client.caller = (struct caller){.roles = role_grants(MAY_READ)};
        return;
    }
    const struct caller *caller = find_caller(exchange);
    if (caller != NULL) {
        exchange->client.caller = *caller;
        return;
    }
    exchange->challenge = always ? "Bearer realm=\"blpd\"" : "Basic realm=\"blpd\"";
    REFUSE(exchange, 401, ERROR_UNAUTHORIZED,
           "this needs the header \"Authorization: Bearer TOKEN\", with a token from the file of "
           "http.tokens%s",
           has_tokens ? "" : ", which is not set");
}

static bool has_our_host(const struct exchange *exchange, const char *version)
{
    const char *host = header(exchange, MHD_HTTP_HEADER_HOST);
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
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        exchange->route = strcmp(ROUTES[i].path, path) == 0 ? &ROUTES[i] : exchange->route;
    }
    const char *length = header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t bytes = 0;
    if (!has_our_host(exchange, version)) {
        REFUSE(exchange, 403, ERROR_FORBIDDEN,
               "the Host header must be localhost, this host's address, or a name in the setting "
               "http.hosts");
    } else if (exchange->route == NULL) {
        REFUSE(exchange, 404, ERROR_BAD_REQUEST,
               "there is no such page; there are /report, /metrics, /healthz and /v1/rpc");
    } else if (!allows(exchange->route, method)) {
        exchange->allow = exchange->route->methods;
        REFUSE(exchange, 405, ERROR_BAD_REQUEST, "%s takes %s", exchange->route->path,
               exchange->allow);
    } else {
        identify(exchange);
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
        refuse(exchange, 503, &behind);
        return NULL;
    }
    return exchange->route->serve(exchange);
}
