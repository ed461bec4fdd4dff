#include "harness/check/expectations.h"

#include "harness/base/braces.h"
#include "harness/base/digest.h"
#include "harness/cases/pattern.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_PATTERN = 2048,
};

typedef struct line {
    listing is;
    json_t *reason;   /* Holds the listing's. */
    json_t *patterns; /* With braces expanded. */
    int64_t case_count;
    bool has_symptom; /* In some pattern. */
    struct line *next;
} line;

typedef struct {
    const line **lines;
    size_t count;
} line_list;

struct expectations {
    const case_set *set;
    int edition; /* The set's, or a file's own if that is newer. */
    line *first, **end;
    line_list *by_case; /* For each case of the set, the lines that list it. */
    json_t *unmatched;  /* Messages. */
    json_t *files;
    json_t *versions; /* Those of the port that the files were made for. */
};

const char *const kind_names[] = {"",      "broken", "bug",         "crash",    "differs",
                                  "flaky", "spoils", "unsupported", "baseline", NULL};
static const char blanks[] = " \t";

static bool parse_line(expectations *e, char *text, int number, size_t *total, problem *p)
{
    char *reason = strchr(text, ':'), *rest;
    if (!reason || !reason[1 + strspn(reason + 1, blanks)])
        return REJECT(p, "it needs a reason after a colon, as in \"bug copysign.zero: y < 0\"");
    *reason++ = '\0';
    const char *word = strtok_r(text, blanks, &rest);
    int kind = word ? find_name(kind_names, word) : -1;
    if (kind < 0 || kind == KIND_BASELINE)
        return REJECT(p,
                      "it starts with \"%.40s\", not with bug, crash, differs, flaky, spoils, "
                      "unsupported, broken, edition or version",
                      word ? word : "");
    line *l = *e->end = allocate(1, sizeof *l);
    e->end = &l->next;
    l->reason = safe_string(reason + strspn(reason, blanks));
    const char *file = text_of(json_array_get(e->files, json_array_size(e->files) - 1));
    l->is = (listing){(line_kind)kind, number, file, text_of(l->reason)};
    l->patterns = json_array();

    bool includes_something = false;
    for (const char *pattern; (pattern = strtok_r(NULL, blanks, &rest));) {
        for (const char *c = pattern; *c; c++)
            if (*c < '!' || *c > '~' || c - pattern == LONGEST_PATTERN)
                return REJECT(p, "a pattern must be at most %d characters of ASCII",
                              LONGEST_PATTERN);
        if (!expand_braces(pattern, l->patterns, total, p))
            return false;
        includes_something |= *pattern != '!';
        if (*pattern == '!' && pattern_has_symptom(pattern + 1))
            return REJECT(p, "a pattern that starts with ! cannot have a symptom");
    }
    FOR_EACH (pattern, l->patterns)
        if (!pattern_is_sound(text_of(pattern) + (*text_of(pattern) == '!'), e->set->declarations,
                              p))
            return false;
    return includes_something || REJECT(p, "it names no clause and no case");
}

/* Adds the line to the cases that the pattern matches, or takes it away. False if there are none.
 */
static bool apply_pattern(expectations *e, line *l, const char *pattern, bool lists)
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
        line_list *own = &e->by_case[candidates[i] - e->set->cases];
        bool is_listed = own->count > 0 && own->lines[own->count - 1] == l;
        if (lists && !is_listed) {
            own->lines = reallocate(own->lines, own->count + 1, sizeof(const line *));
            own->lines[own->count] = l;
        }
        own->count += (size_t)(lists - is_listed);
        l->case_count += lists - is_listed;
    }
    return any;
}

/* Such a pattern lists no case in advance, but any that turns out to break the clause. */
static bool names_general_clause(const expectations *e, const char *pattern)
{
    FOR_EACH_PART (term, pattern, "&")
        if (json_object_get(e->set->general_clauses, term + (*term == '+')))
            return true;
    return false;
}

static json_t *about_line(const line *l, const char *before, const char *name, const char *after)
{
    return formatted("%s, line %d: %s%s%s", l->is.file, l->is.number, before, name, after);
}

static void find_listed_cases(expectations *e, line *l)
{
    const char *idle = NULL;
    bool is_general = false;
    for (int excludes = 0; excludes <= 1; excludes++) {
        FOR_EACH (each, l->patterns) {
            const char *pattern = text_of(each) + excludes;
            if ((*text_of(each) == '!') != excludes)
                continue;
            l->has_symptom |= pattern_has_symptom(pattern);
            if (names_general_clause(e, pattern) || pattern_has_symptom(pattern))
                is_general = true;
            else if (!apply_pattern(e, l, pattern, !excludes) && !idle)
                idle = pattern;
        }
    }
    if (idle || (!is_general && l->case_count == 0))
        json_array_append_new(e->unmatched,
                              about_line(l, "", idle ? idle : "it", " matches no case"));
}

