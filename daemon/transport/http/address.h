/* Addresses for HTTP, and which of them may be served. */
#ifndef DAEMON_TRANSPORT_HTTP_ADDRESS_H
#define DAEMON_TRANSPORT_HTTP_ADDRESS_H

#include <sys/socket.h>

#include "base/buffer.h"
#include "base/error.h"

enum { HOST_BYTES = 256 };

/* HOST or HOST:PORT, with an IPv6 address in brackets. `*port` is what follows the colon, or NULL.
 */
bool address_split(const char *text, char *host, const char **port);
/* It looks up no name. */
bool address_names_loopback(const char *host);

/* HOST:PORT, where HOST is localhost, an IPv4 address, or an IPv6 address in brackets. */
bool address_parse(const char *text, struct sockaddr_storage *address, struct error *error);
void address_print(struct buffer *out, const struct sockaddr_storage *address);
/* The same, but localhost for an address that stands for all of the host's. */
void address_print_for_link(struct buffer *out, const struct sockaddr_storage *address);
/* Refuses an address beyond loopback unless there are tokens. */
bool address_check_exposure(const struct sockaddr_storage *address, bool has_tokens,
                            struct error *error);
/* A listening descriptor, or -1. */
int address_listen(const struct sockaddr_storage *address, struct error *error);

/* Whether a Host header names this host: as localhost, by a loopback address, by the address
 * `local` that the client reached, or by a name in the list `known`. Any other name may be a web
 * page's, which its owner has pointed here to get at the daemon through a browser. */
bool address_is_our_host(const char *header, const struct sockaddr_storage *local,
                         const char *known);

#endif
