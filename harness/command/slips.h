/* Mistakes on a command line that would otherwise go unnoticed, or cost the user a file. */
#ifndef HARNESS_SLIPS_H
#define HARNESS_SLIPS_H

#include "harness/command/options.h"

void refuse_slips_in(const options *o);

#endif
