/* A simulated port, whose rules are known. About 1,000 containers come a day, and one is nearly
 * always an anomaly if
 *   - its truck is at the gate for the third time within an hour,
 *   - its vessel has a crew member who is not cleared,
 *   - its sender is one of the few crooked ones, which shows only in their history, or
 *   - before the change of tactics its seal is broken; after it, its route calls at a free port, or
 * it is far heavier than any before.
 * Every other field is irrelevant. */
#ifndef CLI_OFFLINE_PORT_H
#define CLI_OFFLINE_PORT_H

#include "base/random.h"
#include "formats/json/write.h"

enum { PORT_TRUCKS = 900 };

struct port {
    uint64_t seed;
    uint64_t change_at; /* the first row of the new tactics */
    struct random random;

    double time_s;                   /* of the last container, from the start */
    double visits_s[PORT_TRUCKS][2]; /* each truck's last two; 0 for none */
    struct {
        size_t truck, trips_left;
        double next_s;
    } shuttle;
};

/* Writes the time and the data of one situation, and returns its label. Rows count from 1. */
bool port_write(struct port *port, uint64_t row, struct json *json);

#endif
