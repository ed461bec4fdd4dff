#include "harness/cases/catalogue.h"

#include "harness/base/files.h"
#include "harness/base/paths.h"
#include "harness/base/text.h"

#include <stdlib.h>

static const char declarations_name[] = "declarations.json";
static const char editions_name[] = "editions.json", catalogue_name[] = "catalogue.txt";

/* The members of a line. */
enum {
    ID,
    CLAUSE,
    LEVEL,
    RELIES,
    NEEDS,
    QUICK_SINCE, /* An edition, or empty. */
    FILE_NUMBER,
    START,
    LENGTH,
    FIELDS,
};

static char *path_in_edition(int edition, const char *name)
{
    char *golden = path_of_golden_set();
    char *path =
        edition == 1 ? format("%s/%s", golden, name) : format("%s/%d/%s", golden, edition, name);
    free(golden);
    return path;
}

int newest_edition(void)
{
    static int newest;
    for (int edition = 3; !newest; edition++) {
        AUTO_FREE char *next = path_in_edition(edition + 1, declarations_name);
        newest = has_contents(next) ? 0 : edition;
    }
    return newest;
}

/* It lies with the newest edition, and is read once, by the main thread. */
static json_t *read_once(json_t **kept, const char *name, const char *member)
{
    if (*kept)
        return json_object_get(*kept, member);
    AUTO_FREE char *path = path_in_edition(newest_edition(), name);
    if (!has_contents(path))
        die("%s is missing: install the golden set again, or in a build tree run make", path);
    json_error_t error;
    *kept = json_load_file(path, 0, &error);
    if (!json_object_get(*kept, member))
        die("cannot read %s: %s", path, *kept ? "it belongs to another opconform" : error.text);
    return json_object_get(*kept, member);
}

static json_t *declared(const char *member)
{
    static json_t *kept;
    return read_once(&kept, declarations_name, member);
}

static json_t *about_editions(void)
{
    static json_t *kept;
    json_t *all = read_once(&kept, editions_name, "editions");
    if ((int)json_array_size(all) != newest_edition())
        die("%s belongs to another opconform; install the golden set again", editions_name);
    return all;
}

json_t *catalogue_general_clauses(void)
{
    return json_copy(declared("general_clauses"));
}

declaration *golden_declarations(declaration *list)
{
    const char *name;
    json_t *each;
    json_object_foreach (declared("operations"), name, each)
        if (!declarations_add(&list, each))
            die("%s is damaged at %s; install the golden set again", declarations_name, name);
    return list;
}

bool is_golden_function(const char *function)
{
    const char *name;
    json_t *each;
    json_object_foreach (declared("operations"), name, each)
        if (lists_text(json_object_get(each, "forms"), function))
            return true;
    return false;
}

int edition_of_file(const char *name)
{
    FOR_EACH (edition, about_editions())
        if (json_object_get(json_object_get(edition, "files"), name))
            return (int)edition_index + 1;
    return 0;
}

bool is_golden_file(const char *path)
{
    char *target = resolve_path(path);
    bool found = false;
    for (int edition = 1; edition <= newest_edition(); edition++) {
        char *own = path_in_edition(edition, basename(target));
        found |= has_contents(own) && is_same_file(own, path);
        free(own);
    }
    free(target);
    return found;
}

/* One array for all cases that have this list. */
static const json_t *shared_list(json_t *lists, const char *text)
{
    json_t *list = json_object_get(lists, text);
    if (!list) {
        list = member_or(lists, text, json_array());
        for (const char *name = text; *name; name += strcspn(name, ","), name += *name == ',')
            json_array_append_new(list, json_stringn(name, strcspn(name, ",")));
    }
    return list;
}

static bool parse_line(case_set *set, char *line, const int file_editions[], test_case *t)
{
    const char *fields[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        if (!(fields[i] = strsep(&line, "\t")))
            return false;
    size_t file = strtoul(fields[FILE_NUMBER], NULL, 10);
    if (file >= set->file_count)
        return false;
    char *operation = format("%.*s", (int)strcspn(fields[ID], "/"), fields[ID]);
    json_t *lists = json_object_get(set->catalogue, "lists");
    *t = (test_case){.id = fields[ID],
                     .operation = text_of(json_array_get(shared_list(lists, operation), 0)),
                     .clause = fields[CLAUSE],
                     .relies = shared_list(lists, fields[RELIES]),
                     .needs = shared_list(lists, fields[NEEDS]),
                     .level = find_name(level_names, fields[LEVEL]),
                     .edition = file_editions[file],
                     .is_quick = *fields[QUICK_SINCE] && *fields[QUICK_SINCE] - '0' <= set->edition,
                     .path = set->files[file].path,
                     .declaration = declaration_of(set->declarations, operation),
                     .start = strtoul(fields[START], NULL, 10),
                     .length = strtoul(fields[LENGTH], NULL, 10),
                     .patterns = &set->files[file].patterns};
    free(operation);
    return t->level >= 0 && t->declaration;
}

static void read_cases(case_set *set, const int file_editions[], const json_t *corrections)
{
    char *path = path_in_edition(newest_edition(), catalogue_name), *line;
    char *rest = set->catalogue_text = read_text_file(path, 64);
    size_t lines = 1;
    for (const char *c = rest; (c = strchr(c, '\n')); c++)
        lines++;
    set->cases = allocate(lines, sizeof *set->cases);
    for (int number = 0; (line = next_line(&rest, &number));) {
        test_case *t = &set->cases[set->count++];
        if (!parse_line(set, line, file_editions, t))
            die("%s, line %d: it is damaged; install the golden set again", path, number);
        const json_t *corrected = json_object_get(corrections, t->id);
        if (corrected) {
            t->level = (int)larger(0, find_name(level_names, text_at(corrected, "level")));
            t->relies = json_object_get(corrected, "relies");
        }
    }
    if ((int64_t)set->count !=
        integer_at(json_array_get(json_object_get(set->catalogue, "editions"),
                                  (size_t)newest_edition() - 1),
                   "cases"))
        die("%s is cut short; install the golden set again", path);
    free(path);
}

void catalogue_load(case_set *set)
{
    json_t *editions = about_editions(), *digest;
    set->catalogue = json_pack("{s:O, s:{}}", "editions", editions, "lists");
    size_t most_files = 0;
    FOR_EACH (edition, editions)
        most_files += json_object_size(json_object_get(edition, "files"));
    set->files = allocate(most_files, sizeof *set->files);
    int *file_editions = allocate(most_files, sizeof *file_editions);
    FOR_EACH (edition, editions) {
        const char *name;
        int number = (int)edition_index + 1;
        json_object_foreach (json_object_get(edition, "files"), name, digest) {
            file_editions[set->file_count] = number;
            set->files[set->file_count++].path = path_in_edition(number, name);
            if (number <= set->edition)
                json_object_set(set->digests, name, digest);
        }
    }
    const json_t *chosen = json_array_get(editions, (size_t)set->edition - 1);
    json_object_update(set->clauses, json_object_get(chosen, "clauses"));
    read_cases(set, file_editions, json_object_get(chosen, "corrected"));
    free(file_editions);
}
