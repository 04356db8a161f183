/* Watches for a category that is spelt two ways, and for columns that should not be learned from:
 * ids, and copies of the label. A column is dropped at the first row that clears it, so an ordinary
 * file costs next to nothing. */
#ifndef FORMATS_FILES_SUSPECTS_H
#define FORMATS_FILES_SUSPECTS_H

#include "base/index.h"
#include "formats/files/warnings.h"
#include "situation/situation.h"

struct seen_values {
    VEC(struct seen_value) all;
    struct index index;
};

/* Zero-initialise. */
struct suspects {
    VEC(struct suspect) open; /* the columns that no row has cleared yet */
    VEC(char *) met;          /* every column that has been a suspect, sorted */
    size_t rows;
    size_t labelled[2]; /* normal rows and anomalies */
    struct seen_values spellings;
    bool has_two_spellings;
    struct arena texts;
};

void suspects_observe(struct suspects *suspects, const struct situation *situation,
                      struct warnings *warnings);
/* Adds the warnings that take all the rows to tell. */
void suspects_report(const struct suspects *suspects, struct warnings *warnings);
void suspects_free(struct suspects *suspects);

#endif
