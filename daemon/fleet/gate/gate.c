#include "daemon/fleet/gate/gate.h"

#include "daemon/fleet/gate/follower.h"
#include "daemon/fleet/gate/sender.h"
#include "daemon/ops/observing.h"
#include "daemon/system/clock.h"
#include "detector/service.h"

enum {
    GATHER_MS = 50, /* for items, before a parcel goes */
    RETRY_MS = 250,
    BEAT_MS = 1000,
    LONELY_BEAT_MS = 30000, /* while the hub is away, since they pile up in the stream */
    LONELY_LOOK_MS = 5000,
    HUB_SILENT_MS = 5000,
};

struct gate {
    struct member *member;
    struct sender sender;
    struct follower follower;
    struct fleet_message last; /* receipt */
    uint64_t heard_ns;
    double heard_s;
    struct gate_status status;
    struct trouble connecting, hearing, following, sending, erasing;
    uint64_t sent_ns, look_due_ns, follow_due_ns, send_due_ns, erase_due_ns, show_due_ns;
    bool has_news; /* for the hub */
};

struct gate *gate_open(struct member *member, struct error *error)
{
    struct gate *gate = mem_alloc(1, sizeof *gate);
    gate->member = member;
    gate->last.kind = MESSAGE_RECEIPT;
    if (!sender_open(&gate->sender, member->writer->store, error) ||
        !follower_open(&gate->follower, member->server, member->writer->store, error)) {
        gate_free(gate);
        return NULL;
    }
    return gate;
}

static bool hears_hub(const struct gate *gate)
{
    return gate->heard_ns != 0 && milliseconds_since(gate->heard_ns) < HUB_SILENT_MS;
}

static bool connect_gate(struct gate *gate, struct error *error)
{
    struct cluster *cluster = &gate->member->cluster;
    bool is_new = false;
    if (!cluster_connect(cluster, &is_new, error) || !is_new) {
        return cluster->connection != NULL;
    }
    gate->has_news = true;
    gate->look_due_ns = 0;
    struct subject receipts =
        subject_of("%s.receipts.%s", cluster->config.prefix, cluster->config.name);
    if (!cluster_check(cluster,
                       natsConnection_SubscribeSync(&cluster->subscription, cluster->connection,
                                                    receipts.text),
                       "subscribe to receipts", error)) {
        cluster_close(cluster);
    }
    return cluster->connection != NULL;
}

/* One for another identity is meant for an earlier database of this gate. */
static void take_receipt(struct gate *gate, const natsMsg *arrived)
{
    struct fleet_message message;
    struct error error;
    bool is_read = message_read(MESSAGE_RECEIPT, natsMsg_GetData(arrived),
                                (size_t)natsMsg_GetDataLength(arrived), &message, &error) ||
                   FAIL_AT(&error, "the hub's receipts are not taken");
    trouble_note(&gate->hearing, is_read ? NULL : &error);
    if (!is_read || message.receipt.identity != gate->member->identity) {
        gate->has_news = gate->has_news || (is_read && !hears_hub(gate));
        message_free(&message);
        return;
    }
    if (!hears_hub(gate) || message.receipt.received != gate->last.receipt.received) {
        gate->show_due_ns = 0;
    }
    message_free(&gate->last);
    gate->last = message;
    gate->heard_ns = uv_hrtime();
    gate->heard_s = wall_clock_s();
    sender_take_receipt(&gate->sender, &message.receipt);
}

static void hear(struct gate *gate)
{
    natsSubscription *receipts = gate->member->cluster.subscription;
    bool is_busy = gate->sender.has_more && gate->sending.since_ns == 0;
    natsMsg *arrived = NULL;
    for (int64_t wait_ms = is_busy ? 0 : GATHER_MS;
         natsSubscription_NextMsg(&arrived, receipts, wait_ms) == NATS_OK; wait_ms = 0) {
        take_receipt(gate, arrived);
        natsMsg_Destroy(arrived);
    }
}

