/* Takes the gates' parcels in. Their items and each gate's last number are committed together, and
 * only then are the parcels acknowledged. So an item counts once, however often it is sent or
 * delivered. */
#ifndef DAEMON_FLEET_HUB_INTAKE_H
#define DAEMON_FLEET_HUB_INTAKE_H

#include "daemon/fleet/hub/roll.h"
#include "daemon/fleet/hub/streams.h"

struct parcel_items {
    item_list items;
    uint64_t erased; /* the last order that they reflect */
};

struct parcel_intake {
    struct member *member;
    roll *gates;
    field_list detectors; /* their names, as the server has them */
    uint32_t numbers[MAX_DETECTORS];
    uint64_t waiting; /* parcels in the stream */
    bool is_crowded;  /* the stream is, so parcels that follow a gap must make room for those that
                         fill it */
    /* What has been accepted, and awaits its commit. */
    VEC(struct parcel_items) accepted;
    deliveries unacknowledged;
    entry_list added;
};

/* Before the threads start. It borrows both. */
void parcel_intake_open(struct parcel_intake *intake, struct member *member, roll *gates);

/* Fetches some parcels, unless earlier ones await their commit. */
bool parcel_intake_fetch(struct parcel_intake *intake, struct error *error);

/* If it fails they stay, for another call. */
bool parcel_intake_commit(struct parcel_intake *intake, struct error *error);

/* Before the connection or its subscription goes. The cluster delivers those parcels again. */
void parcel_intake_drop_deliveries(struct parcel_intake *intake);

void parcel_intake_free(struct parcel_intake *intake);

#endif
