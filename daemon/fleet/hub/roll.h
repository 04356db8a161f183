/* The gates that a hub knows. */
#ifndef DAEMON_FLEET_HUB_ROLL_H
#define DAEMON_FLEET_HUB_ROLL_H

#include "daemon/fleet/member.h"
#include "storage/fleet.h"

struct known_gate {
    struct gate_record record; /* with what is about to be committed */
    struct gate_record stored; /* without a name */
    uint64_t refused_round;
    struct gate_status status;
    struct buffer partial; /* the slices so far of its next parcel */
    struct error problem;  /* with its messages */
    uint64_t problem_ns;   /* when that last showed, or 0 */
    bool is_retired;
    bool has_news; /* for a receipt */
};

/* Zero-initialise. */
typedef VEC(struct known_gate *) roll;

bool roll_open(roll *gates, struct store *store, struct error *error);

/* It adds one that is new, unless there are too many: then it is NULL. Identity 0 is whichever was
 * heard last. */
struct known_gate *roll_find(roll *gates, const char *name, uint64_t identity);

/* False for one that is retired, or whose name has gone on with another database. */
bool roll_counts(const roll *gates, const struct known_gate *gate);

bool gate_is_silent(const struct known_gate *gate);

void gate_note_problem(struct known_gate *gate, const struct error *problem);

/* NULL if it has had none lately. */
const char *gate_problem(const struct known_gate *gate);

void roll_free(roll *gates);

#endif
