/* One HTTP request and its response. Private to this folder. */
#ifndef DAEMON_TRANSPORT_HTTP_EXCHANGE_H
#define DAEMON_TRANSPORT_HTTP_EXCHANGE_H

#include <microhttpd.h>

#include "daemon/transport/http/http.h"

struct exchange {
    struct awaiter awaiter; /* first, so that it leads to the exchange */
    struct http *http;
    struct MHD_Connection *connection; /* NULL once that has gone */
    const struct route *route;
    struct client client;
    struct buffer request;
    bool awaiting; /* a worker's reply, with the connection suspended */

    unsigned status; /* 0 until there is a response */
    const char *type;
    const char *allow;     /* NULL for no such header */
    const char *challenge; /* likewise */
    struct buffer response;
};

struct route {
    const char *path;
    const char *methods;
    enum { OPEN, TOKEN_IF_THERE_ARE_ANY, TOKEN_ALWAYS } guard;
    struct job *(*serve)(struct exchange *exchange);
    /* For a route that makes a request. */
    void (*conclude)(struct exchange *exchange, struct buffer *reply);
};

/* Once the headers have arrived: finds the route and the caller, or responds with a refusal. */
void route_admit(struct exchange *exchange, const char *method, const char *path,
                 const char *version);
/* Responds that the body is too long. */
void route_refuse_length(struct exchange *exchange);
/* Once the body has arrived: responds, or returns a job whose reply is for the route to conclude.
 */
struct job *route_serve(struct exchange *exchange);

/* Fields are named only for a caller who may read the program. */
void metrics_write(struct buffer *out, const struct server *server, bool may_name_fields);

#endif
