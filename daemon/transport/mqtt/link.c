#include "daemon/transport/mqtt/link.h"

#include <errno.h>
#include <fcntl.h>
#include <mqtt_protocol.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include "base/text.h"

enum { KEEP_ALIVE_S = 30, GOODBYE_MS = 500 };

static const char *describe(int status, int cause)
{
    switch (status) {
    case MOSQ_ERR_ERRNO:
        return strerror(cause);
    case MOSQ_ERR_EAI:
        return "the host name cannot be looked up";
    case MOSQ_ERR_CONN_LOST:
        return "the connection was lost";
    case MOSQ_ERR_KEEPALIVE:
        return "the broker has stopped answering";
    default:
        return (status >= MQTT_RC_UNSPECIFIED ? mosquitto_reason_string
                                              : mosquitto_strerror)(status);
    }
}

static const char *advise(const struct link *link, int status, int cause)
{
    if (status == MOSQ_ERR_EAI || (status == MOSQ_ERR_ERRNO && cause == EAFNOSUPPORT)) {
        return "; under systemd, the service needs the drop-in mqtt.conf to have a network";
    }
    bool was_reached = link->descriptor >= 0 || status == MOSQ_ERR_TLS || cause == EPROTO;
    if (!was_reached || link->is_accepted) {
        return "";
    }
    return link->broker.uses_tls
               ? "; TLS is on, so check mqtt.ca_file, the name in mqtt.broker, and mqtt.tls"
               : "; TLS is off (mqtt.tls), and the broker must speak MQTT 5";
}

/* `cause` is errno. The first problem stays. */
static void fail(struct link *link, int status, int cause)
{
    if (status != MOSQ_ERR_SUCCESS && link->problem[0] == '\0') {
        snprintf(link->problem, sizeof link->problem, "%s%s",
                 link->detail[0] != '\0' ? link->detail : describe(status, cause),
                 advise(link, status, cause));
        text_make_printable(link->problem);
    }
}

/* Only the log says what was wrong with a certificate. */
static void on_log(struct mosquitto *client, void *context, int level, const char *text)
{
    (void)client;
    struct link *link = context;
    if (level == MOSQ_LOG_ERR && link->detail[0] == '\0') {
        snprintf(link->detail, sizeof link->detail, "%s", text);
    }
}

static void on_connect(struct mosquitto *client, void *context, int reason, int flags,
                       const mosquitto_property *properties)
{
    (void)client;
    struct link *link = context;
    link->window = UINT16_MAX;
    mosquitto_property_read_int16(properties, MQTT_PROP_RECEIVE_MAXIMUM, &link->window, false);
    link->is_accepted = reason == MQTT_RC_SUCCESS;
    link->has_session = (flags & 1) != 0;
    if (!link->is_accepted) {
        bool login = reason == MQTT_RC_NOT_AUTHORIZED || reason == MQTT_RC_BAD_USERNAME_OR_PASSWORD;
        snprintf(link->problem, sizeof link->problem, "the broker refused the connection: %s%s",
                 mosquitto_reason_string(reason),
                 login ? "; check mqtt.user and mqtt.password_file" : "");
    }
}

static void on_disconnect(struct mosquitto *client, void *link, int reason)
{
    (void)client;
    fail(link, reason != MOSQ_ERR_SUCCESS ? reason : MOSQ_ERR_CONN_LOST, errno);
}

/* OpenSSL would otherwise ask at the terminal. */
static int no_passphrase(char *passphrase, int size, int is_writing, void *context)
{
    (void)is_writing, (void)context;
    memset(passphrase, 0, (size_t)size);
    return 0;
}

static const char *or_null(const char *text)
{
    return text[0] != '\0' ? text : NULL;
}

static int use_tls(struct mosquitto *client, const struct broker *broker)
{
    bool trusts_system = broker->ca_file[0] == '\0';
    mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, trusts_system);
    mosquitto_tls_insecure_set(client, !broker->checks_name);
    /* The library wants a file or a folder, even beside the system's authorities. */
    return mosquitto_tls_set(client, or_null(broker->ca_file),
                             trusts_system ? "/etc/ssl/certs" : NULL, or_null(broker->cert_file),
                             or_null(broker->key_file), no_passphrase);
}

static void start_library(void)
{
    mosquitto_lib_init();
}

struct link *link_new(const struct broker *broker, const char *suffix, bool keeps_session,
                      void *owner)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, start_library);
    struct link *link = mem_alloc(1, sizeof *link);
    *link = (struct link){
        .owner = owner, .broker = *broker, .keeps_session = keeps_session, .descriptor = -1};
    struct buffer id = {0};
    buffer_printf(&id, "%s%s", broker->client_id, suffix);
    struct mosquitto *client = link->client = mosquitto_new(id.data, !keeps_session, link);
    buffer_free(&id);
    if (client == NULL) {
        abort();
    }
    /* In this mode the library only queues its packets. That lets acknowledgements wait. */
    mosquitto_threaded_set(client, true);
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5);
    mosquitto_int_option(client, MOSQ_OPT_RECEIVE_MAXIMUM, LINK_WINDOW);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_username_pw_set(client, or_null(broker->user), or_null(broker->password));
    mosquitto_log_callback_set(client, on_log);
    mosquitto_connect_v5_callback_set(client, on_connect);
    mosquitto_disconnect_callback_set(client, on_disconnect);
    if (broker->uses_tls && use_tls(client, broker) != MOSQ_ERR_SUCCESS) {
        snprintf(link->problem, sizeof link->problem,
                 "cannot read mqtt.ca_file, mqtt.cert_file or mqtt.key_file");
    }
    return link;
}

