#include "daemon/fleet.h"

#include "daemon/system/journal.h"
#include "storage/fleet.h"
#include "storage/outbox.h"
#include <inttypes.h>

enum { LIBRARY_CLOSE_MS = 2000 };

/* Only a gate sends its outbox, and only a hub learns strays and passes erasures on. A damaged
 * table is found when it is needed. */
static void warn_of_leftovers(struct store *store, enum fleet_role role)
{
    struct error unused;
    struct outbox_state outbox = {0};
    if (role != FLEET_GATE && outbox_state(store, &outbox, &unused) && outbox.backlog > 0) {
        journal(JOURNAL_WARNING,
                "this was a gate's database, and its hub may lack %" PRIu64
                " of its decisions and labels; set fleet.role to send them",
                outbox.backlog);
    }
    order_list orders = {0};
    struct stray_list strays = {0};
    if (role != FLEET_HUB && orders_read(store, &orders, &unused) &&
        strays_list(store, &strays, &unused) && orders.count + strays.oldest.count > 0) {
        journal(JOURNAL_WARNING,
                "this was a hub's database, and has labels that await their decisions or erasures "
                "that await a gate; set fleet.role to go on with them");
    }
    orders_free(&orders);
    stray_list_free(&strays);
}

bool fleet_open(struct fleet *fleet, struct daemon *daemon, struct error *error)
{
    struct member *member = &fleet->member;
    const struct fleet_config *config = &daemon->server.config.fleet;
    warn_of_leftovers(daemon->writer.store, (enum fleet_role)config->role);
    if (config->role == FLEET_NONE) {
        return true;
    }
    *member = (struct member){.cluster.config = *config,
                              .server = &daemon->server,
                              .writer = &daemon->writer,
                              .pipeline = &daemon->pipeline};
    return fleet_identity(daemon->writer.store, &member->identity, error) &&
           (config->role == FLEET_GATE ? (fleet->gate = gate_open(member, error)) != NULL
                                       : (fleet->hub = hub_open(member, error)) != NULL);
}

static bool note_end(void *fleet, struct error *error)
{
    (void)error;
    ((struct fleet *)fleet)->is_running = false;
    return true;
}

static void run(void *context)
{
    struct fleet *fleet = context;
    if (fleet->gate != NULL) {
        gate_run(fleet->gate);
    } else {
        hub_run(fleet->hub);
    }
    cluster_close(&fleet->member.cluster);
    nats_CloseAndWait(LIBRARY_CLOSE_MS);
    member_on_loop(&fleet->member, note_end, fleet, NULL);
}

void fleet_start(struct fleet *fleet)
{
    fleet->is_running = fleet->gate != NULL || fleet->hub != NULL;
    if (fleet->is_running && uv_thread_create(&fleet->thread, run, fleet) != 0) {
        journal(JOURNAL_ERROR, "cannot start a thread");
        abort();
    }
}

void fleet_stop(struct fleet *fleet)
{
    if (!fleet->is_running) {
        return;
    }
    fleet->member.cluster.is_stopping = true;
    while (fleet->is_running) {
        uv_run(fleet->member.server->loop, UV_RUN_ONCE);
    }
    uv_thread_join(&fleet->thread);
}

void fleet_free(struct fleet *fleet)
{
    gate_free(fleet->gate);
    hub_free(fleet->hub);
}
