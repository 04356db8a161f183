/* Who is calling: by a token, by a sign-in's cookie, or nobody in particular. */
#include <stdio.h>
#include <strings.h>

#include "daemon/system/clock.h"
#include "daemon/transport/http/exchange.h"

enum { COOKIE_NAME_BYTES = 24 };

/* Browsers share cookies among a host's ports, so each daemon's has a name of its own. */
static void name_cookie(const struct exchange *exchange, char *name)
{
    const char *port = strrchr(exchange->http->server->http_address, ':');
    snprintf(name, COOKIE_NAME_BYTES, "blpd_%.5s", port != NULL ? port + 1 : "");
}

static void set_cookie(struct exchange *exchange, const char *key)
{
    char name[COOKIE_NAME_BYTES];
    name_cookie(exchange, name);
    const char *scheme = exchange_header(exchange, "X-Forwarded-Proto");
    buffer_printf(&exchange->cookie, "%s=%s; Path=/; HttpOnly; SameSite=Lax%s%s", name, key,
                  key[0] == '\0' ? "; Max-Age=0" : "",
                  scheme != NULL && strcasecmp(scheme, "https") == 0 ? "; Secure" : "");
}

struct signin *identity_signin(const struct exchange *exchange)
{
    return signins_find(&exchange->http->server->signins, exchange->signin, false, wall_clock_s());
}

/* A token is looked up each time, so that a reload changes its roles at once. */
static const struct caller *find_by_cookie(struct exchange *exchange)
{
    char name[COOKIE_NAME_BYTES];
    name_cookie(exchange, name);
    const char *key = MHD_lookup_connection_value(exchange->connection, MHD_COOKIE_KIND, name);
    const struct signin *signin = signins_find(&exchange->http->server->signins,
                                               key != NULL ? key : "", false, wall_clock_s());
    const struct caller *caller = signin == NULL ? NULL
                                  : signin->caller.has_token
                                      ? tokens_find(exchange->http->tokens, signin->token)
                                      : &signin->caller;
    if (caller != NULL) {
        memcpy(exchange->signin, signin->key, sizeof exchange->signin);
    }
    return caller;
}

/* A token may be given as a password. A browser then adds that to any page's requests, so it can
 * only read. */
static const struct caller *find_by_token(const struct exchange *exchange, enum route_guard guard)
{
    static const char BEARER[] = "Bearer ";
    const tokens *known = exchange->http->tokens;
    const char *given = exchange_header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    if (given != NULL && strncasecmp(given, BEARER, strlen(BEARER)) == 0) {
        return tokens_find(known, given + strlen(BEARER));
    }
    char *password = NULL;
    char *user = guard != TOKEN_ALWAYS
                     ? MHD_basic_auth_get_username_password(exchange->connection, &password)
                     : NULL;
    const struct caller *caller = password != NULL ? tokens_find(known, password) : NULL;
    MHD_free(user);
    MHD_free(password);
    return caller;
}

void identity_find(struct exchange *exchange)
{
    enum route_guard guard = exchange->route != NULL ? exchange->route->guard : OPEN;
    bool is_page = exchange->route == NULL || exchange->route->page != NULL;
    bool has_tokens = exchange->http->tokens->count > 0;
    const struct caller *caller = is_page ? find_by_cookie(exchange) : NULL;
    caller = caller == NULL && guard != SIGNED_IN ? find_by_token(exchange, guard) : caller;
    exchange->client.caller = caller != NULL ? *caller : (struct caller){0};
    if (guard == TOKEN_IF_THERE_ARE_ANY && !has_tokens) {
        exchange->client.caller.roles |= role_grants(MAY_READ);
    } else if (caller == NULL && guard != OPEN) {
        /* A browser would hide the page that says how to sign in behind a box for a password. */
        bool takes_password =
            guard <= KNOWN_CALLER && !(is_page && exchange_is_from_browser(exchange));
        exchange->challenge = takes_password ? "Basic realm=\"blpd\"" : "Bearer realm=\"blpd\"";
        if (is_page && (guard > TOKEN_IF_THERE_ARE_ANY || exchange_is_from_browser(exchange))) {
            REFUSE(exchange, 401, ERROR_UNAUTHORIZED, "You are not signed in, so %s.",
                   guard == SIGNED_IN ? "nothing was done" : "this page is closed");
        } else {
            REFUSE(exchange, 401, ERROR_UNAUTHORIZED,
                   "this needs the header \"Authorization: Bearer TOKEN\", with a token from the "
                   "file of http.tokens%s",
                   has_tokens ? "" : ", which is not set");
        }
    }
}

/* Browsers say where a request comes from, in one header or in both. A proxy may change Host, so
 * the one that needs no comparison comes first. */
static bool is_from_our_page(const struct exchange *exchange)
{
    const char *site = exchange_header(exchange, "Sec-Fetch-Site");
    const char *origin = exchange_header(exchange, "Origin");
    const char *host = exchange_header(exchange, MHD_HTTP_HEADER_HOST);
    if (site != NULL || origin == NULL) {
        return site == NULL || strcmp(site, "same-origin") == 0;
    }
    const char *slashes = strstr(origin, "://");
    return slashes != NULL && host != NULL && strcasecmp(slashes + strlen("://"), host) == 0;
}

bool identity_check_form(const struct exchange *exchange, struct error *error)
{
    const struct signin *signin = identity_signin(exchange);
    return (is_from_our_page(exchange) &&
            (exchange->route->guard != SIGNED_IN ||
             (signin != NULL && signin_has_guard(signin, form_text(exchange, "guard"))))) ||
           FAIL(error, ERROR_FORBIDDEN,
                "Nothing was done, since the form came from another site or from an earlier "
                "sign-in. Open the page again.");
}

bool identity_sign_in(struct exchange *exchange, struct error *error)
{
    signins *list = &exchange->http->server->signins;
    const char *code = form_text(exchange, "code");
    const char *token = form_text(exchange, "token");
    double now_s = wall_clock_s();
    const struct signin *link = signins_find(list, code, true, now_s);
    const struct caller *caller = tokens_find(exchange->http->tokens, token);
    struct signin wanted = {0};
    if (link != NULL) {
        wanted = *link;
        signins_remove(list, link);
    } else if (caller != NULL) {
        wanted.caller = *caller;
        snprintf(wanted.token, sizeof wanted.token, "%s", token);
    } else {
        return FAIL(error, ERROR_UNAUTHORIZED, "%s",
                    code[0] != '\0' ? "That link has been used, or is too old."
                                    : "That is not one of the daemon's tokens.");
    }
    wanted.is_link = false;
    wanted.ends_s = now_s + SIGNIN_SECONDS;
    const struct signin *before = identity_signin(exchange);
    if (before != NULL) {
        signins_remove(list, before);
    }
    const struct signin *signin = signins_add(list, &wanted, now_s, error);
    if (signin != NULL) {
        set_cookie(exchange, signin->key);
    }
    return signin != NULL;
}

void identity_sign_out(struct exchange *exchange)
{
    const struct signin *signin = identity_signin(exchange);
    if (signin != NULL) {
        signins_remove(&exchange->http->server->signins, signin);
    }
    set_cookie(exchange, "");
}
