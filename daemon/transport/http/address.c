#include "daemon/transport/http/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <strings.h>
#include <unistd.h>

#include "base/number.h"
#include "config/config.h"

bool address_split(const char *text, char *host, const char **port)
{
    bool bracketed = text[0] == '[';
    size_t length = strcspn(text + bracketed, bracketed ? "]" : ":");
    const char *rest = text + bracketed + length;
    if (length >= HOST_BYTES || (bracketed && *rest++ != ']')) {
        return false;
    }
    memcpy(host, text + bracketed, length);
    host[length] = '\0';
    *port = *rest == ':' ? rest + 1 : NULL;
    return *rest == '\0' || (*rest == ':' && rest[1 + strspn(rest + 1, "0123456789")] == '\0');
}

static bool parse_host(const char *host, uint16_t port, struct sockaddr_storage *address)
{
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port)};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    *address = (struct sockaddr_storage){0};
    if (inet_pton(AF_INET, strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host,
                  &four.sin_addr) == 1) {
        memcpy(address, &four, sizeof four);
    } else if (inet_pton(AF_INET6, host, &six.sin6_addr) == 1) {
        memcpy(address, &six, sizeof six);
    }
    return address->ss_family != AF_UNSPEC;
}

bool address_parse(const char *text, struct sockaddr_storage *address, struct error *error)
{
    char host[HOST_BYTES];
    const char *digits = NULL;
    uint64_t port = 0;
    return (address_split(text, host, &digits) && digits != NULL &&
            number_parse_whole(digits, &port) && port <= UINT16_MAX &&
            parse_host(host, (uint16_t)port, address)) ||
           FAIL(error, ERROR_BAD_SETTING,
                "http.listen must be like 127.0.0.1:9470, localhost:9470 or [::1]:9470, not "
                "\"%.80s\"",
                text);
}

/* With IPv4 mapped into IPv6, so that both compare alike. */
static struct in6_addr host_of(const struct sockaddr_storage *address)
{
    struct in6_addr host = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    if (address->ss_family == AF_INET6) {
        return ((const struct sockaddr_in6 *)address)->sin6_addr;
    }
    memcpy(&host.s6_addr[12], &((const struct sockaddr_in *)address)->sin_addr, 4);
    return host;
}

static bool is_loopback(const struct sockaddr_storage *address)
{
    struct in6_addr host = host_of(address);
    return IN6_IS_ADDR_LOOPBACK(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == 127);
}

bool address_names_loopback(const char *host)
{
    struct sockaddr_storage address;
    return parse_host(host, 0, &address) && is_loopback(&address);
}

void address_print(struct buffer *out, const struct sockaddr_storage *address)
{
    char text[INET6_ADDRSTRLEN] = "";
    struct in6_addr host = host_of(address);
    bool six = address->ss_family == AF_INET6;
    inet_ntop(address->ss_family, &host.s6_addr[six ? 0 : 12], text, sizeof text);
    buffer_printf(out, six ? "[%s]:%d" : "%s:%d", text,
                  ntohs(six ? ((const struct sockaddr_in6 *)address)->sin6_port
                            : ((const struct sockaddr_in *)address)->sin_port));
}

void address_print_for_link(struct buffer *out, const struct sockaddr_storage *address)
{
    struct buffer text = {0};
    address_print(&text, address);
    bool is_any = strncmp(text.data, "0.0.0.0:", 8) == 0 || strncmp(text.data, "[::]:", 5) == 0;
    buffer_printf(out, "%s%s", is_any ? "localhost" : "",
                  is_any ? strrchr(text.data, ':') : text.data);
    buffer_free(&text);
}

static void complain(const struct sockaddr_storage *address, enum error_code code, const char *why,
                     struct error *error)
{
    struct buffer text = {0};
    address_print(&text, address);
    error_set(error, code, "cannot serve HTTP on %s: %s", text.data, why);
    buffer_free(&text);
}

bool address_check_exposure(const struct sockaddr_storage *address, bool has_tokens,
                            struct error *error)
{
    bool allowed = has_tokens || is_loopback(address);
    if (!allowed) {
        complain(address, ERROR_BAD_SETTING,
                 "beyond loopback it needs a file of tokens (http.tokens)", error);
    }
    return allowed;
}

int address_listen(const struct sockaddr_storage *address, struct error *error)
{
    int descriptor = socket(address->ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 &&
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(descriptor, (const struct sockaddr *)address, sizeof *address) == 0 &&
        listen(descriptor, SOMAXCONN) == 0) {
        return descriptor;
    }
    complain(
        address, ERROR_IO,
        errno == EAFNOSUPPORT
            ? "this process may not use the network; under systemd, enable blpd-http.socket instead"
            : strerror(errno),
        error);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return -1;
}

bool address_is_our_host(const char *header, const struct sockaddr_storage *local,
                         const char *known)
{
    char host[HOST_BYTES];
    char name[CONFIG_TEXT_BYTES];
    const char *port = NULL;
    struct sockaddr_storage named;
    if (!address_split(header, host, &port)) {
        return false;
    }
    while (config_list_next(&known, name)) {
        if (strcasecmp(name, host) == 0) {
            return true;
        }
    }
    if (!parse_host(host, 0, &named)) {
        return false;
    }
    struct in6_addr wanted = host_of(&named);
    struct in6_addr reached = host_of(local);
    return is_loopback(&named) || memcmp(&wanted, &reached, sizeof wanted) == 0;
}
