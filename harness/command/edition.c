#include "harness/command/edition.h"

#include "harness/base/text.h"
#include "harness/cases/catalogue.h"
#include "harness/ports/results.h"

#include <stdlib.h>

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
    char *copy = format("%s", file->text), *rest = copy, *line;
    int edition = 1, number = 0;
    problem why;
    while ((line = next_line(&rest, &number))) {
        if (!parse_edition_line(line, &edition, &why))
            continue;
        if (!edition)
            die("%s, line %d: %s", file->path, number, why.text);
        pin_to(p, edition, file->path);
    }
    pin_to(p, edition, file->path);
    free(copy);
}

static int edition_of_results(const char *path)
{
    json_t *names = results_sources(path);
    int64_t edition = 1;
    FOR_EACH (name, names)
        edition = larger(edition, edition_of_file(text_of(name)));
    json_decref(names);
    return (int)edition;
}

int edition_for(const options *o, const stored_text files[], size_t count)
{
    pin p = {o->golden ? NEWEST_EDITION : o->edition, NULL};
    if (!p.edition) {
        for (size_t i = 0; i < count; i++)
            pin_by_text(&p, &files[i]);
        if (o->operand_count > 0 && has_suffix(o->operands[0], ".h5"))
            pin_to(&p, edition_of_results(o->operands[0]), o->operands[0]);
    }
    int edition = p.edition ? p.edition : json_array_size(o->required) > 0 ? 1 : NEWEST_EDITION;
    if (o->select.quick && edition == 1)
        die("--quick needs edition 2, and this run is pinned to edition 1 by %s; add --edition 2",
            p.path       ? p.path
            : o->edition ? "--edition"
                         : "--require");
    return edition;
}
