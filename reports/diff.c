#include "reports/diff.h"

#include "harness/base/text.h"
#include "harness/judge/outcome.h"
#include "reports/runs.h"

#include <stdlib.h>

enum {
    MOST_OTHERS = 3
};

typedef enum {
    WORSE,
    CHANGED,
    BETTER,
    SAME,
} direction;

static const char *const headings[] = {"Worse", "Wrong in another way", "Better"};

/* Expectations and baselines play no part: this is what the port did. */
typedef enum {
    PASSES,
    NOT_JUDGED,
    FAILS,
    IS_UNSAFE,
} state;

static state state_of(const json_t *entry)
{
    if (!entry || !outcome_is_judged(observed_verdict(entry)))
        return NOT_JUDGED;
    json_auto_t *outcomes = outcomes_in(entry);
    return equal(observed_verdict(entry), "pass") ? PASSES
           : any_is_unsafe(outcomes)              ? IS_UNSAFE
                                                  : FAILS;
}

/* What a file from before outcomes were recorded has instead. */
static bool have_same_details(const json_t *a, const json_t *b)
{
    const json_t *first = json_object_get(a, "element"), *second = json_object_get(b, "element");
    return equal(observed_verdict(a), observed_verdict(b)) &&
           equal(text_at(a, "cause"), text_at(b, "cause")) &&
           (!has_cause(a, "refused") || equal(text_at(json_object_get(a, "exception"), "type"),
                                              text_at(json_object_get(b, "exception"), "type"))) &&
           equal(text_at(first, "got"), text_at(second, "got")) &&
           integer_at(first, "differing") == integer_at(second, "differing");
}

/* Where a run has seen a digest vary, only the rest of the outcome counts. */
static bool fail_alike(const json_t *old, const json_t *new)
{
    const json_t *before = json_object_get(old, "outcomes"),
                 *after = json_object_get(new, "outcomes");
    if (!before || !after)
        return have_same_details(old, new);
    bool varies = json_array_size(before) > 1 || json_array_size(after) > 1, alike = true;
    FOR_EACH (outcome, after) {
        bool found = equal(text_of(outcome), "pass") || lists_text(before, text_of(outcome));
        FOR_EACH (earlier, before)
            found |= varies && outcomes_are_alike(text_of(earlier), text_of(outcome));
        alike &= found;
    }
    return alike;
}

static direction compare(const json_t *old, const json_t *new)
{
    state before = state_of(old), after = state_of(new);
    if (before == after)
        return before < FAILS || fail_alike(old, new) ? SAME : CHANGED;
    return after == NOT_JUDGED || after > before ? WORSE : BETTER;
}

static json_t *label_of(const json_t *entry)
{
    const char *cause = text_at(entry, "cause");
    if (!entry)
        return json_string("not run");
    return formatted(*cause ? "%s (%s)" : "%s%s", observed_verdict(entry), cause);
}

/* Adds to {"clause: from -> to": [cases, the best example first]}. */
static void add_to_group(json_t *groups, json_t *old, json_t *new, direction way)
{
    json_t *shown = way == BETTER || !new ? old : new;
    json_auto_t *from = label_of(old), *to = label_of(new);
    json_auto_t *name =
        formatted("%s: %s -> %s", text_at(shown, "group"), text_of(from), text_of(to));
    json_t *list = member_or(groups, text_of(name), json_array());
    bool is_best = json_array_size(list) > 0 && is_better_example(shown, json_array_get(list, 0));
    json_array_insert(list, is_best ? 0 : json_array_size(list), shown);
}

/* The files are other people's, so their text must not reach the terminal's controls. */
static void print_text(const char *prefix, json_t *text)
{
    print_wrapped(stdout, prefix, text_of(text));
    json_decref(text);
}

