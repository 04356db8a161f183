#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

/* AddressSanitizer is told of each allocation in a block, and a gap is left after it. */
#ifdef BLPD_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { FIRST_BLOCK_BYTES = 4096, LARGEST_BLOCK_BYTES = 256 * 1024 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) unsigned char bytes[];
};

static void *take(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        abort();
    }
    bytes = (bytes + GAP_BYTES + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    struct arena_block *block = arena->newest;
    if (block == NULL || block->size - arena->used < bytes) {
        size_t room = block == NULL ? FIRST_BLOCK_BYTES : 2 * block->size;
        room = room > LARGEST_BLOCK_BYTES ? LARGEST_BLOCK_BYTES : room;
        room = room < bytes ? bytes : room;
        block = mem_alloc_unzeroed(sizeof *block + room);
        block->older = arena->newest;
        block->size = room;
        ASAN_POISON_MEMORY_REGION(block->bytes, room);
        arena->newest = block;
        arena->used = 0;
    }
    unsigned char *memory = block->bytes + arena->used;
    arena->used += bytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, count * size);
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    void *memory = take(arena, count, size);
    return memset(memory, 0, count * size);
}

void *arena_copy(struct arena *arena, const void *source, size_t count, size_t size)
{
    void *copy = take(arena, count, size);
    return count > 0 ? memcpy(copy, source, count * size) : copy;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (length > 0) {
        memcpy(copy, text, length);
    }
    copy[length] = '\0';
    return copy;
}

static void free_blocks(struct arena_block *block)
{
    while (block != NULL) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena)
{
    if (arena->newest != NULL) {
        free_blocks(arena->newest->older);
        arena->newest->older = NULL;
        ASAN_POISON_MEMORY_REGION(arena->newest->bytes, arena->used);
    }
    arena->used = 0;
}

void arena_free(struct arena *arena)
{
    free_blocks(arena->newest);
    *arena = (struct arena){0};
}
