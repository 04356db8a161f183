#include "daemon/transport/socket/outbox.h"

struct slot {
    struct awaiter awaiter; /* first, so that it leads to the slot */
    struct slot *next;
    struct outbox *outbox; /* NULL once that has gone */
    bool filled;
    struct buffer reply;
    struct buffer following; /* lines that were ready at once, and must wait their turn */
};

static void slot_free(struct slot *slot)
{
    buffer_free(&slot->reply);
    buffer_free(&slot->following);
    free(slot);
}

static void slot_fill(struct awaiter *awaiter, struct buffer *reply)
{
    struct slot *slot = (struct slot *)awaiter;
    struct outbox *outbox = slot->outbox;
    if (outbox == NULL) {
        slot_free(slot);
        return;
    }
    slot->filled = true;
    slot->reply = *reply;
    *reply = (struct buffer){0};
    while ((slot = outbox->first) != NULL && slot->filled) {
        buffer_append(&outbox->ready, slot->reply.data, slot->reply.length);
        buffer_append(&outbox->ready, slot->following.data, slot->following.length);
        outbox->held_bytes -= slot->next != NULL ? slot->following.length : 0;
        outbox->awaited--;
        outbox->first = slot->next;
        slot_free(slot);
    }
    outbox->has_news = true;
}

struct buffer *outbox_tail(struct outbox *outbox)
{
    return outbox->first != NULL ? &outbox->last->following : &outbox->ready;
}

struct awaiter *outbox_await(struct outbox *outbox)
{
    struct slot *slot = mem_alloc(1, sizeof *slot);
    slot->awaiter.deliver = slot_fill;
    slot->outbox = outbox;
    if (outbox->first != NULL) {
        outbox->held_bytes += outbox->last->following.length;
        outbox->last->next = slot;
    } else {
        outbox->first = slot;
    }
    outbox->last = slot;
    outbox->awaited++;
    return &slot->awaiter;
}

size_t outbox_bytes(const struct outbox *outbox)
{
    return outbox->ready.length + outbox->held_bytes +
           (outbox->first != NULL ? outbox->last->following.length : 0);
}

void outbox_free(struct outbox *outbox)
{
    for (struct slot *slot = outbox->first, *next; slot != NULL; slot = next) {
        next = slot->next;
        slot->outbox = NULL;
        if (slot->filled) {
            slot_free(slot);
        }
    }
    buffer_free(&outbox->ready);
}
