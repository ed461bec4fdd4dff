#include "harness/check/problems.h"

#include <ctype.h>
#include <string.h>

bool was_judged(const json_t *entry)
{
    const char *verdict = observed_verdict(entry);
    return !equal(verdict, "unsupported") && !equal(verdict, "missing") &&
           !has_cause(entry, "port") &&
           (equal(verdict, "pass") ||
            !equal(text_at(json_object_get(entry, "expectation"), "kind"), "unsupported"));
}

bool has_judged_nothing(const json_t *check)
{
    FOR_EACH (entry, json_object_get(check, "cases"))
        if (was_judged(entry))
            return false;
    return true;
}

size_t count_stalls(const json_t *check)
{
    size_t count = 0;
    FOR_EACH (entry, json_object_get(check, "cases"))
        count += json_object_get(entry, "unconfirmed") != NULL;
    return count;
}

static void add(json_t *problems, const char *kind, json_t *message)
{
    json_array_append_new(problems, json_pack("{s:s, s:o}", "kind", kind, "message", message));
}

json_t *problems_of(const json_t *check)
{
    json_t *problems = json_array();
    FOR_EACH (line, json_object_get(check, "unmatched"))
        add(problems, "expectations", json_string(text_of(line)));
    FOR_EACH (name, json_object_get(check, "unjudged"))
        add(problems, "unjudged",
            formatted("%s %s, but no case of it was judged",
                      promise_of(json_object_get(check, "operations")), text_of(name)));
    if (count_stalls(check) > 1)
        add(problems, "stalls",
            formatted("%zu calls timed out once, which is too many for a stalled machine",
                      count_stalls(check)));

    const json_t *first = json_array_get(json_object_get(check, "cases"), 0);
    if (flag_at(check, "partial"))
        add(problems, "partial",
            formatted("the results are partial, with %lld cases not run: %s",
                      (long long)integer_at(check, "not_run"), text_at(check, "stopped")));
    else if (has_judged_nothing(check))
        add(problems, "nothing-judged",
            formatted("no case was judged: the port supports none of those selected%s%s",
                      *text_at(first, "message") ? "; for one, " : "", text_at(first, "message")));
    return problems;
}

json_t *version_note(const json_t *check)
{
    const json_t *expect = json_object_get(check, "expect");
    const json_t *versions = json_object_get(expect, "versions");
    const char *own = text_at(check, "port_version");
    own += strspn(own, " \t\n");
    /* "NumPy 2.4" stands for "NumPy 2.4.6", but not for "NumPy 2.40". */
    FOR_EACH (each, versions)
        if (has_prefix(own, text_of(each)) && !isalnum((unsigned char)own[strlen(text_of(each))]))
            return NULL;
    if (json_array_size(versions) == 0)
        return NULL;
    json_auto_t *list = joined(versions, " or ");
    return formatted("%s was made for %s, and this %s%s.", text_at(expect, "file"), text_of(list),
                     *own ? "is " : "port names no version", own);
}

void print_other_version(FILE *stream, const json_t *check)
{
    json_auto_t *sentence = version_note(check);
    if (sentence)
        fprintf(stream, "Note: %s\n", text_of(sentence));
}
