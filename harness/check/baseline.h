/* A baseline: what each case did in an earlier run. docs/formats.md describes the file. */
#ifndef HARNESS_BASELINE_H
#define HARNESS_BASELINE_H

#include "harness/base/output.h"
#include "harness/cases/selection.h"
#include "harness/check/ruling.h"

enum {
    MOST_BASELINE_MEBIBYTES = 32,
    MOST_FLAKY_LINES = 1000,
};

typedef struct {
    json_t *cases;      /* id: its list of outcomes */
    json_t *numbers;    /* id: that of its line */
    json_t *flaky;      /* glob: cause_set */
    json_t *options;    /* The port's, or NULL if nothing has been read. */
    json_t *ports;      /* Lines of text, as keys, */
    json_t *processors; /* likewise, */
    json_t *selections; /* and likewise. */
    int edition;        /* The newest that it has cases of. */
} baseline;

struct check_run;

baseline *baseline_create(void);
void baseline_free(baseline *b);

/* baseline_file.c */

/* Joins the text to what `b` has. Ids are checked if there is a `set`. With `is_partial_set`, only
 * those of its operations are. */
bool baseline_parse(baseline *b, const char *text, const case_set *set, bool is_partial_set,
                    problem *p);

json_t *baseline_text(const baseline *b);
uint64_t baseline_digest(const baseline *b);

/* baseline.c */

/* Lists a known failure, and notes any other change. `may_vary` says that a flaky line of the
 * expectations lists the case. */
void baseline_apply(const baseline *b, ruling *r, bool may_vary);

bool baseline_has_judged(const baseline *b, const char *id);
bool baseline_expects_damage(const baseline *b, const char *id);

/* A flaky line is for failures that come and go. This one is excused by such a line alone, and the
 * case has not passed once in this run. */
bool is_lasting_flaky_failure(const ruling *r);

/* These two are for any `patterns` like a baseline's `flaky`. */
cause_set flaky_causes(json_t *patterns, const char *id);
void add_flaky_causes(json_t *patterns, const char *glob, cause_set causes);

/* baseline_context.c */

/* The vector extensions of this machine's processor, between spaces. */
json_t *processor_features(void);

/* Gives `s` the selection that was saved, if there is just one but for its shards. */
void baseline_select(const baseline *b, selection *s);

/* Says where this run's port or processor is not the baseline's. */
void print_baseline_context(FILE *stream, const baseline *b, const json_t *check);

/* "torch: PyTorch 2.14.1", as a baseline has it. The caller frees it. */
char *port_line_of(const json_t *check);

/* baseline_update.c */

/* Records a whole run, and keeps what `b` has on other cases. */
bool baseline_update(baseline *b, const struct check_run *run, problem *p);

/* baseline_save.c */

/* What a file holds, given its text or NULL. It is fatal if a run with these options cannot update
 * it. */
baseline *baseline_to_update(const char *path, const char *text, const json_t *port_options);

/* Updates the file, keeping its comments and its lines on other cases. If that fails, says why and
 * leaves the file as it was. */
bool baseline_save(output_file *file, const struct check_run *run);

#endif
