#include "reports/runs.h"

#include "harness/base/text.h"
#include "harness/cases/selection.h"
#include "harness/check/problems.h"

#include <stdlib.h>

enum {
    MOST_MEBIBYTES = 1024,
    MOST_SHARD_WARNINGS = 3,
    MOST_NAMES = 1000, /* Of operations, clauses, workloads or findings. */
};

const struct standing_look standings[STANDING_COUNT] = {
    [PASSED] = {"pass", "✓", "pass"},
    [KNOWN] = {"known", "≈", "known deviation"},
    [FAILED] = {"fail", "✗", "failure"},
    [UNSUPPORTED] = {"unsupported", "∅", "unsupported"},
};

standing standing_of(const json_t *entry)
{
    if (fails_run(entry))
        return FAILED;
    return was_unsupported(entry) ? UNSUPPORTED : has_verdict(entry, "pass") ? PASSED : KNOWN;
}

bool is_incomplete(const json_t *run)
{
    return flag_at(run, "partial") || json_array_size(json_object_get(run, "missing_shards")) > 0;
}

json_t *warnings_about(const json_t *check)
{
    const char *label = text_at(check, "label");
    json_t *warnings = json_array(), *problems = problems_of(check);
    const json_t *missing = json_object_get(check, "missing_shards");
    FOR_EACH (index, missing) {
        size_t later = json_array_size(missing) - index_index - 1;
        bool is_last = index_index + 1 == MOST_SHARD_WARNINGS && later > 0;
        json_auto_t *more = is_last ? formatted(", and so are %zu later ones", later) : NULL;
        json_array_append_new(warnings,
                              formatted("%s is incomplete: shard %d/%d is missing%s", label,
                                        (int)json_integer_value(index),
                                        (int)integer_at(json_object_get(check, "shard"), "count"),
                                        text_of(more)));
        if (is_last)
            break;
    }
    FOR_EACH (each, problems)
        json_array_append_new(
            warnings, formatted("%s %s: %s", label,
                                equal(text_at(each, "kind"), "partial") ? "is incomplete" : "fails",
                                text_at(each, "message")));
    json_decref(problems);
    FOR_EACH (each, json_object_get(check, "cases")) {
        json_auto_t *stall = stall_warning(each);
        if (stall)
            json_array_append_new(warnings, formatted("%s: %s", label, text_of(stall)));
    }
    return warnings;
}

void tally_add(tally *t, const json_t *entry)
{
    standing s = standing_of(entry);
    t->counts[s]++;
    t->core[s] += equal(text_at(entry, "level"), "core") && was_judged(entry) &&
                  !has_verdict(entry, "unexpected-pass");
    t->total++;
}

tally tally_cases(const json_t *check, const char *key, const char *value, const char *level)
{
    tally t = {0};
    FOR_EACH (each, json_object_get(check, "cases"))
        if ((!key || equal(text_at(each, key), value)) &&
            (!level || equal(text_at(each, "level"), level)))
            tally_add(&t, each);
    return t;
}

const json_t *smallest_deviation(const json_t *check, const char *clause)
{
    const json_t *best = NULL;
    FOR_EACH (each, json_object_get(check, "cases")) {
        standing s = standing_of(each);
        if ((s != FAILED && s != KNOWN) || !equal(text_at(each, "group"), clause))
            continue;
        if (!best || (s != standing_of(best) ? s == FAILED : is_better_example(each, best)))
            best = each;
    }
    return best;
}

json_t *distinct_values(const json_t *some_runs, const char *list, const char *key)
{
    json_t *values = json_object();
    FOR_EACH (run, some_runs)
        FOR_EACH (item, json_object_get(run, list))
            json_object_set_new(values, text_at(item, key), json_true());
    if (json_object_size(values) > MOST_NAMES)
        die("the files have more than %d different values of \"%s\"", MOST_NAMES, key);
    return values;
}

static void validate_check(const char *path, const json_t *check)
{
    problem p;
    const char *text, *level, *verdict;
    if (!unpack(check, &p, "{s:s, s:[]}", "port", &text, "cases"))
        die("%s: %s", path, p.text);
    FOR_EACH (each, json_object_get(check, "cases")) {
        if (!unpack(each, &p, "{s:s, s:s, s:s, s:s, s:s}", "id", &text, "op", &text, "clause",
                    &text, "level", &level, "verdict", &verdict))
            die("%s: case %zu: %s", path, each_index + 1, p.text);
        if (find_name(level_names, level) < 0 || find_name(verdict_names, verdict) < 0)
            die("%s: case %zu has an unknown level or verdict", path, each_index + 1);
    }
    const json_t *shard = json_object_get(check, "shard");
    int64_t index = integer_at(shard, "index"), count = integer_at(shard, "count");
    if (shard && (index < 1 || index > count || count > MOST_SHARDS))
        die("%s: its shard must be I of N, with N at most %d", path, MOST_SHARDS);
}

