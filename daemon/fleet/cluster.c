#include "daemon/fleet/cluster.h"

#include <inttypes.h>
#include <stdarg.h>

#include "base/hash.h"
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CONNECT_MS = 1500, REQUEST_MS = 2000, PING_MS = 2000, MOST_PINGS_OUT = 3 };

/* A slow link must carry one within a request's time. */
enum { MOST_SLICE_BYTES = 128 << 10 };

struct subject subject_of(const char *format, ...)
{
    struct subject subject;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject.text, sizeof subject.text, format, arguments);
    va_end(arguments);
    return subject;
}

/* libnats's own words, without the place in its source that it puts first. */
static const char *last_words(natsStatus status)
{
    natsStatus last = NATS_OK;
    const char *words = nats_GetLastError(&last);
    const char *rest = words != NULL && last == status ? strstr(words, "): ") : NULL;
    return rest != NULL ? rest + strlen("): ") : natsStatus_GetText(status);
}

bool cluster_check(const struct cluster *cluster, natsStatus status, const char *doing,
                   struct error *error)
{
    if (status == NATS_OK) {
        return true;
    }
    const char *words =
        status == NATS_NO_RESPONDERS
            ? "no stream answers; the hub makes them, on servers that have JetStream"
            : last_words(status);
    /* The server says so apart from the request, which just gets no answer. */
    if (status == NATS_TIMEOUT && cluster->connection != NULL &&
        natsConnection_GetLastError(cluster->connection, &(const char *){NULL}) ==
            NATS_NOT_PERMITTED) {
        words = "the servers' permissions forbid it";
    }
    return FAIL(error, ERROR_IO, "cannot %s: %s", doing, words);
}

/* Without this, libnats prints what cluster_check reports. */
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus status, void *context)
{
    (void)connection;
    (void)subscription;
    (void)status;
    (void)context;
}

/* libnats's own reconnection would hold messages back, and would use servers that the settings do
 * not name. */
static bool set_options(const struct cluster *cluster, natsOptions *options, struct error *error)
{
    const struct fleet_config *config = &cluster->config;
    struct subject inbox = config->role == FLEET_HUB
                               ? subject_of("%s.hub", config->prefix)
                               : subject_of("%s.inbox.%s", config->prefix, config->name);
    const natsStatus statuses[] = {
        natsOptions_SetName(options, subject_of("blpd %s", config->name).text),
        natsOptions_SetCustomInboxPrefix(options, inbox.text),
        natsOptions_SetAllowReconnect(options, false),
        natsOptions_SetIgnoreDiscoveredServers(options, true),
        natsOptions_SetTimeout(options, CONNECT_MS),
        natsOptions_SetWriteDeadline(options, REQUEST_MS),
        natsOptions_SetPingInterval(options, PING_MS),
        natsOptions_SetMaxPingsOut(options, MOST_PINGS_OUT),
        natsOptions_SetSendAsap(options, true),
        natsOptions_SetErrorHandler(options, ignore_error, NULL),
    };
    bool good = true;
    for (size_t i = 0; good && i < COUNT_OF(statuses); i++) {
        good = cluster_check(cluster, statuses[i], "set up libnats", error);
    }
    return good && fleet_set_options(config, options, error);
}

static void blame_the_sandbox(struct error *error)
{
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe >= 0) {
        close(probe);
    } else if (errno == EAFNOSUPPORT) {
        error_set(error, ERROR_IO,
                  "cannot connect to the cluster: under systemd, the service needs the drop-in "
                  "fleet.conf to have a network");
    }
}

bool cluster_connect(struct cluster *cluster, bool *is_new, struct error *error)
{
    if (cluster->connection != NULL && !natsConnection_IsClosed(cluster->connection)) {
        return true;
    }
    cluster_close(cluster);
    natsOptions *options = NULL;
    jsOptions patience;
    jsOptions_Init(&patience);
    patience.Wait = REQUEST_MS;
    bool good = cluster_check(cluster, natsOptions_Create(&options), "set up libnats", error) &&
                set_options(cluster, options, error) &&
                cluster_check(cluster, natsConnection_Connect(&cluster->connection, options),
                              "connect to the cluster", error) &&
                cluster_check(cluster,
                              natsConnection_JetStream(&cluster->stream_context,
                                                       cluster->connection, &patience),
                              "use JetStream", error);
    natsOptions_Destroy(options);
    if (!good) {
        cluster_close(cluster);
        blame_the_sandbox(error);
    }
    *is_new = *is_new || good;
    return good;
}

void cluster_close(struct cluster *cluster)
{
    natsSubscription_Destroy(cluster->subscription);
    jsCtx_Destroy(cluster->stream_context);
    natsConnection_Destroy(cluster->connection);
    cluster->subscription = NULL;
    cluster->stream_context = NULL;
    cluster->connection = NULL;
    buffer_free(&cluster->scratch);
}

/* Half, to leave room for the rest of a message, and for the base64 in which a bucket answers. */
size_t cluster_slice_bytes(const struct cluster *cluster)
{
    int64_t half = natsConnection_GetMaxPayload(cluster->connection) / 2;
    return half > 0 && half < MOST_SLICE_BYTES ? (size_t)half : MOST_SLICE_BYTES;
}