static bool parse_any_line(expectations *e, char *text, int number, size_t *total, problem *p)
{
    int edition;
    if (parse_edition_line(text, &edition, p)) {
        e->edition = (int)larger(e->edition, edition);
        return edition > 0;
    }
    size_t length = strcspn(text, blanks);
    if (length != strlen("version") || !has_prefix(text, "version"))
        return parse_line(e, text, number, total, p);
    const char *version = text + length + strspn(text + length, blanks);
    json_array_append_new(e->versions, safe_string(version));
    return *version || REJECT(p, "it needs the port's version, as in \"version NumPy 2.4.6\"");
}

expectations *expectations_create(const case_set *set)
{
    expectations *e = allocate(1, sizeof *e);
    *e = (expectations){.set = set,
                        .edition = set->edition,
                        .end = &e->first,
                        .by_case = allocate(set->count, sizeof(line_list)),
                        .unmatched = json_array(),
                        .files = json_array(),
                        .versions = json_array()};
    return e;
}

bool expectations_parse(expectations *e, const char *path, const char *text, problem *p)
{
    json_array_append_new(e->files, safe_string(path));
    AUTO_FREE char *copy = format("%s", text);
    char *rest = copy, *each;
    size_t total = 0;
    bool sound = true;
    for (int number = 0; sound && (each = next_line(&rest, &number));)
        if (!(sound = parse_any_line(e, each, number, &total, p)))
            describe_problem(p, "line %d: %s", number, p->text);
    return sound;
}

void expectations_bind(expectations *e)
{
    for (line *l = e->first; l; l = l->next)
        find_listed_cases(e, l);
}

void expectations_free(expectations *e)
{
    for (size_t i = 0; i < e->set->count; i++)
        free(e->by_case[i].lines);
    free(e->by_case);
    for (line *l = e->first, *next; l; l = next) {
        next = l->next;
        json_decref(l->reason);
        json_decref(l->patterns);
        free(l);
    }
    json_decref(e->unmatched);
    json_decref(e->files);
    json_decref(e->versions);
    free(e);
}

/* The digest is equal where the lines have the same kinds and patterns. */
json_t *expectations_describe(const expectations *e)
{
    uint64_t digest = 0;
    for (const line *l = e->first; l; l = l->next) {
        digest_add_text(&digest, kind_names[l->is.kind]);
        FOR_EACH (pattern, l->patterns)
            digest_add_text(&digest, text_of(pattern));
    }
    return json_array_size(e->files) == 0
               ? NULL
               : json_pack("{s:o, s:o, s:O}", "file", joined(e->files, ", "), "digest",
                           formatted("%016" PRIx64, digest), "versions", e->versions);
}

static const line_list *lines_for(const expectations *e, const test_case *t)
{
    return &e->by_case[t - e->set->cases];
}

bool expectations_list(const expectations *e, const test_case *t, line_kind kind)
{
    const line_list *own = lines_for(e, t);
    for (size_t i = 0; i < own->count; i++)
        if (own->lines[i]->is.kind == kind)
            return true;
    return false;
}

/* Of all its calls. What it did to later cases counts only if it did nothing else. */
static cause_set own_causes(const judgement *j)
{
    cause_set causes = 0;
    FOR_EACH_PART (outcome, j->outcome, BAR)
        if (!outcome_is_spoiling(outcome) || j->cause == CAUSE_STATE)
            causes |= causes_in(outcome);
    return causes & ~(1U << CAUSE_UNSUPPORTED);
}

line_kind kind_for_failure(const judgement *j)
{
    cause_set causes = own_causes(j);
    return causes == 1U << CAUSE_PORT             ? KIND_BROKEN
           : j->is_intermittent                   ? KIND_FLAKY
           : !j->breaks && causes & UNSAFE_CAUSES ? KIND_CRASH
                                                  : KIND_BUG;
}

/* `may_spoil` says that a line of the kind "spoils" lists the case. */
static bool covers(line_kind kind, const judgement *j, bool may_spoil)
{
    if (!has_failed(j))
        return kind == KIND_UNSUPPORTED && j->verdict == VERDICT_UNSUPPORTED;
    if (kind == KIND_SPOILS)
        return j->cause == CAUSE_STATE;
    /* The line is about the case's own result, and would hide the wrong ones of other cases. */
    if (j->victim && j->cause != CAUSE_STATE && !may_spoil && kind != KIND_CRASH &&
        kind != KIND_FLAKY)
        return false;
    line_kind needed = kind_for_failure(j);
    if (kind == KIND_UNSUPPORTED)
        return needed == KIND_BUG && own_causes(j) == 1U << CAUSE_REFUSED;
    if (kind == KIND_BROKEN || needed == KIND_BROKEN)
        return kind == needed;
    return kind == KIND_FLAKY || kind == needed || needed == KIND_BUG;
}

