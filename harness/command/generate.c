#include "harness/base/files.h"
#include "harness/command/commands.h"
#include "harness/command/mistakes.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* `check --golden` reads every case file there, and must meet none of an earlier declaration. */
static void refuse_other_files(const char *directory, const case_set *set, const char *source)
{
    DIR *listing = opendir(directory);
    if (!listing)
        die("cannot write to %s: %s", directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (has_suffix(entry->d_name, ".h5") && !json_object_get(set->digests, entry->d_name))
            die("%s holds %s, which %s does not declare; remove it, or name another directory",
                directory, entry->d_name, source);
    closedir(listing);
}

int command_generate(const options *o)
{
    if (!o->output)
        die("generate needs -o DIR");
    options own = *o;
    refuse_unreadable_operations(own.port.operations = o->operands[0]);
    case_set *set = case_set_load(options_cases(&own, 0));
    if (mkdir(o->output, 0777) != 0 && errno != EEXIST)
        die("cannot make %s: %s", o->output, strerror(errno));
    refuse_other_files(o->output, set, o->operands[0]);
    for (const case_file *file = set->files; file < set->files + set->file_count; file++) {
        AUTO_FREE char *path = format("%s/%s", o->output, file->path);
        store_write(path, file->index, &file->patterns);
        printf("%s: %zu cases\n", path, json_array_size(json_object_get(file->index, "cases")));
    }
    case_set_free(set);
    return EXIT_SUCCESS;
}
