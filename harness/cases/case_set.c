#include "harness/cases/case_set.h"

#include "harness/base/files.h"
#include "harness/cases/catalogue.h"

#include <dirent.h>
#include <stdlib.h>

static void add_file(case_set *set, case_file *file, json_t *ids)
{
    case_file_open(file, true);
    const json_t *index = store_index(file->store), *cases = json_object_get(index, "cases");
    json_t *clauses = json_object_get(index, "clauses");
    set->edition = (int)larger(set->edition, integer_at(index, "version"));
    if (json_array_size(cases) == 0)
        die("%s: it has no cases", file->path);
    json_object_update(set->clauses, clauses);
    json_t *name = safe_string(basename(file->path));
    json_object_set_new(set->digests, text_of(name), json_string(text_at(index, "digest")));
    json_decref(name);

    set->cases = reallocate(set->cases, set->count + json_array_size(cases), sizeof *set->cases);
    FOR_EACH (json, cases) {
        test_case *t = &set->cases[set->count++];
        problem p;
        if (!case_parse(t, json, &file->patterns, set->table, &p))
            die("%s: case %zu (%s): %s", file->path, json_index + 1,
                is_plain_name(text_at(json, "id")) ? text_at(json, "id") : "bad id", p.text);
        if (!is_plain_name(t->clause) || !json_object_get(clauses, t->clause))
            die("%s: %s has a clause that the file does not define", file->path, t->id);
        if (json_object_get(ids, t->id))
            die("%s: the id %s is used twice", file->path, t->id);
        json_object_set_new(ids, t->id, json_true());
        t->path = file->path;
    }
}

static int is_case_file(const struct dirent *entry)
{
    return has_suffix(entry->d_name, ".h5");
}

/* A NULL-terminated list. The caller frees all. */
static char **case_file_paths(const char *where)
{
    struct dirent **entries;
    int count = scandir(where, &entries, is_case_file, alphasort);
    if (count == 0)
        die("%s holds no case file (*.h5)", where);
    char **paths = allocate((size_t)larger(count, 1) + 1, sizeof *paths);
    if (count < 0) {
        paths[0] = format("%s", where);
        return paths;
    }
    for (int i = 0; i < count; i++) {
        paths[i] = format("%s/%s", where, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return paths;
}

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

static void load_files(case_set *set, const char *path)
{
    char **paths = case_file_paths(path);
    while (paths[set->file_count])
        set->file_count++;
    set->files = allocate(set->file_count, sizeof *set->files);
    json_t *ids = json_object();
    for (size_t i = 0; i < set->file_count; i++) {
        set->files[i].path = paths[i];
        add_file(set, &set->files[i], ids);
    }
    json_decref(ids);
    free(paths);
}

case_set *case_set_load(const char *path, int edition, const operation_table *table)
{
    case_set *set = allocate(1, sizeof *set);
    *set = (case_set){.edition = path ? 1 : edition,
                      .clauses = json_object(),
                      .digests = json_object(),
                      .table = table};
    if (path)
        load_files(set, path);
    else
        catalogue_load(set);
    set->general_clauses = catalogue_general_clauses();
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
    if (!case_examine(own, set->table, &p))
        die("%s: %s: %s", t->path, t->id, p.text);
}

bool parse_edition_line(const char *line, int *edition, problem *p)
{
    size_t length = strcspn(line, " \t");
    if (length != strlen("edition") || !has_prefix(line, "edition"))
        return false;
    char *end;
    long number = strtol(line + length, &end, 10);
    *edition = *end || number < 1 || number > NEWEST_EDITION ? 0 : (int)number;
    if (!*edition)
        describe_problem(p, "it says \"%.40s\", and this opconform has editions 1 to %d", line,
                         NEWEST_EDITION);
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
    free(set->files);
    free(set->cases);
    free(set->by_id);
    free(set);
}
