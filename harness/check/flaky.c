/* A case id is operation/clause/dtype/what. Its family is the first two parts. */
#include "harness/check/flaky.h"

#include "harness/check/runner.h"
#include "harness/judge/outcome.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_WHOLE_REPEATS = 7,
    FEWEST_FAMILY_REPEATS = 2,
    MOST_FAMILY_REPEATS = 16,
    ENOUGH_TRIES = 200, /* In a row, of all cases. A baseline may have seen one pass in 25 tries. */
    ENOUGH_SIGHTINGS = 4, /* To believe that the rest of a family is steady. */
    ENOUGH_FAMILIES = 3,  /* To believe that a fault is not particular to them. */
};

static const double spare_seconds = 10;

static char *family_of(const test_case *t)
{
    const char *second = strchr(t->id, '/') + 1;
    return format("%.*s", (int)(second + strcspn(second, "/") - t->id), t->id);
}

/* {outcome without digests: attempts}, of the case's own judged attempts. */
static json_t *kinds_of(const ledger *l, size_t index)
{
    json_t *kinds = json_object(), *count;
    const char *outcome;
    json_object_foreach ((json_t *)ledger_counts(l, index), outcome, count) {
        char *kind = outcome_without_digests(outcome);
        if (outcome_is_judged(kind) && !outcome_is_spoiling(kind))
            add_to_count(kinds, kind, json_integer_value(count));
        free(kind);
    }
    return kinds;
}

/* The attempts that did not go the usual way. */
static int64_t sightings_in(json_t *kinds)
{
    int64_t all = 0, usual = 0;
    const char *kind;
    json_t *count;
    json_object_foreach (kinds, kind, count) {
        all += json_integer_value(count);
        usual = larger(usual, json_integer_value(count));
    }
    return all - usual;
}

/* Sets `wanted` for all cases, or for the families that have varied. False if there are none. */
static bool choose(const ledger *l, bool all, bool wanted[])
{
    json_t *varied = json_object();
    for (size_t i = 0; i < l->count; i++) {
        json_t *kinds = kinds_of(l, i);
        char *family = family_of(l->cases[i]);
        add_to_count(varied, family, sightings_in(kinds));
        free(family);
        json_decref(kinds);
    }
    bool any = false;
    for (size_t i = 0; i < l->count; i++) {
        char *family = family_of(l->cases[i]);
        const json_t *counts = ledger_counts(l, i);
        bool hangs = json_object_get(counts, "timeout");
        any |= wanted[i] = (all || integer_at(varied, family) > 0) && !hangs;
        free(family);
    }
    json_decref(varied);
    return any;
}

void repeat_cases(ledger *l, port *p, arena *memory, double seconds)
{
    bool *wanted = allocate(l->count, sizeof *wanted);
    pass what = {.wanted = wanted};
    double deadline = now() + spare_seconds - seconds;
    while (what.repeat < MOST_WHOLE_REPEATS && (what.repeat == 0 || now() < deadline) &&
           !must_stop(l) && choose(l, true, wanted)) {
        what.repeat++;
        run_pass(l, p, memory, what);
    }
    deadline = now() + fmax(spare_seconds, seconds / 2);
    for (int i = 0; i < MOST_FAMILY_REPEATS && (i < FEWEST_FAMILY_REPEATS || now() < deadline) &&
                    !must_stop(l) && choose(l, false, wanted);
         i++) {
        what.repeat++;
        run_pass(l, p, memory, what);
    }
    free(wanted);
}

static size_t choose_excused(const ledger *l, bool wanted[])
{
    size_t count = 0;
    for (size_t i = 0; i < l->count; i++) {
        json_t *finding = ledger_finding(l, i);
        json_t *entry = is_failure(finding) ? gate_entry(l->gate, l->cases[i], finding) : NULL;
        bool hangs = integer_at(ledger_counts(l, i), "timeout") > 2; /* Each try is too long. */
        count += wanted[i] = is_lasting_flaky_failure(entry) && !hangs;
        json_decref(entry);
        json_decref(finding);
    }
    return count;
}

