/* The summary for a CI job's page. It must read as well in a log, where nothing renders it. */
#include "harness/base/text.h"
#include "harness/check/deviations.h"
#include "reports/page.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ITEMS = 20,
    LONGEST_PROGRAM = 4000, /* GitHub shows no summary of more than 1 MiB. */
    COLUMNS = 2 + STANDING_COUNT,
};

/* Whether the character might start or end markup there, in CommonMark or in GitHub's additions. */
static bool needs_escape(const char *text, const char *c)
{
    unsigned char before = c > text ? (unsigned char)c[-1] : ' ', after = (unsigned char)c[1];
    bool opens_block = c == text + strspn(text, "0123456789"); /* As "# " or "1. " might. */
    if (opens_block && strchr(c == text ? "#>+-*=[" : ".)", *c) && (c == text || !isdigit(after)))
        return true;
    switch (*c) {
    case '_':
        return !isalnum(before); /* After a letter it can only close, and nothing has opened. */
    case '*':
    case '<':
        return before != ' ' || after != ' ';
    case '(':
        return before == ']';
    case ':':
        return after == '/';
    case '.':
        return tolower(before) == 'w' && isalnum(after);
    default:
        return strchr("\\`|&~$@", *c) != NULL;
    }
}

static json_t *escaped(const char *text)
{
    text_builder built;
    FILE *stream = text_begin(&built);
    text += strspn(text, " \t\n");
    for (const char *c = text; *c; c++)
        fprintf(stream, "%s%c", needs_escape(text, c) ? "\\" : "",
                (unsigned char)*c < ' ' ? ' ' : *c);
    return text_end(&built);
}

static void print_line(FILE *stream, const char *lead, const char *text)
{
    json_auto_t *safe = escaped(text);
    fprintf(stream, "%s%s\n", lead, text_of(safe));
}

/* Takes the reference to `texts`. */
static void print_items(FILE *stream, const char *lead, json_t *texts)
{
    FOR_EACH (text, texts)
        if (text_index < MOST_ITEMS)
            print_line(stream, lead, text_of(text));
    if (json_array_size(texts) > MOST_ITEMS)
        fprintf(stream, "%sindex.html has %zu more.\n", lead, json_array_size(texts) - MOST_ITEMS);
    json_decref(texts);
}

/* No line of the text can close a fence that is longer than its every run of backticks. */
static void print_fenced(FILE *stream, const char *language, const char *text)
{
    size_t length = 3;
    for (const char *c = text; (c = strchr(c, '`')); c += strspn(c, "`"))
        length = (size_t)larger((int64_t)length, (int64_t)strspn(c, "`") + 1);
    char *marks = memset(allocate(length + 1, 1), '`', length);
    fprintf(stream, "\n%s%s\n%s%s%s\n", marks, language, text, has_suffix(text, "\n") ? "" : "\n",
            marks);
    free(marks);
}

static void print_answers(FILE *stream, const runs *r)
{
    fputc('\n', stream);
    FOR_EACH (check, r->checks) {
        json_auto_t *sentence = answer_sentence(check);
        fprintf(stream, "- **%s**", answer_word(check));
        print_line(stream, " ", text_of(sentence));
        print_items(stream, "  - Warning: ", warnings_about(check));
        print_items(stream, "  - Note: ", caveats_about(check));
    }
    FOR_EACH (bench, r->benches) {
        if (is_incomplete(bench))
            fputs("- Warning: a benchmark is incomplete.\n", stream);
        print_items(stream, "- Note: ", caveats_about(bench));
    }
}

static void print_core_finding(FILE *stream, const json_t *check, const json_t *finding)
{
    const json_t *example = example_of(finding);
    json_auto_t *title = formatted("%s, %s: %s", text_at(check, "label"),
                                   text_at(finding, "clause"), text_at(finding, "extent"));
    json_auto_t *details = case_details(example), *excuse = no_reproduction_sentence(example);
    const char *program = text_at(example, "reproduction");
    print_line(stream, "\n### Core finding in ", text_of(title));
    print_fenced(stream, "text", text_of(details));
    if (!*program)
        print_line(stream, "\n", text_of(excuse));
    else if (strlen(program) > LONGEST_PROGRAM)
        fputs("\nindex.html has a program that shows this without opconform.\n", stream);
    else
        print_fenced(stream, "python", program);
}

