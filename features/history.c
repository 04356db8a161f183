#include "features/history.h"

#include <stdatomic.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "situation/entities.h"

enum { PAGES = 4096, PAGE_ENTITIES = 64, RECENT_LABELS = 8, MOST_TIMES_SEEN = 10 };

/* Situations' worth of doubt in an entity's rate, which pulls it towards zero. */
static const double RATE_DOUBT = 2;

const char *const HISTORY_PREDICATES[] = {"times_seen", "recent_anomalies", "anomaly_rate", NULL};

struct history_entry {
    uint64_t key;
    uint64_t last_seen;
    uint32_t seen, anomalies;
    uint32_t recent; /* one bit for each of its latest labels, the newest lowest */
};

struct history_page {
    atomic_size_t holders;
    size_t count;
    struct history_entry entries[PAGE_ENTITIES];
};

static uint64_t key_of(struct blp_term entity)
{
    return entity.kind == BLP_SYMBOL ? hash_bytes(entity.text, strlen(entity.text))
                                     : hash_bytes(&entity.number, sizeof entity.number);
}

static struct history_entry *find(struct history_page *page, uint64_t key)
{
    for (size_t i = 0; page != NULL && i < page->count; i++) {
        if (page->entries[i].key == key) {
            return &page->entries[i];
        }
    }
    return NULL;
}

bool history_has_predicate(const char *name)
{
    return text_find(HISTORY_PREDICATES, name) >= 0;
}

size_t history_state(const struct entity_history *history, const struct situation *situation,
                     struct arena *arena, struct blp_fact **facts)
{
    entities found = entities_of(situation);
    if (found.count == 0) {
        return 0;
    }
    const struct blp_term *names = ARENA_COPY_VEC(arena, &found);
    size_t count = 0;
    *facts = arena_alloc(arena, 3 * found.count, sizeof **facts);
    for (size_t i = 0; i < found.count; i++) {
        uint64_t key = key_of(names[i]);
        const struct history_entry *known =
            history->pages != NULL ? find(history->pages[key % PAGES], key) : NULL;
        struct history_entry entry = known != NULL ? *known : (struct history_entry){0};
        double values[] = {entry.seen < MOST_TIMES_SEEN ? entry.seen : MOST_TIMES_SEEN,
                           __builtin_popcount(entry.recent),
                           number_round(entry.anomalies / (entry.seen + RATE_DOUBT), 2)};
        for (size_t j = entry.seen > 0 ? COUNT_OF(values) : 2; j-- > 0;) {
            (*facts)[count++] = (struct blp_fact){{blp_symbol(HISTORY_PREDICATES[j]), &names[i], 1},
                                                  blp_number(values[j])};
        }
    }
    free(found.items);
    return count;
}

static void release(struct history_page *page)
{
    if (page != NULL && --page->holders == 0) {
        free(page);
    }
}

static struct history_page *own_page(struct entity_history *history, size_t at)
{
    if (history->pages == NULL) {
        history->pages = mem_alloc(PAGES, sizeof(struct history_page *));
    }
    struct history_page *shared = history->pages[at];
    if (shared == NULL || shared->holders > 1) {
        struct history_page *page = history->pages[at] = mem_alloc(1, sizeof *page);
        page->holders = 1;
        if (shared != NULL) {
            page->count = shared->count;
            memcpy(page->entries, shared->entries, sizeof page->entries);
        }
        release(shared);
    }
    return history->pages[at];
}

static struct history_entry *reach(struct entity_history *history, uint64_t key)
{
    struct history_page *page = own_page(history, key % PAGES);
    struct history_entry *entry = find(page, key);
    if (entry != NULL) {
        return entry;
    }
    entry = &page->entries[page->count < PAGE_ENTITIES ? page->count++ : 0];
    for (size_t i = 0; entry->key != 0 && i < PAGE_ENTITIES; i++) {
        entry = page->entries[i].last_seen < entry->last_seen ? &page->entries[i] : entry;
    }
    *entry = (struct history_entry){.key = key};
    return entry;
}

void history_record(struct entity_history *history, const struct situation *situation,
                    enum label was, uint64_t now)
{
    entities found = entities_of(situation);
    bool anomaly = situation->label == LABEL_ANOMALY;
    for (size_t i = 0; i < found.count; i++) {
        struct history_entry *entry = reach(history, key_of(found.items[i]));
        entry->seen -= was != LABEL_NONE && entry->seen > 0;
        entry->anomalies -= was == LABEL_ANOMALY && entry->anomalies > 0;
        entry->seen += situation->label != LABEL_NONE;
        entry->anomalies += anomaly;
        entry->last_seen = now;
        /* A correction cannot tell which bit was its own, so it changes the newest that fits. */
        if (was == LABEL_ANOMALY) {
            entry->recent &= entry->recent - 1;
        }
        entry->recent = was == LABEL_NONE ? entry->recent << 1 | anomaly
                        : anomaly         ? entry->recent | (entry->recent + 1)
                                          : entry->recent;
        entry->recent &= (1U << RECENT_LABELS) - 1;
    }
    free(found.items);
}

void history_forget(struct entity_history *history, struct blp_term entity)
{
    uint64_t key = key_of(entity);
    if (history->pages != NULL && find(history->pages[key % PAGES], key) != NULL) {
        struct history_page *page = own_page(history, key % PAGES);
        struct history_entry *entry = find(page, key);
        *entry = page->entries[--page->count];
        page->entries[page->count] = (struct history_entry){0};
    }
}

uint64_t history_count(const struct entity_history *history)
{
    uint64_t count = 0;
    for (size_t i = 0; history->pages != NULL && i < PAGES; i++) {
        count += history->pages[i] != NULL ? history->pages[i]->count : 0;
    }
    return count;
}

struct entity_history history_share(const struct entity_history *history)
{
    if (history->pages == NULL) {
        return *history;
    }
    for (size_t i = 0; i < PAGES; i++) {
        if (history->pages[i] != NULL) {
            history->pages[i]->holders++;
        }
    }
    return (struct entity_history){mem_copy(history->pages, PAGES, sizeof(struct history_page *))};
}

void history_release(struct entity_history *history)
{
    for (size_t i = 0; history->pages != NULL && i < PAGES; i++) {
        release(history->pages[i]);
    }
    free(history->pages);
}

void history_archive(struct archive *archive, struct entity_history *history)
{
    bool any = archive_small(archive, history->pages != NULL, 1);
    for (size_t at = 0; any && at < PAGES; at++) {
        struct history_page *page = history->pages != NULL ? history->pages[at] : NULL;
        size_t count =
            archive_small(archive, page != NULL ? (unsigned)page->count : 0, PAGE_ENTITIES);
        if (archive_loading(archive) && count > 0) {
            page = own_page(history, at);
            page->count = count;
        }
        for (size_t i = 0; page != NULL && i < count; i++) {
            struct history_entry entry =
                page->entries[i]; /* a copy, since snapshots may be reading */
            archive_array(archive, &entry.key, 1, sizeof entry.key);
            archive_u64(archive, &entry.last_seen);
            archive_u32(archive, &entry.seen);
            archive_u32(archive, &entry.anomalies);
            archive_u32(archive, &entry.recent);
            if (archive_loading(archive)) {
                page->entries[i] = entry;
            }
        }
    }
}
