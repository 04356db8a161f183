/* What a daemon knows of its fleet, as `status`, the report and the metrics give it. */
#ifndef REPORT_FLEET_H
#define REPORT_FLEET_H

#include "config/config.h"
#include "fleet/status.h"
#include "formats/json/write.h"
#include "storage/strays.h"

enum fleet_state {
    FLEET_DOWN,    /* the cluster cannot be used */
    FLEET_WAITING, /* a gate does not hear its hub, or a hub waits for the lease */
    FLEET_LIVE,
    FLEET_REFUSED, /* another hub has the fleet */
    FLEET_STATES,
};

extern const char *const FLEET_STATE_NAMES[FLEET_STATES];

struct gate_view {
    char *name;
    double heard_s;
    bool is_silent;
    bool owes_erasure;
    char *problem; /* with its messages, or NULL */
    struct gate_status status;
};

/* Zero-initialise. It owns all that it points to. */
struct fleet_view {
    enum fleet_state state;
    field_list problems; /* in words */
    /* At a gate. */
    double heard_s; /* from the hub; 0 for not since the start */
    uint64_t dropped, seq;
    /* At a hub. */
    VEC(struct gate_view) gates;
    uint64_t erasures;    /* that are not yet complete */
    uint64_t erasure_seq; /* the last that this knows of */
    struct stray_list strays;
};

/* Which daemon and detector it is shown for. */
struct fleet_subject {
    const struct config *config;
    const char *detector;
    uint32_t number;
    uint64_t seq;         /* that the hub's scores reflect */
    uint64_t backlog;     /* a gate's */
    uint64_t erasure_seq; /* the hub's last */
    bool may_name_ids;
};

/* One counts from its commit on, before the view has it. */
static inline uint64_t fleet_erasures_under_way(const struct fleet_view *view, uint64_t erasure_seq)
{
    return view->erasures + (view->erasure_seq != erasure_seq);
}

/* An object. */
void fleet_to_json(struct json *json, const char *key, const struct fleet_view *view,
                   struct fleet_subject subject);

/* The gates at which the detector's model needs attention. */
uint64_t fleet_count_troubled(const struct fleet_view *view, const char *detector);

void fleet_view_free(struct fleet_view *view);

#endif
