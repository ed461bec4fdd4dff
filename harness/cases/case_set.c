#include "harness/cases/case_set.h"

#include "harness/base/paths.h"
#include "harness/cases/store.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>

enum {
    MOST_CALLS = 64,
    LONGEST_ID = 200,
    MOST_PATTERN_BYTES = 256 << 20,
};

struct case_file {
    char *path;
    json_t *index;
    pools patterns;
};

bool is_plain_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_-+./^", *c))
            return false;
    return isalpha((unsigned char)*name) && strlen(name) <= LONGEST_ID;
}

size_t case_call_count(const test_case *t)
{
    return json_array_size(json_object_get(t->json, "calls"));
}

static bool parse_call(const test_case *t, size_t position, test_call *c, problem *p)
{
    const json_t *json = json_array_get(json_object_get(t->json, "calls"), position);
    return call_parse(c, t->operation, json, t->patterns, p);
}

void case_get_call(const test_case *t, size_t position, test_call *c)
{
    problem p;
    if (!parse_call(t, position, c, &p))
        die("%s: %s", t->id, p.text);
}

bool case_has_bad_call(const test_case *t)
{
    const json_t *last = json_array_get(json_object_get(t->json, "calls"), case_call_count(t) - 1);
    return equal(text_at(last, "expect"), "refusal") || equal(text_at(last, "expect"), "harmless");
}

bool case_parse(test_case *t, const json_t *json, const pools *patterns, problem *p)
{
    const char *level;
    *t = (test_case){.json = json, .patterns = patterns};
    if (!unpack(json, p, "{s:s, s:s, s:s, s:s}", "id", &t->id, "op", &t->operation, "clause",
                &t->clause, "level", &level))
        return false;
    size_t prefix = strcspn(t->id, "/");
    if (!is_plain_name(t->id) || strlen(t->operation) != prefix || !t->id[prefix] ||
        strncmp(t->id, t->operation, prefix) != 0 || strcspn(t->operation, "-+.^") != prefix)
        return REJECT(p, "an id is its op, a slash, and up to %d letters, digits or _-+./^",
                      LONGEST_ID);
    t->level = find_name(level_names, level);
    if (t->level < 0)
        return REJECT(p, "the level must be core, rfc or strict");
    if (case_call_count(t) == 0 || case_call_count(t) > MOST_CALLS)
        return REJECT(p, "\"calls\" must list 1 to %d calls", MOST_CALLS);

    for (size_t i = 0; i < case_call_count(t); i++) {
        test_call c;
        if (!parse_call(t, i, &c, p))
            return false;
        if (c.expect == EXPECT_RESULT && c.output_count == 0)
            return REJECT(p, "a call expects a result but has no output, so it cannot fail");
        for (int k = 0; k < c.argument_count; k++)
            t->elements += c.arguments[k].kind == ARGUMENT_TENSOR ? c.arguments[k].tensor.count : 0;
        t->footprint = larger(t->footprint, call_footprint(&c, false));
        t->footprint_with_holes = larger(t->footprint_with_holes, call_footprint(&c, true));
    }
    return true;
}

static void read_file(struct case_file *file)
{
    store *s = store_open(file->path, CASE_FORMAT);
    file->index = json_incref(store_index(s));
    int64_t bytes = 0;
    for (int width = 1; width <= 8; width *= 2)
        bytes += store_count(s, width) * width;
    if (bytes > MOST_PATTERN_BYTES)
        die("%s: its patterns exceed the limit of %d MiB", file->path, MOST_PATTERN_BYTES >> 20);
    for (int width = 1; width <= 8; width *= 2) {
        struct pool *pool = &file->patterns.by_width[width];
        pool->count = store_count(s, width);
        pool->data = allocate((size_t)pool->count, (size_t)width);
        store_read(s, width, 0, pool->count, pool->data);
    }
    store_close(s);
}

static void add_file(case_set *set, struct case_file *file, json_t *ids)
{
    read_file(file);
    const json_t *cases = json_object_get(file->index, "cases");
    json_t *clauses = json_object_get(file->index, "clauses");
    if (json_array_size(cases) == 0)
        die("%s: it has no cases", file->path);
    json_object_update(set->clauses, clauses);
    json_t *name = safe_string(basename(file->path));
    json_object_set_new(set->digests, text_of(name), json_string(text_at(file->index, "digest")));
    json_decref(name);

    set->cases = reallocate(set->cases, set->count + json_array_size(cases), sizeof *set->cases);
    FOR_EACH (json, cases) {
        test_case *t = &set->cases[set->count++];
        problem p;
        if (!case_parse(t, json, &file->patterns, &p))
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

char **case_file_paths(const char *path)
{
    char *where = path ? format("%s", path) : path_of_golden_set();
    struct dirent **entries;
    int count = scandir(where, &entries, is_case_file, alphasort);
    if (count == 0)
        die("%s holds no case file (*.h5)", where);
    char **paths = allocate((size_t)larger(count, 1) + 1, sizeof *paths);
    if (count < 0) {
        paths[0] = where;
        return paths;
    }
    for (int i = 0; i < count; i++) {
        paths[i] = format("%s/%s", where, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(where);
    return paths;
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp((*(const test_case *const *)a)->id, (*(const test_case *const *)b)->id);
}

case_set *case_set_load(const char *path)
{
    case_set *set = allocate(1, sizeof *set);
    char **paths = case_file_paths(path);
    while (paths[set->file_count])
        set->file_count++;
    set->files = allocate(set->file_count, sizeof *set->files);
    set->clauses = json_object();
    set->digests = json_object();
    json_t *ids = json_object();
    for (size_t i = 0; i < set->file_count; i++) {
        set->files[i].path = paths[i];
        add_file(set, &set->files[i], ids);
    }
    json_decref(ids);
    free(paths);

    set->by_id = allocate(set->count, sizeof(const test_case *));
    for (size_t i = 0; i < set->count; i++)
        set->by_id[i] = &set->cases[i];
    qsort(set->by_id, set->count, sizeof(const test_case *), compare_ids);
    return set;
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

void case_set_free(case_set *set)
{
    for (size_t i = 0; i < set->file_count; i++) {
        free(set->files[i].path);
        json_decref(set->files[i].index);
        pools_release(&set->files[i].patterns);
    }
    json_decref(set->clauses);
    json_decref(set->digests);
    free(set->files);
    free(set->cases);
    free(set->by_id);
    free(set);
}
