#include "daemon/fleet/hub/lease.h"

#include <inttypes.h>

#include "daemon/system/journal.h"

#define KEY "hub"

enum { RENEW_MS = 1000, WATCH_MS = 200, LAPSE_MS = 4000 };

static bool write_lease(const struct leaseholder *holder, struct member *member, uint64_t revision,
                        bool releases, struct error *error)
{
    struct fleet_message message = {
        MESSAGE_LEASE,
        .lease = {member->identity, holder->run, member->pipeline->stored_seq, releases}};
    return cluster_put(&member->cluster, BUCKET_LEASE, KEY, &message, &revision, error);
}

static void give_notice(struct leaseholder *holder, struct buffer *words)
{
    journal(JOURNAL_ERROR, "fleet: %s", words->data);
    free(holder->notice);
    holder->notice = buffer_take(words);
}

static void refuse(struct leaseholder *holder, const char *why)
{
    struct buffer words = {0};
    buffer_printf(&words,
                  "%s. This daemon stays out of the fleet until it is restarted, and takes no "
                  "labels; any that it has taken are in its own database alone",
                  why);
    give_notice(holder, &words);
    holder->tenure = TENURE_REFUSED;
}

static void note_what_is_missing(struct leaseholder *holder, const struct lease *old,
                                 bool is_same_database)
{
    if (is_same_database && old->seq <= holder->first_seq) {
        return;
    }
    struct buffer words = {0};
    if (is_same_database) {
        buffer_printf(&words,
                      "this database was restored: it ended at entry %" PRIu64
                      ", and the hub had reached %" PRIu64,
                      holder->first_seq, old->seq);
    } else {
        buffer_printf(&words, "this hub has replaced one that had %" PRIu64 " entries", old->seq);
    }
    buffer_puts(&words, ". The gates send theirs again. Give again the labels, facts, approvals "
                        "and erasures that came in at the hub itself");
    give_notice(holder, &words);
}

/* Whether another's lease may be taken now. */
static bool has_lapsed(struct leaseholder *holder, const struct member *member,
                       const struct lease *lease, uint64_t revision)
{
    if (!lease->is_released && (holder->tenure == TENURE_HELD ||
                                (holder->revision != 0 && revision != holder->revision))) {
        refuse(holder, "another hub is running");
    } else if (lease->identity != member->identity && !member->cluster.config.take_over) {
        refuse(holder, "the fleet belongs to a hub with another database; to replace that one, "
                       "stop it and set fleet.take_over");
    }
    holder->revision = revision;
    holder->watched_since_ns =
        holder->watched_since_ns != 0 ? holder->watched_since_ns : uv_hrtime();
    return holder->tenure != TENURE_REFUSED &&
           (lease->is_released || milliseconds_since(holder->watched_since_ns) >= LAPSE_MS);
}

/* A key that an operator has deleted is empty. */
static bool read_lease(struct member *member, struct fleet_message *message, uint64_t *revision,
                       struct error *error)
{
    struct buffer bytes = {0};
    *message = (struct fleet_message){MESSAGE_LEASE, .lease = {0}};
    bool good = cluster_get(&member->cluster, BUCKET_LEASE, KEY, &bytes, revision, error) &&
                (bytes.length == 0 ||
                 message_read(MESSAGE_LEASE, bytes.data, bytes.length, message, error) ||
                 FAIL_AT(error, "the lease"));
    buffer_free(&bytes);
    return good;
}

bool lease_keep(struct leaseholder *holder, struct member *member, struct error *error)
{
    if (!is_due(&holder->due_ns, holder->tenure == TENURE_HELD ? RENEW_MS : WATCH_MS)) {
        return true;
    }
    struct fleet_message message;
    uint64_t revision = 0;
    bool good = read_lease(member, &message, &revision, error);
    const struct lease *lease = &message.lease;
    bool is_anothers = good && lease->run != 0 && lease->run != holder->run;
    if (good && (!is_anothers || has_lapsed(holder, member, lease, revision))) {
        if (is_anothers) {
            note_what_is_missing(holder, lease, lease->identity == member->identity);
        }
        good = write_lease(holder, member, revision, false, error);
        holder->tenure = good ? TENURE_HELD : holder->tenure;
    }
    if (!good) { /* its holder may not have been able to write either */
        holder->watched_since_ns = holder->due_ns = 0;
    }
    message_free(&message);
    return good;
}

void lease_release(struct leaseholder *holder, struct member *member)
{
    struct fleet_message message;
    struct error unused;
    uint64_t revision = 0;
    if (holder->tenure == TENURE_HELD && member->cluster.connection != NULL) {
        if (read_lease(member, &message, &revision, &unused) && message.lease.run == holder->run) {
            write_lease(holder, member, revision, true, &unused);
        }
        message_free(&message);
    }
}
