/* Finds out what varies from run to run. A case id is operation/clause/dtype/what. Its family is
 * the first two parts. */

#include "harness/check/runner.h"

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

static int family_length(const char *id)
{
    const char *second = strchr(id, '/') + 1;
    return (int)(second + strcspn(second, "/") - id);
}

/* For each case, the index of the first one of its family. The caller frees it. */
static size_t *find_families(const ledger *l)
{
    size_t *families = allocate(l->count, sizeof *families);
    json_auto_t *firsts = json_object();
    for (size_t i = 0; i < l->count; i++) {
        AUTO_FREE char *name = format("%.*s", family_length(l->cases[i]->id), l->cases[i]->id);
        families[i] =
            (size_t)json_integer_value(member_or(firsts, name, json_integer((json_int_t)i)));
    }
    return families;
}

/* Of a case's own judged attempts. */
typedef struct {
    int attempts, sightings; /* The latter did not go the usual way. */
    cause_set varying;
    bool was_unsafe;
} variation;

/* A crash hides the result, so a case that otherwise does one thing varies only in that it crashes.
 */
static variation variation_of(const ledger *l, size_t index)
{
    int attempts = 0, usual = 0, safe_outcomes = 0;
    cause_set all = 0, when_unsafe = 0;
    for (const tally *t = ledger_tallies(l, index); t; t = t->next) {
        if (!outcome_is_judged(t->outcome) || outcome_is_spoiling(t->outcome))
            continue;
        cause_set causes = causes_in(t->outcome);
        attempts += t->count;
        usual = (int)larger(usual, t->count);
        all |= causes;
        when_unsafe |= causes & UNSAFE_CAUSES ? causes : 0;
        safe_outcomes += !(causes & UNSAFE_CAUSES);
    }
    cause_set varying = attempts == usual ? 0 : safe_outcomes > 1 ? all : when_unsafe;
    return (variation){attempts, attempts - usual, varying, when_unsafe != 0};
}

/* Sets `wanted` for all cases, or for the families that have varied. False if there are none. */
static bool choose(const ledger *l, bool all, bool wanted[])
{
    AUTO_FREE size_t *families = find_families(l);
    AUTO_FREE bool *has_varied = allocate(l->count, sizeof *has_varied);
    bool any = false;
    for (size_t i = 0; i < l->count; i++)
        has_varied[families[i]] |= variation_of(l, i).sightings > 0;
    for (size_t i = 0; i < l->count; i++)
        any |= wanted[i] = (all || has_varied[families[i]]) && ledger_timeouts(l, i) < 2;
    return any;
}

void repeat_cases(ledger *l, port *p, arena *memory, double seconds)
{
    AUTO_FREE bool *wanted = allocate(l->count, sizeof *wanted);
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
}

static size_t choose_excused(const ledger *l, bool wanted[])
{
    size_t count = 0;
    for (size_t i = 0; i < l->count; i++) {
        ruling r = gate_rule(l->gate, l->cases[i], ledger_judgement(l, i));
        bool hangs = ledger_timeouts(l, i) > 3; /* Each try is too long. */
        count += wanted[i] = is_lasting_flaky_failure(&r) && !hangs;
    }
    return count;
}

void retry_excused_cases(ledger *l, port *p, arena *memory)
{
    AUTO_FREE bool *wanted = allocate(l->count, sizeof *wanted);
    pass what = {.wanted = wanted};
    size_t count = choose_excused(l, wanted);
    for (size_t failed_tries = 0; count > 0 && failed_tries < ENOUGH_TRIES && !must_stop(l);) {
        what.repeat++;
        run_pass(l, p, memory, what);
        size_t left = choose_excused(l, wanted);
        failed_tries = left < count ? 0 : failed_tries + count;
        count = left;
    }
}

/* How one cause comes and goes in one family. */
typedef struct {
    const test_case *first; /* NULL if it does not. */
    int sightings;
    char *dtype, *what; /* Globs for those parts of its cases' ids, each with its slash. */
    bool is_in_valid_call, is_damage;
} flicker;

typedef struct {
    ledger *ledger;
    size_t *families;
    bool *is_judged; /* By family: whether a valid call of it was. */
    variation *variations;
    json_t *patterns;
} survey;

/* What a bad call does to memory that is not its own is a matter of luck in every such case. */
static const cause_set damage = 1 << CAUSE_ACCEPTED | 1 << CAUSE_CRASH | 1 << CAUSE_STATE |
                                1 << CAUSE_STRAY | 1 << CAUSE_TIMEOUT;
static const cause_set may_strike_anywhere = UNSAFE_CAUSES | 1 << CAUSE_STATE;

static void widen(char **glob, char *part, const char *any)
{
    char *common = format("%s", *glob && !equal(*glob, part) ? any : part);
    free(*glob);
    free(part);
    *glob = common;
}

static void add_case(flicker *f, const test_case *t, int sightings, cause_set why)
{
    const char *rest = t->id + family_length(t->id);
    int length = *rest ? (int)strcspn(rest + 1, "/") + 1 : 0;
    f->first = f->first ? f->first : t;
    f->sightings += sightings;
    widen(&f->dtype, format("%.*s", length, rest), "/*");
    widen(&f->what, format("%s", rest + length), *rest ? "/*" : "");
    f->is_in_valid_call |= !t->has_bad_call;
    f->is_damage |= t->has_bad_call && why & may_strike_anywhere;
}

