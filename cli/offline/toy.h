/* The toy model of Jändel, Svenson and Wadströmer, section III A: fair binary fields x0 to xn, and
 * a label that equals x0 four times in five. The other n fields are redundant. */
#ifndef CLI_OFFLINE_TOY_H
#define CLI_OFFLINE_TOY_H

#include "base/random.h"
#include "situation/situation.h"

struct toy {
    struct random random;
    struct arena arena;
    struct datum data;
    bool has_x0;
};

/* Without x0, no field says anything about the label. */
void toy_init(struct toy *toy, size_t redundant, bool has_x0, uint64_t seed);
void toy_free(struct toy *toy);
/* Valid until the next call. */
struct situation toy_next(struct toy *toy);

#endif
