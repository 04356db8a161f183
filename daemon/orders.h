/* All that the operator has asked for: the settings, and the files and accounts that they name. It
 * is read and checked as a whole, so a reload takes effect entirely or not at all. */
#ifndef DAEMON_ORDERS_H
#define DAEMON_ORDERS_H

#include "config/arguments.h"
#include "config/learner.h"
#include "daemon/access/tokens.h"

struct orders {
    struct setup setup;
    VEC(struct texts) texts; /* by detector, as in the setup */
    grants grants;
    tokens tokens;
};

extern const struct usage DAEMON_USAGE;

/* Only the settings that the command line asks for. */
bool orders_read_setup(struct setup *setup, const struct arguments *arguments, struct error *error);
/* On failure there is nothing to free. */
bool orders_read(struct orders *orders, const struct arguments *arguments, struct error *error);
void orders_free(struct orders *orders);

#endif
