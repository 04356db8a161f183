/* Upkeep of the tables between rounds, and the refinements that remove: a fork that no longer
 * earns its keep goes, and with its last fork go a literal and in the end the clause. */
#ifndef LEARNER_MODEL_PRUNE_H
#define LEARNER_MODEL_PRUNE_H

#include "learner/model/model.h"

/* `fading` multiplies old evidence. `rent` is the nats that each fork had to save this round. */
void prune_model(struct model *model, struct window *window, double fading, double rent);

#endif
