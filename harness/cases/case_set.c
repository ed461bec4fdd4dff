#include "harness/cases/case_set.h"

#include "harness/base/files.h"
#include "harness/cases/catalogue.h"
#include "harness/cases/user_files.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b)
{
    return strcmp((*(const test_case *const *)a)->id, (*(const test_case *const *)b)->id);
}

bool case_set_would_read(const char *golden, const char *path)
{
    if (!golden)
        return is_golden_file(path);
    bool found = false;
    char **files = case_file_paths(golden);
    for (char **file = files; *file; file++) {
        found |= is_same_file(*file, path);
        free(*file);
    }
    free(files);
    return found;
}

case_set *case_set_load(case_source from)
{
    case_set *set = allocate(1, sizeof *set);
    *set = (case_set){.edition = 1, .clauses = json_object(), .digests = json_object()};
    set->general_clauses = catalogue_general_clauses();
    if (from.path) {
        user_files_load(set, from.path);
    } else if (from.operations.path) {
        user_files_generate(set, &from);
    } else {
        set->edition = from.edition ? from.edition : newest_edition();
        set->declarations = golden_declarations(NULL);
        catalogue_load(set);
    }
    json_object_update(set->clauses, set->general_clauses);
    set->by_id = allocate(set->count, sizeof(const test_case *));
    for (size_t i = 0; i < set->count; i++)
        set->by_id[i] = &set->cases[i];
    qsort(set->by_id, set->count, sizeof(const test_case *), compare_ids);
    return set;
}

void case_set_read(const case_set *set, const test_case *t)
{
    if (t->call_count > 0)
        return;
    case_file *file = set->files;
    while (file->path != t->path)
        file++;
    if (!file->store)
        case_file_open(file, false);
    test_case *own = &set->cases[t - set->cases];
    own->text = case_file_text(file, t->start, t->length);
    if (!t->text)
        die("%s is shorter than the catalogue says; install the golden set again", t->path);
    problem p;
    if (!case_examine(own, &p))
        die("%s: %s: %s", t->path, t->id, p.text);
}

bool parse_edition_line(const char *line, int *edition, problem *p)
{
    size_t length = strcspn(line, " \t");
    if (length != strlen("edition") || !has_prefix(line, "edition"))
        return false;
    char *end;
    long number = strtol(line + length, &end, 10);
    *edition = *end || number < 1 || number > newest_edition() ? 0 : (int)number;
    if (!*edition)
        describe_problem(p, "it says \"%.40s\", and this opconform has editions 1 to %d", line,
                         newest_edition());
    return true;
}

/* The position in `by_id` of the first id whose start compares to `prefix` as `least` or more. */
static size_t bound(const case_set *set, const char *prefix, size_t length, int least)
{
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strncmp(set->by_id[middle]->id, prefix, length) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const test_case *const *cases_that_may_match(const case_set *set, const char *glob, size_t *count)
{
    size_t length = strcspn(glob, "*?[\\"), first = bound(set, glob, length, 0);
    *count = bound(set, glob, length, 1) - first;
    return set->by_id + first;
}

const test_case *case_with_id(const case_set *set, const char *id)
{
    size_t at = bound(set, id, strlen(id), 0);
    return at < set->count && equal(set->by_id[at]->id, id) ? set->by_id[at] : NULL;
}

const test_case *const *cases_of_function(const case_set *set, const char *function, size_t *count)
{
    char *glob = format("%s/*", function);
    const test_case *const *cases = cases_that_may_match(set, glob, count);
    free(glob);
    return cases;
}

void case_set_free(case_set *set)
{
    for (size_t i = 0; i < set->file_count; i++)
        case_file_release(&set->files[i]);
    json_decref(set->catalogue);
    free(set->catalogue_text);
    json_decref(set->clauses);
    json_decref(set->general_clauses);
    json_decref(set->digests);
    declarations_free(set->declarations);
    free(set->files);
    free(set->cases);
    free(set->by_id);
    free(set);
}
