#include "harness/check/problems.h"

/* A port's own failure to make the call tells nothing of the operation. Nor does a refusal that the
 * expectations take for a lack of support. */
static bool was_judged(const json_t *finding)
{
    const char *verdict = observed_verdict(finding);
    return !equal(verdict, "unsupported") && !equal(verdict, "missing") &&
           !has_cause(finding, "port") &&
           (equal(verdict, "pass") ||
            !equal(text_at(json_object_get(finding, "expectation"), "kind"), "unsupported"));
}

bool has_judged_nothing(const json_t *check)
{
    FOR_EACH (finding, json_object_get(check, "cases"))
        if (was_judged(finding))
            return false;
    return true;
}

static void add(json_t *problems, const char *kind, json_t *message)
{
    json_array_append_new(problems, json_pack("{s:s, s:o}", "kind", kind, "message", message));
}

json_t *problems_of(const json_t *check)
{
    json_t *problems = json_array();
    const char *file = text_at(json_object_get(check, "expect"), "file");
    FOR_EACH (line, json_object_get(check, "unmatched"))
        add(problems, "expectations",
            formatted("%s, %s", *file ? file : "the expectations", text_of(line)));

    const json_t *first = json_array_get(json_object_get(check, "cases"), 0);
    if (flag_at(check, "partial"))
        add(problems, "partial",
            formatted("the results are partial, with %lld cases not run: %s",
                      (long long)integer_at(check, "not_run"), text_at(check, "stopped")));
    else if (has_judged_nothing(check))
        add(problems, "nothing-judged",
            formatted("no case was judged: the port supports none of those selected%s%s",
                      first ? "; for one, " : "", text_at(first, "message")));
    return problems;
}
