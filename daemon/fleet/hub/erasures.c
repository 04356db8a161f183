#include "daemon/fleet/hub/erasures.h"

#include "base/hash.h"
#include "daemon/system/clock.h"

/* How long a renewal waits for gates that were heard lately, and for the parcels that it would have
 * them send again. */
enum { PATIENCE_MS = 30000, RETRY_MS = 1000, LATELY_S = 3 };

struct work {
    struct fleet_erasures *erasures;
    struct member *member;
    uint64_t done; /* by all the gates */
};

static bool read_orders(void *context, struct error *error)
{
    struct work *work = context;
    orders_free(&work->erasures->orders);
    work->erasures->read_seq = work->member->pipeline->last_erasure;
    return orders_read(work->member->writer->store, &work->erasures->orders, error);
}

bool fleet_erasures_read(struct fleet_erasures *erasures, struct member *member,
                         struct error *error)
{
    erasures->is_read =
        (erasures->is_read && erasures->read_seq == member->pipeline->last_erasure) ||
        member_on_writer(member, read_orders, &(struct work){erasures, .member = member}, error);
    return erasures->is_read;
}

bool fleet_erasures_await(const struct fleet_erasures *erasures, const struct known_gate *gate)
{
    return erasures->orders.count > 0 &&
           gate->stored.erased < erasures->orders.items[erasures->orders.count - 1].number;
}

bool fleet_erasures_want_renewal(struct fleet_erasures *erasures, const roll *gates,
                                 uint64_t published, bool has_parcels)
{
    if (erasures->orders.count == 0 || published < erasures->orders.items[0].number) {
        return false;
    }
    bool may_wait = has_parcels;
    erasures->progress = hash_mix(published);
    for (size_t i = 0; i < gates->count; i++) {
        const struct known_gate *gate = gates->items[i];
        if (roll_counts(gates, gate) && gate->stored.erased < published) {
            erasures->progress += hash_mix(gate->record.identity + gate->stored.erased);
            may_wait = may_wait || wall_clock_s() - gate->record.heard_s < LATELY_S;
        }
    }
    if (erasures->progress == erasures->renewed) {
        return false;
    }
    erasures->waiting_since_ns =
        erasures->waiting_since_ns != 0 ? erasures->waiting_since_ns : uv_hrtime();
    return (!may_wait || milliseconds_since(erasures->waiting_since_ns) >= PATIENCE_MS) &&
           is_due(&erasures->due_ns, RETRY_MS);
}

static bool remove_orders(void *context, struct error *error)
{
    struct work *work = context;
    return orders_remove(work->member->writer->store, work->done, error);
}

static bool remove_and_tidy(void *context, struct error *error)
{
    struct writer *writer = ((struct work *)context)->member->writer;
    if (!writer_transact(writer, remove_orders, context, error)) {
        return false;
    }
    forgetting_tidy(writer->store, writer->pipeline, &writer->erasures);
    return true;
}

bool fleet_erasures_conclude(struct fleet_erasures *erasures, const roll *gates, uint64_t published,
                             struct member *member, struct error *error)
{
    struct work work = {erasures, member, published};
    for (size_t i = 0; i < gates->count; i++) {
        if (roll_counts(gates, gates->items[i]) && gates->items[i]->stored.erased < work.done) {
            work.done = gates->items[i]->stored.erased;
        }
    }
    if (work.done >= erasures->orders.items[0].number &&
        !member_on_writer(member, remove_and_tidy, &work, error)) {
        return false;
    }
    erasures->renewed = erasures->progress;
    erasures->waiting_since_ns = 0;
    erasures->is_read = false;
    return fleet_erasures_read(erasures, member, error);
}
