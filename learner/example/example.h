/* What the learner learns from. */
#ifndef LEARNER_EXAMPLE_EXAMPLE_H
#define LEARNER_EXAMPLE_EXAMPLE_H

#include "features/observation.h"
#include "learner/example/selection.h"

struct example {
    struct observation observation; /* its situation has the label */
    struct selection selection;
    uint64_t seq; /* names it for corrections, and rises from one example to the next */
};

#endif
