/* The files come before the cases, since they may name the edition, and are parsed after them. */
#include "harness/base/files.h"
#include "harness/cases/catalogue.h"
#include "harness/check/gate.h"
#include "harness/ports/results.h"

#include <stdlib.h>

enum {
    MOST_EXPECTATIONS_MEBIBYTES = 16
};

/* It may be a pipe, and so is read once. */
typedef struct {
    const char *path;
    char *text;
} stored_text;

typedef struct {
    int edition; /* 0 until a file has named one. */
    const char *path;
} pin;

static void pin_to(pin *p, int edition, const char *path)
{
    if (p->edition && p->edition != edition)
        die("%s is for edition %d of the cases, and %s for edition %d; choose one with --edition",
            p->path, p->edition, path, edition);
    *p = (pin){edition, path};
}

static void pin_by_text(pin *p, const stored_text *file)
{
    AUTO_FREE char *copy = format("%s", file->text);
    char *rest = copy, *line;
    for (int number = 0, edition; (line = next_line(&rest, &number));)
        if (parse_edition_line(line, &edition, &(problem){""}) && edition)
            pin_to(p, edition, file->path);
}

static void pin_by_results(pin *p, const char *path)
{
    json_auto_t *names = results_sources(path);
    int64_t edition = 1;
    FOR_EACH (name, names)
        edition = larger(edition, edition_of_file(text_of(name)));
    pin_to(p, (int)edition, path);
}

static int named_edition(const options *o, const stored_text files[], const stored_text *updated)
{
    if (o->edition || o->golden || o->port.operations)
        return o->edition;
    pin p = {0};
    for (; files->path; files++)
        pin_by_text(&p, files);
    if (updated->text)
        pin_by_text(&p, updated);
    if (has_suffix(o->operands[0], ".h5"))
        pin_by_results(&p, o->operands[0]);
    return p.edition;
}

/* Whether the files may be about generated cases that are not quick. Their ids tell. */
static bool needs_every_case(const options *o, const stored_text files[])
{
    while (files->path && !strstr(files->text, "/row-"))
        files++;
    return files->path || o->expect_count > 0;
}

/* A fault in a file is reported when it is parsed again, with the cases. */
static void repeat_selection(options *o, const stored_text baselines[])
{
    baseline *b = baseline_create();
    bool is_sound = true;
    for (size_t i = 0; i < o->baseline_count; i++)
        is_sound &= baseline_parse(b, baselines[i].text, NULL, true, &(problem){""});
    if (is_sound)
        baseline_select(b, &o->select);
    o->select.quick &= !o->golden && o->edition != 1;
    baseline_free(b);
}

gate gate_open(options *o, bool runs_cases)
{
    stored_text *files = allocate(o->baseline_count + o->expect_count + 1, sizeof *files),
                *expected = files + o->baseline_count;
    for (size_t i = 0; i < o->baseline_count; i++)
        files[i] = (stored_text){o->baselines[i],
                                 read_text_file(o->baselines[i], MOST_BASELINE_MEBIBYTES)};
    for (size_t i = 0; i < o->expect_count; i++)
        expected[i] = (stored_text){o->expects[i],
                                    read_text_file(o->expects[i], MOST_EXPECTATIONS_MEBIBYTES)};

    stored_text updated = {o->save_baseline,
                           has_contents(o->save_baseline)
                               ? read_text_file(o->save_baseline, MOST_BASELINE_MEBIBYTES)
                               : NULL};
    if (o->baseline_count > 0 && !o->select.is_typed)
        repeat_selection(o, files);
    case_source from = options_cases(o, 1);
    from.edition = named_edition(o, files, &updated);
    from.is_quick = (from.is_quick || !runs_cases) && !needs_every_case(o, files);
    from.globs = o->expect_count > 0 ? NULL : from.globs;
    case_set *set = case_set_load(from);
    gate g = {o, set, expectations_create(set), baseline_create(),
              baseline_to_update(updated.path, updated.text, o->port.options)};
    free(updated.text);
    for (stored_text *file = files; file->path; file++) {
        problem p;
        if (file < expected ? !baseline_parse(g.baseline, file->text, set, !set->catalogue, &p)
                            : !expectations_parse(g.expectations, file->path, file->text, &p))
            die("%s, %s", file->path, p.text);
        free(file->text);
    }
    free(files);
    return g;
}

void gate_close(gate *g)
{
    baseline_free(g->baseline);
    baseline_free(g->updated);
    expectations_free(g->expectations);
    case_set_free(g->set);
}
