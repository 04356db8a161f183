/* What a client may do, and how a client of the socket comes by it. */
#ifndef DAEMON_ACCESS_ROLES_H
#define DAEMON_ACCESS_ROLES_H

#include <sys/types.h>

#include "base/memory.h"
#include "config/config.h"

/* In the order of ROLE_NAMES. */
enum role { MAY_SCORE, MAY_LABEL, MAY_READ, MAY_ADMINISTER, ROLE_COUNT };
extern const char *const ROLE_NAMES[ROLE_COUNT + 1];

enum { ANY_ROLE = (1 << ROLE_COUNT) - 1, ACCOUNT_BYTES = 72 };

/* The bits that the role grants: an administrator has all. */
static inline unsigned role_grants(enum role role)
{
    return role == MAY_ADMINISTER ? ANY_ROLE : 1U << role;
}

/* Who sent a request. */
struct caller {
    unsigned roles; /* a bit for each */
    char account[ACCOUNT_BYTES];
    bool has_token; /* its roles come from that, and not from its account */
};

/* `roles` has a bit for each role that would do. `action` completes "may not use". */
bool caller_may(const struct caller *caller, unsigned roles, const char *action,
                struct error *error);

struct grant {
    enum { GRANT_ALL, GRANT_USER, GRANT_GROUP } to;
    uint32_t id;
    enum role role;
    char name[ACCOUNT_BYTES];
};

/* The `roles` settings with their names looked up, so that accepting a client never waits for a
 * name service. Zero-initialise, and free `items`. */
typedef VEC(struct grant) grants;

bool grants_read(grants *list, const struct config *config, struct error *error);
/* Sets the roles and account from the credentials of the socket's other end. */
void grants_apply(const grants *list, int descriptor, struct caller *caller);

#endif
