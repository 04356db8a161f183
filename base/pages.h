/* A growing array whose copies share their pages until one changes. Sharing takes constant time,
 * and a change copies only the pages on the way to its item.
 *
 * Zero-initialise, and pass the same item size to every call. Each copy belongs to one thread at a
 * time, and any number may read a copy that nobody is changing. */
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stdatomic.h>
#include <stddef.h>

enum { PAGE_BITS = 6, PAGE_ITEMS = 1 << PAGE_BITS };

struct page {
    atomic_size_t holders;
    struct page *below[]; /* or, at the lowest level, the items */
};

struct pages {
    struct page *root;
    size_t count;
    unsigned shift; /* of a position, to find its place in the root */
};

static inline const void *pages_at(const struct pages *pages, size_t at, size_t size)
{
    const struct page *page = pages->root;
    for (unsigned shift = pages->shift; shift > 0; shift -= PAGE_BITS) {
        page = page->below[(at >> shift) % PAGE_ITEMS];
    }
    return (const char *)page->below + at % PAGE_ITEMS * size;
}

/* The item, to be written before the array is next shared. At `count` it adds an unset one. */
void *pages_edit(struct pages *pages, size_t at, size_t size);

struct pages pages_share(const struct pages *pages);
void pages_release(struct pages *pages);

#endif
