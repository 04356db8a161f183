/* HTTP, through libmicrohttpd on the loop's thread. */
#ifndef DAEMON_HTTP_HTTP_H
#define DAEMON_HTTP_HTTP_H

#include "daemon/server.h"

enum { HTTP_MAX_CLIENTS = 64 };

/* Takes over a listening descriptor, and sets `server->http`. */
bool http_open(struct server *server, int descriptor, struct error *error);
/* Fails if HTTP is served beyond loopback and there would be no tokens. NULL is allowed. */
bool http_check_exposure(const struct http *http, bool has_tokens, struct error *error);
/* Sends the replies that are ready, and drops the rest. The loop frees it later. */
void http_close(struct server *server);

#endif
