/* The console op: a link that signs its caller in to the pages. */
#include <stdio.h>

#include "daemon/ops/request.h"
#include "daemon/system/clock.h"
#include "report/page/html.h"

enum { DEFAULT_SECONDS = 300, MOST_SECONDS = 3600 };

static bool can_sign_in(const struct request *request, const char *name, uint64_t seconds,
                        struct error *error)
{
    if (request->server->http_address[0] == '\0') {
        return FAIL(error, ERROR_CONFLICT,
                    "the console needs HTTP, which is off; start blpd with --http 127.0.0.1:9470, "
                    "or set http.listen");
    }
    if (request->client->caller.has_token) {
        return FAIL(error, ERROR_BAD_REQUEST, "a token needs no link: give it at /signin");
    }
    if (strlen(name) >= SIGNIN_NAME_BYTES) {
        return FAIL(error, ERROR_LIMIT, "\"by\" is over the limit of %d bytes",
                    SIGNIN_NAME_BYTES - 1);
    }
    return (seconds > 0 && seconds <= MOST_SECONDS) ||
           FAIL(error, ERROR_BAD_REQUEST, "\"seconds\" must be from 1 to %d", MOST_SECONDS);
}

bool op_console(struct request *request, struct error *error)
{
    struct server *server = request->server;
    const char *name = "";
    uint64_t seconds = DEFAULT_SECONDS;
    if (!json_read_text(request->json, "by", &name, error) ||
        !json_read_whole(request->json, "seconds", &seconds, error) ||
        !can_sign_in(request, name, seconds, error)) {
        return false;
    }
    double now_s = wall_clock_s();
    struct signin wanted = {
        .is_link = true, .ends_s = now_s + (double)seconds, .caller = request->client->caller};
    snprintf(wanted.name, sizeof wanted.name, "%s", name);
    const struct signin *link = signins_add(&server->signins, &wanted, now_s, error);
    if (link == NULL) {
        return false;
    }
    struct buffer url = {0};
    buffer_printf(&url, "http://%s/signin?code=%s", server->http_address, link->key);
    if (request->detector != server->detectors.items) {
        buffer_puts(&url, "&detector=");
        html_query_value(&url, request->detector->config.name);
    }
    struct json json = reply_begin(request->out, request->tag);
    json_text(&json, "url", url.data);
    json_whole(&json, "seconds", seconds);
    json_begin_array(&json, "roles");
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        if (link->caller.roles >> role & 1) {
            json_text(&json, NULL, ROLE_NAMES[role]);
        }
    }
    json_end_array(&json);
    reply_end(&json);
    buffer_free(&url);
    return true;
}
