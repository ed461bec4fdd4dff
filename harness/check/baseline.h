/* A baseline: what each case did in an earlier run. docs/formats.md describes the file. */
#ifndef HARNESS_BASELINE_H
#define HARNESS_BASELINE_H

#include "harness/cases/case_set.h"

enum {
    MOST_FLAKY_LINES = 1000
};

typedef struct {
    json_t *cases;       /* id: {"line", "outcomes"} */
    json_t *flaky;       /* glob: {cause: true} */
    json_t *options;     /* The port's, or NULL if nothing has been read. */
    json_t *ports;       /* Lines of text, as keys, */
    json_t *selections;  /* and likewise. */
    int edition;         /* The newest that it has cases of. */
    bool options_differ; /* From those of the present run. */
} baseline;

baseline *baseline_create(void);
void baseline_free(baseline *b);

/* baseline_file.c */

/* Joins the text to what `b` has. Ids are checked if there is a `set`. With `is_partial_set`, only
 * those of its operations are. */
bool baseline_parse(baseline *b, const char *text, const case_set *set, bool is_partial_set,
                    problem *p);

/* The text, for the caller to free. A file that cannot be read, or is too large, is fatal. */
char *baseline_read(const char *path);
void baseline_print(FILE *stream, const baseline *b);
uint64_t baseline_digest(const baseline *b);

/* baseline.c */

/* Turns a known failure into "expected", and notes any other difference in the entry's "baseline".
 * `may_vary` says that a flaky line of the expectations lists the case. */
void baseline_apply(const baseline *b, json_t *entry, bool may_vary);

bool baseline_has_judged(const baseline *b, const char *id);
bool baseline_expects_damage(const baseline *b, const char *id);

/* A flaky line is for failures that come and go. Where most cases of a family and dtype always
 * passed and now always fail, that is no luck, and they count as new. */
void baseline_refuse_lasting_failures(const baseline *b, const test_case *const cases[],
                                      const json_t *entries);

/* {cause: true}, of the patterns that list the case. */
json_t *flaky_causes(json_t *patterns, const char *id);

/* Whether it fails for no cause but those. A pass does not fail at all. */
bool has_only_causes(const char *outcome, const json_t *allowed);

/* The id, up to and with that many slashes, for the caller to free. */
char *start_of(const char *id, int slashes);

/* baseline_update.c */

/* Records a whole run, given as its JSON, and keeps what `b` has on other cases. */
void baseline_update(baseline *b, const json_t *document, json_t *flaky);

#endif
