/* The scores of the latest observations, among which a new one is ranked. */
#ifndef NOVELTY_RANKS_H
#define NOVELTY_RANKS_H

#include "base/archive.h"

enum { RANKED = 4096, RANK_BLOCK = 64, RANK_BINS = RANK_BLOCK * RANK_BLOCK };

/* Zero-initialise. */
struct ranks {
    uint64_t added;
    uint16_t ring[RANKED]; /* of bins */
    uint16_t bins[RANK_BINS], blocks[RANK_BLOCK];
};

uint16_t ranks_bin(double score);
/* The share that is in a lower bin, or NaN while there are too few. */
double ranks_below(const struct ranks *ranks, uint16_t bin);
void ranks_add(struct ranks *ranks, uint16_t bin);
void ranks_archive(struct archive *archive, struct ranks *ranks);

#endif
