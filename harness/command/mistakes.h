/* Mistakes in a command line, which are refused before anything is touched. */
#ifndef HARNESS_MISTAKES_H
#define HARNESS_MISTAKES_H

#include "harness/command/options.h"

/* `has_ports` says that the operands name ports. */
void refuse_mistakes_in(const options *o, bool has_ports);

void refuse_unreadable_operations(const char *path);

#endif
