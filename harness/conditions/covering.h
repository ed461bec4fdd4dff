/* Picks rows until every feasible pair and triple of conditions is in one. */
#ifndef HARNESS_COVERING_H
#define HARNESS_COVERING_H

#include "harness/conditions/recipe.h"

/* Prints a line for each row, as recipe_print() does. The pairs come first, and are the quick ones.
 */
void print_covering_array(FILE *stream, const vocabulary *v, oc_form form);

#endif
