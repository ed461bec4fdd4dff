/* Tells one wrong result from another. Baselines store these digests, so they must never change. */
#ifndef HARNESS_DIGEST_H
#define HARNESS_DIGEST_H

#include "harness/base/random.h"

#include <stddef.h>

static inline void digest_add(uint64_t *digest, uint64_t value)
{
    uint64_t state = *digest ^ value;
    *digest = random_next(&state);
}

enum {
    MOST_DIGESTED_BYTES = 16 << 20
};

/* Of a result that has no place in the shared memory. It fits a JSON integer. */
static inline uint32_t digest_of_result(const void *bytes, size_t count)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++)
        digest_add(&digest, ((const unsigned char *)bytes)[i]);
    return (uint32_t)digest;
}

static inline void digest_add_text(uint64_t *digest, const char *text)
{
    do
        digest_add(digest, (unsigned char)*text);
    while (*text++);
}

#endif