/* In an operation, or with NULL in the whole port: the cause varies in half of the families, or it
 * is a rare crash that turns up now here and now there. */
static bool is_widespread(const survey *s, const flicker flickers[], cause_set why,
                          const char *operation)
{
    size_t all = 0, varying = 0, rare = 0;
    json_auto_t *operations = json_object();
    for (size_t i = 0; i < s->ledger->count; i++) {
        if (s->families[i] != i || (operation && !equal(s->ledger->cases[i]->operation, operation)))
            continue;
        all += s->is_judged[i];
        if (flickers[i].is_in_valid_call) {
            varying++;
            rare += flickers[i].sightings < ENOUGH_SIGHTINGS;
            json_object_set(operations, s->ledger->cases[i]->operation, json_true());
        }
    }
    bool is_spread = operation || json_object_size(operations) >= ENOUGH_FAMILIES;
    return is_spread && varying >= ENOUGH_FAMILIES &&
           (2 * varying >= all || (why & may_strike_anywhere && rare >= ENOUGH_FAMILIES));
}

/* "/float16" if the cause has often been seen, and always in that dtype. Else "". */
static const char *only_dtype(const flicker flickers[], size_t count)
{
    const char *dtype = NULL;
    int sightings = 0;
    for (const flicker *f = flickers; f < flickers + count; f++) {
        if (f->first)
            dtype = !dtype || equal(dtype, f->dtype) ? f->dtype : "/*";
        sightings += f->sightings;
    }
    return dtype && !equal(dtype, "/*") && sightings >= 2 * ENOUGH_SIGHTINGS ? dtype : "";
}

static void add_pattern(const survey *s, char *glob, cause_set causes)
{
    add_flaky_causes(s->patterns, glob, causes);
    free(glob);
}

static char *family_glob(const test_case *t, const char *dtype, const char *what)
{
    return format("%.*s%s%s", family_length(t->id), t->id, dtype, what);
}

static void add_family(const survey *s, const flicker *f, cause_set why)
{
    if (f->is_damage)
        add_pattern(s, family_glob(f->first, "/*", ""), damage);
    bool is_narrow = !*f->dtype || (!f->is_damage && f->sightings >= ENOUGH_SIGHTINGS &&
                                    !(equal(f->dtype, "/*") && equal(f->what, "/*")));
    add_pattern(
        s, is_narrow ? family_glob(f->first, f->dtype, f->what) : family_glob(f->first, "/*", ""),
        why);
}

/* For one cause. True if it is the damage of a bad call. */
static bool add_patterns(const survey *s, cause_set why)
{
    size_t count = s->ledger->count;
    flicker *flickers = allocate(count, sizeof *flickers);
    for (size_t i = 0; i < count; i++)
        if (s->variations[i].varying & why)
            add_case(&flickers[s->families[i]], s->ledger->cases[i], s->variations[i].sightings,
                     why);
    bool is_everywhere = is_widespread(s, flickers, why, NULL), is_damage = false;
    const char *dtype = only_dtype(flickers, count), *rest = *dtype ? "/*" : "";
    for (const flicker *f = flickers; f < flickers + count; f++) {
        if (!f->first)
            continue;
        if (is_everywhere)
            add_pattern(s, format("*%s%s", dtype, rest), why);
        else if (is_widespread(s, flickers, why, f->first->operation))
            add_pattern(s, format("%s/*%s%s", f->first->operation, dtype, rest), why);
        else
            add_family(s, f, why);
        is_damage |= f->is_damage;
    }
    for (size_t i = 0; i < count; i++) {
        free(flickers[i].dtype);
        free(flickers[i].what);
    }
    free(flickers);
    return is_damage;
}

json_t *flaky_patterns(ledger *l)
{
    survey s = {l, find_families(l), allocate(l->count, sizeof(bool)),
                allocate(l->count, sizeof(variation)), json_object()};
    for (size_t i = 0; i < l->count; i++) {
        s.variations[i] = variation_of(l, i);
        /* Which case is caught spoiling others depends on the order, and so on the selection. */
        s.variations[i].varying |= ledger_is_culprit(l, i) ? 1U << CAUSE_STATE : 0;
        s.is_judged[s.families[i]] |= s.variations[i].attempts > 0 && !l->cases[i]->has_bad_call;
    }
    bool has_varying_damage = false;
    for (int why = CAUSE_NONE + 1; cause_names[why]; why++)
        has_varying_damage |= add_patterns(&s, 1U << why);
    /* Once the damage of one bad call has proved to be luck, so is that of any other, even if it
     * has been the same in these few runs. */
    for (size_t i = 0; has_varying_damage && i < l->count; i++)
        if (l->cases[i]->has_bad_call && s.variations[i].was_unsafe)
            add_pattern(&s, family_glob(l->cases[i], "/*", ""), damage);
    free(s.families);
    free(s.is_judged);
    free(s.variations);
    return s.patterns;
}
