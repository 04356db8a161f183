/* Watches the first rows for a category that is spelt two ways, such as Oslo and OSLO. They stay
 * two, because the daemon's other clients may mean them so. */
#ifndef FORMATS_FILES_SPELLINGS_H
#define FORMATS_FILES_SPELLINGS_H

#include "base/arena.h"
#include "base/index.h"
#include "formats/files/warnings.h"
#include "situation/situation.h"

/* Zero-initialise. */
struct spellings {
    VEC(struct spelling) met;
    struct index index;
    struct arena texts;
    size_t rows;
    bool warned;
};

/* Warns at most once. */
void spellings_observe(struct spellings *spellings, const struct situation *situation,
                       struct warnings *warnings);
void spellings_free(struct spellings *spellings);

#endif