void retry_excused_cases(ledger *l, port *p, arena *memory)
{
    bool *wanted = allocate(l->count, sizeof *wanted);
    pass what = {.wanted = wanted};
    size_t count = choose_excused(l, wanted);
    for (size_t failed_tries = 0; count > 0 && failed_tries < ENOUGH_TRIES && !must_stop(l);) {
        what.repeat++;
        run_pass(l, p, memory, what);
        size_t left = choose_excused(l, wanted);
        failed_tries = left < count ? 0 : failed_tries + count;
        count = left;
    }
    free(wanted);
}

/* {cause: true}. A crash hides the result, so a case that otherwise does one thing varies only in
 * that it crashes. */
static json_t *varying_causes(json_t *kinds)
{
    size_t safe_kinds = 0;
    const char *kind;
    json_t *causes = json_object(), *count;
    json_object_foreach (kinds, kind, count)
        safe_kinds += !outcome_is_unsafe(kind);
    json_object_foreach (kinds, kind, count)
        if (json_object_size(kinds) > 1 && (safe_kinds > 1 || outcome_is_unsafe(kind)))
            json_object_update_new(causes, outcome_causes(kind));
    return causes;
}

static bool may_strike_anywhere(const char *cause)
{
    return is_unsafe_cause(cause) || equal(cause, "state");
}

/* Keeps in `common` the glob for the parts after the family that all its ids share. */
static void add_to_common_parts(json_t *common, const char *rest)
{
    int length = (int)strcspn(rest + (*rest == '/'), "/") + (*rest == '/');
    json_t *parts[] = {formatted("%.*s", length, rest), json_string(rest + length)};
    static const char *const keys[] = {"dtype", "what"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!equal(text_of(member_or(common, keys[i], json_incref(parts[i]))), text_of(parts[i])))
            json_object_set_new(common, keys[i], json_string(i == 0 || *rest ? "/*" : ""));
    json_decref(parts[0]);
    json_decref(parts[1]);
}

/* Adds to {cause: {family: {"sightings", "op", "dtype", "what", "valid", "damage"}}}. */
static void gather(json_t *by_cause, ledger *l, size_t index)
{
    const test_case *t = l->cases[index];
    json_t *kinds = kinds_of(l, index), *causes = varying_causes(kinds), *unused;
    /* Which case is caught spoiling others depends on the order, and so on the selection. */
    if (ledger_is_culprit(l, index))
        json_object_set(causes, "state", json_true());
    char *family = family_of(t);
    const char *cause;
    json_object_foreach (causes, cause, unused) {
        json_t *seen = member_or(member_or(by_cause, cause, json_object()), family,
                                 json_pack("{s:s}", "op", t->operation));
        add_to_count(seen, "sightings", sightings_in(kinds));
        add_to_common_parts(seen, t->id + strlen(family));
        if (!t->has_bad_call)
            json_object_set(seen, "valid", json_true());
        else if (may_strike_anywhere(cause))
            json_object_set(seen, "damage", json_true());
    }
    free(family);
    json_decref(causes);
    json_decref(kinds);
}

static void add_pattern(json_t *patterns, char *glob, const char *cause)
{
    json_object_set(member_or(patterns, glob, json_object()), cause, json_true());
    free(glob);
}

/* What a bad call does to memory that is not its own is a matter of luck in every such case. */
static void add_damage(json_t *patterns, const char *family)
{
    static const char *const damage[] = {"accepted", "crash", "state", "stray", "timeout"};
    for (size_t i = 0; i < COUNT_OF(damage); i++)
        add_pattern(patterns, format("%s/*", family), damage[i]);
}

static bool has_varying_damage(json_t *by_cause)
{
    const char *cause, *family;
    json_t *families, *seen;
    json_object_foreach (by_cause, cause, families)
        json_object_foreach (families, family, seen)
            if (flag_at(seen, "damage"))
                return true;
    return false;
}

/* Once the damage of one bad call has proved to be luck, so is that of any other, even if it has
 * been the same in these few runs. */
static void add_damaging_families(json_t *patterns, const ledger *l)
{
    for (size_t i = 0; i < l->count; i++) {
        json_t *kinds = kinds_of(l, i), *outcomes = sorted_keys(kinds);
        char *family = family_of(l->cases[i]);
        if (l->cases[i]->has_bad_call && any_is_unsafe(outcomes))
            add_damage(patterns, family);
        free(family);
        json_decref(outcomes);
        json_decref(kinds);
    }
}

