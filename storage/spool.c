/* The file has two halves. Records are appended to one, and it starts afresh in the other when all
 * there has been released, so a writer that keeps up leaves only a few pages in use. Records are
 * found by their seals, not their places, so a torn one or a lost page hides no other. */
#include "storage/spool.h"

#include <pthread.h>

#include "base/hash.h"
#include "storage/catalog.h"
#include "storage/mapping.h"
#include "storage/sql.h"

enum { MOST_BYTES = 32 << 20, TURN_BYTES = 64 << 10, WORD = sizeof(uint64_t) };

struct header {
    uint64_t serial;
    uint32_t length, kind;
    uint32_t seal, checksum; /* of the header, and of the record */
};

struct half {
    size_t used, soiled; /* bytes: since it started afresh, and since it was wiped */
    uint64_t last;       /* serial */
};

struct spool {
    pthread_mutex_t mutex; /* held long only for a wipe or after a failure */
    struct mapping file;
    uint64_t secret; /* the database's, so that no other's records, nor a client's bytes, pass */
    uint64_t last, released;
    struct half halves[2];
    size_t current;
};

static size_t room_for(size_t length)
{
    return sizeof(struct header) + (length + WORD - 1) / WORD * WORD;
}

static uint32_t seal_of(const struct spool *spool, struct header header)
{
    return (uint32_t)hash_mix(hash_mix(spool->secret ^ header.serial) ^ header.checksum ^
                              hash_mix((uint64_t)header.length << 32 | header.kind));
}

static bool is_pending(const struct spool *spool, size_t at, struct header *header)
{
    size_t left = spool->file.size - at;
    if (left < sizeof *header) {
        return false;
    }
    memcpy(header, spool->file.bytes + at, sizeof *header);
    return header->serial > spool->released && header->seal == seal_of(spool, *header) &&
           room_for(header->length) <= left &&
           header->checksum ==
               (uint32_t)hash_bytes(spool->file.bytes + at + sizeof *header, header->length);
}

struct found {
    struct header header;
    size_t at;
};

typedef VEC(struct found) found_records;

/* Lists the pending records from `at` to `end`, zeroes the rest, and returns where it stopped. */
static size_t sift(struct spool *spool, size_t at, size_t end, found_records *found)
{
    static const char ZEROS[WORD];
    for (struct header header; at < end;) {
        bool is_clean = memcmp(spool->file.bytes + at, ZEROS, WORD) == 0;
        if (!is_clean && is_pending(spool, at, &header)) {
            VEC_PUSH(found, (struct found){header, at});
            at += room_for(header.length);
            continue;
        }
        if (!is_clean) {
            memset(spool->file.bytes + at, 0, WORD);
        }
        at += WORD;
    }
    return at;
}

static int compare_serials(const void *left, const void *right)
{
    uint64_t first = ((const struct found *)left)->header.serial;
    uint64_t second = ((const struct found *)right)->header.serial;
    return (first > second) - (first < second);
}

static void recover(struct spool *spool, spool_reader *read, void *context)
{
    found_records found = {0};
    sift(spool, 0, spool->file.size, &found);
    VEC_SORT(&found, compare_serials);
    for (size_t i = 0; i < found.count; i++) {
        struct header header = found.items[i].header;
        struct archive record =
            archive_loader(spool->file.bytes + found.items[i].at + sizeof header, header.length);
        read(context, header.serial, header.kind, &record);
        spool->last = header.serial;
        /* They may be anywhere, so there is no room until they are released. */
        spool->halves[0] = spool->halves[1] =
            (struct half){spool->file.size / 2, spool->file.size / 2, header.serial};
    }
    free(found.items);
    mapping_rest(&spool->file);
}

