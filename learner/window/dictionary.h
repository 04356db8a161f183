/* Small codes for one field's categories. A category keeps its code only while a row of the window
 *  holds it, so memory is bounded however many values go by. Zero-initialise.
 */
#ifndef LEARNER_WINDOW_DICTIONARY_H
#define LEARNER_WINDOW_DICTIONARY_H

#include "base/archive.h"
#include "base/index.h"
#include "blp/term.h"

#define NO_CODE UINT32_MAX

/* Longer text is prose, not a category. */
enum { CATEGORY_MAX_BYTES = 255 };

struct dictionary_entry {
    char *text; /* NULL when vacant */
    uint32_t hash;
    uint32_t holders;
};

struct dictionary {
    VEC(struct dictionary_entry) entries; /* by code */
    VEC(uint32_t) vacant;
    struct index index;
};

/* NO_CODE if the symbol has no code. */
uint32_t dictionary_find(const struct dictionary *dictionary, struct blp_term symbol);
/* Finds or adds the symbol, and holds its code. NO_CODE if it is too long. */
uint32_t dictionary_acquire(struct dictionary *dictionary, struct blp_term symbol);
/* False if no category has the code. */
bool dictionary_hold(struct dictionary *dictionary, uint32_t code);
void dictionary_release(struct dictionary *dictionary, uint32_t code);

/*  The text is the dictionary's. */
struct blp_term dictionary_symbol(const struct dictionary *dictionary, uint32_t code);

/* Loads with no holders: rows take hold again as they load. */
void dictionary_archive(struct archive *archive, struct dictionary *dictionary);
/* Drops the categories that nothing has taken hold of since. */
void dictionary_sweep(struct dictionary *dictionary);

void dictionary_free(struct dictionary *dictionary);

#endif
