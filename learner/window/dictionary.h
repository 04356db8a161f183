/* Small codes for one field's categories. A category keeps its code only while a row of the window
 * or a cell of a table holds it, so memory is bounded however many values go by. Zero-initialise.
 */
#ifndef LEARNER_WINDOW_DICTIONARY_H
#define LEARNER_WINDOW_DICTIONARY_H

#include "base/archive.h"
#include "base/index.h"
#include "blp/term.h"

/* Codes, bins and the outcomes of splits all start with these two. */
enum {
    CODE_UNKNOWN,
    CODE_OTHER, /* known, but of the other type, too long, or not in the dictionary */
    CODE_FIRST,
};

/* Longer text is prose, not a category. */
enum { CATEGORY_MAX_BYTES = 255 };

struct dictionary_entry {
    char *text; /* NULL when vacant */
    uint32_t hash;
    uint32_t holders;
};

struct dictionary {
    VEC(struct dictionary_entry) entries; /* at code - CODE_FIRST */
    VEC(uint32_t) vacant;
    struct index index;
};

/* CODE_OTHER if the symbol has no code. */
uint32_t dictionary_find(const struct dictionary *dictionary, struct blp_term symbol);
/* Starts to fetch the text that dictionary_find will compare. */
void dictionary_prefetch(const struct dictionary *dictionary, struct blp_term symbol);
/* Finds or adds the symbol, and holds its code. */
uint32_t dictionary_acquire(struct dictionary *dictionary, struct blp_term symbol);
/* Both ignore codes below CODE_FIRST. */
void dictionary_hold(struct dictionary *dictionary, uint32_t code);
void dictionary_release(struct dictionary *dictionary, uint32_t code);

/* Whether the code may be held. */
bool dictionary_has(const struct dictionary *dictionary, uint32_t code);
/* Unknown for CODE_UNKNOWN. The text is the dictionary's. */
struct blp_term dictionary_symbol(const struct dictionary *dictionary, uint32_t code);

/* One more than the highest code. */
static inline size_t dictionary_span(const struct dictionary *dictionary)
{
    return CODE_FIRST + dictionary->entries.count;
}

/* Loads with no holders: rows and cells take hold again as they load. */
void dictionary_archive(struct archive *archive, struct dictionary *dictionary);
/* Drops the categories that nothing has taken hold of since. */
void dictionary_sweep(struct dictionary *dictionary);

void dictionary_free(struct dictionary *dictionary);

#endif