static void print_core_findings(FILE *stream, const json_t *check)
{
    json_auto_t *findings = findings_of(check);
    size_t count = count_at_level(findings, LEVEL_CORE);
    for (size_t i = 0; i < count && i < MOST_ITEMS; i++)
        print_core_finding(stream, check, json_array_get(findings, i));
    if (count > MOST_ITEMS)
        fprintf(stream, "\nindex.html has %zu more core findings.\n", count - MOST_ITEMS);
}

static void print_list(FILE *stream, const char *title, const json_t *check, json_t *items)
{
    if (json_array_size(items) > 0) {
        fprintf(stream, "\n### %s", title);
        print_line(stream, " in ", text_at(check, "label"));
        fputc('\n', stream);
    }
    print_items(stream, "- ", items);
}

static void print_other_failures(FILE *stream, const json_t *check)
{
    json_auto_t *findings = findings_of(check), *seen = json_object();
    json_t *items = json_array();
    FOR_EACH (finding, findings) {
        const json_t *example = example_of(finding);
        if (integer_at(finding, "level") > LEVEL_CORE)
            json_array_append_new(
                items, formatted("%s: %s, %s. In %s, %s", level_names[integer_at(finding, "level")],
                                 text_at(finding, "clause"), text_at(finding, "extent"),
                                 text_at(example, "id"), text_at(example, "message")));
    }
    /* The port did no wrong in these. There is one for each verdict and operation. */
    FOR_EACH (entry, json_object_get(check, "cases")) {
        if (!fails_run(entry) || is_failure(entry))
            continue;
        json_t *operations = member_or(seen, text_at(entry, "verdict"), json_object());
        if (!json_object_get(operations, text_at(entry, "op")))
            json_array_append_new(items,
                                  formatted("%s, as in %s: %s", text_at(entry, "verdict"),
                                            text_at(entry, "id"), text_at(entry, "message")));
        json_object_set(operations, text_at(entry, "op"), json_true());
    }
    print_list(stream, "Other failures", check, items);
}

static void print_known_bugs(FILE *stream, const json_t *check)
{
    json_t *known = known_deviations_of(check), *items = json_array();
    FOR_EACH (each, known)
        if (integer_at(each, "level") == LEVEL_CORE)
            json_array_append_new(items, formatted("In %s, as %s: %s", text_at(each, "extent"),
                                                   text_at(example_of(each), "id"),
                                                   text_at(each, "reason")));
    print_list(stream, "Known core deviations", check, items);
    json_decref(known);
}

static json_t *row_of(const json_t *check)
{
    json_t *row = json_pack("[o, o]", escaped(text_at(check, "label")),
                            escaped(text_at(check, "port_version")));
    tally t = tally_cases(check, NULL, NULL, NULL);
    for (int s = 0; s < STANDING_COUNT; s++)
        json_array_append_new(row, formatted("%lld", (long long)t.counts[s]));
    return row;
}

static void print_table(FILE *stream, const runs *r)
{
    json_auto_t *rows = json_pack("[[s, s]]", "port", "version");
    for (int s = 0; s < STANDING_COUNT; s++)
        json_array_append_new(json_array_get(rows, 0), json_string(standings[s].meaning));
    FOR_EACH (check, r->checks)
        json_array_append_new(rows, row_of(check));
    int widths[COLUMNS] = {0};
    FOR_EACH (row, rows)
        FOR_EACH (cell, row)
            widths[cell_index] = (int)larger(widths[cell_index], (int64_t)strlen(text_of(cell)));
    fputs("\n### Cases\n\n", stream);
    FOR_EACH (row, rows) {
        FOR_EACH (cell, row)
            fprintf(stream, "| %*s ", widths[cell_index] * (cell_index < 2 ? -1 : 1),
                    text_of(cell));
        fputs("|\n", stream);
        for (int column = 0; row_index == 0 && column < COLUMNS; column++) {
            fputc('|', stream);
            for (int i = 0; i <= widths[column]; i++)
                fputc('-', stream);
            fputs(column < 2 ? "-" : column + 1 < COLUMNS ? ":" : ":|\n", stream);
        }
    }
}

void print_markdown(FILE *stream, const runs *r)
{
    fputs("## opconform\n", stream);
    print_answers(stream, r);
    FOR_EACH (check, r->checks)
        print_core_findings(stream, check);
    FOR_EACH (check, r->checks) {
        print_other_failures(stream, check);
        print_known_bugs(stream, check);
    }
    if (json_array_size(r->checks) > 0)
        print_table(stream, r);
    FOR_EACH (bench, r->benches) {
        json_t *headlines = speed_headlines(bench);
        fputs(json_array_size(headlines) > 0 ? "\n### Speed\n\n" : "", stream);
        print_items(stream, "- ", headlines);
    }
}