static void validate_bench(const char *path, const json_t *bench)
{
    json_auto_t *alone = json_pack("[O]", bench);
    json_decref(distinct_values(alone, "rows", "workload")); /* Refuses too many. */
    FOR_EACH (row, json_object_get(bench, "rows")) {
        problem p;
        const char *text;
        json_int_t threads, bytes;
        double seconds;
        if (!unpack(row, &p, "{s:s, s:s, s:I, s:I, s:F}", "workload", &text, "port", &text,
                    "threads", &threads, "bytes", &bytes, "seconds", &seconds))
            die("%s: row %zu: %s", path, row_index + 1, p.text);
        if (threads < 1 || bytes < 0 || !(seconds > 1e-12 && seconds < 1e12))
            die("%s: row %zu has an impossible thread count, size or time", path, row_index + 1);
    }
}

static bool editions_differ(const json_t *a, const json_t *b)
{
    return json_object_get(a, "edition") && json_object_get(b, "edition") &&
           integer_at(a, "edition") != integer_at(b, "edition");
}

static bool are_shards_of_one_run(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"port", "port_version", "options", "golden", "selection"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *in_a = json_object_get(a, keys[i]), *in_b = json_object_get(b, keys[i]);
        /* Shards of two editions are meant as one run, and are refused with the reason. */
        if (in_a != in_b && !json_equal(in_a, in_b) &&
            !(equal(keys[i], "golden") && editions_differ(a, b)))
            return false;
    }
    int64_t count = integer_at(json_object_get(a, "shard"), "count");
    return count > 1 && count == integer_at(json_object_get(b, "shard"), "count");
}

/* Shards that were held to different standards would join into a verdict that none of them gave. */
static void refuse_other_standards(const json_t *whole, const char *path, const json_t *shard)
{
    static const char *const files[] = {"expect", "baseline"};
    const json_t *required = json_object_get(shard, "require");
    if (!required || !json_object_get(whole, "require"))
        return; /* It is from before these were recorded. */
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const json_t *a = json_object_get(whole, files[i]), *b = json_object_get(shard, files[i]);
        const char *first = text_at(a, "digest"), *second = text_at(b, "digest");
        if (!a != !b || (*first && *second && !equal(first, second)))
            die("%s and %s are shards of one run, but their --%s files differ: %s and %s",
                text_at(whole, "path"), path, files[i], a ? text_at(a, "file") : "none",
                b ? text_at(b, "file") : "none");
    }
    if (!json_equal(json_object_get(whole, "require"), required))
        die("%s and %s are shards of one run, but their --require options differ",
            text_at(whole, "path"), path);
    if (editions_differ(whole, shard))
        die("%s and %s are shards of one run, but of two editions", text_at(whole, "path"), path);
}

static void join_finding(json_t *findings, json_t *finding)
{
    FOR_EACH (each, findings) {
        if (are_one_finding(each, finding)) {
            json_array_extend(json_object_get(each, "cases"), json_object_get(finding, "cases"));
            json_object_set_new(each, "passing",
                                json_integer((integer_at(each, "passing") & INT32_MAX) +
                                             (integer_at(finding, "passing") & INT32_MAX)));
            return;
        }
    }
    if (json_array_size(findings) < MOST_NAMES)
        json_array_append(findings, finding);
}

static void join_lines(json_t *whole, const json_t *shard, const char *key)
{
    json_t *lines = member_or(whole, key, json_array());
    FOR_EACH (line, json_object_get(shard, key))
        if (json_array_size(lines) < MOST_NAMES && !lists_text(lines, text_of(line)))
            json_array_append(lines, line);
}