static bool goes_on(const struct cluster *cluster, struct error *error)
{
    return !cluster->is_stopping || FAIL(error, ERROR_IO, "the daemon is stopping");
}

static natsStatus store(struct cluster *cluster, struct subject subject,
                        struct fleet_message *message, jsPubOptions *options)
{
    message_write(message, &cluster->scratch);
    return js_Publish(NULL, cluster->stream_context, subject.text, cluster->scratch.data,
                      (int)cluster->scratch.length, options, NULL);
}

bool cluster_send_parcel(struct cluster *cluster, struct fleet_message *parcel, struct error *error)
{
    struct subject subject =
        subject_of("%s.parcels.%s", cluster->config.prefix, cluster->config.name);
    return goes_on(cluster, error) && cluster_check(cluster, store(cluster, subject, parcel, NULL),
                                                    "forward to the hub", error);
}

bool cluster_send_receipt(struct cluster *cluster, const char *gate, struct fleet_message *receipt,
                          struct error *error)
{
    message_write(receipt, &cluster->scratch);
    return cluster_check(
        cluster,
        natsConnection_Publish(cluster->connection,
                               subject_of("%s.receipts.%s", cluster->config.prefix, gate).text,
                               cluster->scratch.data, (int)cluster->scratch.length),
        "send a receipt", error);
}

/* Through the bucket's stream, whose leader answers. kvStore_Get may be answered by a replica that
 * is behind. */
bool cluster_get(struct cluster *cluster, const char *bucket, const char *key, struct buffer *value,
                 uint64_t *revision, struct error *error)
{
    const char *prefix = cluster->config.prefix;
    natsMsg *found = NULL;
    jsErrCode code = 0;
    natsStatus status =
        js_GetLastMsg(&found, cluster->stream_context, subject_of("KV_%s_%s", prefix, bucket).text,
                      subject_of("$KV.%s_%s.%s", prefix, bucket, key).text, NULL, &code);
    *revision = found != NULL ? natsMsg_GetSequence(found) : 0;
    if (found != NULL) {
        buffer_append(value, natsMsg_GetData(found), (size_t)natsMsg_GetDataLength(found));
        natsMsg_Destroy(found);
    }
    return code == JSNoMessageFoundErr ||
           cluster_check(cluster, status, subject_of("read the hub's %s", bucket).text, error);
}

bool cluster_put(struct cluster *cluster, const char *bucket, const char *key,
                 struct fleet_message *message, const uint64_t *revision, struct error *error)
{
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.ExpectLastSubjectSeq = revision != NULL ? *revision : 0;
    options.ExpectNoMessage = revision != NULL && *revision == 0;
    struct subject subject = subject_of("$KV.%s_%s.%s", cluster->config.prefix, bucket, key);
    return cluster_check(cluster, store(cluster, subject, message, &options),
                         subject_of("write the hub's %s", bucket).text, error);
}

/* A detector's name may be any text, so its hash stands for it. */
static struct subject key_of(const char *detector, size_t part, size_t piece)
{
    return subject_of("%016" PRIx64 ".%zu.%zu", hash_bytes(detector, strlen(detector)), part,
                      piece);
}

bool cluster_put_part(struct cluster *cluster, const char *detector, size_t part,
                      const struct buffer *bytes, struct error *error)
{
    struct fleet_message message = {MESSAGE_PIECE, .piece = {0}};
    bool good = true;
    for (size_t piece = 0; good && (piece == 0 || !slice_is_last(&message.piece)); piece++) {
        message.piece = slice_next(bytes, message.piece, cluster_slice_bytes(cluster));
        good = goes_on(cluster, error) &&
               cluster_put(cluster, BUCKET_STATE, key_of(detector, part, piece).text, &message,
                           NULL, error);
    }
    return good;
}

bool cluster_get_part(struct cluster *cluster, const char *detector, size_t part,
                      struct buffer *bytes, struct error *error)
{
    struct buffer value = {0};
    uint64_t digest = 0;
    bool good = true;
    for (size_t piece = 0, is_whole = false; good && !is_whole; piece++) {
        struct fleet_message message = {MESSAGE_PIECE, .piece = {0}};
        uint64_t revision = 0;
        buffer_truncate(&value, 0);
        good = goes_on(cluster, error) &&
               cluster_get(cluster, BUCKET_STATE, key_of(detector, part, piece).text, &value,
                           &revision, error) &&
               (revision == 0 ||
                message_read(MESSAGE_PIECE, value.data, value.length, &message, error));
        digest = piece == 0 ? message.piece.digest : digest;
        good =
            good &&
            ((revision != 0 && message.piece.digest == digest &&
              (piece == 0) == (message.piece.offset == 0) && slice_join(&message.piece, bytes)) ||
             FAIL(error, ERROR_NOT_READY, "the hub's state changed while it was being read"));
        is_whole = slice_is_last(&message.piece);
        message_free(&message);
    }
    buffer_free(&value);
    return good;
}
