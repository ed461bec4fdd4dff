/* Holds an output's elements to its comparison rule. */
#ifndef HARNESS_COMPARE_H
#define HARNESS_COMPARE_H

#include "harness/base/symptom.h"
#include "harness/judge/margin.h"
#include "harness/ports/arena.h"

typedef struct {
    int64_t wrong;     /* How many elements break the rule. */
    int64_t saturated; /* Those of them that are the largest float8_e5m2 in place of inf. */
    int64_t near;      /* Those of them that are within the output's ulps. */
    int64_t first;     /* The row-major position of the first, */
    uint64_t got;      /* and its bits. */
    uint64_t digest;   /* Of all the wrong ones, and their positions. */
    double ulps;   /* Under RULE_SUM, the largest error, in units of the exact sum's last place. */
    margin margin; /* Under RULE_BOUND. */

    /* Optional: it is told of each wrong element. */
    void (*visit)(void *context, int64_t position, uint64_t got);
    void *context;
} comparison;

/* Under a rule that expects nothing, every element goes into the digest. So it does where the case
 * has only a digest, and `wrong` is then 1 if that differs. */
comparison compare_output(const output *o, const arena *memory);

/* Parts of that. The first is for an output that has its expected elements. */
void compare_elements(const output *o, const arena *memory, comparison *result);
void comparison_add_wrong(comparison *result, const output *o, int64_t position, uint64_t got);

bool elements_match(const element_type *type, comparison_rule rule, uint64_t expected,
                    uint64_t got);

/* positions.c */

/* What is wrong with the first wrong element, for the caller to free; or NULL. */
char *find_wrong_position(const test_call *c, const output *o, const arena *memory);

/* bounds.c */

void compare_to_bound(const output *o, int bound, const arena *memory, comparison *result);

/* The bits of the least value, or with `end` 1 of the greatest. */
uint64_t limit_at(const output *o, int bound, int end, int64_t position);

/* diagnose.c */

/* `bound` is that which the output breaks, if it has bounds. */
symptoms diagnose(const test_call *c, const output *o, int bound, const arena *memory);

/* result_digest.c */

/* As docs/formats.md defines it: one for all results that the rule accepts. */
uint64_t digest_of_output(const output *o, const char *buffer_start);

#endif
