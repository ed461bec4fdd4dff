/* What a port says of itself when it opens: the options that it read, and its OPERATIONS. */
#ifndef HARNESS_CLAIMS_H
#define HARNESS_CLAIMS_H

#include "harness/command/options.h"

bool port_reads_option(const port *p, const char *key);

/* It is fatal if none of the ports reads one of the options, or OPERATIONS has an unknown name. */
void refuse_wrong_claims(port *const ports[], int count, const options *o,
                         const declaration *declarations);

/* The name under which OPERATIONS lists that function, or NULL. */
const char *listed_operation(const port *p, const declaration *declarations, const char *function);

/* An array of the functions that the port defines and its OPERATIONS leave out. */
json_t *unlisted_functions(port *p, const declaration *declarations);
void print_unlisted(FILE *stream, const char *name, const json_t *functions);

#endif
