/* A baseline: what each case did in an earlier run. docs/formats.md describes the file. */
#ifndef HARNESS_BASELINE_H
#define HARNESS_BASELINE_H

#include "harness/cases/case_set.h"

typedef struct {
    json_t *cases;       /* id: {"line", "outcomes"} */
    json_t *flaky;       /* glob: {cause: true} */
    json_t *options;     /* The port's, or NULL if nothing has been read. */
    json_t *ports;       /* Lines of text, as keys, */
    json_t *selections;  /* and likewise. */
    bool options_differ; /* From those of the present run. */
} baseline;

baseline *baseline_create(void);
void baseline_free(baseline *b);

/* baseline_file.c */

/* Joins the text to what `b` has. Ids are checked if there is a `set`. With `is_partial_set`, only
 * those of its operations are. */
bool baseline_parse(baseline *b, const char *text, const case_set *set, bool is_partial_set,
                    problem *p);

/* Anything wrong with the file is fatal. */
void baseline_load(baseline *b, const char *path, const case_set *set, bool is_partial_set);
void baseline_print(FILE *stream, const baseline *b);
uint64_t baseline_digest(const baseline *b);

/* baseline.c */

/* Turns a known failure into "expected", and notes any other difference in the entry's "baseline".
 * `may_vary` says that a flaky line of the expectations lists the case. */
void baseline_apply(const baseline *b, json_t *entry, bool may_vary);

bool baseline_has_judged(const baseline *b, const char *id);
bool baseline_expects_damage(const baseline *b, const char *id);

/* Records a whole run, given as its JSON, and keeps what `b` has on other cases. */
void baseline_update(baseline *b, const json_t *document, json_t *flaky);

#endif
