#include "daemon/access/roles.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/number.h"

const char *const ROLE_NAMES[ROLE_COUNT + 1] = {"score", "label", "read", "admin", NULL};

bool caller_may(const struct caller *caller, unsigned roles, const char *action,
                struct error *error)
{
    const char *role = ROLE_NAMES[__builtin_ctz(roles)];
    return (caller->roles & roles) != 0 ||
           FAIL(error, ERROR_FORBIDDEN, "%s may not use %s: that takes the role %s, from %s%s",
                caller->account, action, role,
                caller->has_token ? "the file of tokens" : "the setting roles.",
                caller->has_token ? "" : role);
}

static bool look_up(struct grant *grant, const char *name, struct error *error)
{
    grant->to = strcmp(name, "*") == 0 ? GRANT_ALL : name[0] == '@' ? GRANT_GROUP : GRANT_USER;
    name += grant->to == GRANT_GROUP;
    uint64_t id = 0;
    if (grant->to == GRANT_ALL || (number_parse_whole(name, &id) && id < UINT32_MAX)) {
        grant->id = (uint32_t)id;
        return true;
    }
    const struct passwd *user = grant->to == GRANT_USER ? getpwnam(name) : NULL;
    const struct group *group = grant->to == GRANT_GROUP ? getgrnam(name) : NULL;
    if (user == NULL && group == NULL) {
        return FAIL(error, ERROR_BAD_SETTING, "roles.%s: there is no %s \"%.80s\"",
                    ROLE_NAMES[grant->role], grant->to == GRANT_USER ? "user" : "group", name);
    }
    grant->id = user != NULL ? user->pw_uid : group->gr_gid;
    snprintf(grant->name, sizeof grant->name, "%.32s", name);
    return true;
}

bool grants_read(grants *list, const struct config *config, struct error *error)
{
    const char *lists[ROLE_COUNT] = {config->roles.score, config->roles.label, config->roles.read,
                                     config->roles.admin};
    struct grant own = {GRANT_USER, geteuid(), MAY_ADMINISTER, ""};
    const struct passwd *user = getpwuid(own.id);
    snprintf(own.name, sizeof own.name, "%.32s", user != NULL ? user->pw_name : "");
    VEC_PUSH(list, own);
    VEC_PUSH(list, (struct grant){GRANT_USER, 0, MAY_ADMINISTER, "root"});

    char name[CONFIG_TEXT_BYTES];
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        while (config_list_next(&lists[role], name)) {
            struct grant grant = {.role = role};
            if (!look_up(&grant, name, error)) {
                return false;
            }
            VEC_PUSH(list, grant);
        }
    }
    return true;
}

/* The groups that the client had when it connected. The caller frees them. */
static gid_t *peer_groups(int descriptor, size_t *count)
{
    socklen_t bytes = 0;
    getsockopt(descriptor, SOL_SOCKET, SO_PEERGROUPS, NULL, &bytes);
    gid_t *groups = mem_alloc(bytes, 1);
    *count = getsockopt(descriptor, SOL_SOCKET, SO_PEERGROUPS, groups, &bytes) == 0
                 ? bytes / sizeof *groups
                 : 0;
    return groups;
}

void grants_apply(const grants *list, int descriptor, struct caller *caller)
{
    struct ucred peer = {.uid = (uid_t)-1, .gid = (gid_t)-1};
    getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    size_t count = 0;
    gid_t *groups = peer_groups(descriptor, &count);
    caller->roles = 0;
    snprintf(caller->account, sizeof caller->account, "uid %u", peer.uid);
    for (size_t i = 0; i < list->count; i++) {
        const struct grant *grant = &list->items[i];
        bool applies =
            grant->to == GRANT_ALL || grant->id == (grant->to == GRANT_USER ? peer.uid : peer.gid);
        for (size_t j = 0; grant->to == GRANT_GROUP && j < count; j++) {
            applies = applies || groups[j] == grant->id;
        }
        caller->roles |= applies ? role_grants(grant->role) : 0;
        if (applies && grant->to == GRANT_USER && grant->name[0] != '\0') {
            memcpy(caller->account, grant->name, sizeof caller->account);
        }
    }
    free(groups);
}
