#include "base/memory.h"

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Up to this size glibc's malloc has a cache for each thread, which its calloc passes by. */
enum { MOST_CACHED_BYTES = 1024 };

static void *or_abort(void *memory)
{
    if (memory == NULL) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *mem_alloc(size_t count, size_t size)
{
    size_t bytes = 0;
    bool fits = !__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX;
    if (!fits || bytes > MOST_CACHED_BYTES) {
        return or_abort(fits ? calloc(bytes, 1) : NULL);
    }
    void *memory = mem_alloc_unzeroed(bytes);
    explicit_bzero(memory, bytes); /* gcc would turn memset and malloc back into calloc */
    return memory;
}

void *mem_alloc_unzeroed(size_t bytes)
{
    return or_abort(malloc(bytes > 0 ? bytes : 1));
}

void *mem_alloc_table(size_t count, size_t size)
{
    const size_t huge_page = (size_t)2 << 20;
    char *table = mem_alloc(count, size);
    size_t bytes = count * size;
    if (bytes >= 2 * huge_page) {
        size_t skipped = -(uintptr_t)table % huge_page;
        madvise(table + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
    }
    return table;
}

void *mem_copy(const void *source, size_t count, size_t size)
{
    void *copy = mem_alloc(count, size);
    if (count > 0) {
        memcpy(copy, source, count * size);
    }
    return copy;
}

char *mem_text(const char *text)
{
    return or_abort(strdup(text));
}

void *mem_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t grown = *capacity < 4 ? 8 : *capacity * 2;
    *capacity = grown < needed ? needed : grown;
    return or_abort(reallocarray(items, *capacity, size));
}

void mem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1) {
        qsort(items, count, size, compare);
    }
}

void mem_remove(void *items, size_t *count, size_t at, size_t size)
{
    assert(at < *count);
    char *slot = (char *)items + at * size;
    *count -= 1;
    memmove(slot, slot + size, (*count - at) * size);
}
