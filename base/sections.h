/* Saved state as tagged sections, so that one part's layout can change without stranding the rest.
 *
 * Each is its tag as text, its version as a whole number, 8 bytes of length, 8 of checksum, and
 * then its content. Their order does not matter. */
#ifndef BASE_SECTIONS_H
#define BASE_SECTIONS_H

#include "base/archive.h"
#include "base/error.h"

struct section {
    const char *tag;
    /* Raise it whenever the layout changes. A durable section's function must go on loading every
     * earlier version, which it finds in the archive. Any other is loaded only at this version, and
     * is otherwise left for its owner to rebuild. */
    unsigned version;
    bool durable;
    void (*archive)(struct archive *archive, void *owner);
};

void sections_save(const struct section *table, size_t count, void *owner, struct buffer *out);

/* Loads the table's sections in its order, and passes over any others. */
bool sections_load(const struct section *table, size_t count, void *owner, const void *bytes,
                   size_t length, struct error *error);

/* To write one by hand: append its content between these. The first gives the second's argument. */
size_t section_begin(struct buffer *out, const char *tag, unsigned version);
void section_end(struct buffer *out, size_t start);

#endif
