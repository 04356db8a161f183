/* Reads an observation into a value for every column of the window, and finds new columns. */
#ifndef LEARNER_INTAKE_H
#define LEARNER_INTAKE_H

#include "features/explore.h"
#include "features/reader.h"
#include "learner/guard/guard.h"
#include "learner/model/model.h"

/* Set what it borrows, and zero the rest. */
struct intake {
    const struct learner_settings *settings;
    const struct background *background;
    const struct model *model;
    struct window *window;
    probes *probes;

    modes modes;
    uint64_t abandoned; /* features that proved too costly */
};

enum intake_purpose {
    INTAKE_TO_SCORE, /* reads what the program uses, and changes nothing */
    INTAKE_TO_LEARN, /* also discovers features, reads them all, and feeds the guard */
    INTAKE_TO_FIT,   /* only reads them all */
};

/* The readings last as long as the reader. On failure some are unknown. */
bool intake_read(struct intake *intake, struct reader *reader, enum intake_purpose purpose,
                 struct error *error);

/* Adds a column for each candidate feature that the observation suggests. */
void intake_discover(struct intake *intake, struct reader *reader);

#endif
