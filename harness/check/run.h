/* A finished `check`, and the forms in which it is written out. */
#ifndef HARNESS_RUN_H
#define HARNESS_RUN_H

#include "harness/check/gate.h"

typedef struct {
    const gate *gate;
    const test_case **cases; /* Those that have a verdict. */
    size_t count;
    json_t *document; /* What --json writes. */
    json_t *findings; /* Its "cases", in the order of `cases`. */
    json_t *flaky;    /* As flaky_patterns() gives them, if the cases were repeated. */
    bool is_cut_short, has_lost_port;
} check_run;

/* Runs the selected cases. If `repeats`, does so often enough to learn what varies. */
check_run run_check(const gate *g, const case_set *set, const test_case *const selected[],
                    bool repeats);
void check_run_release(check_run *run);

/* Sets each deviation's "group": the clause that best explains it. */
void group_findings(const check_run *run);

void print_summary(FILE *stream, const check_run *run);

/* Parts of that: the differences from a baseline that fail nothing, and a count of all of them. */
void print_baseline_news(FILE *stream, const check_run *run);
void print_baseline_tally(FILE *stream, const check_run *run);

void print_junit(FILE *stream, const check_run *run);
void print_draft(FILE *stream, const check_run *run);

#endif
