#include "fleet/message.h"
#include "detector/roster.h"

static const char MARK[] = {'b', 'l', 'p', 'd'};

static void archive_slice(struct archive *archive, struct slice *slice)
{
    archive_u64(archive, &slice->digest);
    archive_u64(archive, &slice->total);
    archive_u64(archive, &slice->offset);
    archive_buffer(archive, &slice->bytes);
    archive_require(archive, slice->offset <= slice->total &&
                                 slice->bytes.length <= slice->total - slice->offset &&
                                 (slice->bytes.length > 0 || slice->total == 0));
}

static void archive_parcel(struct archive *archive, struct parcel *parcel)
{
    archive_u64(archive, &parcel->identity);
    archive_u64(archive, &parcel->round);
    archive_u64(archive, &parcel->previous);
    archive_u64(archive, &parcel->last);
    archive_u64(archive, &parcel->erased);
    gate_status_archive(archive, &parcel->status);
    archive_slice(archive, &parcel->slice);
    archive_require(archive, parcel->previous <= parcel->last && parcel->last <= INT64_MAX);
}

static void archive_receipt(struct archive *archive, struct fleet_receipt *receipt)
{
    archive_u64(archive, &receipt->identity);
    archive_u64(archive, &receipt->received);
    archive_u64(archive, &receipt->refused_round);
    archive_u64(archive, &receipt->manifest);
    ARCHIVE_VEC(archive, &receipt->orders);
    for (size_t i = 0; i < receipt->orders.count && !archive->failed; i++) {
        struct order *order = &receipt->orders.items[i];
        archive_u64(archive, &order->number);
        archive_u64(archive, &order->seq);
        archive_owned_text(archive, &order->name);
        archive_require(archive, order->name != NULL && order->name[0] != '\0');
    }
    archive_owned_text(archive, &receipt->problem);
    archive_require(archive, receipt->received <= INT64_MAX / 2);
}

static void archive_manifest(struct archive *archive, struct manifest *manifest)
{
    archive_u64(archive, &manifest->run);
    archive_u64(archive, &manifest->seq);
    archive_u64(archive, &manifest->erased);
    size_t count = archive_small(archive, (unsigned)manifest->listings.count, MAX_DETECTORS);
    for (size_t i = 0; i < count && !archive->failed; i++) {
        if (archive_loading(archive)) {
            VEC_PUSH(&manifest->listings, (struct listing){0});
        }
        struct listing *listing = &manifest->listings.items[i];
        archive_owned_text(archive, &listing->detector);
        archive_u64(archive, &listing->position);
        archive_array(archive, listing->digests, PARTS, sizeof *listing->digests);
        archive_require(archive, listing->detector != NULL);
    }
}

static void archive_lease(struct archive *archive, struct lease *lease)
{
    archive_u64(archive, &lease->identity);
    archive_u64(archive, &lease->run);
    archive_u64(archive, &lease->seq);
    archive_bool(archive, &lease->is_released);
}

static void archive_content(struct archive *archive, struct fleet_message *message)
{
    archive_require(archive, archive_small(archive, message->kind, MESSAGE_LEASE) == message->kind);
    switch (message->kind) {
    case MESSAGE_PARCEL:
        archive_parcel(archive, &message->parcel);
        break;
    case MESSAGE_RECEIPT:
        archive_receipt(archive, &message->receipt);
        break;
    case MESSAGE_MANIFEST:
        archive_manifest(archive, &message->manifest);
        break;
    case MESSAGE_PIECE:
        archive_slice(archive, &message->piece);
        break;
    case MESSAGE_LEASE:
        archive_lease(archive, &message->lease);
        break;
    }
}

void message_write(struct fleet_message *message, struct buffer *out)
{
    buffer_truncate(out, 0);
    buffer_append(out, MARK, sizeof MARK);
    struct archive archive = archive_saver(out);
    archive_small(&archive, FLEET_VERSION, UINT32_MAX);
    archive_content(&archive, message);
}

bool message_read(enum message_kind kind, const void *bytes, size_t length,
                  struct fleet_message *message, struct error *error)
{
    memset(message, 0, sizeof *message);
    message->kind = kind;
    struct archive archive = archive_loader(bytes, length);
    const void *mark = archive_take(&archive, sizeof MARK);
    unsigned version = archive_small(&archive, 0, UINT32_MAX);
    if (archive_require(&archive,
                        mark != NULL && memcmp(mark, MARK, sizeof MARK) == 0 && version > 0) &&
        version > FLEET_VERSION) {
        return FAIL(error, ERROR_CONFLICT,
                    "a message has version %u, from a newer release; this one reads up to %d",
                    version, FLEET_VERSION);
    }
    archive_content(&archive, message);
    if (!archive_require(&archive, archive.remaining == 0)) {
        message_free(message);
        return FAIL(error, ERROR_DAMAGED, "a message is damaged, or is not from blpd");
    }
    return true;
}

void orders_free(order_list *orders)
{
    for (size_t i = 0; i < orders->count; i++) {
        free(orders->items[i].name);
    }
    free(orders->items);
    *orders = (order_list){0};
}

void message_free(struct fleet_message *message)
{
    switch (message->kind) {
    case MESSAGE_PARCEL:
        gate_status_free(&message->parcel.status);
        buffer_free(&message->parcel.slice.bytes);
        break;
    case MESSAGE_RECEIPT:
        orders_free(&message->receipt.orders);
        free(message->receipt.problem);
        break;
    case MESSAGE_MANIFEST:
        for (size_t i = 0; i < message->manifest.listings.count; i++) {
            free(message->manifest.listings.items[i].detector);
        }
        free(message->manifest.listings.items);
        break;
    case MESSAGE_PIECE:
        buffer_free(&message->piece.bytes);
        break;
    case MESSAGE_LEASE:

        break;
    }
    memset(message, 0, sizeof *message);
}

struct slice slice_next(const struct buffer *whole, struct slice slice, size_t most_bytes)
{
    size_t offset = slice.offset + slice.bytes.length;
    size_t left = whole->length - offset;
    return (struct slice){
        offset == 0 ? part_digest(whole) : slice.digest,
        whole->length,
        offset,
        {(char *)buffer_text(whole) + offset, .length = left < most_bytes ? left : most_bytes}};
}

bool slice_join(const struct slice *slice, struct buffer *whole)
{
    if (slice->offset != 0 && slice->offset != whole->length) {
        return false;
    }
    buffer_truncate(whole, slice->offset);
    buffer_append(whole, slice->bytes.data, slice->bytes.length);
    return !slice_is_last(slice) || part_digest(whole) == slice->digest;
}
