#include "harness/cases/case.h"

#include "harness/cases/store.h"

#include <ctype.h>

enum {
    MOST_CALLS = 64,
    LONGEST_ID = 200,
};

bool is_plain_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_-+./^", *c))
            return false;
    return isalpha((unsigned char)*name) && strlen(name) <= LONGEST_ID;
}

void case_hold(const test_case *t)
{
    if (t->patterns->hold)
        t->patterns->hold(t->patterns->source, 1);
}

void case_let_go(const test_case *t)
{
    if (t->patterns->hold)
        t->patterns->hold(t->patterns->source, -1);
}

json_t *case_calls(const test_case *t)
{
    if (t->json)
        return json_incref(json_object_get(t->json, "calls"));
    t->patterns->fetch(t->patterns->source, INDEX_TEXT, (int64_t)t->start, (int64_t)t->length);
    json_t *json = json_loadb(t->text + t->start, t->length, 0, NULL);
    if (!equal(text_at(json, "id"), t->id))
        die("%s does not have %s where the catalogue says; install the golden set again", t->path,
            t->id);
    json_t *calls = json_incref(json_object_get(json, "calls"));
    json_decref(json);
    return calls;
}

void case_get_call(const test_case *t, const json_t *calls, size_t position, test_call *c)
{
    problem p;
    if (!call_parse(c, t->operation, json_array_get(calls, position), t->patterns, &p))
        die("%s: %s", t->id, p.text);
}

condition_row conditions_of_call(const test_case *t, size_t position)
{
    json_auto_t *calls = case_calls(t);
    condition_row r;
    row_parse(&t->declaration->vocabulary, text_at(json_array_get(calls, position), "conditions"),
              &r);
    return r;
}

static bool examine_calls(test_case *t, const json_t *calls, problem *p)
{
    t->call_count = json_array_size(calls);
    if (t->call_count == 0 || t->call_count > MOST_CALLS)
        return REJECT(p, "\"calls\" must list 1 to %d calls", MOST_CALLS);
    FOR_EACH (json, calls) {
        test_call c;
        if (!call_parse(&c, t->operation, json, t->patterns, p))
            return false;
        if (c.expect == EXPECT_RESULT && c.output_count == 0)
            return REJECT(p, "a call expects a result but has no output, so it cannot fail");
        for (int k = 0; k < c.argument_count; k++)
            t->elements += c.arguments[k].kind == ARGUMENT_TENSOR ? c.arguments[k].tensor.count : 0;
        t->footprint = larger(t->footprint, call_footprint(&c, false));
        t->footprint_with_holes = larger(t->footprint_with_holes, call_footprint(&c, true));
        t->has_bad_call = c.expect == EXPECT_REFUSAL || c.expect == EXPECT_HARMLESS;
        t->has_twin = t->has_bad_call || flag_at(json, "may_refuse");
        if (t->declaration && !row_parse(&t->declaration->vocabulary, text_at(json, "conditions"),
                                         json_index ? &(condition_row){0} : &t->conditions))
            return REJECT(p, "\"conditions\" must have a digit for each of its operation's");
    }
    return true;
}

bool case_examine(test_case *t, problem *p)
{
    case_hold(t);
    json_auto_t *calls = case_calls(t);
    bool sound = examine_calls(t, calls, p);
    case_let_go(t);
    return sound;
}

bool case_parse(test_case *t, const json_t *json, const pools *patterns, const declaration *d,
                problem *p)
{
    const char *level;
    *t = (test_case){.json = json,
                     .patterns = patterns,
                     .declaration = d,
                     .is_quick = flag_at(json, "quick"),
                     .relies = json_object_get(json, "relies"),
                     .needs = json_object_get(json, "needs")};
    if (!unpack(json, p, "{s:s, s:s, s:s, s:s}", "id", &t->id, "op", &t->operation, "clause",
                &t->clause, "level", &level))
        return false;
    size_t prefix = strcspn(t->id, "/");
    if (!is_plain_name(t->id) || strlen(t->operation) != prefix || !t->id[prefix] ||
        strncmp(t->id, t->operation, prefix) != 0 || strcspn(t->operation, "-+.^") != prefix)
        return REJECT(p, "an id is its op, a slash, and up to %d letters, digits or _-+./^",
                      LONGEST_ID);
    t->level = find_name(level_names, level);
    if (t->level < 0)
        return REJECT(p, "the level must be core, rfc or strict");
    return case_examine(t, p);
}
