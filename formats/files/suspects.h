/* Watches for columns that should not be learned from: ids, and copies of the label. A column is
 * dropped at the first row that clears it, so an ordinary file costs next to nothing. */
#ifndef FORMATS_FILES_SUSPECTS_H
#define FORMATS_FILES_SUSPECTS_H

#include "formats/files/warnings.h"
#include "situation/situation.h"

/* Zero-initialise. */
struct suspects {
    VEC(struct suspect) open;
    VEC(char *) met; /* every column that has been a suspect, sorted */
    size_t rows;
    size_t labelled[2]; /* normal rows and anomalies */
};

void suspects_observe(struct suspects *suspects, const struct situation *situation);
void suspects_report(const struct suspects *suspects, struct warnings *warnings);
void suspects_free(struct suspects *suspects);

#endif
