#include "harness/check/expectations.h"

#include "harness/base/braces.h"
#include "harness/base/digest.h"
#include "harness/base/text.h"
#include "harness/cases/pattern.h"
#include "harness/judge/outcome.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_PATTERN = 2048,
    MOST_MEBIBYTES = 16,
};

struct expectations {
    const case_set *set;
    int edition;       /* The set's, or a file's own if that is newer. */
    json_t *lines;     /* {"file", "line", "kind", "reason", "patterns"}, with braces expanded */
    json_t **listing;  /* For each case of the set, the lines that list it, or NULL. */
    json_t *unmatched; /* Messages. */
    json_t *files;
    json_t *versions; /* Those of the port that the files were made for. */
};

static const char *const kinds[] = {"broken", "bug",    "crash",       "differs",
                                    "flaky",  "spoils", "unsupported", NULL};
static const char blanks[] = " \t";

static bool parse_line(const case_set *set, char *line, json_t *entry, size_t *total, problem *p)
{
    char *reason = strchr(line, ':'), *rest;
    if (!reason || !reason[1 + strspn(reason + 1, blanks)])
        return REJECT(p, "it needs a reason after a colon, as in \"bug copysign.zero: y < 0\"");
    *reason++ = '\0';
    const char *kind = strtok_r(line, blanks, &rest);
    if (!kind || find_name(kinds, kind) < 0)
        return REJECT(p,
                      "it starts with \"%.40s\", not with bug, crash, differs, flaky, spoils, "
                      "unsupported, broken, edition or version",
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
    FOR_EACH (pattern, patterns)
        if (!pattern_is_sound(text_of(pattern) + (*text_of(pattern) == '!'), set->table, p))
            return false;
    return includes_something || REJECT(p, "it names no clause and no case");
}

/* Adds the line to the cases that the pattern matches, or takes it away. False if there are none.
 */
static bool apply_pattern(expectations *e, json_t *line, const char *pattern, bool lists)
{
    bool is_glob = strchr(pattern, '/') && !strpbrk(pattern, "&="), any = false;
    size_t count;
    const test_case *const *candidates =
        cases_that_may_match(e->set, is_glob ? pattern : "*", &count);
    for (size_t i = 0; i < count; i++) {
        if (candidates[i]->edition > e->edition || !pattern_matches(pattern, candidates[i]))
            continue;
        any = true;
        if (!lists && candidates[i]->call_count == 0 && strchr(pattern, '='))
            continue; /* It is not selected, and might not have those conditions. */
        json_t **listing = &e->listing[candidates[i] - e->set->cases];
        *listing = *listing ? *listing : json_array();
        size_t last = json_array_size(*listing) - 1;
        bool is_listed = json_array_get(*listing, last) == line;
        if (lists && !is_listed)
            json_array_append(*listing, line);
        if (!lists && is_listed)
            json_array_remove(*listing, last);
        add_to_count(line, "cases", lists - is_listed);
    }
    return any;
}

/* Such a pattern lists no case in advance, but any that turns out to break the clause. */
static bool names_general_clause(const expectations *e, const char *pattern)
{
    char *copy = format("%s", pattern), *rest = copy;
    bool names = false;
    for (const char *term; (term = strsep(&rest, "&"));)
        names |= json_object_get(e->set->general_clauses, term + (*term == '+')) != NULL;
    free(copy);
    return names;
}

static json_t *about_line(const json_t *line, const char *before, const char *name,
                          const char *after)
{
    return formatted("%s, line %d: %s%s%s", text_at(line, "file"), (int)integer_at(line, "line"),
                     before, name, after);
}

static void find_listed_cases(expectations *e, json_t *line)
{
    const char *idle = NULL;
    bool is_general = false;
    for (int excludes = 0; excludes <= 1; excludes++) {
        FOR_EACH (each, json_object_get(line, "patterns")) {
            const char *pattern = text_of(each) + excludes;
            if ((*text_of(each) == '!') != excludes)
                continue;
            if (names_general_clause(e, pattern))
                is_general = true;
            else if (!apply_pattern(e, line, pattern, !excludes) && !idle)
                idle = pattern;
        }
    }
    if (idle || (!is_general && integer_at(line, "cases") == 0))
        json_array_append_new(e->unmatched,
                              about_line(line, "", idle ? idle : "it", " matches no case"));
}

static json_t *new_line(const expectations *e, int number)
{
    json_t *file = json_array_get(e->files, json_array_size(e->files) - 1);
    json_t *entry = json_pack("{s:O, s:i}", "file", file, "line", number);
    json_array_append_new(e->lines, entry);
    return entry;
}

/* What follows the word "version" at the start of the line, or NULL. */
static const char *version_in(const char *line)
{
    size_t length = strcspn(line, blanks);
    bool is_version = length == strlen("version") && has_prefix(line, "version");
    return is_version ? line + length + strspn(line + length, blanks) : NULL;
}

static bool add_version(const expectations *e, const char *version, problem *p)
{
    json_array_append_new(e->versions, safe_string(version));
    return *version || REJECT(p, "it needs the port's version, as in \"version NumPy 2.4.6\"");
}

expectations *expectations_create(const case_set *set)
{
    expectations *e = allocate(1, sizeof *e);
    *e = (expectations){.set = set,
                        .edition = set->edition,
                        .lines = json_array(),
                        .listing = allocate(set->count, sizeof(json_t *)),
                        .unmatched = json_array(),
                        .files = json_array(),
                        .versions = json_array()};
    return e;
}

bool expectations_parse(expectations *e, const char *path, const char *text, problem *p)
{
    json_array_append_new(e->files, safe_string(path));
    char *copy = format("%s", text), *rest = copy, *line;
    size_t total = 0;
    bool sound = true;
    for (int number = 0; sound && (line = next_line(&rest, &number));) {
        int edition = 1;
        sound = version_in(line) ? add_version(e, version_in(line), p)
                : parse_edition_line(line, &edition, p)
                    ? edition > 0
                    : parse_line(e->set, line, new_line(e, number), &total, p);
        e->edition = (int)larger(e->edition, edition);
        if (!sound)
            describe_problem(p, "line %d: %s", number, p->text);
    }
    free(copy);
    return sound;
}

void expectations_bind(expectations *e)
{
    FOR_EACH (line, e->lines)
        find_listed_cases(e, line);
}

char *expectations_read(const char *path)
{
    return read_text_file(path, MOST_MEBIBYTES);
}

void expectations_free(expectations *e)
{
    for (size_t i = 0; i < e->set->count; i++)
        json_decref(e->listing[i]);
    free(e->listing);
    json_decref(e->lines);
    json_decref(e->unmatched);
    json_decref(e->files);
    json_decref(e->versions);
    free(e);
}

/* The digest is equal where the lines have the same kinds and patterns. */
json_t *expectations_describe(const expectations *e)
{
    uint64_t digest = 0;
    FOR_EACH (line, e->lines) {
        digest_add_text(&digest, text_at(line, "kind"));
        FOR_EACH (pattern, json_object_get(line, "patterns"))
            digest_add_text(&digest, text_of(pattern));
    }
    return json_array_size(e->files) == 0
               ? NULL
               : json_pack("{s:o, s:o, s:O}", "file", joined(e->files, ", "), "digest",
                           formatted("%016" PRIx64, digest), "versions", e->versions);
}

static const json_t *lines_for(const expectations *e, const test_case *t)
{
    return e->listing[t - e->set->cases];
}

bool expectations_list(const expectations *e, const test_case *t, const char *kind)
{
    FOR_EACH (line, lines_for(e, t))
        if (equal(text_at(line, "kind"), kind))
            return true;
    return false;
}

/* {cause: true}, of all its calls. What it did to later cases counts only if it did nothing else.
 */
static json_t *own_causes(const json_t *finding)
{
    json_t *outcomes = outcomes_in(finding), *causes = json_object();
    FOR_EACH (outcome, outcomes)
        if (!outcome_is_spoiling(text_of(outcome)) || has_cause(finding, "state"))
            json_object_update_new(causes, outcome_causes(text_of(outcome)));
    json_object_del(causes, "unsupported");
    json_decref(outcomes);
    return causes;
}

static bool has_only_cause(const json_t *finding, const char *cause)
{
    json_t *causes = own_causes(finding);
    bool only = json_object_size(causes) == 1 && json_object_get(causes, cause);
    json_decref(causes);
    return only;
}

const char *kind_for_failure(const json_t *finding)
{
    if (has_only_cause(finding, "port"))
        return "broken";
    if (flag_at(finding, "intermittent"))
        return "flaky";
    if (json_object_get(finding, "breaks"))
        return "bug";
    json_t *causes = own_causes(finding), *unused;
    const char *cause, *kind = "bug";
    json_object_foreach (causes, cause, unused)
        kind = is_unsafe_cause(cause) ? "crash" : kind;
    json_decref(causes);
    return kind;
}

/* `may_spoil` says that a line of the kind "spoils" lists the case. */
static bool covers(const char *kind, const json_t *finding, bool may_spoil)
{
    if (!is_failure(finding))
        return equal(kind, "unsupported") && has_verdict(finding, "unsupported");
    if (equal(kind, "spoils"))
        return has_cause(finding, "state");
    /* The line is about the case's own result, and would hide the wrong ones of other cases. */
    if (json_object_get(finding, "victim") && !has_cause(finding, "state") && !may_spoil &&
        !equal(kind, "crash") && !equal(kind, "flaky"))
        return false;
    const char *needed = kind_for_failure(finding);
    if (equal(kind, "unsupported"))
        return equal(needed, "bug") && has_only_cause(finding, "refused");
    if (equal(kind, "broken") || equal(needed, "broken"))
        return equal(kind, needed);
    return equal(kind, "flaky") || equal(kind, needed) || equal(needed, "bug");
}

static bool line_lists(const json_t *line, const test_case *t)
{
    bool found[] = {false, false};
    FOR_EACH (pattern, json_object_get(line, "patterns")) {
        bool excludes = *text_of(pattern) == '!';
        found[excludes] |= pattern_matches(text_of(pattern) + excludes, t);
    }
    return found[0] && !found[1];
}

/* The first line that covers the failure, and lists the case if that is taken to test `clause`. */
static const json_t *covering_line(const expectations *e, test_case t, const char *clause,
                                   const json_t *finding)
{
    t.clause = clause;
    FOR_EACH (line, *clause ? e->lines : NULL)
        if (covers(text_at(line, "kind"), finding, false) && line_lists(line, &t))
            return line;
    return NULL;
}

bool expectations_cover(const expectations *e, const test_case *t, const json_t *finding)
{
    return covering_line(e, *t, t->clause, finding) ||
           covering_line(e, *t, text_at(finding, "breaks"), finding);
}

static const json_t *line_for(const expectations *e, const test_case *t, const json_t *finding)
{
    bool passed = has_verdict(finding, "pass");
    if (passed && json_object_get(finding, "breaks"))
        return NULL; /* A line may be right about it at a higher level. */
    FOR_EACH (line, lines_for(e, t)) {
        const char *kind = text_at(line, "kind");
        if (passed ? !equal(kind, "flaky") && !equal(kind, "spoils")
                   : covers(kind, finding, expectations_list(e, t, "spoils")))
            return line;
    }
    return covering_line(e, *t, text_at(finding, "breaks"), finding);
}

void expectations_apply(const expectations *e, const test_case *t, json_t *finding)
{
    const json_t *line = line_for(e, t, finding);
    if (!line)
        return;
    int number = (int)integer_at(line, "line");
    if (has_verdict(finding, "pass"))
        json_object_set_new(
            finding, "message",
            formatted("it passes, but line %d of %s lists it", number, text_at(line, "file")));
    mark_as_listed(finding, number, text_at(line, "kind"), text_at(line, "reason"));
}

/* One of the line's selected cases whose function is absent, or is not. Those of other shards have
 * yet to be read, and so are tried last. */
static const test_case *listed_case(const expectations *e, const json_t *line,
                                    const test_case *const selected[], const json_t *absent,
                                    bool is_absent)
{
    for (int may_read = 0; may_read <= 1; may_read++) {
        for (const test_case *const *t = selected; *t; t++) {
            bool may_be_listed = false;
            FOR_EACH (each, lines_for(e, *t))
                may_be_listed |= each == line;
            if (!may_be_listed || (!may_read && (*t)->call_count == 0) ||
                flag_at(absent, (*t)->operation) != is_absent)
                continue;
            case_set_read(e->set, *t);
            if (line_lists(line, *t))
                return *t;
        }
    }
    return NULL;
}

json_t *expectations_unmatched(const expectations *e, const test_case *const selected[],
                               const json_t *absent)
{
    json_t *messages = json_copy(e->unmatched);
    FOR_EACH (line, json_object_size(absent) > 0 ? e->lines : NULL) {
        const char *kind = text_at(line, "kind");
        if (equal(kind, "unsupported") || equal(kind, "broken") ||
            listed_case(e, line, selected, absent, false))
            continue;
        const test_case *t = listed_case(e, line, selected, absent, true);
        if (t)
            json_array_append_new(
                messages, about_line(line, "it lists ", t->operation, ", which the port lacks"));
    }
    return messages;
}

void expectations_add_unbroken(const expectations *e, const json_t *entries, json_t *unmatched)
{
    json_t *unbroken = json_copy(e->set->general_clauses);
    FOR_EACH (entry, entries)
        json_object_del(unbroken, text_at(entry, "breaks"));
    FOR_EACH (line, e->lines) {
        FOR_EACH (pattern, json_object_get(line, "patterns")) {
            const char *clause = text_of(pattern) + (*text_of(pattern) == '+');
            if (json_object_get(unbroken, clause) && !equal(text_at(line, "kind"), "flaky"))
                json_array_append_new(unmatched, about_line(line, "no case breaks ", clause, ""));
        }
    }
    json_decref(unbroken);
}
