#include "daemon/fleet.h"

#include "daemon/system/journal.h"
#include "storage/fleet.h"

enum { LIBRARY_CLOSE_MS = 2000 };

bool fleet_open(struct fleet *fleet, struct daemon *daemon, struct error *error)
{
    struct member *member = &fleet->member;
    const struct fleet_config *config = &daemon->server.config.fleet;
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
