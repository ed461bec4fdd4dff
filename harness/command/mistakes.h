/* Mistakes on a command line that would otherwise go unnoticed, or cost the user a file. */
#ifndef HARNESS_MISTAKES_H
#define HARNESS_MISTAKES_H

#include "harness/command/options.h"

void refuse_mistakes_in(const options *o);

/* Removes an earlier run's results from where --json and --junit point. It comes before all else,
 * and passes over any mistake, so that a run which cannot start leaves none to be taken for its
 * own. argv[0] is the command's name. */
void remove_stale_results(int argc, char **argv);

#endif
