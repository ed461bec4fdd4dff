/* A finished `check`, and the forms in which it is written out. */
#ifndef HARNESS_RUN_H
#define HARNESS_RUN_H

#include "harness/check/ledger.h"

/* Why a case failed, if conditions explain it. */
typedef struct {
    const json_t *finding;
    conjunction when;
    bool is_within_clause;
} explanation;

typedef struct check_run {
    const gate *gate;
    ledger ledger;
    ruling *rulings; /* Of the cases that have a verdict. They borrow from the ledger. */
    size_t count;
    explanation *explanations; /* In the same order, */
    json_t *entries;           /* as are the "cases" of */
    json_t *document;          /* what --json writes. */
    json_t *flaky;             /* As flaky_patterns() gives them, if the cases were repeated. */
    json_t *shrunk; /* For the id of an entry that has been shrunk, a list of that one call. */
    bool is_cut_short, has_lost_port, has_lost_output;
} check_run;

/* Runs the `own` cases on a port that is open on `memory`. They are one shard of the `selected`. */
void run_check(check_run *run, const gate *g, port *p, arena *memory,
               const test_case *const selected[], const test_case *const own[]);
void check_run_release(check_run *run);

/* The case as `check --json` lists it. */
json_t *ruling_to_json(const ruling *r, const options *o);

/* Sets each deviation's group: its clause, or a higher one that it relies on and no case keeps. */
void group_by_clause(const check_run *run);

/* The document's "findings". A failure's group becomes the clause of its finding. Until the entries
 * are made, and list_examples_first() is called, their "cases" are indices. */
json_t *find_causes(const check_run *run);
void list_examples_first(const check_run *run, json_t *findings);

size_t count_changes(const check_run *run, baseline_change wanted);

/* Core if the clause is not defined. */
int level_of_clause(const check_run *run, const char *clause);

/* Sets "shrunk" in the best example of each finding, as far as time allows. */
void shrink_examples(const check_run *run, port *p, arena *memory);

/* Sets "known" in each finding that the expectations which come with a built-in port list. */
void recognize_findings(const check_run *run);

/* Sets "reproduction" or "no_reproduction" in one case of each finding and known deviation. */
void add_reproductions(const check_run *run);

void print_last_line(FILE *stream, const check_run *run, const char *word);
void print_summary(FILE *stream, const check_run *run);

/* Part of that, for bounded operations. */
void print_margins(FILE *stream, const check_run *run);

/* Other parts: the differences from a baseline that fail nothing, and a count of all of them. */
void print_baseline_news(FILE *stream, const check_run *run);
void print_baseline_tally(FILE *stream, const check_run *run);

/* Where a baseline or a draft from this run is weaker than elsewhere. */
void print_flaky_patterns(FILE *stream, const check_run *run);

void print_junit(FILE *stream, const check_run *run);
void print_draft(FILE *stream, const check_run *run);

#endif
