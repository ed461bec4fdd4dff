#include "harness/reproduce/spellings.h"

#include "harness/base/paths.h"
#include "harness/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEEPEST_NESTING = 16
};

static const char name_characters[] = "abcdefghijklmnopqrstuvwxyz_";

static json_t *new_section(char *heading)
{
    json_t *tags = json_array();
    char *rest;
    const char *name = strtok_r(heading, "[ ]", &rest);
    for (const char *tag; (tag = strtok_r(NULL, "[ ]", &rest));)
        json_array_append_new(tags, safe_string(tag));
    return json_pack("{s:o, s:o, s:[]}", "name", safe_string(name ? name : ""), "tags", tags,
                     "lines");
}

static bool read_sections(json_t *sections, const char *framework)
{
    char *name = format("ports/spellings/%s.txt", framework), *path = path_of_source(name);
    char *text = access(path, F_OK) == 0 ? read_text_file(path, 1) : NULL, *rest = text;
    json_t *section = NULL;
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        if (*line == '[')
            json_array_append_new(sections, section = new_section(line));
        else if (*line && *line != '#')
            json_array_append_new(json_object_get(section, "lines"), safe_string(line));
    }
    bool exists = text != NULL;
    free(text);
    free(path);
    free(name);
    return exists;
}

bool spellings_load(spellings *s, const char *framework)
{
    *s = (spellings){json_array(), json_object(), json_object()};
    return read_sections(s->sections, "common") && read_sections(s->sections, framework);
}

void spellings_release(spellings *s)
{
    json_decref(s->sections);
    json_decref(s->tags);
    json_decref(s->variables);
}

void spellings_tag(const spellings *s, const char *tag, bool holds)
{
    json_object_set_new(s->tags, tag, json_boolean(holds));
}

void spellings_set(const spellings *s, const char *variable, json_t *text)
{
    json_object_set_new(s->variables, variable, text);
}

void spellings_alias(const spellings *s, const char *name, const char *other)
{
    json_array_append_new(
        s->sections, json_pack("{s:s, s:[o]}", "name", name, "lines", formatted("$%s", other)));
}

static bool applies(const spellings *s, const json_t *section, const char *name)
{
    bool all_hold = equal(text_at(section, "name"), name);
    FOR_EACH (tag, json_object_get(section, "tags"))
        all_hold &= flag_at(s->tags, text_of(tag));
    return all_hold;
}

static const json_t *find_section(const spellings *s, const char *name)
{
    const json_t *found = NULL;
    FOR_EACH (section, s->sections)
        found = applies(s, section, name) ? section : found;
    return found;
}

bool spellings_have(const spellings *s, const char *name)
{
    return find_section(s, name) != NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): templates name each other, to a bounded depth.
static void fill_in(FILE *stream, const spellings *s, const json_t *section, int depth)
{
    FOR_EACH (line, json_object_get(section, "lines")) {
        fputs(line_index ? "\n" : "", stream);
        for (const char *c = text_of(line); *c; c++) {
            if (*c != '$') {
                fputc(*c, stream);
                continue;
            }
            char *name = format("%.*s", (int)strspn(c + 1, name_characters), c + 1);
            if (json_object_get(s->variables, name))
                fputs(text_at(s->variables, name), stream);
            else if (spellings_have(s, name) && depth < DEEPEST_NESTING)
                fill_in(stream, s, find_section(s, name), depth + 1);
            else
                die("in ports/spellings, [%s] cannot use $%s", text_at(section, "name"), name);
            c += strlen(name);
            free(name);
        }
    }
}

json_t *spell(const spellings *s, const char *name)
{
    text_builder text;
    fill_in(text_begin(&text), s, find_section(s, name), 0);
    return text_end(&text);
}

void spell_all(FILE *stream, const spellings *s, const char *name)
{
    int last_was_block = -1;
    FOR_EACH (section, s->sections) {
        if (!applies(s, section, name))
            continue;
        text_builder built;
        fill_in(text_begin(&built), s, section, 0);
        json_t *text = text_end(&built);
        bool is_block = strstr(text_of(text), "\n ");
        bool needs_gap = last_was_block >= 0 && (last_was_block || is_block);
        fprintf(stream, "%s%s\n", needs_gap ? "\n" : "", text_of(text));
        last_was_block = is_block;
        json_decref(text);
    }
}