static void join_shard(json_t *whole, const json_t *shard)
{
    FOR_EACH (finding, json_object_get(shard, "findings"))
        join_finding(member_or(whole, "findings", json_array()), finding);
    json_array_extend(json_object_get(whole, "cases"), json_object_get(shard, "cases"));
    const char *need;
    json_t *count;
    json_object_foreach (json_object_get(shard, "left_out"), need, count)
        add_to_count(member_or(whole, "left_out", json_object()), need,
                     json_integer_value(count) & INT32_MAX);
    join_lines(whole, shard, "unmatched");
    join_lines(whole, shard, "unjudged");
    if (flag_at(shard, "partial"))
        json_object_update_new(whole,
                               json_pack("{s:b, s:s, s:I}", "partial", true, "stopped",
                                         text_at(shard, "stopped"), "not_run",
                                         (json_int_t)(integer_at(whole, "not_run") & INT32_MAX) +
                                             (integer_at(shard, "not_run") & INT32_MAX)));
}

static void add_check(json_t *checks, const char *path, json_t *check)
{
    const json_t *shard = json_object_get(check, "shard");
    FOR_EACH (each, json_object_get(check, "cases")) {
        member_or(each, "group", json_incref(json_object_get(each, "clause")));
        json_object_del(each, "conditions"); /* No page shows them, and they are half of all. */
    }
    json_t *whole = NULL;
    FOR_EACH (earlier, checks)
        whole = are_shards_of_one_run(earlier, check) ? earlier : whole;
    if (whole) {
        refuse_other_standards(whole, path, check);
        join_shard(whole, check);
    } else {
        json_array_append(checks, whole = check);
        json_object_set_new(whole, "path", safe_string(path));
        json_object_set_new(whole, "missing_shards", json_array());
        for (int64_t index = 1; index <= integer_at(shard, "count"); index++)
            json_array_append_new(json_object_get(whole, "missing_shards"), json_integer(index));
    }
    json_t *missing = json_object_get(whole, "missing_shards");
    FOR_EACH (index, missing)
        if (json_integer_value(index) == integer_at(shard, "index") &&
            json_array_remove(missing, index_index) == 0)
            return;
    if (shard)
        die("%s: shard %d of this run was given before", path, (int)integer_at(shard, "index"));
}

static void note_port(runs *r, const char *name)
{
    if (!equal(name, "limit"))
        member_or(r->ports, name, json_integer((json_int_t)json_object_size(r->ports)));
    if (json_object_size(r->ports) > MOST_RUNS || json_array_size(r->checks) > MOST_RUNS ||
        json_array_size(r->benches) > MOST_RUNS)
        die("a report holds at most %d ports, checks and benchmarks", MOST_RUNS);
}

static void add_file(runs *r, const char *path)
{
    json_error_t error;
    char *text = read_text_file(path, MOST_MEBIBYTES);
    json_auto_t *run = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    free(text);
    if (!run && error.line < 0)
        die("%s: there is not enough memory to read it", path);
    if (!run)
        die("%s, line %d: it is not JSON, or is cut short: %s", path, error.line, error.text);
    json_object_del(run, "label"); /* That is ours to give, and only to a check. */
    if (json_object_get(run, "version") && integer_at(run, "version") != 1)
        die("%s: its version is not 1, the only one that this opconform reads", path);
    if (integer_at(run, "version") == 1 && json_is_array(json_object_get(run, "rows"))) {
        validate_bench(path, run);
        json_array_append(r->benches, run);
        FOR_EACH (row, json_object_get(run, "rows"))
            note_port(r, text_at(row, "port"));
    } else if (integer_at(run, "version") == 1 && json_object_get(run, "cases")) {
        validate_check(path, run);
        add_check(r->checks, path, run);
        note_port(r, text_at(run, "port"));
    } else {
        die("%s was not written by `check --json` or `bench --json`", path);
    }
}

/* Two runs of one port are told apart by a number. */
static void label_checks(runs *r)
{
    json_auto_t *seen = json_object();
    FOR_EACH (check, r->checks) {
        const char *port = text_at(check, "port");
        add_to_count(seen, port, 1);
        int number = (int)integer_at(seen, port);
        json_object_set_new(check, "label",
                            number > 1 ? formatted("%s (%d)", port, number) : safe_string(port));
        member_or(r->ports, text_at(check, "label"),
                  json_integer((json_int_t)json_object_size(r->ports)));
    }
}

runs runs_load(char *const paths[], int count)
{
    runs r = {json_array(), json_array(), json_object()};
    for (int i = 0; i < count; i++)
        add_file(&r, paths[i]);
    label_checks(&r);
    return r;
}

void runs_release(runs *r)
{
    json_decref(r->checks);
    json_decref(r->benches);
    json_decref(r->ports);
}
