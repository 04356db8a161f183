#include "daemon/fleet/hub/streams.h"

#define CONSUMER "hub"

enum { FETCH_MS = 100, MOST_FETCHED = 32 };

/* So that a hub that is away cannot fill the servers, and find no room for its lease. */
static const int64_t MOST_PARCEL_BYTES = INT64_C(1) << 30;

static const int64_t REDELIVERY_NS = INT64_C(5000000000);

static struct subject parcels_name(const struct cluster *cluster)
{
    return subject_of("%s_parcels", cluster->config.prefix);
}

static struct subject bucket_stream(const struct cluster *cluster, const char *bucket)
{
    return subject_of("KV_%s_%s", cluster->config.prefix, bucket);
}

static bool find(struct cluster *cluster, struct subject stream, bool *exists, struct error *error)
{
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, cluster->stream_context, stream.text, NULL, NULL);
    jsStreamInfo_Destroy(info);
    *exists = status == NATS_OK;
    return status == NATS_NOT_FOUND || cluster_check(cluster, status, "find the streams", error);
}

static bool prepare_bucket(struct cluster *cluster, const char *bucket, struct error *error)
{
    bool exists = false;
    if (!find(cluster, bucket_stream(cluster, bucket), &exists, error) || exists) {
        return exists;
    }
    struct subject name = subject_of("%s_%s", cluster->config.prefix, bucket);
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = name.text;
    config.History = 1;
    config.Replicas = fleet_replicas(&cluster->config);
    kvStore *store = NULL;
    natsStatus status = js_CreateKeyValue(&store, cluster->stream_context, &config);
    kvStore_Destroy(store);
    return cluster_check(cluster, status, "make the streams", error);
}

bool streams_prepare_lease(struct cluster *cluster, struct error *error)
{
    return prepare_bucket(cluster, BUCKET_LEASE, error);
}

/* When it is full it refuses new parcels, which then wait at their gates. */
static bool prepare_parcels(struct cluster *cluster, struct error *error)
{
    struct subject name = parcels_name(cluster);
    bool exists = false;
    if (!find(cluster, name, &exists, error) || exists) {
        return exists;
    }
    struct subject subjects = subject_of("%s.parcels.*", cluster->config.prefix);
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.text;
    config.Subjects = (const char *[]){subjects.text};
    config.SubjectsLen = 1;
    config.Retention = js_WorkQueuePolicy;
    config.Discard = js_DiscardNew;
    config.MaxBytes = MOST_PARCEL_BYTES;
    config.Replicas = fleet_replicas(&cluster->config);
    return cluster_check(cluster, js_AddStream(NULL, cluster->stream_context, &config, NULL, NULL),
                         "make the streams", error);
}

/* Parcels that are held back must not keep the others out, so any number may be unacknowledged. */
static bool subscribe(struct cluster *cluster, struct error *error)
{
    struct subject stream = parcels_name(cluster);
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.Durable = CONSUMER;
    config.AckPolicy = js_AckExplicit;
    config.AckWait = REDELIVERY_NS;
    config.MaxAckPending = -1;
    jsSubOptions binding;
    jsSubOptions_Init(&binding);
    binding.Stream = stream.text;
    binding.Consumer = CONSUMER;
    natsSubscription_Destroy(cluster->subscription);
    cluster->subscription = NULL;
    jsConsumerInfo *info = NULL;
    natsStatus status =
        js_GetConsumerInfo(&info, cluster->stream_context, stream.text, CONSUMER, NULL, NULL);
    jsConsumerInfo_Destroy(info);
    status = status == NATS_NOT_FOUND
                 ? js_AddConsumer(NULL, cluster->stream_context, stream.text, &config, NULL, NULL)
                 : status;
    return cluster_check(cluster, status, "make the consumer", error) &&
           cluster_check(cluster,
                         js_PullSubscribe(&cluster->subscription, cluster->stream_context, NULL,
                                          CONSUMER, NULL, &binding, NULL),
                         "subscribe to the parcels", error);
}

bool streams_prepare(struct cluster *cluster, struct error *error)
{
    return prepare_bucket(cluster, BUCKET_STATE, error) && prepare_parcels(cluster, error) &&
           subscribe(cluster, error);
}

