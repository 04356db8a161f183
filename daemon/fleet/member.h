/* What a gate and a hub have in common, on the fleet's thread. */
#ifndef DAEMON_FLEET_MEMBER_H
#define DAEMON_FLEET_MEMBER_H

#include "daemon/fleet/cluster.h"
#include "daemon/ops/server.h"
#include "daemon/work/writer.h"

struct member {
    struct cluster cluster;
    struct server *server; /* only within member_on_loop */
    struct writer *writer; /* only within member_on_writer and member_write */
    struct pipeline *pipeline;
    uint64_t identity; /* of its database */
};

bool member_on_loop(struct member *member, task_function *run, void *context, struct error *error);
bool member_on_writer(struct member *member, task_function *run, void *context,
                      struct error *error);

/* On the writer's thread, in a transaction. */
bool member_write(struct member *member, task_function *write, void *context, struct error *error);

/* Takes over the view, for the ops. */
void member_show(struct member *member, struct fleet_view *view);

/* Whether the time has come. If so, it is put off by `gap_ms`. Zero is at once. */
bool is_due(uint64_t *due_ns, uint64_t gap_ms);

uint64_t milliseconds_since(uint64_t then_ns);

/* Never 0, and never the same twice. */
uint64_t random_mark(void);

/* What keeps something from working. Zero-initialise. */
struct trouble {
    uint64_t since_ns; /* 0 while there is none */
    bool is_logged;
    struct error error;
};

/* `failure` is NULL when it works. The log hears of one that lasts, so not of each election in the
 * cluster. */
void trouble_note(struct trouble *trouble, const struct error *failure);

/* Adds its message once it has been logged. */
void trouble_list(const struct trouble *trouble, field_list *problems);

#endif
