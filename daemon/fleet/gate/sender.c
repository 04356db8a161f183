#include "daemon/fleet/gate/sender.h"

#include <inttypes.h>

#include "base/timestamp.h"
#include "daemon/system/journal.h"

bool sender_open(struct sender *sender, struct store *store, struct error *error)
{
    bool good = outbox_state(store, &sender->outbox, error);
    sender->sent = sender->confirmed = sender->outbox.confirmed;
    sender->round = random_mark();
    return good;
}

static void note_loss(struct sender *sender, uint64_t received)
{
    struct buffer words = {0};
    buffer_puts(&words, "the hub lacks decisions and labels that it once confirmed, and that are "
                        "past this gate's retention: those ");
    if (received > 0) {
        buffer_puts(&words, "from ");
        timestamp_print(&words, (double)received / 1e6);
        buffer_put(&words, ' ');
    }
    buffer_puts(&words, "up to ");
    timestamp_print(&words, (double)sender->outbox.trimmed / 1e6);
    journal(JOURNAL_ERROR, "fleet: %s", words.data);
    free(sender->loss);
    sender->loss = buffer_take(&words);
}

void sender_take_receipt(struct sender *sender, const struct fleet_receipt *receipt)
{
    sender->confirmed = receipt->received;
    if (receipt->refused_round == sender->round) {
        sender->round = random_mark();
        sender->sent = receipt->received;
        sender->has_more = true;
    }
    sender->sent = receipt->received > sender->sent ? receipt->received : sender->sent;
}

struct reading {
    struct sender *sender;
    struct member *member;
    size_t enough_bytes; /* 0 to read no items */
    uint64_t last;
    struct buffer content;
};

static bool read_outbox(void *context, struct error *error)
{
    struct reading *reading = context;
    struct store *store = reading->member->writer->store;
    return outbox_confirm(store, reading->sender->confirmed, error) &&
           outbox_state(store, &reading->sender->outbox, error) &&
           (reading->enough_bytes == 0 ||
            outbox_read(store, &reading->last, reading->enough_bytes, &reading->content, error));
}

static bool read_on_writer(struct reading *reading, struct error *error)
{
    const struct outbox_state *outbox = &reading->sender->outbox;
    uint64_t dropped = outbox->dropped;
    bool good = member_on_writer(reading->member, read_outbox, reading, error);
    if (outbox->dropped > dropped) {
        journal(JOURNAL_WARNING,
                "fleet: the backlog has met the limits of retention, so %" PRIu64
                " decisions that have no label were dropped",
                outbox->dropped - dropped);
    }
    return good;
}

bool sender_look(struct sender *sender, struct member *member, struct error *error)
{
    return read_on_writer(&(struct reading){sender, .member = member}, error);
}

bool sender_send(struct sender *sender, struct member *member, const struct gate_status *status,
                 struct error *error)
{
    size_t slice_bytes = cluster_slice_bytes(&member->cluster);
    /* Somewhat less than a slice, so that only a large item needs a second. */
    struct reading reading = {sender, member, slice_bytes - slice_bytes / 8, .last = sender->sent};
    bool good = read_on_writer(&reading, error);
    if (good && sender->sent < sender->outbox.trimmed) {
        note_loss(sender, sender->sent);
        reading.last =
            reading.last > sender->outbox.trimmed ? reading.last : sender->outbox.trimmed;
    }
    struct fleet_message message = {
        MESSAGE_PARCEL, .parcel = {member->identity, sender->round, sender->sent, reading.last,
                                   sender->outbox.erased, .status = *status}};
    message.parcel.status.backlog = sender->outbox.backlog;
    message.parcel.status.dropped = sender->outbox.dropped;
    for (bool is_first = true; good && (is_first || !slice_is_last(&message.parcel.slice));
         is_first = false) {
        message.parcel.slice = slice_next(&reading.content, message.parcel.slice, slice_bytes);
        good = cluster_send_parcel(&member->cluster, &message, error);
    }
    sender->sent = good ? reading.last : sender->sent;
    sender->has_more = !good || reading.content.length >= reading.enough_bytes;
    buffer_free(&reading.content);
    return good;
}
