/* The generator, golden/generator.py, which makes the calls that no case file holds.
 *
 * A packet, either way, is a line of JSON and then four pools of bit patterns, whose sizes in
 * bytes are its member "pools". A call in it is as in a case file, but an output with a
 * "pending_rule" has yet to get its elements. Each method of the class Server is a request. An
 * "error" in the answer is fatal. The generator ends when the command does. */
#ifndef HARNESS_GENERATOR_H
#define HARNESS_GENERATOR_H

#include "harness/cases/call.h"
#include "harness/cases/declaration.h"

typedef struct generator generator;

typedef struct {
    json_t *json;
    pools patterns;
} packet;

/* A file of a user's own operations. */
typedef struct {
    const char *path;   /* NULL stands for the built-in operations. */
    const char *python; /* One that can run it, or NULL for the generator's usual one. */
} operations_file;

/* NULL if there is no Python with NumPy. */
generator *generator_try_start(void);

/* The same, but that is fatal, as is a mistake in the file. `purpose` is what needs it. */
generator *generator_start(const char *purpose, operations_file file);

/* For work that a run can do without. It may be NULL, and a packet without JSON takes the place of
 * a fatal error. */
generator *generator_start_optional(operations_file file);

/* A new list of those that its file declares. */
declaration *generator_declarations(const generator *g);
void generator_stop(generator *g);

/* Each takes its JSON, and returns the generator's next packet. `patterns` may be NULL. */
packet generator_ask(generator *g, const char *request, json_t *arguments, const pools *patterns);
packet generator_answer(generator *g, json_t *answer);

void packet_release(packet *m);

/* Parses a call of the packet. It is valid until the packet changes. */
void packet_get_call(const packet *m, const char *function, const json_t *json, test_call *c);

#endif
