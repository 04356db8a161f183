#include "novelty/ranks.h"

#include <math.h>

enum { FEWEST_RANKED = 100 };

/* Half of the bins are for scores within so many nats of the usual. */
static const double MIDDLE_NATS = 12;

uint16_t ranks_bin(double score)
{
    double place = RANK_BINS / 2.0 * (1 + score / (MIDDLE_NATS + fabs(score)));
    return place >= 0 && place < RANK_BINS ? (uint16_t)place : RANK_BINS - 1;
}

/* The first scores came of few values and are wild, so at most the later half counts. */
static size_t count_of(const struct ranks *ranks)
{
    uint64_t half = ranks->added / 2;
    return (size_t)(ranks->added < FEWEST_RANKED ? ranks->added
                    : half < FEWEST_RANKED       ? FEWEST_RANKED
                    : half < RANKED              ? half
                                                 : RANKED);
}

double ranks_below(const struct ranks *ranks, uint16_t bin)
{
    size_t block = bin / RANK_BLOCK;
    uint16_t below = 0;
    for (size_t i = 0; i < block; i++) {
        below = (uint16_t)(below + ranks->blocks[i]);
    }
    for (size_t i = block * RANK_BLOCK; i < bin; i++) {
        below = (uint16_t)(below + ranks->bins[i]);
    }
    return ranks->added >= FEWEST_RANKED ? below / (double)count_of(ranks) : NAN;
}

static void tally(struct ranks *ranks, uint16_t bin, int change)
{
    ranks->bins[bin] = (uint16_t)(ranks->bins[bin] + change);
    ranks->blocks[bin / RANK_BLOCK] = (uint16_t)(ranks->blocks[bin / RANK_BLOCK] + change);
}

void ranks_add(struct ranks *ranks, uint16_t bin)
{
    size_t before = count_of(ranks);
    uint64_t place = ranks->added++;
    if (count_of(ranks) == before) {
        tally(ranks, ranks->ring[(place - before) % RANKED], -1);
    }
    ranks->ring[place % RANKED] = bin;
    tally(ranks, bin, 1);
}

void ranks_archive(struct archive *archive, struct ranks *ranks)
{
    archive_u64(archive, &ranks->added);
    for (uint64_t place = ranks->added - count_of(ranks); place < ranks->added; place++) {
        uint16_t bin = (uint16_t)archive_small(archive, ranks->ring[place % RANKED], RANK_BINS - 1);
        if (archive_loading(archive)) {
            ranks->ring[place % RANKED] = bin;
            tally(ranks, bin, 1);
        }
    }
}