static bool line_lists(const line *l, const test_case *t)
{
    bool found[] = {false, false};
    FOR_EACH (pattern, l->patterns) {
        bool excludes = *text_of(pattern) == '!';
        found[excludes] |= pattern_matches(text_of(pattern) + excludes, t);
    }
    return found[0] && !found[1];
}

/* The first line that covers the failure, and lists the case if that is taken to test `clause`. */
static listing covering_line(const expectations *e, test_case t, const char *clause,
                             const judgement *j, bool only_by_symptom)
{
    t.symptoms = symptoms_of(j);
    t.clause = clause;
    for (const line *l = e->first; clause && l; l = l->next)
        if ((l->has_symptom || !only_by_symptom) && covers(l->is.kind, j, false) &&
            line_lists(l, &t))
            return l->is;
    return (listing){.kind = KIND_NONE};
}

listing expectations_covering(const expectations *e, const test_case *t, const judgement *j)
{
    listing found = covering_line(e, *t, t->clause, j, false);
    return found.kind ? found : covering_line(e, *t, j->breaks, j, false);
}

listing expectations_listing(const expectations *e, const test_case *t, const judgement *j)
{
    const line_list *own = lines_for(e, t);
    for (size_t i = 0; i < own->count; i++) {
        line_kind kind = own->lines[i]->is.kind;
        /* Where a pass breaks a general clause, the line may be right at a higher level. */
        if (j->verdict == VERDICT_PASS ? !j->breaks && kind != KIND_FLAKY && kind != KIND_SPOILS
                                       : covers(kind, j, expectations_list(e, t, KIND_SPOILS)))
            return own->lines[i]->is;
    }
    listing found = covering_line(e, *t, has_failed(j) ? t->clause : NULL, j, true);
    return found.kind ? found : covering_line(e, *t, j->breaks, j, false);
}

/* One of the line's selected cases whose function is absent, or is not. Those of other shards have
 * yet to be read, and so are tried last. */
static const test_case *listed_case(const expectations *e, const line *l,
                                    const test_case *const selected[], const json_t *absent,
                                    bool is_absent)
{
    for (int may_read = 0; may_read <= 1; may_read++) {
        for (const test_case *const *t = selected; *t; t++) {
            bool may_be_listed = false;
            for (size_t i = 0; i < lines_for(e, *t)->count; i++)
                may_be_listed |= lines_for(e, *t)->lines[i] == l;
            if (!may_be_listed || (!may_read && (*t)->call_count == 0) ||
                flag_at(absent, (*t)->operation) != is_absent)
                continue;
            case_set_read(e->set, *t);
            if (line_lists(l, *t))
                return *t;
        }
    }
    return NULL;
}

json_t *expectations_unmatched(const expectations *e, const test_case *const selected[],
                               const json_t *absent)
{
    json_t *messages = json_copy(e->unmatched);
    for (const line *l = e->first; l && json_object_size(absent) > 0; l = l->next) {
        if (l->is.kind == KIND_UNSUPPORTED || l->is.kind == KIND_BROKEN ||
            listed_case(e, l, selected, absent, false))
            continue;
        const test_case *t = listed_case(e, l, selected, absent, true);
        if (t)
            json_array_append_new(
                messages, about_line(l, "it lists ", t->operation, ", which the port lacks"));
    }
    return messages;
}

void expectations_add_unbroken(const expectations *e, const ruling rulings[], size_t count,
                               json_t *unmatched)
{
    json_auto_t *unbroken = json_copy(e->set->general_clauses);
    for (size_t i = 0; i < count; i++)
        json_object_del(unbroken, rulings[i].judged.breaks);
    for (const line *l = e->first; l; l = l->next) {
        bool is_idle = l->has_symptom && l->case_count == 0 && l->is.kind != KIND_FLAKY;
        for (size_t i = 0; is_idle && i < count; i++) {
            test_case t = *rulings[i].test;
            t.symptoms = symptoms_of(&rulings[i].judged);
            is_idle = rulings[i].listed.reason != l->is.reason && !line_lists(l, &t);
        }
        if (is_idle)
            json_array_append_new(unmatched, about_line(l, "no case has its symptom", "", ""));
        FOR_EACH (pattern, l->patterns) {
            const char *clause = text_of(pattern) + (*text_of(pattern) == '+');
            if (json_object_get(unbroken, clause) && l->is.kind != KIND_FLAKY)
                json_array_append_new(unmatched, about_line(l, "no case breaks ", clause, ""));
        }
    }
}
