/* A finished `check`, and the forms in which it is written out. */
#ifndef HARNESS_RUN_H
#define HARNESS_RUN_H

#include "harness/command/options.h"

typedef struct {
    const options *options;
    const test_case **cases; /* Those that ran. */
    size_t count;
    json_t *document; /* What --json writes. */
    json_t *findings; /* Its "cases", in the order of `cases`. */
} check_run;

/* Sets each deviation's "group": the clause that best explains it. */
void group_findings(const check_run *run);

void print_summary(FILE *stream, const check_run *run);
void print_junit(FILE *stream, const check_run *run);
void print_draft(FILE *stream, const check_run *run);

#endif
