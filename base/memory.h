/* Allocation and growable arrays.
 *
 * Running out of memory aborts: everything acknowledged is on disk and a restart rebuilds the rest,
 * which is safer than carrying on with a half-updated learner. Release with free(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed, and never NULL, even for no items. */
__attribute__((returns_nonnull)) void *mem_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *mem_alloc_unzeroed(size_t bytes);
/* As mem_alloc, for a table that is read at random. A large one may get huge pages. */
__attribute__((returns_nonnull)) void *mem_alloc_table(size_t count, size_t size);
__attribute__((returns_nonnull)) void *mem_copy(const void *source, size_t count, size_t size);
__attribute__((returns_nonnull)) char *mem_text(const char *text);
/* The slow path of mem_reserve. */
__attribute__((returns_nonnull)) void *mem_grow(void *items, size_t *capacity, size_t needed,
                                                size_t size);
/* qsort, allowing the NULL of an empty vector. */
void mem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Returns the items, moved if need be to where there is room for `needed`. */
static inline void *mem_reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    return items != NULL && needed <= *capacity ? items : mem_grow(items, capacity, needed, size);
}

/* A growable array. Zero-initialise it and free its `items`. Growth moves the items. */
#define VEC(type)        \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define VEC_ITEM_SIZE(vec) sizeof(__typeof__(*(vec)->items))

#define VEC_RESERVE(vec, needed) \
    ((vec)->items = mem_reserve((vec)->items, &(vec)->capacity, (needed), VEC_ITEM_SIZE(vec)))

#define VEC_RESIZE(vec, needed) (VEC_RESERVE(vec, needed), (vec)->count = (needed))

#define VEC_PUSH(vec, ...) \
    (VEC_RESERVE(vec, (vec)->count + 1), (vec)->items[(vec)->count] = (__VA_ARGS__), (vec)->count++)

/* Fills an empty vector. */
#define VEC_COPY(vec, source)                                                       \
    ((vec)->items = mem_copy((source)->items, (source)->count, VEC_ITEM_SIZE(vec)), \
     (vec)->capacity = (vec)->count = (source)->count)

#define VEC_SORT(vec, compare) mem_sort((vec)->items, (vec)->count, VEC_ITEM_SIZE(vec), compare)

/* Keeps the order of the rest. */
#define VEC_REMOVE(vec, at) mem_remove((vec)->items, &(vec)->count, (at), VEC_ITEM_SIZE(vec))

void mem_remove(void *items, size_t *count, size_t at, size_t size);

#endif
