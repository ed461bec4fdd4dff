#include "harness/base/entry.h"

#include "harness/base/text.h"

#include <string.h>

const char *const level_names[] = {"core", "rfc", "strict", NULL};

const char *const verdict_names[] = {"pass",    "fail",        "crash",    "timeout",
                                     "missing", "unsupported", "expected", "unexpected-pass",
                                     NULL};

bool has_verdict(const json_t *entry, const char *verdict)
{
    return equal(text_at(entry, "verdict"), verdict);
}

bool has_cause(const json_t *entry, const char *cause)
{
    return equal(text_at(entry, "cause"), cause);
}

bool is_failure(const json_t *entry)
{
    return has_verdict(entry, "fail") || has_verdict(entry, "crash") ||
           has_verdict(entry, "timeout");
}

bool fails_run(const json_t *entry)
{
    return is_failure(entry) || has_verdict(entry, "missing") ||
           has_verdict(entry, "unexpected-pass") ||
           (has_verdict(entry, "unsupported") && flag_at(entry, "required"));
}

const char *observed_verdict(const json_t *entry)
{
    return text_at(entry, json_object_get(entry, "observed") ? "observed" : "verdict");
}

bool was_unsupported(const json_t *entry)
{
    return equal(observed_verdict(entry), "unsupported");
}

bool is_better_example(const json_t *a, const json_t *b)
{
    bool a_own = equal(text_at(a, "clause"), text_at(a, "group"));
    bool b_own = equal(text_at(b, "clause"), text_at(b, "group"));
    return a_own != b_own ? a_own : integer_at(a, "elements") < integer_at(b, "elements");
}

int compare_examples(const json_t *a, const json_t *b)
{
    int order = is_better_example(b, a) - is_better_example(a, b);
    return order ? order : strcmp(text_at(a, "id"), text_at(b, "id"));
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
           equal(text_at(a, "symptom"), text_at(b, "symptom")) &&
           equal(text_at(a, "clause"), text_at(b, "clause"));
}

json_t *describe_conditions(json_t *when)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    const char *name, *lead = " with ";
    json_t *values;
    json_object_foreach (when, name, values) {
        json_auto_t *list = joined(values, " or ");
        bool is_kind = equal(text_of(list), "number") || equal(text_of(list), "tensor");
        if (equal(text_of(list), "int32 or int64 or int16 or int8 or uint8 or bool"))
            json_string_set(list, "integers or bool");
        if (equal(name, "dtype"))
            fprintf(stream, "%s%s", lead, text_of(list));
        else
            fprintf(stream, "%s%s %s%s", lead, name, is_kind ? "a " : "", text_of(list));
        lead = ", ";
    }
    return text_end(&text);
}

json_t *describe_extent(const json_t *finding)
{
    json_auto_t *when = describe_conditions(json_object_get(finding, "when"));
    const char *operation = text_at(finding, "operation");
    size_t count = json_array_size(json_object_get(finding, "cases"));
    return formatted("%s%s%s%zu of %zu fail%s", operation, text_of(when), *operation ? ": " : "",
                     count, count + (size_t)(integer_at(finding, "passing") & INT32_MAX),
                     count == 1 ? "s" : "");
}

json_t *stall_warning(const json_t *entry)
{
    const json_t *once = json_object_get(entry, "unconfirmed");
    return once ? formatted("%s had the verdict %s once, but not again: %s", text_at(entry, "id"),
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
    if (json_object_get(element, "allowed"))
        fprintf(stream, "%sallowed   %s\n", indent, text_at(element, "allowed"));
}

static void print_change(FILE *stream, const char *indent, const json_t *entry)
{
    const json_t *change = json_object_get(entry, "baseline");
    fprintf(stream, "%sbaseline  %s\n", indent,
            *text_at(change, "was") ? text_at(change, "was") : "does not have this case");
    json_auto_t *outcomes = joined(json_object_get(entry, "outcomes"), " | ");
    if (equal(text_at(change, "change"), "changed"))
        fprintf(stream, "%snow       %s\n", indent,
                *text_of(outcomes) ? text_of(outcomes) : text_at(entry, "verdict"));
}

void print_entry(FILE *stream, const char *indent, const json_t *entry)
{
    const json_t *small = json_object_get(entry, "shrunk"), *shown = small ? small : entry;
    print_wrapped(stream, indent, text_at(shown, "message"));
    if (*text_at(shown, "call"))
        fprintf(stream, "%s%s    %s\n", indent, small ? "shrunk" : "call  ",
                text_at(shown, "call"));
    if (json_object_get(shown, "element"))
        print_element(stream, indent, json_object_get(shown, "element"));
    AUTO_FREE char *quoted = format("%sstderr    ", indent);
    print_wrapped(stream, quoted, text_at(entry, "stderr"));
    if (json_object_get(entry, "baseline"))
        print_change(stream, indent, entry);
    if (*text_at(entry, "rerun"))
        fprintf(stream, "%srerun     %s\n", indent, text_at(entry, "rerun"));
}