static void follow(struct gate *gate)
{
    uint64_t had = gate->follower.manifest;
    bool is_behind = gate->following.since_ns != 0 ||
                     (hears_hub(gate) ? gate->last.receipt.manifest != had
                                      : is_due(&gate->look_due_ns, LONELY_LOOK_MS));
    if (!is_behind || uv_hrtime() < gate->follow_due_ns) {
        return;
    }
    struct error error;
    bool good = follower_catch_up(&gate->follower, gate->member, &error);
    trouble_note(&gate->following, good ? NULL : &error);
    if (gate->follower.manifest == had) {
        is_due(&gate->follow_due_ns, RETRY_MS);
    } else {
        gate->show_due_ns = 0;
    }
}

struct erasing {
    struct awaiter awaiter; /* first, so that it leads to the rest */
    struct server *server;
    const struct order *order;
    uv_sem_t done;
};

static void on_erased(struct awaiter *awaiter, struct buffer *reply)
{
    (void)reply;
    uv_sem_post(&((struct erasing *)awaiter)->done);
}

static bool submit_erasure(void *context, struct error *error)
{
    (void)error;
    struct erasing *erasing = context;
    struct server *server = erasing->server;
    struct job *job = job_new(JOB_FORGET);
    job->forget =
        (struct forget_request){mem_text(erasing->order->name), mem_text(server->config.database),
                                config_backup_folder(&server->config),
                                .order = erasing->order->number, .order_seq = erasing->order->seq};
    observing_forget(server, erasing->order->name);
    server_submit(server, job, &erasing->awaiter);
    server_post(server);
    return true;
}

static bool carry_out(struct gate *gate, const struct order *order, struct error *error)
{
    struct erasing erasing = {{.deliver = on_erased}, gate->member->server, .order = order};
    if (!follower_drop_unlisted(&gate->follower, gate->member, error)) {
        return false;
    }
    if (uv_sem_init(&erasing.done, 0) != 0) {
        abort();
    }
    member_on_loop(gate->member, submit_erasure, &erasing, error);
    uv_sem_wait(&erasing.done);
    uv_sem_destroy(&erasing.done);
    gate->has_news = true;
    return sender_look(&gate->sender, gate->member, error) &&
           (gate->sender.outbox.erased >= order->number ||
            FAIL(error, ERROR_IO,
                 "a name that the hub has erased cannot be erased here; the disk may be full"));
}

/* Only once the stored state is without the name, so that the rewrite clears its old copies too. */
static void erase(struct gate *gate)
{
    const order_list *orders = &gate->last.receipt.orders;
    for (size_t i = 0; i < orders->count && uv_hrtime() >= gate->erase_due_ns; i++) {
        if (orders->items[i].number > gate->sender.outbox.erased &&
            orders->items[i].number <= gate->follower.erased) {
            struct error error;
            bool good = carry_out(gate, &orders->items[i], &error);
            trouble_note(&gate->erasing, good ? NULL : &error);
            is_due(&gate->erase_due_ns, good ? 0 : LONELY_LOOK_MS);
        }
    }
}

static void send_parcel(struct gate *gate)
{
    struct sender *sender = &gate->sender;
    bool has_items = gate->member->pipeline->newest_item > sender->sent;
    bool must_beat = gate->has_news || milliseconds_since(gate->sent_ns) >=
                                           (hears_hub(gate) ? BEAT_MS : LONELY_BEAT_MS);
    bool is_flowing = sender->has_more && gate->sending.since_ns == 0;
    if (!is_flowing &&
        !((has_items || must_beat || sender->has_more) && uv_hrtime() >= gate->send_due_ns)) {
        return;
    }
    struct error error;
    bool good = sender_send(sender, gate->member, &gate->status, &error);
    trouble_note(&gate->sending, good ? NULL : &error);
    gate->has_news = gate->has_news && !good;
    gate->sent_ns = uv_hrtime();
    gate->send_due_ns = gate->sent_ns + (uint64_t)(good ? GATHER_MS : RETRY_MS) * 1000000;
}

