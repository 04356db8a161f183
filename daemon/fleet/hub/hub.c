#include "daemon/fleet/hub/hub.h"

#include "daemon/fleet/hub/erasures.h"
#include "daemon/fleet/hub/intake.h"
#include "daemon/fleet/hub/lease.h"
#include "daemon/fleet/hub/outlet.h"
#include "daemon/ops/backpressure.h"

enum {
    PAUSE_MS = 20,
    RETRY_MS = 250,
    BEAT_MS = 1000,
    SHOW_MS = 250,
    CHECK_MS = 3000,
    SHOW_TIME_PARTS = 20
};

struct hub {
    struct member *member;
    struct leaseholder lease;
    roll gates;
    struct parcel_intake intake;
    struct state_outlet outlet;
    struct fleet_erasures erasures;
    bool has_lease_bucket, has_streams;
    uint64_t announced; /* the manifest that the receipts last named */
    char retired[CONFIG_TEXT_BYTES];
    struct trouble cluster_trouble, storing, erasing;
    uint64_t check_due_ns, beat_due_ns, show_due_ns;
};

struct hub *hub_open(struct member *member, struct error *error)
{
    struct hub *hub = mem_alloc(1, sizeof *hub);
    hub->member = member;
    hub->lease =
        (struct leaseholder){.run = random_mark(), .first_seq = member->pipeline->stored_seq};
    parcel_intake_open(&hub->intake, member, &hub->gates);
    state_outlet_open(&hub->outlet, member, hub->lease.run);
    if (!roll_open(&hub->gates, member->writer->store, error) ||
        !orders_read(member->writer->store, &hub->erasures.orders, error)) {
        hub_free(hub);
        return NULL;
    }
    member->server->fleet.erasures = hub->erasures.orders.count;
    return hub;
}

static bool send_receipts(struct hub *hub, struct error *error)
{
    bool to_all = is_due(&hub->beat_due_ns, BEAT_MS) || hub->announced != hub->outlet.manifest;
    hub->announced = hub->outlet.manifest;
    bool good = true;
    for (size_t i = 0; good && i < hub->gates.count; i++) {
        struct known_gate *gate = hub->gates.items[i];
        if (gate->has_news ||
            (to_all && (!gate_is_silent(gate) || roll_counts(&hub->gates, gate)))) {
            struct fleet_message message = {
                MESSAGE_RECEIPT,
                .receipt = {gate->record.identity, gate->stored.received, gate->refused_round,
                            hub->outlet.manifest, .problem = (char *)gate_problem(gate)}};
            if (fleet_erasures_await(&hub->erasures, gate)) {
                message.receipt.orders = hub->erasures.orders;
            }
            good = cluster_send_receipt(&hub->member->cluster, gate->record.name, &message, error);
            gate->has_news = false;
        }
    }
    return good;
}

static bool prepare(struct hub *hub, struct error *error)
{
    struct cluster *cluster = &hub->member->cluster;
    if (!hub->has_streams) {
        parcel_intake_drop_deliveries(&hub->intake);
        hub->has_streams =
            streams_prepare(cluster, error) && state_outlet_check(&hub->outlet, error);
        return hub->has_streams;
    }
    return !is_due(&hub->check_due_ns, CHECK_MS) ||
           (streams_check(cluster, &hub->intake.is_crowded, error) &&
            state_outlet_check(&hub->outlet, error));
}

/* While the learner or the disk is behind, the parcels wait in the cluster. */
static bool take_parcels(struct hub *hub, struct error *error)
{
    if (backpressure_pauses(hub->member->pipeline, BACKLOG_LEARNING, false)) {
        hub->intake.waiting += hub->intake.waiting == 0;
        uv_sleep(PAUSE_MS);
        return true;
    }
    bool good = parcel_intake_fetch(&hub->intake, error);
    struct error failure;
    bool is_stored = parcel_intake_commit(&hub->intake, &failure);
    trouble_note(&hub->storing, is_stored ? NULL : &failure);
    if (!is_stored) {
        uv_sleep(BEAT_MS);
    }
    return good;
}

static void see_erasures_through(struct hub *hub)
{
    if (fleet_erasures_want_renewal(&hub->erasures, &hub->gates, hub->outlet.erased,
                                    hub->intake.waiting > 0)) {
        struct error error;
        bool is_renewed = streams_renew(&hub->member->cluster, &error);
        hub->has_streams = !is_renewed && error.code == ERROR_NOT_READY;
        bool good = is_renewed && fleet_erasures_conclude(&hub->erasures, &hub->gates,
                                                          hub->outlet.erased, hub->member, &error);
        trouble_note(&hub->erasing, good ? NULL : &error);
    }
}

