#include "harness/check/answer.h"

#include "harness/base/text.h"
#include "harness/cases/catalogue.h"
#include "harness/check/deviations.h"
#include "harness/check/problems.h"

enum {
    LONGEST_REASON = 120
};

bool has_passed(const json_t *check)
{
    json_auto_t *problems = problems_of(check);
    bool passed = json_array_size(problems) == 0;
    FOR_EACH (entry, json_object_get(check, "cases"))
        passed &= !fails_run(entry);
    return passed;
}

/* Adds "1 `one`" or "2 `several`", unless there are none. */
static void add_count(json_t *phrases, int64_t count, const char *one, const char *several)
{
    if (count > 0)
        json_array_append_new(phrases,
                              formatted("%lld %s", (long long)count, count == 1 ? one : several));
}

static void add_other_failures(json_t *phrases, const json_t *check)
{
    json_auto_t *counts = json_object();
    FOR_EACH (entry, json_object_get(check, "cases"))
        add_to_count(counts, text_at(entry, "verdict"), fails_run(entry));
    if (flag_at(check, "partial"))
        json_array_append_new(phrases, formatted("partial, with %lld not run",
                                                 (long long)integer_at(check, "not_run")));
    add_count(phrases, integer_at(counts, "unexpected-pass"), "listed case passes",
              "listed cases pass");
    add_count(phrases, (int64_t)json_array_size(json_object_get(check, "unmatched")),
              "line of the expectations is stale", "lines of the expectations are stale");
    json_auto_t *unjudged = joined(json_object_get(check, "unjudged"), ", ");
    if (*text_of(unjudged))
        json_array_append_new(phrases,
                              formatted("no case was judged of %s, which %s", text_of(unjudged),
                                        promise_of(json_object_get(check, "operations"))));
    add_count(phrases, integer_at(counts, "missing"), "case is missing", "cases are missing");
    add_count(phrases, integer_at(counts, "unsupported"), "case must be supported, and is not",
              "cases must be supported, and are not");
}

static void add_what_was_not_held(json_t *phrases, const json_t *check)
{
    json_auto_t *known = known_deviations_of(check);
    json_t *count;
    size_t deviations = json_array_size(known);
    if (deviations > 0)
        json_array_append_new(phrases,
                              formatted("%zu known deviation%s (%zu core)", deviations,
                                        plural(deviations), count_at_level(known, LEVEL_CORE)));
    int64_t unsupported = 0, broken = 0, left_out = 0;
    FOR_EACH (entry, json_object_get(check, "cases"))
        *(has_cause(entry, "port") ? &broken : &unsupported) +=
            !was_judged(entry) && !fails_run(entry);
    const char *need;
    json_object_foreach (json_object_get(check, "left_out"), need, count)
        left_out += json_integer_value(count) & INT32_MAX;
    add_count(phrases, (int64_t)count_stalls(check), "timeout did not come back",
              "timeouts did not come back");
    add_count(phrases, unsupported, "case unsupported", "cases unsupported");
    add_count(phrases, broken, "broken in the port", "broken in the port");
    add_count(phrases, left_out, "left out", "left out");
}

json_t *describe_answer(const json_t *check)
{
    json_auto_t *findings = findings_of(check), *phrases = json_array();
    size_t core = count_at_level(findings, LEVEL_CORE), judged = 0;
    FOR_EACH (entry, json_object_get(check, "cases"))
        judged += was_judged(entry);
    text_builder text;
    FILE *stream = text_begin(&text);
    fprintf(stream, "%zu core finding%s", core, plural(core));
    if (json_array_size(findings) > core)
        fprintf(stream, ", %zu rfc and %zu strict", count_at_level(findings, LEVEL_RFC),
                count_at_level(findings, LEVEL_STRICT));
    if (judged > 0)
        fprintf(stream, " in %zu judged case%s", judged, plural(judged));
    else
        fputs(", and no case was judged", stream);
    json_array_append_new(phrases, text_end(&text));
    add_other_failures(phrases, check);
    add_what_was_not_held(phrases, check);
    json_t *answer = joined(phrases, "; ");
    return answer;
}

json_t *narrowings_of(const json_t *check)
{
    static const char *const lists[] = {"filter", "clause", "exclude"};
    const json_t *selection = json_object_get(check, "selection");
    json_t *phrases = json_array();
    if (flag_at(selection, "quick"))
        json_array_append_new(phrases, json_string("quick subset"));
    bool is_filtered = false;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        is_filtered |= json_array_size(json_object_get(selection, lists[i])) > 0;
    if (is_filtered)
        json_array_append_new(phrases, json_string("filtered"));
    const char *level = text_at(selection, "level");
    if (equal(level, "core") || equal(level, "rfc"))
        json_array_append_new(phrases, formatted("up to level %s", level));
    if (flag_at(check, "own_cases"))
        json_array_append_new(
            phrases, formatted("cases from %s",
                               json_object_get(check, "operations") ? "--operations" : "--golden"));
    else if (json_object_get(check, "edition") && integer_at(check, "edition") < newest_edition())
        json_array_append_new(phrases,
                              formatted("edition %lld", (long long)integer_at(check, "edition")));
    if (flag_at(check, "emulated"))
        json_array_append_new(phrases, json_string("emulated"));
    return phrases;
}

/* Without the place in the port's file, and short. */
static json_t *reason_of(const json_t *check, const json_t *entry)
{
    const json_t *listed = json_object_get(entry, "expectation");
    if (flag_at(entry, "absent"))
        return json_string(lists_text(json_object_get(check, "unlisted"), text_at(entry, "op"))
                               ? "the port's OPERATIONS leave the function out"
                               : "the port lacks the function");
    if (equal(text_at(listed, "kind"), "unsupported"))
        return json_string(text_at(listed, "reason"));
    const char *message = text_at(entry, "message"), *place = strstr(message, " (line ");
    size_t whole = place ? (size_t)(place - message) : strcspn(message, "\n");
    size_t length = (size_t)smaller((int64_t)whole, LONGEST_REASON);
    while ((message[length] & 0xc0) == 0x80)
        length++;
    return formatted("%.*s%s", (int)length, message, length < whole ? "..." : "");
}

static int compare_counts(const json_t *first, const json_t *second)
{
    int64_t more = integer_at(second, "cases") - integer_at(first, "cases");
    return more ? (more > 0) - (more < 0)
                : strcmp(text_at(first, "reason"), text_at(second, "reason"));
}

json_t *unsupported_reasons(const json_t *check)
{
    json_auto_t *counts = json_object();
    json_t *reasons = json_array(), *count;
    FOR_EACH (entry, json_object_get(check, "cases")) {
        if (was_judged(entry) || has_cause(entry, "port") || has_verdict(entry, "missing"))
            continue;
        json_auto_t *reason = reason_of(check, entry);
        add_to_count(counts, *text_of(reason) ? text_of(reason) : "the port gives no reason", 1);
    }
    const char *reason;
    json_object_foreach (counts, reason, count)
        json_array_append_new(reasons, json_pack("{s:s, s:O}", "reason", reason, "cases", count));
    return sort_array(reasons, compare_counts);
}
