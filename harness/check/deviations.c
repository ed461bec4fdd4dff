#include "harness/check/deviations.h"

#include "harness/base/symptom.h"
#include "harness/base/text.h"
#include "harness/check/problems.h"

#include <string.h>

enum {
    MOST_NAMED = 3,
    LONGEST_QUOTE = 60,
};

static const char *clause_level_name(const json_t *check, const char *clause)
{
    return text_at(json_object_get(json_object_get(check, "clauses"), clause), "level");
}

/* A twin is a plain call, whatever the level of the bad call that follows it. */
static int level_of_case(const json_t *check, const json_t *entry)
{
    int own = find_name(level_names, text_at(entry, "level"));
    int blamed = find_name(level_names, clause_level_name(check, text_at(entry, "group")));
    return flag_at(entry, "twin") && blamed >= 0 ? (int)smaller(own, blamed) : own;
}

/* Sets each one's level, and drops those without a case. Takes the reference. */
static json_t *by_level(const json_t *check, json_t *groups)
{
    json_t *sorted = json_array();
    FOR_EACH (group, groups) {
        int64_t lowest = LEVEL_STRICT + 1;
        FOR_EACH (entry, json_object_get(group, "cases"))
            lowest = smaller(lowest, level_of_case(check, entry));
        json_object_set_new(group, "level", json_integer(lowest));
    }
    for (int level = LEVEL_CORE; level <= LEVEL_STRICT; level++)
        FOR_EACH (group, groups)
            if (integer_at(group, "level") == level)
                json_array_append(sorted, group);
    json_decref(groups);
    return sorted;
}

static int compare_levels_first(const json_t *first, const json_t *second)
{
    int order = find_name(level_names, text_at(first, "level")) -
                find_name(level_names, text_at(second, "level"));
    return order ? order : compare_examples(first, second);
}

/* Makes a group of each list in `lists`, and takes the reference. */
static void add_groups(json_t *groups, json_t *lists)
{
    const char *key;
    json_t *list;
    json_object_foreach (lists, key, list) {
        size_t count = json_array_size(list);
        const json_t *best = json_array_get(sort_array(list, compare_levels_first), 0);
        const json_t *listed = json_object_get(best, "expectation");
        json_array_append_new(groups, json_pack("{s:s, s:o, s:O, s:s, s:s}", "clause",
                                                text_at(best, "group"), "extent",
                                                formatted("%zu case%s", count, plural(count)),
                                                "cases", list, "kind", text_at(listed, "kind"),
                                                "reason", text_at(listed, "reason")));
    }
    json_decref(lists);
}

json_t *findings_of(const json_t *check)
{
    json_auto_t *open = json_object();
    json_t *groups = json_array(), *by_clause = json_object(), *entry;
    FOR_EACH (each, json_object_get(check, "cases"))
        if (is_failure(each))
            json_object_set(open, text_at(each, "id"), each);
    FOR_EACH (finding, json_object_get(check, "findings")) {
        json_t *cases = json_array();
        FOR_EACH (id, json_object_get(finding, "cases")) {
            json_array_append(cases, json_object_get(open, text_of(id)));
            json_object_del(open, text_of(id));
        }
        json_array_append_new(groups, json_pack("{s:s, s:o, s:s, s:o, s:O*, s:O*}", "clause",
                                                text_at(finding, "clause"), "extent",
                                                describe_extent(finding), "symptom",
                                                text_at(finding, "symptom"), "cases", cases, "when",
                                                json_object_get(finding, "when"), "known",
                                                json_object_get(finding, "known")));
    }
    /* The JSON of release 1 has no findings. */
    const char *id;
    json_object_foreach (open, id, entry)
        json_array_append(member_or(by_clause, text_at(entry, "group"), json_array()), entry);
    add_groups(groups, by_clause);
    return by_level(check, groups);
}

