/* What a baseline says of the run that saved it. */
#include "harness/base/text.h"
#include "harness/check/baseline.h"

#include <stdlib.h>

json_t *processor_features(void)
{
    static const char *const kinds[] = {"amx",  "asimd", "avx",  "bf16",
                                        "f16c", "fma",   "sse4", "sve"};
    json_auto_t *found = json_object();
    AUTO_FREE char *line = NULL;
    FILE *file = fopen("/proc/cpuinfo", "re");
    for (size_t room = 0;
         file && json_object_size(found) == 0 && getline(&line, &room, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        FOR_EACH_PART (word,
                       has_prefix(line, "flags") || has_prefix(line, "Features") ? line : NULL, " ")
            for (size_t i = 0; i < COUNT_OF(kinds); i++)
                if (has_prefix(word, kinds[i]))
                    json_object_set(found, word, json_true());
    }
    if (file)
        fclose(file);
    json_auto_t *names = sorted_keys(found);
    return json_array_size(names) > 0 ? joined(names, " ") : json_string("plain");
}

void baseline_select(const baseline *b, selection *s)
{
    json_auto_t *lines = sorted_keys(b->selections), *saved = NULL, *shard = NULL;
    FOR_EACH (line, lines) {
        json_auto_t *own = json_loads(text_of(line), 0, NULL);
        json_decref(shard);
        shard = json_incref(json_object_get(own, "shard"));
        json_object_del(own, "shard");
        if (saved && !json_equal(saved, own))
            return;
        saved = saved ? saved : json_incref(own);
    }
    json_array_extend(s->filters, json_object_get(saved, "filter"));
    json_array_extend(s->excludes, json_object_get(saved, "exclude"));
    json_array_extend(s->clauses, json_object_get(saved, "clause"));
    int level = find_name(level_names, text_at(saved, "level"));
    s->level = level < 0 ? s->level : level;
    s->quick = flag_at(saved, "quick");
    char *end;
    long index = strtol(text_of(shard), &end, 10),
         count = *end == '/' ? strtol(end + 1, NULL, 10) : 0;
    if (json_array_size(lines) == 1 && s->shard_count == 1 && index >= 1 && index <= count &&
        count <= MOST_SHARDS) {
        s->shard = (int)index;
        s->shard_count = (int)count;
    }
}

char *port_line_of(const json_t *check)
{
    const char *version = text_at(check, "port_version");
    char *line = format("%s%s%s", text_at(check, "port"), *version ? ": " : "", version);
    for (char *c = line; (c = strpbrk(c, "\t\n\r\v\f")); c++)
        *c = ' ';
    return line;
}

/* Files of earlier releases have no processor. */
static void print_difference(FILE *stream, const char *what, const json_t *saved, const char *own)
{
    json_auto_t *lines = sorted_keys(saved), *list = joined(lines, "\" or \"");
    if (json_array_size(lines) > 0 && !json_object_get(saved, own))
        fprintf(stream, "Note: the baseline's %s was \"%s\", and this is \"%s\".\n", what,
                text_of(list), own);
}

void print_baseline_context(FILE *stream, const baseline *b, const json_t *check)
{
    AUTO_FREE char *port = port_line_of(check);
    json_auto_t *features = processor_features();
    print_difference(stream, "port", b->ports, port);
    print_difference(stream, "processor", b->processors, text_of(features));
}
