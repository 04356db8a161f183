/* A 64-bit hash. Digests in the database depend on it, so its values must never change. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The finaliser of SplitMix64: a bijection in which every input bit moves every output bit. */
static inline uint64_t hash_mix(uint64_t word)
{
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27) * 0x94d049bb133111ebU;
    return word ^ word >> 31;
}

uint64_t hash_bytes(const void *bytes, size_t length);

/* Fibonacci hashing. The factor is odd, so this too is a bijection. */
static inline uint32_t hash_small(uint32_t word)
{
    return word * 2654435769U;
}

#endif
