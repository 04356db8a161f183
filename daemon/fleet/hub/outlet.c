#include "daemon/fleet/hub/outlet.h"

/* Changes wait at least this long, and take at most this share of the thread's time and this much
 * of each gate's link. */
enum { GAP_MS = 250, TIME_PARTS = 10, BYTES_PER_MS = 500 };

void state_outlet_open(struct state_outlet *outlet, struct member *member, uint64_t run)
{
    *outlet =
        (struct state_outlet){member, .message = {MESSAGE_MANIFEST, .manifest = {.run = run}}};
    for (size_t i = 0; i < member->server->detectors.count; i++) {
        VEC_PUSH(
            &outlet->message.manifest.listings,
            (struct listing){.detector = mem_text(member->server->detectors.items[i].config.name)});
    }
}

static bool take_offers(void *context, struct error *error)
{
    (void)error;
    struct state_outlet *outlet = context;
    const struct server *server = outlet->member->server;
    for (size_t i = 0; i < server->detectors.count; i++) {
        const struct served_detector *detector = &server->detectors.items[i];
        outlet->detectors[i].next = (struct offer){snapshot_hold(detector->snapshot),
                                                   served_terms(detector, server->secret)};
        outlet->detectors[i].next_position = detector->observer.position;
    }
    outlet->next_seq = server->learned_seq;
    return true;
}

static void withdraw(struct offer *offer)
{
    snapshot_release(offer->snapshot);
    offer->snapshot = NULL;
}

static bool is_urgent(const struct published *one)
{
    return one->offer.snapshot == NULL ||
           one->next.snapshot->report.approved.model != one->offer.snapshot->report.approved.model;
}

/* After a failure the cluster may have either version of a part, so then all are sent again. */
static bool put_parts(struct published *one, struct listing *listing, struct cluster *cluster,
                      uint64_t *sent, struct error *error)
{
    struct buffer bytes = {0};
    bool good = true;
    for (size_t part = 0; good && part < PARTS; part++) {
        if (!offer_may_differ(&one->next, &one->offer, part)) {
            continue;
        }
        buffer_truncate(&bytes, 0);
        offer_write(&one->next, part, &bytes);
        uint64_t digest = part_digest(&bytes);
        if (digest != 0 && (one->offer.snapshot == NULL || digest != listing->digests[part])) {
            good = cluster_put_part(cluster, listing->detector, part, &bytes, error);
            *sent += bytes.length;
        }
        listing->digests[part] = digest;
    }
    buffer_free(&bytes);
    withdraw(&one->offer);
    one->offer = (struct offer){good ? snapshot_hold(one->next.snapshot) : NULL, one->next.terms};
    listing->position = one->next_position;
    return good;
}

static bool put_all(struct state_outlet *outlet, uint64_t erased, struct error *error)
{
    struct manifest *manifest = &outlet->message.manifest;
    struct cluster *cluster = &outlet->member->cluster;
    uint64_t started = uv_hrtime();
    uint64_t sent = 0;
    for (size_t i = 0; i < manifest->listings.count; i++) {
        if (!put_parts(&outlet->detectors[i], &manifest->listings.items[i], cluster, &sent,
                       error)) {
            return false;
        }
    }
    manifest->seq = outlet->next_seq;
    manifest->erased = erased;
    struct buffer bytes = {0};
    message_write(&outlet->message, &bytes);
    uint64_t digest = part_digest(&bytes);
    buffer_free(&bytes);
    if (digest == outlet->manifest) {
        return true;
    }
    if (!cluster_put(cluster, BUCKET_STATE, KEY_MANIFEST, &outlet->message, NULL, error)) {
        return false;
    }
    outlet->manifest = digest;
    outlet->erased = erased;
    outlet->due_ns = 0;
    is_due(&outlet->due_ns,
           GAP_MS + milliseconds_since(started) * TIME_PARTS + sent / BYTES_PER_MS);
    return true;
}

bool state_outlet_publish(struct state_outlet *outlet, const order_list *orders,
                          struct error *error)
{
    size_t count = outlet->message.manifest.listings.count;
    member_on_loop(outlet->member, take_offers, outlet, NULL);
    uint64_t erased = outlet->erased;
    for (size_t i = 0; i < orders->count && orders->items[i].seq <= outlet->next_seq; i++) {
        erased = orders->items[i].number;
    }
    bool goes_now = erased != outlet->erased || uv_hrtime() >= outlet->due_ns;
    for (size_t i = 0; i < count; i++) {
        goes_now = goes_now || is_urgent(&outlet->detectors[i]);
    }
    bool good = !goes_now || put_all(outlet, erased, error);
    outlet->due_ns = good ? outlet->due_ns : 0;
    for (size_t i = 0; i < count; i++) {
        withdraw(&outlet->detectors[i].next);
    }
    return good;
}

static void withdraw_all(struct state_outlet *outlet)
{
    for (size_t i = 0; i < MAX_DETECTORS; i++) {
        withdraw(&outlet->detectors[i].offer);
    }
    outlet->manifest = 0;
}

bool state_outlet_check(struct state_outlet *outlet, struct error *error)
{
    struct buffer bytes = {0};
    bool good = cluster_get(&outlet->member->cluster, BUCKET_STATE, KEY_MANIFEST, &bytes,
                            &(uint64_t){0}, error);
    if (good && (bytes.length == 0 || part_digest(&bytes) != outlet->manifest)) {
        withdraw_all(outlet);
    }
    buffer_free(&bytes);
    return good;
}

void state_outlet_free(struct state_outlet *outlet)
{
    withdraw_all(outlet);
    message_free(&outlet->message);
}
