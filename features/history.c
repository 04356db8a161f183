#include "features/history.h"

#include <stdatomic.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/unicode.h"
#include "situation/names.h"
#include "situation/view.h"

enum { PAGES = 4096, PAGE_ENTITIES = 64, RECENT_LABELS = 8, MOST_TIMES_SEEN = 10 };

/* Situations' worth of doubt in an entity's rate, which pulls it towards zero. */
static const double RATE_DOUBT = 2;

/* Each rank of entity may keep this many places in a page against the ranks above it. */
enum { RANKS = 4, RANK_PLACES = 12 };

enum { EVERY_ROLE = 0 };

struct history_entry {
    uint64_t key; /* of the id alone, so that its roles share a page */
    uint64_t last_seen;
    uint32_t role;
    uint32_t seen, anomalies;
    uint32_t recent;         /* one bit for each of its latest labels, the newest lowest */
    struct timeline *labels; /* with their times, or NULL */
};

struct history_page {
    atomic_size_t holders;
    size_t count;
    struct history_entry entries[PAGE_ENTITIES];
};

static uint64_t key_of(struct blp_term entity)
{
    entity = view_entity(entity);
    return entity.kind == BLP_SYMBOL ? hash_bytes(entity.text, strlen(entity.text))
                                     : hash_bytes(&entity.number, sizeof entity.number);
}

static uint32_t role_of(const struct entity *entity)
{
    return blp_symbol(entity->role).hash | 1;
}

/* The entry for the role, or else that for every role, or NULL. */
static struct history_entry *find(struct history_page *page, uint64_t key, uint32_t role)
{
    struct history_entry *found = NULL;
    for (size_t i = 0; page != NULL && i < page->count; i++) {
        struct history_entry *entry = &page->entries[i];
        if (entry->key == key && entry->role == role) {
            return entry;
        }
        found = entry->key == key && entry->role == EVERY_ROLE ? entry : found;
    }
    return found;
}

/* Format 1 hashed a name as it was sent: digits as text, and perhaps with its accents apart. */
static uint64_t former_key(const char *name)
{
    struct arena arena = {0};
    name = unicode_decompose(name, &arena);
    uint64_t key = hash_bytes(name, strlen(name));
    arena_free(&arena);
    return key;
}

/* A blank entry if nothing is known. */
static struct history_entry recall(const struct entity_history *history, struct blp_term id,
                                   uint32_t role)
{
    if (history->pages == NULL) {
        return (struct history_entry){0};
    }
    uint64_t key = key_of(id);
    const struct history_entry *known = find(history->pages[key % PAGES], key, role);
    uint64_t other = known == NULL && id.kind == BLP_SYMBOL ? former_key(id.text) : key;
    known = other != key ? find(history->pages[other % PAGES], other, EVERY_ROLE) : known;
    return known != NULL ? *known : (struct history_entry){0};
}

void history_prefetch(const struct entity_history *history, struct entities entities)
{
    for (size_t i = 0; history->pages != NULL && i < entities.count; i++) {
        __builtin_prefetch(history->pages[key_of(entities.items[i].id) % PAGES]);
    }
}

size_t history_state(const struct entity_history *history, const struct entity *entity,
                     struct arena *arena, struct blp_fact *facts)
{
    struct history_entry entry = recall(history, entity->id, role_of(entity));
    double values[HISTORY_FACTS] = {
        [TIMES_SEEN] = entry.seen < MOST_TIMES_SEEN ? entry.seen : MOST_TIMES_SEEN,
        [RECENT_ANOMALIES] = __builtin_popcount(entry.recent),
        [ANOMALY_RATE] = number_round(entry.anomalies / (entry.seen + RATE_DOUBT), 2)};
    size_t arity = entity->id.role != BLP_ANY_ROLE ? 2 : 1;
    struct blp_term *args = arena_alloc(arena, arity, sizeof *args);
    args[0] = entity->id;
    if (arity == 2) {
        args[1] = blp_symbol(entity->role);
    }
    size_t count = 0;
    for (size_t i = entry.seen > 0 ? HISTORY_FACTS : ANOMALY_RATE; i-- > 0;) {
        facts[count++] = (struct blp_fact){{blp_symbol(HISTORY_PREDICATES[i]), args, arity},
                                           blp_number(values[i])};
    }
    return count;
}

struct blp_term history_subject(const struct blp_atom *atom, struct entities entities)
{
    const struct entity *entity = atom->arity == 2 && atom->args[1].kind == BLP_SYMBOL
                                      ? entities_find(entities, atom->args[0], atom->args[1].text)
                                      : NULL;
    return entity != NULL ? entity->id : atom->arity == 1 ? atom->args[0] : (struct blp_term){0};
}

static void release(struct history_page *page)
{
    if (page != NULL && --page->holders == 0) {
        for (size_t i = 0; i < page->count; i++) {
            timeline_release(page->entries[i].labels);
        }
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
        for (size_t i = 0; i < page->count; i++) {
            timeline_hold(page->entries[i].labels);
        }
        release(shared);
    }
    return history->pages[at];
}

/* To have recurred counts for most, and then to have had an anomaly. */
static size_t rank_of(const struct history_entry *entry)
{
    return (entry->seen > 1 ? 2U : 0U) + (entry->anomalies > 0);
}

/* In a full page: the longest away, in the lowest rank that has more than its places. */
static struct history_entry *choose_leaver(struct history_page *page)
{
    _Static_assert(RANKS * RANK_PLACES < PAGE_ENTITIES, "some rank must have more");
    struct history_entry *oldest[RANKS] = {0};
    size_t counts[RANKS] = {0};
    for (struct history_entry *entry = page->entries; entry < page->entries + PAGE_ENTITIES;
         entry++) {
        size_t rank = rank_of(entry);
        if (counts[rank]++ == 0 || entry->last_seen < oldest[rank]->last_seen) {
            oldest[rank] = entry;
        }
    }
    size_t rank = 0;
    while (rank + 1 < RANKS && counts[rank] <= RANK_PLACES) {
        rank++;
    }
    return oldest[rank];
}

