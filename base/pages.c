#include "base/pages.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"

static struct page *hold(struct page *page)
{
    if (page != NULL) {
        page->holders++;
    }
    return page;
}

static void release(struct page *page, unsigned shift)
{
    if (page != NULL && --page->holders == 0) {
        for (size_t i = 0; shift > 0 && i < PAGE_ITEMS; i++) {
            release(page->below[i], shift - PAGE_BITS);
        }
        free(page);
    }
}

/* A page to take the place of `shared`, which may be NULL. */
static struct page *replace(struct page *shared, unsigned shift, size_t size)
{
    size_t bytes = PAGE_ITEMS * (shift > 0 ? sizeof(struct page *) : size);
    struct page *page = mem_alloc_unzeroed(sizeof *page + bytes);
    atomic_init(&page->holders, 1);
    for (size_t i = 0; shift > 0 && i < PAGE_ITEMS; i++) {
        page->below[i] = shared != NULL ? hold(shared->below[i]) : NULL;
    }
    if (shift == 0 && shared != NULL) {
        memcpy(page->below, shared->below, bytes);
    }
    release(shared, shift);
    return page;
}

void *pages_edit(struct pages *pages, size_t at, size_t size)
{
    assert(at <= pages->count);
    pages->count += at == pages->count;
    if (at >> pages->shift == PAGE_ITEMS) {
        pages->shift += PAGE_BITS;
        struct page *root = replace(NULL, pages->shift, size);
        root->below[0] = pages->root;
        pages->root = root;
    }
    struct page **place = &pages->root;
    for (unsigned shift = pages->shift;; shift -= PAGE_BITS) {
        if (*place == NULL || (*place)->holders > 1) {
            *place = replace(*place, shift, size);
        }
        if (shift == 0) {
            return (char *)(*place)->below + at % PAGE_ITEMS * size;
        }
        place = &(*place)->below[(at >> shift) % PAGE_ITEMS];
    }
}

struct pages pages_share(const struct pages *pages)
{
    hold(pages->root);
    return *pages;
}

void pages_release(struct pages *pages)
{
    release(pages->root, pages->shift);
    *pages = (struct pages){0};
}
