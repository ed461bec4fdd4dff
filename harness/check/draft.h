/* What the parts of --draft share. */
#ifndef HARNESS_DRAFT_H
#define HARNESS_DRAFT_H

#include "harness/check/run.h"

typedef struct {
    const check_run *run;
    bool *open;      /* The cases of this line that no pattern lists yet. */
    bool *is_barred; /* Those that it must not list. */
    json_t *by_conditions, *patterns;
} line_draft;

/* Lists an open case, and those like it, by conditions. False if none will do. */
bool cover_by_conditions(const line_draft *d, size_t index);

#endif