static size_t print_groups(const char *heading, const json_t *groups)
{
    json_auto_t *names = sorted_keys(groups);
    size_t total = 0;
    if (json_array_size(names) > 0)
        printf("%s\n", heading);
    FOR_EACH (name, names) {
        const json_t *list = json_object_get(groups, text_of(name));
        size_t count = json_array_size(list);
        printf("  %s, %zu case%s\n", text_of(name), count, plural(count));
        for (size_t i = 0; i < count && i <= MOST_OTHERS; i++) {
            print_text("    ", safe_string(text_at(json_array_get(list, i), "id")));
            if (i == 0)
                print_text("      ", safe_string(text_at(json_array_get(list, 0), "message")));
        }
        if (count > MOST_OTHERS + 1)
            printf("    and %zu more\n", count - MOST_OTHERS - 1);
        total += count;
    }
    if (total > 0)
        putchar('\n');
    return total;
}

static const json_t *only_check(const runs *r, const char *path)
{
    const json_t *check = json_array_get(r->checks, 0);
    if (!check)
        die("%s holds a benchmark, and diff compares the JSON of two checks", path);
    print_text("", formatted("%s: %s%s%s%s", path, text_at(check, "port"),
                             *text_at(check, "port_version") ? ", " : "",
                             text_at(check, "port_version"),
                             flag_at(check, "partial") ? " (partial)" : ""));
    return check;
}

static bool have_same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static int compare_checks(const json_t *old, const json_t *new)
{
    /* A case that was meant to run and did not is a loss. One that was not selected is not. */
    bool same_selection = have_same(old, new, "selection") && have_same(old, new, "shard") &&
                          have_same(old, new, "golden");
    json_t *newer = entries_by_id(new), *groups[] = {json_object(), json_object(), json_object()};
    size_t common = 0, same = 0, only_old = 0, counts[SAME];
    FOR_EACH (before, json_object_get(old, "cases")) {
        json_t *after = json_object_get(newer, text_at(before, "id"));
        direction way = compare(before, after);
        common += after != NULL;
        if (!after && (!same_selection || way == SAME))
            only_old++;
        else if (way == SAME)
            same++;
        else
            add_to_group(groups[way], before, after, way);
    }
    if (common == 0)
        die("the two runs have no case in common");
    putchar('\n');
    for (direction way = WORSE; way < SAME; way++) {
        counts[way] = print_groups(headings[way], groups[way]);
        json_decref(groups[way]);
    }
    printf("%zu worse, %zu wrong in another way, %zu better, %zu the same\n", counts[WORSE],
           counts[CHANGED], counts[BETTER], same);
    if (only_old > 0 || json_object_size(newer) > common)
        printf("Not compared: %zu only in the old run, %zu only in the new\n", only_old,
               json_object_size(newer) - common);
    json_decref(newer);
    bool is_partial = flag_at(old, "partial") || flag_at(new, "partial");
    if (is_partial)
        note("the %s run is partial, so they cannot show that nothing got worse",
             flag_at(new, "partial") ? "new" : "old");
    return counts[WORSE] + counts[CHANGED] > 0 || is_partial ? EXIT_FAILED : EXIT_SUCCESS;
}

/* Keeps what the port did, whatever the level. The rest goes, so that two whole runs fit in memory.
 */
static runs load_lean(char *path)
{
    runs r = runs_load(&path, 1);
    FOR_EACH (entry, json_object_get(json_array_get(r.checks, 0), "cases")) {
        static const char *const unused[] = {"call", "rerun", "stderr", "expectation", "baseline"};
        for (size_t i = 0; i < COUNT_OF(unused); i++)
            json_object_del(entry, unused[i]);
        if (has_verdict(entry, "pass") && json_object_get(entry, "breaks")) /* Above its level. */
            json_object_update_new(entry, json_pack("{s:s, s:O}", "verdict", "fail", "group",
                                                    json_object_get(entry, "breaks")));
        json_t *element = json_object_get(entry, "element");
        if (element)
            json_object_set_new(entry, "element",
                                json_pack("{s:O*, s:O*}", "got", json_object_get(element, "got"),
                                          "differing", json_object_get(element, "differing")));
    }
    return r;
}

int print_diff(char *old_path, char *new_path)
{
    runs old = load_lean(old_path), new = load_lean(new_path);
    const json_t *before = only_check(&old, old_path), *after = only_check(&new, new_path);
    int status = compare_checks(before, after);
    runs_release(&old);
    runs_release(&new);
    return status;
}