static bool read_status(void *context, struct error *error)
{
    (void)error;
    struct gate *gate = context;
    const struct server *server = gate->member->server;
    for (size_t i = 0; i < server->detectors.count; i++) {
        const struct served_detector *detector = &server->detectors.items[i];
        VEC_PUSH(&gate->status.detectors,
                 (struct gate_detector){
                     mem_text(detector->config.name),
                     service_of(detector->snapshot, detector->config.serve_latest).model->number,
                     served_condition(detector)});
    }
    for (size_t i = 0; i < server->feeds.count; i++) {
        const struct feed_status *feed = server->feeds.items[i];
        VEC_PUSH(&gate->status.feeds,
                 (struct gate_feed){mem_text(feed->config->name),
                                    mem_text(FEED_STATE_NAMES[feed->state]),
                                    feed->problem != NULL ? mem_text(feed->problem) : NULL,
                                    feed->state == FEED_DOWN || feed->state == FEED_REFUSED});
    }
    return true;
}

/* The gravest first, since the hub hears only that. */
static void list_problems(const struct gate *gate, field_list *problems)
{
    const char *own = pipeline_problem(gate->member->pipeline);
    if (gate->sender.loss != NULL) {
        VEC_PUSH(problems, mem_text(gate->sender.loss));
    }
    if (own != NULL) {
        VEC_PUSH(problems, mem_text(own));
    }
    trouble_list(&gate->erasing, problems);
    trouble_list(&gate->hearing, problems);
    if (gate->member->cluster.connection != NULL) {
        trouble_list(&gate->following, problems);
    }
    for (size_t i = 0; gate->follower.manifest != 0 && i < gate->follower.detectors.count; i++) {
        if (!gate->follower.detectors.items[i].is_listed) {
            VEC_PUSH(problems, mem_text(subject_of("the hub has no detector \"%s\"",
                                                   gate->follower.detectors.items[i].name)
                                            .text));
        }
    }
}

static void show(struct gate *gate)
{
    struct member *member = gate->member;
    bool is_connected = member->cluster.connection != NULL;
    sender_look(&gate->sender, member, &(struct error){0});
    struct fleet_view view = {!is_connected || gate->sending.is_logged ? FLEET_DOWN
                              : hears_hub(gate)                        ? FLEET_LIVE
                                                                       : FLEET_WAITING,
                              .heard_s = gate->heard_s, .dropped = gate->sender.outbox.dropped,
                              .seq = gate->follower.seq};
    list_problems(gate, &view.problems);
    gate_status_free(&gate->status);
    gate->status = (struct gate_status){
        mem_text(BLPD_VERSION), view.problems.count > 0 ? mem_text(view.problems.items[0]) : NULL,
        .seq = view.seq};
    member_on_loop(member, read_status, gate, NULL);
    trouble_list(is_connected ? &gate->sending : &gate->connecting, &view.problems);
    if (hears_hub(gate) && gate->last.receipt.problem != NULL) {
        VEC_PUSH(&view.problems, mem_text(gate->last.receipt.problem));
    }
    member_show(member, &view);
}

void gate_run(struct gate *gate)
{
    while (!gate->member->cluster.is_stopping) {
        if (is_due(&gate->show_due_ns, BEAT_MS / 2)) {
            show(gate);
        }
        struct error error;
        bool is_connected = connect_gate(gate, &error);
        trouble_note(&gate->connecting, is_connected ? NULL : &error);
        if (!is_connected) {
            uv_sleep(RETRY_MS);
            continue;
        }
        hear(gate);
        follow(gate);
        erase(gate);
        send_parcel(gate);
    }
}

void gate_free(struct gate *gate)
{
    if (gate != NULL) {
        follower_free(&gate->follower);
        message_free(&gate->last);
        gate_status_free(&gate->status);
        free(gate->sender.loss);
        free(gate);
    }
}
