/* Which novel observations are picked for inspection. */
#ifndef NOVELTY_PICK_H
#define NOVELTY_PICK_H

#include "novelty/novelty.h"
#include "situation/situation.h"

enum { TALLIED_KINDS = 256 };

/* How each kind of novelty has turned out. Zero-initialise. */
struct kind_tallies {
    struct kind_tally {
        uint32_t kind;
        uint16_t labels, anomalies; /* both fade */
    } items[TALLIED_KINDS];         /* the one that was labelled last comes first */
};

/* Takes in a label, in place of `was`. */
void kinds_record(struct kind_tallies *tallies, uint32_t kind, enum label label, enum label was);

/* Nothing below this novelty is ever picked. */
double pick_least_novelty(double share);

struct pick_offer {
    const struct novelty *novelty;
    const struct kind_tallies *tallies;
    double share;    /* of observations, that is to be picked */
    double nearness; /* its odds of being an anomaly over the threshold's, from 0 to 1 */
    bool is_flagged; /* already, so that it needs no pick */
};

/* `credit` starts at 0, and is the picks that are owed. Each observation adds the share to it and
 * each pick takes 1. The bar falls as it rises, so the share holds whatever the traffic and the
 * tallies. */
bool pick_novel(double *credit, struct pick_offer offer);

#endif
