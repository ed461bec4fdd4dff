/* Runs a job whose rows are short, a cell at a time. A cell is a box of up to some hundred elements
 * that uses whole cache lines of every view, and a table of offsets says where they lie. */
#ifndef OC_CPU_CELLS_H
#define OC_CPU_CELLS_H

#include "optimized/cpu/plan.h"

/* The plan must follow the output's memory. */
void oc_map_cells(oc_plan *plan);

#endif
