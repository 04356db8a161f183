#include "daemon/transport/transports.h"

#include <systemd/sd-daemon.h>

#include "config/socket.h"
#include "daemon/transport/http/address.h"

void transports_init(struct transports *transports, struct server *server, const grants *accounts,
                     const tokens *known)
{
    *transports =
        (struct transports){.socket = {.server = server, .grants = accounts}, .tokens = known};
    connections_start(&transports->socket);
    mqtt_init(&transports->mqtt, server);
}

static bool add_http(struct transports *transports, int descriptor, struct error *error)
{
    struct http *http = mem_alloc(1, sizeof *http);
    *http = (struct http){.server = transports->socket.server, .tokens = transports->tokens};
    VEC_PUSH(&transports->http, http);
    transports->socket.others_descriptors += HTTP_MAX_CLIENTS;
    return http_open(http, descriptor, error);
}

static bool adopt_passed(struct transports *transports, int descriptor, struct error *error)
{
    if (sd_is_socket_unix(descriptor, SOCK_STREAM, 1, NULL, 0) > 0) {
        return listeners_add(&transports->socket, descriptor, error);
    }
    if (sd_is_socket_inet(descriptor, 0, SOCK_STREAM, 1, 0) > 0) {
        return add_http(transports, descriptor, error);
    }
    return FAIL(error, ERROR_IO,
                "systemd may pass Unix stream sockets, and TCP sockets for HTTP, but passed "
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
    if (transports->http.count == 0 && config->http.listen[0] != '\0') {
        struct sockaddr_storage address;
        int descriptor = address_parse(config->http.listen, &address, error)
                             ? address_listen(&address, error)
                             : -1;
        if (descriptor < 0 || !add_http(transports, descriptor, error)) {
            return false;
        }
    }
    if (transports->socket.listeners.count > 0) {
        return true;
    }
    int descriptor = socket_listen(config->socket, error);
    transports->socket.owns_path = descriptor >= 0;
    return descriptor >= 0 && listeners_add(&transports->socket, descriptor, error);
}

bool transports_check_exposure(const struct transports *transports, bool has_tokens,
                               struct error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < transports->http.count; i++) {
        good = address_check_exposure(&transports->http.items[i]->address, has_tokens, error);
    }
    return good;
}

void transports_close(struct transports *transports)
{
    for (size_t i = 0; i < transports->http.count; i++) {
        http_close(transports->http.items[i]);
    }
    connections_finish(&transports->socket);
    mqtt_close(&transports->mqtt);
}

void transports_free(struct transports *transports)
{
    for (size_t i = 0; i < transports->http.count; i++) {
        free(transports->http.items[i]);
    }
    free(transports->http.items);
    mqtt_free(&transports->mqtt);
}
