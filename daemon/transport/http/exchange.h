/* One HTTP request and its response. Private to this folder. */
#ifndef DAEMON_TRANSPORT_HTTP_EXCHANGE_H
#define DAEMON_TRANSPORT_HTTP_EXCHANGE_H

#include <cjson/cJSON.h>
#include <microhttpd.h>

#include "daemon/transport/http/http.h"

struct exchange {
    struct awaiter awaiter; /* first, so that it leads to the exchange */
    struct http *http;
    struct MHD_Connection *connection; /* NULL once that has gone */
    const struct route *route;
    bool is_head, is_post;
    struct client client;
    char signin[SIGNIN_KEY_BYTES]; /* the key of the caller's, or empty */
    struct buffer request;
    cJSON *form;   /* for a page: the texts in its query and its body, by name */
    bool awaiting; /* a worker's reply, with the connection suspended */

    unsigned status; /* 0 until there is a response */
    const char *type;
    const char *allow;     /* NULL for no such header */
    const char *challenge; /* likewise */
    struct buffer location, cookie;
    struct buffer response;
};

enum route_guard {
    OPEN,
    TOKEN_IF_THERE_ARE_ANY, /* or for a page a sign-in */
    KNOWN_CALLER,           /* by a token or a sign-in */
    SIGNED_IN,              /* and its form must have the sign-in's guard */
    TOKEN_ALWAYS,
};

struct route {
    const char *path;
    const char *methods;
    enum route_guard guard;
    struct job *(*serve)(struct exchange *exchange);
    /* For a route that makes a request. */
    void (*conclude)(struct exchange *exchange, struct buffer *reply);
    const struct page_route *page; /* NULL unless it is the console's */
};

/* routes.c */

/* Once the headers have arrived: finds the route and the caller, or responds with a refusal. */
void route_admit(struct exchange *exchange, const char *method, const char *path,
                 const char *version);
/* Responds that the body is too long. */
void route_refuse_length(struct exchange *exchange);
/* Once the body has arrived: responds, or returns a job whose reply is for the route to conclude.
 */
struct job *route_serve(struct exchange *exchange);
/* Gives the ops the line in `request`. */
struct job *route_serve_request(struct exchange *exchange);
/* Responds with a page or with JSON, whichever the route and the client call for. */
void route_refuse(struct exchange *exchange, unsigned status, const struct error *error);
void route_pass_reply(struct exchange *exchange, struct buffer *reply);

#define REFUSE(exchange, status, ...)             \
    do {                                          \
        struct error refusal;                     \
        error_set(&refusal, __VA_ARGS__);         \
        route_refuse(exchange, status, &refusal); \
    } while (0)

/* NULL if there is none. */
static inline const char *exchange_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

static inline bool exchange_is_from_browser(const struct exchange *exchange)
{
    const char *accepted = exchange_header(exchange, MHD_HTTP_HEADER_ACCEPT);
    return accepted != NULL && strstr(accepted, "text/html") != NULL;
}

/* form.c */

/* Fills `form` afresh, from the query and whatever body has arrived. */
bool form_read(struct exchange *exchange, struct error *error);
/* "" if there is none. */
const char *form_text(const struct exchange *exchange, const char *name);

/* identity.c */

/* Finds the caller, or responds with a refusal. */
void identity_find(struct exchange *exchange);
/* The caller's, or NULL. It lasts until the list of them changes. */
struct signin *identity_signin(const struct exchange *exchange);
/* Whether a posted form came from one of the daemon's own pages. */
bool identity_check_form(const struct exchange *exchange, struct error *error);
/* By the form's `code` or `token`. Both set the cookie. */
bool identity_sign_in(struct exchange *exchange, struct error *error);
void identity_sign_out(struct exchange *exchange);

/* console.c */

/* NULL if the console has no such path. */
const struct route *console_route(const char *path);

/* site.c */

struct page_route {
    const char *file, *title; /* of the page that it shows, or for an action goes on to */
    const char *op;
    const char *const *keys; /* of the op, that the form may give */
    const char *fixed;       /* the op's other members, as JSON; or NULL */
};

/* Responds with a page, inside the console's frame. It takes over `site`, which may be NULL, and
 * has what the page needs beyond the reply. */
void site_draw(struct exchange *exchange, const char *file, const char *title, const cJSON *reply,
               cJSON *site);
/* For the refusal in `reply`, once the status is set. */
void site_draw_refusal(struct exchange *exchange, const cJSON *reply);

/* metrics.c */

/* Fields are named only for a caller who may read the program. */
void metrics_write(struct buffer *out, const struct server *server, bool may_name_fields);

#endif
