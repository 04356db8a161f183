#include "base/index.h"

#include <assert.h>

#include "base/memory.h"

static void place(struct index *index, struct index_slot entry)
{
    uint32_t slot = entry.hash & index->mask;
    while (index->slots[slot].position_plus_one != 0) {
        slot = (slot + 1) & index->mask;
    }
    __atomic_store_n(&index->slots[slot].hash, entry.hash, __ATOMIC_RELAXED);
    __atomic_store_n(&index->slots[slot].position_plus_one, entry.position_plus_one,
                     __ATOMIC_RELAXED);
}

struct index index_doubled(const struct index *index)
{
    struct index copy = {NULL, index->slots == NULL ? 15 : 2 * index->mask + 1, index->count};
    copy.slots = mem_alloc_table((size_t)copy.mask + 1, sizeof *copy.slots);
    for (size_t i = 0; index->slots != NULL && i <= index->mask; i++) {
        if (index->slots[i].position_plus_one != 0) {
            place(&copy, index->slots[i]);
        }
    }
    return copy;
}

void index_add(struct index *index, uint32_t hash, size_t position)
{
    assert(position < UINT32_MAX);
    if (index_is_full(index)) {
        struct index doubled = index_doubled(index);
        free(index->slots);
        *index = doubled;
    }
    place(index, (struct index_slot){hash, (uint32_t)position + 1});
    index->count++;
}

void index_remove(struct index *index, uint32_t hash, size_t position)
{
    struct index_slot *slots = index->slots;
    uint32_t mask = index->mask;
    uint32_t hole = hash & mask;
    while (slots[hole].position_plus_one != position + 1 || slots[hole].hash != hash) {
        assert(slots[hole].position_plus_one != 0);
        hole = (hole + 1) & mask;
    }
    /* Pull back each later entry whose probe sequence crosses the hole, so none is cut off. */
    for (uint32_t at = (hole + 1) & mask; slots[at].position_plus_one != 0; at = (at + 1) & mask) {
        if (((at - slots[at].hash) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole] = (struct index_slot){0};
    index->count--;
}

void index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}