static bool take_turn(struct hub *hub, struct error *error)
{
    struct cluster *cluster = &hub->member->cluster;
    if (cluster->connection == NULL || natsConnection_IsClosed(cluster->connection)) {
        parcel_intake_drop_deliveries(&hub->intake);
        hub->has_lease_bucket = hub->has_streams = false;
    }
    if (!fleet_erasures_read(&hub->erasures, hub->member, error) ||
        !cluster_connect(cluster, &(bool){false}, error) ||
        !(hub->has_lease_bucket = hub->has_lease_bucket || streams_prepare_lease(cluster, error)) ||
        !lease_keep(&hub->lease, hub->member, error)) {
        return false;
    }
    if (hub->lease.tenure != TENURE_HELD) {
        uv_sleep(PAUSE_MS);
        return true;
    }
    if (!prepare(hub, error) || !state_outlet_publish(&hub->outlet, &hub->erasures.orders, error) ||
        !send_receipts(hub, error) || !take_parcels(hub, error) || !send_receipts(hub, error)) {
        return false;
    }
    see_erasures_through(hub);
    return true;
}

struct looking {
    struct hub *hub;
    struct fleet_view *view;
};

static bool read_retired(void *context, struct error *error)
{
    (void)error;
    struct hub *hub = context;
    memcpy(hub->retired, hub->member->server->config.fleet.retired, sizeof hub->retired);
    return true;
}

static bool read_strays(void *context, struct error *error)
{
    struct looking *looking = context;
    uint64_t started = uv_hrtime();
    bool good = strays_list(looking->hub->member->writer->store, &looking->view->strays, error);
    looking->hub->show_due_ns += SHOW_TIME_PARTS * (uv_hrtime() - started); /* they may be many */
    return good;
}

static bool is_listed(const char *list, const char *name)
{
    char listed[CONFIG_TEXT_BYTES];
    while (config_list_next(&list, listed)) {
        if (strcmp(listed, name) == 0) {
            return true;
        }
    }
    return false;
}

static int compare_gates(const void *left, const void *right)
{
    return strcmp(((const struct gate_view *)left)->name, ((const struct gate_view *)right)->name);
}

static void list_gates(struct hub *hub, struct fleet_view *view)
{
    member_on_loop(hub->member, read_retired, hub, NULL);
    for (size_t i = 0; i < hub->gates.count; i++) {
        struct known_gate *gate = hub->gates.items[i];
        const char *problem = gate_problem(gate);
        gate->is_retired = is_listed(hub->retired, gate->record.name);
        if (roll_counts(&hub->gates, gate)) {
            VEC_PUSH(&view->gates, (struct gate_view){mem_text(gate->record.name),
                                                      gate->record.heard_s, gate_is_silent(gate),
                                                      fleet_erasures_await(&hub->erasures, gate),
                                                      problem != NULL ? mem_text(problem) : NULL,
                                                      gate_status_copy(&gate->status)});
        }
    }
    VEC_SORT(&view->gates, compare_gates);
}

static void show(struct hub *hub)
{
    enum tenure tenure = hub->lease.tenure;
    bool is_down = hub->cluster_trouble.is_logged || hub->member->cluster.connection == NULL;
    struct fleet_view view = {.state = tenure == TENURE_REFUSED    ? FLEET_REFUSED
                                       : is_down                   ? FLEET_DOWN
                                       : hub->outlet.manifest != 0 ? FLEET_LIVE
                                                                   : FLEET_WAITING};
    fleet_erasures_read(&hub->erasures, hub->member, &(struct error){0});
    view.erasures = hub->erasures.orders.count;
    view.erasure_seq = hub->erasures.read_seq;
    if (hub->lease.notice != NULL) {
        VEC_PUSH(&view.problems, mem_text(hub->lease.notice));
    }
    trouble_list(&hub->cluster_trouble, &view.problems);
    trouble_list(&hub->storing, &view.problems);
    trouble_list(&hub->erasing, &view.problems);
    list_gates(hub, &view);
    member_on_writer(hub->member, read_strays, &(struct looking){hub, &view}, &(struct error){0});
    member_show(hub->member, &view);
}

void hub_run(struct hub *hub)
{
    struct cluster *cluster = &hub->member->cluster;
    while (!cluster->is_stopping) {
        if (is_due(&hub->show_due_ns, SHOW_MS)) {
            show(hub);
        }
        if (hub->lease.tenure == TENURE_REFUSED) {
            parcel_intake_drop_deliveries(&hub->intake);
            cluster_close(cluster);
            uv_sleep(SHOW_MS);
            continue;
        }
        struct error error;
        bool good = take_turn(hub, &error);
        hub->show_due_ns = hub->lease.tenure == TENURE_REFUSED ? 0 : hub->show_due_ns;
        if (!cluster->is_stopping) {
            trouble_note(&hub->cluster_trouble, good ? NULL : &error);
        }
        if (!good) {
            hub->has_lease_bucket = hub->has_streams = false;
            uv_sleep(RETRY_MS);
        }
    }
    parcel_intake_drop_deliveries(&hub->intake);
    lease_release(&hub->lease, hub->member);
}

void hub_free(struct hub *hub)
{
    if (hub != NULL) {
        parcel_intake_free(&hub->intake);
        state_outlet_free(&hub->outlet);
        orders_free(&hub->erasures.orders);
        roll_free(&hub->gates);
        free(hub->lease.notice);
        free(hub);
    }
}
