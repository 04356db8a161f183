#include "fleet/item.h"

#include "base/text.h"

static void archive_label(struct archive *archive, struct item *item)
{
    archive_within(archive, &item->entry.at_s, 0, 1e12);
    archive_owned_text(archive, &item->entry.id);
    item->entry.label = archive_small(archive, item->entry.label, LABEL_ANOMALY);
    archive_buffer(archive, &item->entry.body);
    archive_buffer(archive, &item->entry.features);
    archive_owned_text(archive, &item->remark.by);
    archive_owned_text(archive, &item->remark.note);
}

void item_archive(struct archive *archive, struct item *item)
{
    item->kind = archive_small(archive, item->kind, ITEM_TRAFFIC);
    archive_owned_text(archive, &item->detector);
    archive_require(archive, item->detector != NULL);
    if (item->kind == ITEM_DECISION) {
        decision_archive(archive, &item->decision);
    } else if (item->kind == ITEM_LABEL) {
        archive_label(archive, item);
    } else {
        archive_u64(archive, &item->scored);
        archive_u64(archive, &item->alarms);
        archive_u64(archive, &item->audits);
        archive_u64(archive, &item->novel);
    }
}

const char *item_id(const struct item *item)
{
    return item->kind == ITEM_DECISION ? item->decision.id : item->entry.id;
}

static bool scrub_remark(char **text, const struct erasure *erasure)
{
    struct buffer scrubbed = {0};
    bool changed = *text != NULL && erasure_scrub_prose(erasure, *text, &scrubbed);
    if (changed) {
        free(*text);
        *text = buffer_take(&scrubbed);
    }
    buffer_free(&scrubbed);
    return changed;
}

static enum item_fate scrub_label(struct item *item, const struct erasure *erasure)
{
    struct entry *entry = &item->entry;
    bool is_bare = entry->body.length == 0;
    if (is_bare) {
        struct situation nothing = situation_empty();
        situation_encode(&nothing, &entry->body);
    }
    bool had_id = entry->id != NULL;
    bool changed = entry_scrub(entry, erasure);
    buffer_truncate(&entry->body, is_bare ? 0 : entry->body.length);
    changed |= scrub_remark(&item->remark.by, erasure);
    changed |= scrub_remark(&item->remark.note, erasure);
    return had_id && entry->id == NULL ? ITEM_GONE : changed ? ITEM_CHANGED : ITEM_UNCHANGED;
}

enum item_fate item_scrub(struct item *item, const struct erasure *erasure)
{
    if (item->kind == ITEM_LABEL) {
        return scrub_label(item, erasure);
    }
    if (item->kind == ITEM_TRAFFIC || !decision_scrub(&item->decision, erasure)) {
        return ITEM_UNCHANGED;
    }
    return item->decision.id == NULL ? ITEM_GONE : ITEM_CHANGED;
}

void item_free(struct item *item)
{
    free(item->detector);
    decision_free(&item->decision);
    entry_free(&item->entry);
    remark_free(&item->remark);
    *item = (struct item){0};
}

void items_append(struct buffer *content, uint64_t number, const void *bytes, size_t length)
{
    struct archive archive = archive_saver(content);
    archive_u64(&archive, &number);
    archive_count(&archive, length);
    buffer_append(content, bytes, length);
}

static bool is_id(const char *id)
{
    return id != NULL && id[0] != '\0' && text_valid_bytes(id, strlen(id)) == strlen(id);
}

/* The trainer stops at an entry that it cannot read, so none may reach the log. */
static bool is_sound(const struct item *item, struct arena *arena)
{
    const struct decision *decision = &item->decision;
    const struct entry *entry = &item->entry;
    struct observation observation;
    if (item->kind == ITEM_TRAFFIC) {
        return (item->scored | item->alarms | item->audits | item->novel) <= UINT32_MAX;
    }
    if (item->kind == ITEM_DECISION) {
        return is_id(decision->id) && decision->p >= 0 && decision->p <= 1 && decision->at_s >= 0 &&
               decision->at_s < 1e12 && !(decision->novelty < 0 || decision->novelty > 1) &&
               decision->selection.kind != SELECTION_NONE &&
               observation_decode(&decision->body, &decision->features, arena, &observation);
    }
    if (entry->body.length == 0) {
        return is_id(entry->id) && entry->features.length == 0;
    }
    return (entry->id == NULL || is_id(entry->id)) && entry->label != LABEL_NONE &&
           observation_decode(&entry->body, &entry->features, arena, &observation);
}

size_t items_read(const struct buffer *content, uint64_t after, item_list *items)
{
    struct archive all = archive_loader(content->data, content->length);
    struct arena arena = {0};
    size_t unreadable = 0;
    while (all.remaining > 0 && !all.failed) {
        struct item item = {0};
        archive_u64(&all, &item.number);
        size_t length = archive_count(&all, 0);
        struct archive one = archive_loader(archive_take(&all, length), length);
        if (all.failed || item.number <= after) {
            continue;
        }
        after = item.number;
        item_archive(&one, &item);
        if (archive_require(&one, one.remaining == 0) && is_sound(&item, &arena)) {
            VEC_PUSH(items, item);
        } else {
            unreadable++;
            item_free(&item);
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
    return unreadable + all.failed;
}

void items_free(item_list *items)
{
    for (size_t i = 0; i < items->count; i++) {
        item_free(&items->items[i]);
    }
    free(items->items);
    *items = (item_list){0};
}
