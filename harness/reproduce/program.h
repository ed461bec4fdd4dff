/* A reproduction while it is being written. */
#ifndef HARNESS_PROGRAM_H
#define HARNESS_PROGRAM_H

#include "harness/cases/call.h"
#include "harness/reproduce/spellings.h"

/* What the program holds the failing call to. */
typedef enum {
    CHECK_NOTHING, /* It must come back. */
    CHECK_REFUSAL,
    CHECK_DESCRIPTIONS,
    CHECK_ELEMENTS,
    CHECK_ALIASES,
    CHECK_EARLIER_RESULTS,
    CHECK_ARGUMENT, /* One input, as the framework reads it back. */
    CHECK_MEMORY,
} check_kind;

enum {
    LONGEST_WHOLE_RESULT = 64 /* Of a longer one, only the first wrong element is checked. */
};

typedef struct {
    FILE *stream;
    const spellings *words;
    const json_t *entry; /* How the case failed. NULL if that is not known. */
    check_kind check;
    bool is_gradient;
    bool lays_out_memory; /* Its buffers lie between canaries, as they did in the check. */
} program;

/* Prints `before`, the template with that $tensor, and `after`. */
void print_spelled(const program *p, const char *before, const char *name, const char *tensor,
                   const char *after);

/* Makes a variable for each argument. */
void print_inputs(const program *p, const test_call *c);

/* Where a buffer starts in `memory`. One past the last gives that array's size. */
int64_t place_of_buffer(const test_call *c, int number);

/* Whether an argument lies in the buffer. */
bool is_input_buffer(const test_call *c, int number);

/* The input that the entry says was changed, or NULL. */
const argument *changed_argument(const json_t *entry, const test_call *c);

/* Whether the program checks this output's elements, and whether it can check them all. */
bool checks_elements_of(const json_t *entry, const output *o);
bool can_check_whole(const output *o);

/* A call that comes before the one that fails. */
void print_earlier_call(const program *p, const test_call *c);
void print_checked_call(const program *p, test_call *c);

#endif