static void link_free(struct link *link)
{
    mosquitto_destroy(link->client);
    free(link);
}

static void *dial(void *context)
{
    struct link *link = context;
    mosquitto_property *properties = NULL;
    if (link->keeps_session) {
        mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, UINT32_MAX);
    }
    if (link->problem[0] == '\0') {
        int status = mosquitto_connect_bind_v5(link->client, link->broker.host, link->broker.port,
                                               KEEP_ALIVE_S, NULL, properties);
        fail(link, status, errno);
    }
    mosquitto_property_free_all(&properties);
    if (atomic_exchange(&link->has_parted, true)) {
        link_free(link);
    }
    return NULL;
}

static void start_dialling(struct link *link)
{
    link->is_dialled = true;
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, dial, link);
    if (cause == 0) {
        pthread_detach(thread); /* a stop does not wait for a host that never answers */
    } else {
        fail(link, MOSQ_ERR_ERRNO, cause);
        link->has_parted = true;
    }
}

bool link_is_open(struct link *link, uv_loop_t *loop, void (*wake)(void *), void *context)
{
    if (!link->is_dialled) {
        start_dialling(link);
    }
    if (!link->has_parted) {
        return false;
    }
    if (link->descriptor < 0 && link->problem[0] == '\0') {
        /* The library closes its descriptor when it likes, which libuv must not meet. */
        link->descriptor = fcntl(mosquitto_socket(link->client), F_DUPFD_CLOEXEC, 0);
        if (link->descriptor < 0) {
            fail(link, MOSQ_ERR_ERRNO, errno);
        } else if (uv_poll_init(loop, &link->poll, link->descriptor) != 0) {
            close(link->descriptor);
            link->descriptor = -1;
            fail(link, MOSQ_ERR_CONN_LOST, 0);
        }
        link->poll.data = link;
        link->wake = wake;
        link->context = context;
    }
    return true;
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct link *link = poll->data;
    link->is_readable = link->is_readable || status < 0 || (events & UV_READABLE) != 0;
    if (status < 0) { /* libuv has stopped watching. A read may tell why. */
        link_read(link);
        fail(link, MOSQ_ERR_CONN_LOST, 0);
    }
    link->wake(link->context);
}

void link_watch(struct link *link, bool reading, bool writing)
{
    int events = (reading ? UV_READABLE : 0) |
                 (writing && mosquitto_want_write(link->client) ? UV_WRITABLE : 0);
    if (events != link->events) {
        link->events = events;
        uv_poll_start(&link->poll, events, on_poll); /* with none, it stops */
    }
}

void link_read(struct link *link)
{
    if (link->problem[0] != '\0') {
        return;
    }
    bool was_accepted = link->is_accepted;
    errno = 0; /* the library stops at a stale EAGAIN */
    int status = mosquitto_loop_read(link->client, 1);
    fail(link, status, errno);
    if (link->is_accepted && !was_accepted) { /* or it would print a line for each packet */
        mosquitto_log_callback_set(link->client, NULL);
    }
}

static void cork(const struct link *link, int is_corked)
{
    setsockopt(link->descriptor, IPPROTO_TCP, TCP_CORK, &is_corked, sizeof is_corked);
}

void link_write(struct link *link)
{
    if (link->problem[0] != '\0' || !mosquitto_want_write(link->client)) {
        return;
    }
    /* The library writes each packet apart, and each would wake the broker. */
    cork(link, true);
    int status = mosquitto_loop_write(link->client, 1);
    fail(link, status, errno);
    cork(link, false);
    /* A broker with Nagle's algorithm, as Mosquitto's default is, would otherwise hold its next
     * packets for the 40 ms that TCP waits to acknowledge the first. */
    setsockopt(link->descriptor, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

void link_keep_alive(struct link *link)
{
    if (link->problem[0] == '\0') {
        int status = mosquitto_loop_misc(link->client);
        fail(link, status, errno);
    }
}

void link_say_goodbye(struct link *link)
{
    mosquitto_disconnect_v5(link->client, MQTT_RC_DISCONNECT_WITH_WILL_MSG, NULL);
    link_write(link);
    /* Closing with messages unread would reset the connection, and lose the last packets. */
    uint64_t deadline_ns = uv_hrtime() + GOODBYE_MS * UINT64_C(1000000);
    char unread[65536];
    while (uv_hrtime() < deadline_ns &&
           poll(&(struct pollfd){link->descriptor, POLLIN, 0}, 1, GOODBYE_MS) > 0 &&
           read(link->descriptor, unread, sizeof unread) > 0) {
    }
}

static void on_closed(uv_handle_t *handle)
{
    link_free(handle->data);
}

void link_close(struct link *link)
{
    if (link == NULL || (link->is_dialled && !atomic_exchange(&link->has_parted, true))) {
        return;
    }
    if (link->descriptor < 0) {
        link_free(link);
        return;
    }
    uv_close((uv_handle_t *)&link->poll, on_closed);
    close(link->descriptor);
}
