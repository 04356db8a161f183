#include "features/history.h"

#include <stdatomic.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "situation/view.h"

enum { PAGE_ENTITIES = 64, RECENT_LABELS = 8, MOST_TIMES_SEEN = 10 };

/* Situations' worth of doubt in an entity's rate, which pulls it towards zero. */
static const double RATE_DOUBT = 2;

const char *const PAST_PREDICATES[] = {"times_seen", "recent_anomalies", "anomaly_rate", NULL};

struct past_entry {
    uint64_t key;
    uint64_t last_seen;
    uint32_t seen, anomalies;
    uint32_t recent; /* one bit for each of its latest labels, the newest lowest */
};

struct past_page {
    atomic_size_t holders;
    size_t count;
    struct past_entry entries[PAGE_ENTITIES];
};

typedef VEC(struct blp_term) entities;

static void gather_objects(const struct datum *datum, bool is_root, entities *found)
{
    const struct datum *id =
        datum->kind == DATUM_OBJECT && !is_root ? datum_find(datum, "id") : NULL;
    if (id != NULL && id->kind == DATUM_VALUE) {
        VEC_PUSH(found, view_entity(id->value));
    }
    for (size_t i = 0; datum->kind != DATUM_VALUE && i < datum->count; i++) {
        if (datum->items[i].kind != DATUM_VALUE) {
            gather_objects(&datum->items[i], false, found);
        }
    }
}

static int compare_terms(const void *left, const void *right)
{
    return blp_term_compare(*(const struct blp_term *)left, *(const struct blp_term *)right);
}

static entities entities_of(const struct situation *situation)
{
    entities found = {0};
    gather_objects(&situation->data, true, &found);
    for (size_t i = 0; i < situation->fact_count; i++) {
        const struct blp_atom *atom = &situation->facts[i].atom;
        if (atom->arity == 2 && view_is_self(atom->args[0], view_self(situation)) &&
            atom->args[1].kind == BLP_SYMBOL) {
            VEC_PUSH(&found, atom->args[1]);
        }
    }
    VEC_SORT(&found, compare_terms);
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (kept == 0 || !blp_term_equal(found.items[kept - 1], found.items[i])) {
            found.items[kept++] = found.items[i];
        }
    }
    found.count = kept;
    return found;
}

static uint64_t key_of(struct blp_term entity)
{
    return entity.kind == BLP_SYMBOL ? hash_bytes(entity.text, strlen(entity.text))
                                     : hash_bytes(&entity.number, sizeof entity.number);
}

static struct past_entry *find(struct past_page *page, uint64_t key)
{
    for (size_t i = 0; page != NULL && i < page->count; i++) {
        if (page->entries[i].key == key) {
            return &page->entries[i];
        }
    }
    return NULL;
}

void past_stamp(const struct past *past, struct situation *situation, struct arena *arena)
{
    for (size_t i = 0; i < situation->fact_count; i++) {
        if (text_find(PAST_PREDICATES, situation->facts[i].atom.name.text) >= 0) {
            return;
        }
    }
    entities found = entities_of(situation);
    if (found.count == 0) {
        free(found.items);
        return;
    }
    const struct blp_term *names = ARENA_COPY_VEC(arena, &found);
    struct blp_fact *facts =
        arena_alloc(arena, situation->fact_count + 3 * found.count, sizeof *facts);
    for (size_t i = 0; i < situation->fact_count; i++) {
        facts[i] = situation->facts[i];
    }
    for (size_t i = 0; i < found.count; i++) {
        uint64_t key = key_of(names[i]);
        const struct past_entry *known =
            past->pages != NULL ? find(past->pages[key % PAST_PAGES], key) : NULL;
        struct past_entry entry = known != NULL ? *known : (struct past_entry){0};
        double values[] = {entry.seen < MOST_TIMES_SEEN ? entry.seen : MOST_TIMES_SEEN,
                           __builtin_popcount(entry.recent),
                           number_round(entry.anomalies / (entry.seen + RATE_DOUBT), 2)};
        for (size_t j = 0; j < (entry.seen > 0 ? COUNT_OF(values) : 2); j++) {
            facts[situation->fact_count++] = (struct blp_fact){
                {blp_symbol(PAST_PREDICATES[j]), &names[i], 1}, blp_number(values[j])};
        }
    }
    situation->facts = facts;
    situation_sort_facts(situation);
    free(found.items);
}