bool streams_check(struct cluster *cluster, bool *is_crowded, struct error *error)
{
    struct subject name = parcels_name(cluster);
    jsConsumerInfo *consumer = NULL;
    jsStreamInfo *stream = NULL;
    bool good =
        cluster_check(
            cluster,
            js_GetConsumerInfo(&consumer, cluster->stream_context, name.text, CONSUMER, NULL, NULL),
            "find the consumer", error) &&
        cluster_check(cluster,
                      js_GetStreamInfo(&stream, cluster->stream_context, name.text, NULL, NULL),
                      "find the streams", error);
    *is_crowded =
        good && stream->Config->MaxBytes > 0 &&
        stream->State.Bytes + cluster_slice_bytes(cluster) > (uint64_t)stream->Config->MaxBytes / 2;
    jsConsumerInfo_Destroy(consumer);
    jsStreamInfo_Destroy(stream);
    return good;
}

/* The caller destroys `*info`. */
static bool find_with_all_replicas(struct cluster *cluster, struct subject stream,
                                   jsStreamInfo **info, struct error *error)
{
    static const int64_t LONGEST_QUIET_NS =
        INT64_C(1500000000); /* they answer a beat each second */
    bool good = cluster_check(
        cluster, js_GetStreamInfo(info, cluster->stream_context, stream.text, NULL, NULL),
        "find the streams", error);
    const jsClusterInfo *group = good ? (*info)->Cluster : NULL;
    for (int i = 0; good && group != NULL && i < group->ReplicasLen; i++) {
        const jsPeerInfo *peer = group->Replicas[i];
        good = (peer->Current && !peer->Offline && peer->Active < LONGEST_QUIET_NS) ||
               FAIL(error, ERROR_NOT_READY, "an erasure waits for the NATS server %s",
                    peer->Name != NULL ? peer->Name : "");
    }
    return good;
}

bool streams_renew(struct cluster *cluster, struct error *error)
{
    jsStreamInfo *infos[2] = {0};
    bool good =
        find_with_all_replicas(cluster, parcels_name(cluster), &infos[0], error) &&
        find_with_all_replicas(cluster, bucket_stream(cluster, BUCKET_STATE), &infos[1], error);
    for (size_t i = 0; i < COUNT_OF(infos); i++) {
        good =
            good &&
            cluster_check(
                cluster,
                js_DeleteStream(cluster->stream_context, infos[i]->Config->Name, NULL, NULL),
                "delete the streams", error) &&
            cluster_check(cluster,
                          js_AddStream(NULL, cluster->stream_context, infos[i]->Config, NULL, NULL),
                          "make the streams", error);
        jsStreamInfo_Destroy(infos[i]);
    }
    return good;
}

static bool fetch(struct cluster *cluster, int count, deliveries *fetched, uint64_t *waiting,
                  struct error *error)
{
    natsMsgList list = {0};
    natsStatus status = natsSubscription_Fetch(&list, cluster->subscription, count, FETCH_MS, NULL);
    for (int i = 0; i < list.Count; i++) {
        jsMsgMetaData *about = NULL;
        const char *last_dot = strrchr(natsMsg_GetSubject(list.Msgs[i]), '.');
        if (last_dot != NULL && natsMsg_GetMetaData(&about, list.Msgs[i]) == NATS_OK) {
            VEC_PUSH(fetched,
                     (struct delivery){list.Msgs[i], last_dot + 1, (double)about->Timestamp / 1e9,
                                       about->NumDelivered});
            *waiting = about->NumPending;
            list.Msgs[i] = NULL;
        }
        jsMsgMetaData_Destroy(about);
    }
    natsMsgList_Destroy(&list);
    return status == NATS_TIMEOUT || cluster_check(cluster, status, "fetch the parcels", error);
}

/* A fetch may wait for as many as it asks for, so it asks for no more than there are. */
bool streams_fetch(struct cluster *cluster, deliveries *fetched, uint64_t *waiting,
                   struct error *error)
{
    *waiting = 0;
    return fetch(cluster, 1, fetched, waiting, error) &&
           (*waiting == 0 || fetch(cluster, *waiting < MOST_FETCHED ? (int)*waiting : MOST_FETCHED,
                                   fetched, waiting, error));
}
