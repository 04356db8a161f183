/* Computes features for one observation. It borrows all that it is given, and must not move. */
#ifndef FEATURES_READER_H
#define FEATURES_READER_H

#include "blp/logic/prove.h"
#include "features/feature.h"
#include "features/observation.h"
#include "situation/view.h"

struct reader {
    const struct observation *observation;
    const struct knowledge *knowledge;
    const struct blp_program *program;
    struct blp_world facts; /* the first two layers are missing until there is a view */
    struct blp_atom head;   /* the target, with the situation's arguments */
    bool beyond_data;       /* some value was not a top-level field */
    struct arena scratch;   /* for the text of measures */
    struct view view;
};

/* `program`, which may be NULL, has the target and facts of its own. Close the reader even on
 * failure. */
bool reader_open(struct reader *reader, const struct observation *observation,
                 const struct world *world, const struct blp_program *program, struct error *error);
void reader_close(struct reader *reader);

/* The situation, its entities' history, the knowledge base and the program's facts. A simple
 * situation is turned into facts only when this is called. */
const struct blp_world *reader_facts(struct reader *reader);

/* Steps of grounding, which several features may share. */
struct allowance {
    uint64_t limit, spent;
};

/* Fails, with an unknown value, if the allowance runs out. Where lasting facts that the feature may
 * read have changed since the observation, the value is the one that was fixed then, or unknown. */
bool reader_value(struct reader *reader, const struct feature *feature, struct allowance *allowance,
                  struct blp_term *value, struct error *error);

/* Visits the solutions of an aggregate's body. False if that was stopped, if the allowance ran out,
 * or if the lasting facts that it may read are no longer as they were. */
bool reader_solutions(struct reader *reader, const struct feature *feature,
                      struct allowance *allowance, blp_solution_reader *read, void *context);

#endif
