/* The subcommands. Each returns the exit status. */
#ifndef HARNESS_COMMANDS_H
#define HARNESS_COMMANDS_H

#include "harness/command/options.h"

int command_list(const options *o);
int command_show(const options *o);
int command_generate(const options *o);
int command_check(const options *typed);
int command_fuzz(const options *typed);
int command_bench(const options *o);

/* What every JSON result starts with: its version and kind, and when, where and how it was made. */
json_t *run_header(const char *kind, const options *o);

#endif
