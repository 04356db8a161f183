#include "daemon/transport/transports.h"

#include <systemd/sd-daemon.h>

#include "config/socket.h"
#include "daemon/transport/http/address.h"

void transports_init(struct transports *transports, struct server *server, const grants *accounts,
                     const tokens *known)
{
    *transports = (struct transports){.socket = {.server = server, .grants = accounts},
                                      .http = {.server = server, .tokens = known}};
    connections_start(&transports->socket);
}

static bool adopt_passed(struct transports *transports, int descriptor, struct error *error)
{
    if (sd_is_socket_unix(descriptor, SOCK_STREAM, 1, NULL, 0) > 0) {
        return listeners_add(&transports->socket, descriptor, error);
    }
    if (transports->http.daemon == NULL &&
        sd_is_socket_inet(descriptor, 0, SOCK_STREAM, 1, 0) > 0) {
        return http_open(&transports->http, descriptor, error);
    }
    return FAIL(error, ERROR_IO,
                "systemd may pass Unix stream sockets, and one TCP socket for HTTP, but passed "
                "something else");
}

bool transports_open(struct transports *transports, const struct config *config,
                     struct error *error)
{
    for (int passed = sd_listen_fds(0), i = 0; i < passed; i++) {
        if (!adopt_passed(transports, SD_LISTEN_FDS_START + i, error)) {
            return false;
        }
    }
    if (transports->http.daemon == NULL && config->http.listen[0] != '\0') {
        struct sockaddr_storage address;
        int descriptor = address_parse(config->http.listen, &address, error)
                             ? address_listen(&address, error)
                             : -1;
        if (descriptor < 0 || !http_open(&transports->http, descriptor, error)) {
            return false;
        }
    }
    transports->socket.others_descriptors = transports->http.daemon != NULL ? HTTP_MAX_CLIENTS : 0;
    if (transports->socket.listeners.count > 0) {
        return true;
    }
    int descriptor = socket_listen(config->socket, error);
    transports->socket.owns_path = descriptor >= 0;
    return descriptor >= 0 && listeners_add(&transports->socket, descriptor, error);
}

void transports_close(struct transports *transports)
{
    http_close(&transports->http);
    connections_finish(&transports->socket);
}