json_t *known_deviations_of(const json_t *check)
{
    json_t *lists = json_object(), *groups = json_array();
    FOR_EACH (entry, json_object_get(check, "cases")) {
        if (!has_verdict(entry, "expected") || !was_judged(entry))
            continue;
        /* A baseline gives no reasons. */
        const json_t *listed = json_object_get(entry, "expectation");
        AUTO_FREE char *key = equal(text_at(listed, "kind"), "baseline")
                                  ? format("%s %s", text_at(entry, "op"), text_at(entry, "group"))
                                  : format("%s", text_at(listed, "reason"));
        json_array_append(member_or(lists, key, json_array()), entry);
    }
    add_groups(groups, lists);
    return by_level(check, groups);
}

size_t count_at_level(const json_t *groups, clause_level level)
{
    size_t count = 0;
    FOR_EACH (group, groups)
        count += integer_at(group, "level") == level;
    return count;
}

int rank_as_example(const json_t *group, const json_t *entry)
{
    return 4 * !equal(text_at(entry, "level"), level_names[integer_at(group, "level")]) +
           2 * !equal(observed_verdict(entry), "fail") +
           !equal(text_at(entry, "clause"), text_at(group, "clause"));
}

json_t *best_example(const json_t *group)
{
    json_t *best = NULL;
    FOR_EACH (entry, json_object_get(group, "cases"))
        best = !best || rank_as_example(group, entry) < rank_as_example(group, best) ? entry : best;
    return best;
}

const json_t *example_of(const json_t *group)
{
    const json_t *cases = json_object_get(group, "cases"), *best = json_array_get(cases, 0);
    FOR_EACH (entry, cases) {
        size_t length = strlen(text_at(entry, "reproduction"));
        size_t best_length = strlen(text_at(best, "reproduction"));
        if (length ? !best_length || length < best_length
                   : !best_length && *text_at(entry, "no_reproduction"))
            best = entry;
    }
    return best;
}

/* "gather, scatter" */
static json_t *describe_functions(const json_t *cases)
{
    json_auto_t *functions = json_object();
    FOR_EACH (entry, cases)
        json_object_set(functions, text_at(entry, "op"), json_true());
    json_auto_t *names = sorted_keys(functions);
    size_t count = json_array_size(names);
    return count > MOST_NAMED ? formatted("%s and %zu other functions",
                                          text_of(json_array_get(names, 0)), count - 1)
                              : joined(names, ", ");
}

json_t *group_sentence(const json_t *group)
{
    const json_t *cases = json_object_get(group, "cases"), *example = best_example(group);
    const char *words =
        symptom_in_words(text_at(*text_at(group, "symptom") ? group : example, "symptom"));
    const char *raised = text_at(json_object_get(example, "exception"), "message"),
               *reason = text_at(group, "reason");
    json_auto_t *functions = describe_functions(cases),
                *when = json_copy(json_object_get(group, "when"));
    json_object_del(when, "form");
    json_auto_t *conditions = describe_conditions(when);
    text_builder text;
    FILE *stream = text_begin(&text);
    fprintf(stream, "%s%s: ", text_of(functions), text_of(conditions));
    if (*reason && !equal(text_at(group, "kind"), "baseline"))
        fprintf(stream, "%.*s", (int)strlen(reason) - has_suffix(reason, "."), reason);
    else
        fputs(*words ? words : "it fails", stream);
    int length = (int)smaller((int64_t)strcspn(raised, "\n"), LONGEST_QUOTE);
    while ((raised[length] & 0xc0) == 0x80)
        length++;
    if (length > 0 && !*reason)
        fprintf(stream, ", saying \"%.*s%s\"", length, raised, raised[length] ? "..." : "");
    size_t count = json_array_size(cases);
    fprintf(stream, " (%zu case%s", count, plural(count));
    fprintf(stream, *text_of(conditions) ? " of %s)" : ", such as %s)",
            *text_of(conditions) ? text_at(group, "clause") : text_at(example, "id"));
    return text_end(&text);
}

json_t *group_heading(const json_t *check, const json_t *group)
{
    const char *clause = text_at(group, "clause"), *own = clause_level_name(check, clause);
    const char *level = level_names[integer_at(group, "level")];
    return !*own || equal(own, level) ? formatted("%s (%s)", clause, level)
                                      : formatted("%s (in %s cases)", clause, level);
}