void past_unstamp(struct situation *situation)
{
    size_t kept = 0;
    for (size_t i = 0; i < situation->fact_count; i++) {
        if (text_find(PAST_PREDICATES, situation->facts[i].atom.name.text) < 0) {
            situation->facts[kept++] = situation->facts[i];
        }
    }
    situation->fact_count = kept;
}

static void release(struct past_page *page)
{
    if (page != NULL && --page->holders == 0) {
        free(page);
    }
}

static struct past_page *own_page(struct past *past, size_t at)
{
    if (past->pages == NULL) {
        past->pages = mem_alloc(PAST_PAGES, sizeof(struct past_page *));
    }
    struct past_page *shared = past->pages[at];
    if (shared == NULL || shared->holders > 1) {
        struct past_page *page = past->pages[at] = mem_alloc(1, sizeof *page);
        page->holders = 1;
        if (shared != NULL) {
            page->count = shared->count;
            memcpy(page->entries, shared->entries, sizeof page->entries);
        }
        release(shared);
    }
    return past->pages[at];
}

static struct past_entry *reach(struct past *past, uint64_t key)
{
    struct past_page *page = own_page(past, key % PAST_PAGES);
    struct past_entry *entry = find(page, key);
    if (entry != NULL) {
        return entry;
    }
    entry = &page->entries[page->count < PAGE_ENTITIES ? page->count++ : 0];
    for (size_t i = 0; entry->key != 0 && i < PAGE_ENTITIES; i++) {
        entry = page->entries[i].last_seen < entry->last_seen ? &page->entries[i] : entry;
    }
    *entry = (struct past_entry){.key = key};
    return entry;
}

void past_record(struct past *past, const struct situation *situation, enum label was, uint64_t now)
{
    entities found = entities_of(situation);
    bool anomaly = situation->label == LABEL_ANOMALY;
    for (size_t i = 0; i < found.count; i++) {
        struct past_entry *entry = reach(past, key_of(found.items[i]));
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

void past_forget(struct past *past, struct blp_term entity)
{
    uint64_t key = key_of(entity);
    if (past->pages != NULL && find(past->pages[key % PAST_PAGES], key) != NULL) {
        struct past_page *page = own_page(past, key % PAST_PAGES);
        struct past_entry *entry = find(page, key);
        *entry = page->entries[--page->count];
        page->entries[page->count] = (struct past_entry){0};
    }
}

uint64_t past_count(const struct past *past)
{
    uint64_t count = 0;
    for (size_t i = 0; past->pages != NULL && i < PAST_PAGES; i++) {
        count += past->pages[i] != NULL ? past->pages[i]->count : 0;
    }
    return count;
}

struct past past_copy(const struct past *past)
{
    if (past->pages == NULL) {
        return *past;
    }
    for (size_t i = 0; i < PAST_PAGES; i++) {
        if (past->pages[i] != NULL) {
            past->pages[i]->holders++;
        }
    }
    return (struct past){mem_copy(past->pages, PAST_PAGES, sizeof(struct past_page *))};
}

void past_free(struct past *past)
{
    for (size_t i = 0; past->pages != NULL && i < PAST_PAGES; i++) {
        release(past->pages[i]);
    }
    free(past->pages);
}

void past_archive(struct archive *archive, struct past *past)
{
    bool any = archive_small(archive, past->pages != NULL, 1);
    for (size_t at = 0; any && at < PAST_PAGES; at++) {
        struct past_page *page = past->pages != NULL ? past->pages[at] : NULL;
        size_t count =
            archive_small(archive, page != NULL ? (unsigned)page->count : 0, PAGE_ENTITIES);
        if (archive_loading(archive) && count > 0) {
            page = own_page(past, at);
            page->count = count;
        }
        for (size_t i = 0; page != NULL && i < count; i++) {
            struct past_entry entry = page->entries[i]; /* a copy, since snapshots may be reading */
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
