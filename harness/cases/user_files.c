#include "harness/cases/user_files.h"

#include "harness/cases/catalogue.h"
#include "harness/cases/generator.h"

#include <dirent.h>
#include <stdlib.h>

static void parse_case(test_case *t, const case_file *file, const json_t *json, size_t number,
                       const declaration *d)
{
    problem p;
    if (!case_parse(t, json, &file->patterns, d, &p))
        die("%s: case %zu (%s): %s", file->path, number,
            is_plain_name(text_at(json, "id")) ? text_at(json, "id") : "bad id", p.text);
    t->path = file->path;
}

/* The file's own, if it has one for the case and each call has its conditions. Else NULL. */
static const declaration *own_declaration(case_set *set, const case_file *file, const json_t *json)
{
    FOR_EACH (call, json_object_get(json, "calls"))
        if (!json_object_get(call, "conditions"))
            return NULL;
    const char *name;
    json_t *declared;
    json_object_foreach (json_object_get(file->index, "operations"), name, declared) {
        if (!lists_text(json_object_get(declared, "forms"), text_at(json, "op")))
            continue;
        const declaration *d = declarations_add(&set->declarations, declared);
        if (!d || form_of(d, text_at(json, "op")) < 0)
            die("%s: the entry of its \"operations\" for %.80s is malformed", file->path, name);
        return d;
    }
    return NULL;
}

/* A file need not give the conditions of our own operations: the generator works them out. */
static void add_conditions(const case_set *set, const case_file *file, test_case cases[],
                           size_t count)
{
    json_auto_t *calls = json_array();
    for (const test_case *t = cases; t < cases + count; t++)
        if (!t->declaration && is_golden_function(t->operation))
            FOR_EACH (call, json_object_get(t->json, "calls"))
                json_array_append_new(calls, json_pack("[s, O]", t->operation, call));
    if (json_array_size(calls) == 0)
        return;
    generator *g = generator_try_start();
    if (!g) {
        note("the calls of %s have no conditions, since there is no Python with NumPy to work them "
             "out",
             file->path);
        return;
    }
    case_hold(cases);
    for (int width = 1; width <= 8; width *= 2)
        file->patterns.fetch(file->patterns.source, width, 0, file->patterns.by_width[width].count);
    packet m = generator_ask(g, "conditions", json_pack("{s:O}", "calls", calls), &file->patterns);
    case_let_go(cases);
    generator_stop(g);
    FOR_EACH (digits, json_object_get(m.json, "conditions"))
        json_object_set(json_array_get(json_array_get(calls, digits_index), 1), "conditions",
                        digits);
    packet_release(&m);
    for (test_case *t = cases; t < cases + count; t++)
        if (!t->declaration && is_golden_function(t->operation))
            parse_case(t, file, t->json, (size_t)(t - cases) + 1,
                       declaration_of(set->declarations, t->operation));
}

static void add_file(case_set *set, case_file *file, json_t *ids)
{
    const json_t *index = file->index, *cases = json_object_get(index, "cases");
    json_t *clauses = json_object_get(index, "clauses");
    size_t count = json_array_size(cases);
    set->edition =
        (int)larger(set->edition, smaller(newest_edition(), integer_at(index, "version")));
    if (count == 0)
        die("%s: it has no cases", file->path);
    json_object_update(set->clauses, clauses);
    json_auto_t *name = safe_string(basename(file->path));
    json_object_set_new(set->digests, text_of(name), json_string(text_at(index, "digest")));

    set->cases = reallocate(set->cases, set->count + count, sizeof *set->cases);
    FOR_EACH (json, cases) {
        test_case *t = &set->cases[set->count++];
        parse_case(t, file, json, json_index + 1, own_declaration(set, file, json));
        if (!is_plain_name(t->clause) || !json_object_get(clauses, t->clause))
            die("%s: %s has a clause that the file does not define", file->path, t->id);
        if (json_object_get(ids, t->id))
            die("%s: the id %s is used twice", file->path, t->id);
        json_object_set_new(ids, t->id, json_true());
    }
    add_conditions(set, file, set->cases + set->count - count, count);
}

static int is_case_file(const struct dirent *entry)
{
    return has_suffix(entry->d_name, ".h5");
}

char **case_file_paths(const char *where)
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

void user_files_load(case_set *set, const char *path)
{
    char **paths = case_file_paths(path);
    set->declarations = golden_declarations(NULL);
    while (paths[set->file_count])
        set->file_count++;
    set->files = allocate(set->file_count, sizeof *set->files);
    json_auto_t *ids = json_object();
    for (size_t i = 0; i < set->file_count; i++) {
        set->files[i].path = paths[i];
        case_file_open(&set->files[i], true);
        add_file(set, &set->files[i], ids);
    }
    free(paths);
}

static bool may_be_selected(const char *operation, const json_t *globs)
{
    FOR_EACH (glob, globs) {
        size_t length = strcspn(text_of(glob), "/*?[\\");
        bool is_whole = strchr("/", text_of(glob)[length]);
        if (strncmp(text_of(glob), operation, length) == 0 && !(is_whole && operation[length]))
            return true;
    }
    return json_array_size(globs) == 0;
}

void user_files_generate(case_set *set, const case_source *from)
{
    generator *g = generator_start("--operations", from->operations);
    set->declarations = golden_declarations(generator_declarations(g));
    size_t count = 0;
    for (const declaration *d = set->declarations; d->is_users; d = d->next)
        count++;
    set->files = allocate(count, sizeof *set->files);
    json_auto_t *ids = json_object();
    for (const declaration *d = set->declarations; d->is_users; d = d->next) {
        if (!may_be_selected(d->name, from->globs))
            continue;
        case_file *file = &set->files[set->file_count++];
        packet m = generator_ask(
            g, "cases", json_pack("{s:s, s:b}", "op", d->name, "is_quick", from->is_quick), NULL);
        FOR_EACH (each, json_object_get(m.json, "notes"))
            note("%s", text_of(each));
        *file = (case_file){.path = format("%s.h5", d->name),
                            .index = json_incref(json_object_get(m.json, "index")),
                            .patterns = m.patterns};
        json_decref(m.json);
        add_file(set, file, ids);
    }
    generator_stop(g);
}
