/* How unusual one observation is. */
#ifndef NOVELTY_NOVELTY_H
#define NOVELTY_NOVELTY_H

#include <math.h>

#include "base/archive.h"

/* It borrows. All zero while too little is known. */
struct novelty {
    bool is_known;
    bool is_repeat;    /* it has been observed before. That is not stored */
    double share;      /* of recent traffic that is less unusual, to four places */
    uint32_t kind;     /* a hash of the way in which it is most unusual; 0 unless it is explained */
    uint64_t subjects; /* the bits of each field and role that adds to it; 0 likewise */
    const char *words; /* as in "speed is 41 (usually 9 to 14)"; NULL unless it is explained */
};

/* From here up, a summary says why, whether or not the item is picked. */
static const double REMARKABLE_NOVELTY = 0.99;

/* For a name's hash, as in a Bloom filter. */
static inline uint64_t novelty_subject_bits(uint32_t name)
{
    return UINT64_C(1) << (name >> 1 & 63) | UINT64_C(1) << (name >> 7 & 63);
}

static inline double novelty_share(const struct novelty *novelty)
{
    return novelty->is_known ? novelty->share : NAN;
}

/* Loaded words point into the archive's bytes. */
void novelty_archive(struct archive *archive, struct novelty *novelty);

#endif
