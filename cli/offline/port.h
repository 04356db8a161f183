/* A simulated port, whose rules are known. A container is likelier to be an anomaly if
 *   - its vessel has a crew member who is not cleared,
 *   - its sender is one of the few crooked ones, which shows only in their history, or
 *   - before the change of tactics its seal is broken; after it, its route calls at a free port.
 * Every other field is irrelevant. */
#ifndef CLI_OFFLINE_PORT_H
#define CLI_OFFLINE_PORT_H

#include "base/random.h"
#include "formats/json/write.h"

struct port {
    uint64_t seed;
    uint64_t change_at; /* the first row of the new tactics */
    struct random random;
};

/* Writes the members of one situation, apart from its id. Rows count from 1. */
void port_write(struct port *port, uint64_t row, struct json *json);

#endif
