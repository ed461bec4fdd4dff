#include "harness/base/finding.h"

#include "harness/base/text.h"

#include <stdlib.h>

const char *const level_names[] = {"core", "rfc", "strict", NULL};

const char *const verdict_names[] = {"pass",    "fail",        "crash",    "timeout",
                                     "missing", "unsupported", "expected", "unexpected-pass",
                                     NULL};

bool has_verdict(const json_t *finding, const char *verdict)
{
    return equal(text_at(finding, "verdict"), verdict);
}

bool has_cause(const json_t *finding, const char *cause)
{
    return equal(text_at(finding, "cause"), cause);
}

bool is_failure(const json_t *finding)
{
    return has_verdict(finding, "fail") || has_verdict(finding, "crash") ||
           has_verdict(finding, "timeout");
}

bool fails_run(const json_t *finding)
{
    return is_failure(finding) || has_verdict(finding, "missing") ||
           has_verdict(finding, "unexpected-pass") ||
           (has_verdict(finding, "unsupported") && flag_at(finding, "required"));
}

const char *observed_verdict(const json_t *finding)
{
    return text_at(finding, json_object_get(finding, "observed") ? "observed" : "verdict");
}

void mark_as_listed(json_t *finding, int line, const char *kind, const char *reason)
{
    const char *verdict = has_verdict(finding, "pass") ? "unexpected-pass" : "expected";
    json_object_update_new(finding,
                           json_pack("{s:s, s:O, s:{s:i, s:s, s:s}}", "verdict", verdict,
                                     "observed", json_object_get(finding, "verdict"), "expectation",
                                     "line", line, "kind", kind, "reason", reason));
}

bool was_unsupported(const json_t *finding)
{
    return equal(observed_verdict(finding), "unsupported");
}

bool is_better_example(const json_t *a, const json_t *b)
{
    bool a_own = equal(text_at(a, "clause"), text_at(a, "group"));
    bool b_own = equal(text_at(b, "clause"), text_at(b, "group"));
    return a_own != b_own ? a_own : integer_at(a, "elements") < integer_at(b, "elements");
}

json_t *entries_by_id(const json_t *check)
{
    json_t *by_id = json_object();
    FOR_EACH (entry, json_object_get(check, "cases"))
        json_object_set(by_id, text_at(entry, "id"), entry);
    return by_id;
}

bool are_one_finding(const json_t *a, const json_t *b)
{
    const json_t *when = json_object_get(a, "when");
    return json_equal(when, json_object_get(b, "when")) &&
           equal(text_at(a, "operation"), text_at(b, "operation")) &&
           equal(text_at(a, "clause"), text_at(b, "clause"));
}

json_t *describe_extent(const json_t *finding)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    const char *operation = text_at(finding, "operation"), *name, *lead = " with ";
    json_t *values;
    fputs(operation, stream);
    json_object_foreach (json_object_get(finding, "when"), name, values) {
        json_t *list = joined(values, " or ");
        bool is_kind = equal(text_of(list), "number") || equal(text_of(list), "tensor");
        if (equal(name, "dtype"))
            fprintf(stream, "%s%s", lead, text_of(list));
        else
            fprintf(stream, "%s%s %s%s", lead, name, is_kind ? "a " : "", text_of(list));
        lead = ", ";
        json_decref(list);
    }
    size_t count = json_array_size(json_object_get(finding, "cases"));
    fprintf(stream, "%s%zu of %zu fail%s", *operation ? ": " : "", count,
            count + (size_t)(integer_at(finding, "passing") & INT32_MAX), count == 1 ? "s" : "");
    return text_end(&text);
}

json_t *stall_warning(const json_t *finding)
{
    const json_t *once = json_object_get(finding, "unconfirmed");
    return once ? formatted("%s had the verdict %s once, but not again: %s", text_at(finding, "id"),
                            text_at(once, "verdict"), text_at(once, "message"))
                : NULL;
}

static void print_element(FILE *stream, const char *indent, const json_t *element)
{
    fprintf(stream, "%sfirst at  %s", indent, text_at(element, "output"));
    json_dumpf(json_object_get(element, "position"), stream, 0);
    const char *name, *lead = ", where";
    json_t *value;
    json_object_foreach (json_object_get(element, "inputs"), name, value) {
        fprintf(stream, "%s %s = %s", lead, name, text_of(value));
        lead = ",";
    }
    fprintf(stream, "\n%sexpected  %s\n%sgot       %s%s\n", indent, text_at(element, "expected"),
            indent, text_at(element, "got"),
            flag_at(element, "unwritten") ? ", as before the call" : "");
}

static void print_change(FILE *stream, const char *indent, const json_t *finding)
{
    const json_t *change = json_object_get(finding, "baseline");
    fprintf(stream, "%sbaseline  %s\n", indent,
            *text_at(change, "was") ? text_at(change, "was") : "does not have this case");
    json_t *outcomes = joined(json_object_get(finding, "outcomes"), " | ");
    if (equal(text_at(change, "change"), "changed"))
        fprintf(stream, "%snow       %s\n", indent,
                *text_of(outcomes) ? text_of(outcomes) : text_at(finding, "verdict"));
    json_decref(outcomes);
}

void print_finding(FILE *stream, const char *indent, const json_t *finding)
{
    print_wrapped(stream, indent, text_at(finding, "message"));
    if (*text_at(finding, "call"))
        fprintf(stream, "%scall      %s\n", indent, text_at(finding, "call"));
    if (json_object_get(finding, "element"))
        print_element(stream, indent, json_object_get(finding, "element"));
    char *quoted = format("%sstderr    ", indent);
    print_wrapped(stream, quoted, text_at(finding, "stderr"));
    free(quoted);
    if (json_object_get(finding, "baseline"))
        print_change(stream, indent, finding);
    if (*text_at(finding, "rerun"))
        fprintf(stream, "%srerun     %s\n", indent, text_at(finding, "rerun"));
}
