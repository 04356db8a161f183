#include "base/hash.h"

#include <endian.h>
#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const unsigned char *next = bytes;
    uint64_t hash = (length + 1) * 0x9e3779b97f4a7c15U;
    uint64_t word = 0;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash ^ le64toh(word));
    }
    word = 0;
    for (size_t i = 0; i < length; i++) {
        word |= (uint64_t)next[i] << (8 * i);
    }
    return hash_mix(hash ^ word);
}