struct spool *spool_open(struct store *store, spool_reader *read, void *context,
                         struct error *error)
{
    struct spool *spool = mem_alloc(1, sizeof *spool);
    struct buffer path = {0};
    buffer_printf(&path, "%s-spool", sqlite3_db_filename(store->db, "main"));
    bool good =
        catalog_secret(store, &spool->secret, error) &&
        sql_whole(store, "SELECT spooled FROM housekeeping", NULL, &spool->released, error) &&
        mapping_open(&spool->file, path.data, MOST_BYTES, error);
    buffer_free(&path);
    if (!good) {
        free(spool);
        return NULL;
    }
    pthread_mutex_init(&spool->mutex, NULL);
    spool->last = spool->released;
    if (!spool->file.is_new) {
        recover(spool, read, context);
    }
    return spool;
}

void spool_close(struct spool *spool)
{
    if (spool != NULL) {
        mapping_close(&spool->file, spool->last <= spool->released);
        pthread_mutex_destroy(&spool->mutex);
        free(spool);
    }
}

/* NULL if there is none. */
static char *take_room(struct spool *spool, size_t room)
{
    size_t size = spool->file.size / 2;
    struct half *half = &spool->halves[spool->current];
    struct half *other = &spool->halves[!spool->current];
    if (half->last > spool->released && other->last <= spool->released &&
        (half->used >= TURN_BYTES || room > size - half->used)) {
        spool->current = !spool->current;
        half = other;
    }
    half->used = half->last > spool->released ? half->used : 0;
    if (room > size - half->used || !spool->file.is_sound) {
        return NULL;
    }
    half->last = ++spool->last;
    half->used += room;
    half->soiled = half->used > half->soiled ? half->used : half->soiled;
    return spool->file.bytes + spool->current * size + half->used - room;
}

uint64_t spool_append(struct spool *spool, enum spool_kind kind, const struct buffer *record)
{
    struct header header = {.length = (uint32_t)record->length,
                            .kind = kind,
                            .checksum = (uint32_t)hash_bytes(record->data, record->length)};
    size_t room = room_for(record->length);
    pthread_mutex_lock(&spool->mutex);
    char *place = take_room(spool, room);
    if (place != NULL) {
        header.serial = spool->last;
        header.seal = seal_of(spool, header);
        memset(place + room - WORD, 0, WORD); /* a wipe would leave old bytes in the padding */
        memcpy(mempcpy(place, &header, sizeof header), record->data, record->length);
    }
    uint64_t serial = spool->file.is_sound ? header.serial : 0;
    pthread_mutex_unlock(&spool->mutex);
    return serial;
}

bool spool_mark(struct store *store, uint64_t serial, struct error *error)
{
    return sql_run(store, "UPDATE housekeeping SET spooled = ?", VALUES(WHOLE(serial)), error);
}

void spool_release(struct spool *spool, uint64_t serial)
{
    pthread_mutex_lock(&spool->mutex);
    spool->released = serial;
    pthread_mutex_unlock(&spool->mutex);
}

bool spool_mend(struct spool *spool, struct error *error)
{
    if (spool->file.is_sound) {
        return true;
    }
    pthread_mutex_lock(&spool->mutex);
    bool good = mapping_mend(&spool->file, error);
    pthread_mutex_unlock(&spool->mutex);
    return good;
}

bool spool_wipe(struct spool *spool, struct error *error)
{
    if (!spool_mend(spool, error)) {
        return spool->file.size == 0;
    }
    found_records found = {0};
    pthread_mutex_lock(&spool->mutex);
    for (size_t i = 0, at = 0; i < COUNT_OF(spool->halves); i++) {
        struct half *half = &spool->halves[i];
        size_t start = i * (spool->file.size / 2);
        at = sift(spool, at > start ? at : start, start + half->soiled, &found);
        if (spool->file.is_sound) {
            half->soiled = half->last > spool->released ? half->used : 0;
        }
    }
    pthread_mutex_unlock(&spool->mutex);
    free(found.items);
    mapping_rest(&spool->file);
    return mapping_sync(&spool->file, error);
}
