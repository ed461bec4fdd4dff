/* Saves a run over what a baseline's file already holds. */
#include "harness/base/files.h"
#include "harness/check/run.h"

#include <stdlib.h>
#include <unistd.h>

static bool parse_old(baseline *b, const char *text, const json_t *port_options, problem *p)
{
    return !text || (baseline_parse(b, text, NULL, true, p) &&
                     (json_equal(b->options, port_options) ||
                      REJECT(p, "it was saved with other port options")));
}

baseline *baseline_to_update(const char *path, const char *text, const json_t *port_options)
{
    baseline *b = baseline_create();
    problem p;
    if (!parse_old(b, text, port_options, &p))
        die("cannot update %s: %s; choose another name, or remove the file", path, p.text);
    return b;
}

/* What a line is about: its keyword, and its id or pattern if it has one. For the caller to free.
 */
static char *subject_of(const char *line)
{
    int length = (int)strcspn(line, " \t");
    const char *name = line + length + strspn(line + length, " \t");
    bool is_named = has_prefix(line, "case") || has_prefix(line, "flaky");
    return format("%.*s %.*s", length, line, is_named ? (int)strcspn(name, " \t") : 0, name);
}

/* {subject: the comments above its line}. Those at the end have the subject "". */
static json_t *comments_in(char *text)
{
    json_t *comments = json_object(), *above = json_array();
    for (char *line; (line = strsep(&text, "\r\n"));) {
        line += strspn(line, " \t");
        if (*line == '#') {
            json_array_append_new(above, json_string_nocheck(line));
        } else if (*line && json_array_size(above) > 0) {
            AUTO_FREE char *subject = subject_of(line);
            json_array_extend(member_or(comments, subject, json_array()), above);
            json_array_clear(above);
        }
    }
    json_object_set_new(comments, "", above);
    return comments;
}

static void print_comments(FILE *stream, const json_t *lines)
{
    FOR_EACH (line, lines)
        fprintf(stream, "%s\n", text_of(line));
}

/* A comment stays above its line, and goes to the end if that is gone. */
static void print_with_comments(FILE *stream, const baseline *b, json_t *comments)
{
    json_auto_t *text = baseline_text(b);
    json_t *lines;
    AUTO_FREE char *copy = format("%s", text_of(text));
    char *rest = copy, *line;
    for (int number = 0; (line = next_line(&rest, &number));) {
        AUTO_FREE char *subject = subject_of(line);
        print_comments(stream, json_object_get(comments, subject));
        json_object_del(comments, subject);
        fprintf(stream, "%s\n", line);
    }
    const char *subject;
    json_object_foreach (comments, subject, lines)
        print_comments(stream, lines);
}

bool baseline_save(output_file *file, const check_run *run)
{
    int lock = output_lock(file); /* Other shards may update the file too. */
    baseline *b = baseline_create();
    AUTO_FREE char *text =
        has_contents(file->path) ? read_text_file(file->path, MOST_BASELINE_MEBIBYTES) : NULL;
    problem p;
    bool saved =
        parse_old(b, text, run->gate->options->port.options, &p) && baseline_update(b, run, &p);
    if (saved) {
        json_auto_t *comments = comments_in(text);
        print_with_comments(file->stream, b, comments);
        saved = output_try_commit(file);
    } else {
        note("cannot update %s: %s", file->path, p.text);
        output_abandon(file);
    }
    close(lock);
    baseline_free(b);
    return saved;
}
