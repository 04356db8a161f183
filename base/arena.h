/* Memory that is released all at once. Zero-initialise; one thread owns an arena. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

struct arena {
    struct arena_block *newest;
    size_t used; /* bytes of the newest block */
};

/* Zeroed and aligned for any type. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *source,
                                                  size_t count, size_t size);
/* Copies `length` bytes and adds a terminator. */
__attribute__((returns_nonnull)) char *arena_text(struct arena *arena, const char *text,
                                                  size_t length);

#define ARENA_COPY_VEC(arena, vec) \
    arena_copy((arena), (vec)->items, (vec)->count, sizeof *(vec)->items)

/* Forgets every allocation but keeps one block for reuse. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