/* {operation: {family: true}}, of the valid calls that were judged. */
static json_t *judged_families(const ledger *l)
{
    json_t *operations = json_object();
    for (size_t i = 0; i < l->count; i++) {
        json_t *kinds = kinds_of(l, i);
        char *family = family_of(l->cases[i]);
        if (json_object_size(kinds) > 0 && !l->cases[i]->has_bad_call)
            json_object_set(member_or(operations, l->cases[i]->operation, json_object()), family,
                            json_true());
        free(family);
        json_decref(kinds);
    }
    return operations;
}

/* Whether the cause is at large in an operation, or with NULL in the whole port: it varies in half
 * of the families, or it is a rare crash that turns up now here and now there. */
static bool is_at_large(const char *cause, json_t *families, json_t *judged, const char *operation)
{
    size_t all = 0, varying = 0, rare = 0;
    const char *name;
    json_t *operations = json_object(), *value;
    json_object_foreach (judged, name, value)
        all += !operation || equal(name, operation) ? json_object_size(value) : 0;
    json_object_foreach (families, name, value) {
        if (flag_at(value, "valid") && (!operation || equal(text_at(value, "op"), operation))) {
            varying++;
            rare += integer_at(value, "sightings") < ENOUGH_SIGHTINGS;
            json_object_set(operations, text_at(value, "op"), json_true());
        }
    }
    bool is_spread = operation || json_object_size(operations) >= ENOUGH_FAMILIES;
    json_decref(operations);
    return is_spread && varying >= ENOUGH_FAMILIES &&
           (2 * varying >= all || (may_strike_anywhere(cause) && rare >= ENOUGH_FAMILIES));
}

static void add_family(json_t *patterns, const char *family, const json_t *seen, const char *cause)
{
    if (flag_at(seen, "damage"))
        add_damage(patterns, family);
    const char *dtype = text_at(seen, "dtype"), *what = text_at(seen, "what");
    bool is_narrow = !flag_at(seen, "damage") &&
                     integer_at(seen, "sightings") >= ENOUGH_SIGHTINGS &&
                     !(equal(dtype, "/*") && equal(what, "/*"));
    add_pattern(patterns,
                is_narrow || !*dtype ? format("%s%s%s", family, dtype, what)
                                     : format("%s/*", family),
                cause);
}

/* "/float16" if the cause has often been seen, and always in that dtype. Else "". */
static const char *only_dtype(json_t *families)
{
    const char *family, *dtype = NULL;
    int64_t sightings = 0;
    json_t *seen;
    json_object_foreach (families, family, seen) {
        dtype = !dtype || equal(dtype, text_at(seen, "dtype")) ? text_at(seen, "dtype") : "/*";
        sightings += integer_at(seen, "sightings");
    }
    return dtype && !equal(dtype, "/*") && sightings >= 2 * ENOUGH_SIGHTINGS ? dtype : "";
}

json_t *flaky_patterns(ledger *l)
{
    json_t *by_cause = json_object(), *judged = judged_families(l), *patterns = json_object();
    for (size_t i = 0; i < l->count; i++)
        gather(by_cause, l, i);
    const char *cause, *family;
    json_t *families, *seen;
    json_object_foreach (by_cause, cause, families) {
        bool is_everywhere = is_at_large(cause, families, judged, NULL);
        const char *dtype = only_dtype(families), *rest = *dtype ? "/*" : "";
        json_object_foreach (families, family, seen) {
            if (is_everywhere)
                add_pattern(patterns, format("*%s%s", dtype, rest), cause);
            else if (is_at_large(cause, families, judged, text_at(seen, "op")))
                add_pattern(patterns, format("%s/*%s%s", text_at(seen, "op"), dtype, rest), cause);
            else
                add_family(patterns, family, seen, cause);
        }
    }
    if (has_varying_damage(by_cause))
        add_damaging_families(patterns, l);
    json_decref(judged);
    json_decref(by_cause);
    return patterns;
}
