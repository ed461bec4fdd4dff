#include "harness/check/expectations.h"

#include "harness/base/braces.h"
#include "harness/base/text.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    LONGEST_PATTERN = 2048,
};

static const char *const kinds[] = {"bug", "crash", "differs", "flaky", "unsupported", NULL};
static const char blanks[] = " \t\r";

static bool parse_line(char *line, json_t *entry, size_t *total, problem *p)
{
    char *reason = strchr(line, ':'), *rest;
    if (!reason || !reason[1 + strspn(reason + 1, blanks)])
        return REJECT(p, "it needs a reason after a colon, as in \"bug copysign.zero: y < 0\"");
    *reason++ = '\0';
    for (char *end = reason + strlen(reason); strchr(blanks, end[-1]);)
        *--end = '\0';
    const char *kind = strtok_r(line, blanks, &rest);
    if (!kind || find_name(kinds, kind) < 0)
        return REJECT(
            p, "it starts with \"%.40s\", not with bug, crash, differs, flaky or unsupported",
            kind ? kind : "");
    json_object_set_new(entry, "kind", json_string(kind));
    json_object_set_new(entry, "reason", safe_string(reason + strspn(reason, blanks)));

    json_t *patterns = member_or(entry, "patterns", json_array());
    bool includes_something = false;
    for (const char *pattern; (pattern = strtok_r(NULL, blanks, &rest));) {
        for (const char *c = pattern; *c; c++)
            if (*c < '!' || *c > '~' || c - pattern == LONGEST_PATTERN)
                return REJECT(p, "a pattern must be at most %d characters of ASCII",
                              LONGEST_PATTERN);
        if (!expand_braces(pattern, patterns, total, p))
            return false;
        includes_something |= *pattern != '!';
    }
    return includes_something || REJECT(p, "it names no clause and no case");
}

json_t *expectations_parse(const char *text, problem *p)
{
    char *copy = format("%s", text), *rest = copy;
    json_t *entries = json_array();
    size_t total = 0;
    for (int number = 1; entries && *rest; number++) {
        char *line = rest, *end = rest + strcspn(rest, "\r\n");
        rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        line += strspn(line, blanks);
        if (!*line || *line == '#')
            continue;
        json_t *entry = json_pack("{s:i}", "line", number);
        json_array_append_new(entries, entry);
        if (!parse_line(line, entry, &total, p)) {
            describe_problem(p, "line %d: %s", number, p->text);
            json_decref(entries);
            entries = NULL;
        }
    }
    free(copy);
    return entries;
}

json_t *expectations_load(const char *path)
{
    char *text = read_text_file(path, 1);
    problem p;
    json_t *entries = expectations_parse(text, &p);
    free(text);
    if (!entries)
        die("%s, %s", path, p.text);
    return entries;
}

bool pattern_matches(const char *pattern, const test_case *t)
{
    if (*pattern == '+')
        return equal(pattern + 1, t->clause) ||
               lists_text(json_object_get(t->json, "relies"), pattern + 1);
    return equal(pattern, t->clause) || fnmatch(pattern, t->id, 0) == 0;
}

static bool lists_case(const json_t *entry, const test_case *t)
{
    bool included = false;
    FOR_EACH (each, json_object_get(entry, "patterns")) {
        const char *pattern = text_of(each);
        if (*pattern == '!' && pattern_matches(pattern + 1, t))
            return false;
        included = included || (*pattern != '!' && pattern_matches(pattern, t));
    }
    return included;
}

static bool covers(const char *kind, const json_t *finding)
{
    if (equal(kind, "unsupported"))
        return has_verdict(finding, "unsupported") || has_cause(finding, "refused");
    if (has_verdict(finding, "crash") || has_verdict(finding, "timeout") ||
        has_cause(finding, "stray"))
        return equal(kind, "crash") || equal(kind, "flaky");
    return has_verdict(finding, "fail") && !has_cause(finding, "port");
}

void expectations_apply(const json_t *expectations, const test_case *t, json_t *finding)
{
    bool passed = has_verdict(finding, "pass");
    FOR_EACH (entry, expectations) {
        const char *kind = text_at(entry, "kind");
        if ((passed ? equal(kind, "flaky") : !covers(kind, finding)) || !lists_case(entry, t))
            continue;
        json_object_set_new(finding, "expectation",
                            json_pack("{s:O, s:O, s:O}", "line", json_object_get(entry, "line"),
                                      "kind", json_object_get(entry, "kind"), "reason",
                                      json_object_get(entry, "reason")));
        json_object_set(finding, "observed", json_object_get(finding, "verdict"));
        json_object_set_new(finding, "verdict",
                            json_string(passed ? "unexpected-pass" : "expected"));
        if (passed)
            json_object_set_new(finding, "message",
                                formatted("it passes, but line %d of the expectations lists it",
                                          (int)integer_at(entry, "line")));
        return;
    }
}

json_t *expectations_unmatched(const json_t *expectations, const case_set *set)
{
    json_t *messages = json_array();
    FOR_EACH (entry, expectations) {
        size_t before = json_array_size(messages), i = 0;
        int line = (int)integer_at(entry, "line");
        FOR_EACH (each, json_object_get(entry, "patterns")) {
            const char *pattern = text_of(each) + (*text_of(each) == '!');
            for (i = 0; i < set->count && !pattern_matches(pattern, &set->cases[i]);)
                i++;
            if (i == set->count) {
                json_array_append_new(messages,
                                      formatted("line %d: %s matches no case", line, pattern));
                break;
            }
        }
        for (i = 0; i < set->count && !lists_case(entry, &set->cases[i]);)
            i++;
        if (i == set->count && json_array_size(messages) == before)
            json_array_append_new(messages, formatted("line %d matches no case", line));
    }
    return messages;
}