static struct history_entry *reach(struct entity_history *history, struct blp_term id,
                                   uint32_t role)
{
    uint64_t key = key_of(id);
    struct history_page *page = own_page(history, key % PAGES);
    struct history_entry *entry = find(page, key, role);
    if (entry == NULL || entry->role != role) {
        struct history_entry first = recall(history, id, role);
        first.key = key;
        first.role = role;
        first.labels = NULL;
        entry = page->count < PAGE_ENTITIES ? &page->entries[page->count++] : choose_leaver(page);
        timeline_release(entry->labels);
        *entry = first;
    }
    return entry;
}

static void count_label(struct history_entry *entry, enum label label, enum label was, uint64_t now)
{
    bool anomaly = label == LABEL_ANOMALY;
    entry->seen -= was != LABEL_NONE && entry->seen > 0;
    entry->anomalies -= was == LABEL_ANOMALY && entry->anomalies > 0;
    entry->seen += label != LABEL_NONE;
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

void history_record(struct entity_history *history, const struct situation *situation,
                    enum label was, uint64_t now, bool by_role)
{
    struct arena arena = {0};
    struct entities entities = entities_of(situation, &arena);
    for (size_t i = 0; i < entities.count; i++) {
        const struct entity *entity = &entities.items[i];
        if (by_role) {
            count_label(reach(history, entity->id, role_of(entity)), situation->label, was, now);
        } else if (i == 0 || !blp_term_equal(entity[-1].id, entity->id)) {
            uint64_t key = reach(history, entity->id, EVERY_ROLE)->key;
            struct history_page *page = history->pages[key % PAGES];
            for (size_t j = 0; j < page->count; j++) {
                if (page->entries[j].key == key) {
                    count_label(&page->entries[j], situation->label, was, now);
                }
            }
        }
    }
    arena_free(&arena);
}

const struct timeline *history_labels(const struct entity_history *history,
                                      const struct entity *entity)
{
    return recall(history, entity->id, role_of(entity)).labels;
}

struct timeline **history_reach_labels(struct entity_history *history, const struct entity *entity)
{
    return &reach(history, entity->id, role_of(entity))->labels;
}

void history_archive_labels(struct archive *archive, struct timeline **labels)
{
    timeline_archive(archive, labels);
    archive_require(archive, *labels == NULL || (*labels)->marks.count == 0 ||
                                 (*labels)->marks.numbers == 1);
}

static void forget_key(struct entity_history *history, uint64_t key)
{
    struct history_page *page = history->pages != NULL ? history->pages[key % PAGES] : NULL;
    for (size_t i = page != NULL ? page->count : 0; i-- > 0;) {
        if (page->entries[i].key == key) {
            page = own_page(history, key % PAGES);
            timeline_release(page->entries[i].labels);
            page->entries[i] = page->entries[--page->count];
            page->entries[page->count] = (struct history_entry){0};
        }
    }
}

void history_forget(struct entity_history *history, const char *name)
{
    forget_key(history, key_of(blp_symbol(name)));
    forget_key(history, former_key(name));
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

static struct history_page *page_at(const struct entity_history *history, size_t at)
{
    return history->pages != NULL ? history->pages[at] : NULL;
}

static void archive_page(struct archive *archive, struct entity_history *history, size_t at,
                         bool has_roles)
{
    struct history_page *page = page_at(history, at);
    size_t count = archive_small(archive, page != NULL ? (unsigned)page->count : 0, PAGE_ENTITIES);
    if (archive_loading(archive) && count > 0) {
        page = own_page(history, at);
        page->count = count;
    }
    for (size_t i = 0; page != NULL && i < count; i++) {
        struct history_entry entry = page->entries[i]; /* a copy, since snapshots may be reading */
        archive_array(archive, &entry.key, 1, sizeof entry.key);
        if (has_roles) {
            archive_array(archive, &entry.role, 1, sizeof entry.role);
            history_archive_labels(archive, &entry.labels);
        }
        archive_u64(archive, &entry.last_seen);
        archive_u32(archive, &entry.seen);
        archive_u32(archive, &entry.anomalies);
        archive_u32(archive, &entry.recent);
        if (archive_loading(archive)) {
            page->entries[i] = entry;
        }
    }
}

void history_archive(struct archive *archive, struct entity_history *history)
{
    bool any = archive_small(archive, history->pages != NULL, 1);
    for (size_t at = 0; any && at < PAGES; at++) {
        archive_page(archive, history, at, archive->version > 1);
    }
}

void history_archive_part(struct archive *archive, struct entity_history *history, size_t part)
{
    bool any = archive->remaining > 0;
    for (size_t at = part; history->pages != NULL && at < PAGES; at += HISTORY_PARTS) {
        if (archive_loading(archive)) {
            release(history->pages[at]);
            history->pages[at] = NULL;
        }
        any = any || history->pages[at] != NULL;
    }
    for (size_t at = part; any && at < PAGES; at += HISTORY_PARTS) {
        archive_page(archive, history, at, true);
    }
}

bool history_shares_part(const struct entity_history *left, const struct entity_history *right,
                         size_t part)
{
    bool same = true;
    for (size_t at = part; same && at < PAGES; at += HISTORY_PARTS) {
        same = page_at(left, at) == page_at(right, at);
    }
    return same;
}
