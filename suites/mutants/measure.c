/* Runs the golden set on a share of the mutants, and prints a table of the clauses. */
#include "core/binding.h"
#include "harness/base/cleanup.h"
#include "harness/check/attempt.h"
#include "suites/mutants/mutant.h"

#include <fnmatch.h>
#include <stdlib.h>

typedef struct {
    case_set *set;
    arena memory;
    port_settings settings;
    json_t *clauses; /* name: {"cases", "mutants", "caught", "variants"} */
    int problems;
    bool is_whole; /* Else a mutant's level is checked on a sample of the cases. */
    int turn;
    char port_name[128];
} survey;

/* One place where a mutant must be caught. NULL leaves the dtype or the path open. */
typedef struct {
    const char *operation, *dtype, *path;
    int operand;
    int first_dtype; /* A fault of many operations is not sought in dtypes that one refuses. */
} variant;

static port *open_mutant(survey *s, const char *name, const char *path, int operand)
{
    json_object_set_new(s->settings.options, "operand", json_sprintf("%d", operand));
    json_object_set_new(s->settings.options, "path", json_string(path ? path : ""));
    snprintf(s->port_name, sizeof s->port_name, "mutant:%s", name);
    return port_open(s->port_name, &s->settings, &s->memory, NULL);
}

static bool can_be_asked(const port *p, const test_case *t)
{
    FOR_EACH (need, t->needs)
        if (!port_has_feature(p, text_of(need)))
            return false;
    return true;
}

/* The clause that the port breaks in the case, or NULL. */
static const char *broken_clause(survey *s, port *p, const test_case *t)
{
    case_set_read(s->set, t);
    if (!can_be_asked(p, t) || t->footprint > 1 << 30)
        return NULL;
    judgement j = attempt_case(p, &s->memory, t);
    const char *clause = !has_failed(&j) ? NULL : j.breaks ? j.breaks : t->clause;
    judgement_release(&j);
    return clause;
}

static int level_of(const survey *s, const char *clause)
{
    return find_name(level_names, text_at(json_object_get(s->clauses, clause), "level"));
}

/* An id is operation/clause/dtype/what. */
static bool has_dtype(const test_case *t, const char *dtype)
{
    const char *third = strchr(strchr(t->id, '/') + 1, '/') + 1;
    return strncmp(third, dtype, strlen(dtype)) == 0 && third[strlen(dtype)] == '/';
}

/* The covering arrays have the operation's own clause, but test layouts and sizes too. */
static bool is_meant_for(const test_case *t, const char *clause)
{
    return equal(t->clause, clause) ||
           ((equal(clause, "tensor.layout") || equal(clause, "tensor.size")) &&
            strstr(t->id, "/row"));
}

static bool is_caught(survey *s, port *p, const mutant *m, variant v)
{
    bool is_general = json_object_get(s->set->general_clauses, m->clause);
    for (const test_case *t = s->set->cases; t < s->set->cases + s->set->count; t++) {
        if (!equal(t->operation, v.operation) || !(is_general || is_meant_for(t, m->clause)) ||
            (v.dtype && !has_dtype(t, v.dtype)))
            continue;
        /* A mutant with a memory must be caught by one case alone. */
        if (equal(m->clause, "tensor.stateless"))
            port_refresh(p);
        const char *broken = broken_clause(s, p, t);
        if (broken && equal(broken, is_general ? m->clause : t->clause))
            return true;
    }
    printf("%s survives %s in %s, %s, %s path, operand %d\n", m->name, m->clause, v.operation,
           v.dtype ? v.dtype : "any dtype", v.path ? v.path : "any", v.operand);
    return false;
}

/* Whether the call reads the elements of that argument, and it may have several. */
static bool is_read(const oc_signature *signature, oc_form form, int position)
{
    int count = 0;
    while (signature->operands[count].name)
        count++;
    if (position >= count)
        return position == count && form == OC_FORM_GRADIENT;
    oc_role role = signature->operands[position].role;
    if (role == OC_ROLE_MASK || position == oc_find_index(signature))
        return true;
    bool uses_signs = signature == &oc_copysign_signature || signature == &oc_abs_signature;
    return (oc_broadcasts(role) || role == OC_ROLE_SOURCE) &&
           (form != OC_FORM_GRADIENT || uses_signs);
}

static bool is_caught_in_each_dtype(survey *s, port *p, const mutant *m, variant v, json_t *counts)
{
    bool caught = true;
    for (int dtype = 0; dtype < OC_CAST_DTYPE_COUNT; dtype++) {
        if (m->dtypes ? !(m->dtypes >> dtype & 1) || dtype < v.first_dtype : dtype > 0)
            continue;
        v.dtype = m->dtypes ? oc_dtypes[dtype].name : NULL;
        caught &= is_caught(s, p, m, v);
        add_to_count(counts, "variants", 1);
    }
    return caught;
}

static bool is_caught_in_each_call(survey *s, const mutant *m, variant v, json_t *counts)
{
    port *p = open_mutant(s, m->name, v.path, v.operand);
    bool caught = true;
    for (const declaration *d = s->set->declarations; d; d = d->next) {
        const oc_signature *signature = oc_find_signature(d->name, &(oc_form){0});
        v.first_dtype = signature && has_prefix(m->clause, "tensor.") ? (int)signature->domain : 0;
        for (oc_form form = 0; form < OC_FORM_COUNT; form++)
            if ((v.operation = d->forms[form]) && is_among(m->calls, v.operation) &&
                (m->operand != EACH_OPERAND || (signature && is_read(signature, form, v.operand))))
                caught &= is_caught_in_each_dtype(s, p, m, v, counts);
    }
    port_close(p);
    return caught;
}

/* Since edition 2, a wrong number for integers or for two dtypes breaks a core clause too, and so
 * does an in-place form that is there and does not work. */
static bool may_break_core_in(const char *clause, const test_case *t)
{
    if (has_prefix(clause, "copysign.integer") || equal(clause, "copysign.mixed"))
        return equal(t->clause, "tensor.promoted");
    return t->edition > 1 &&
           (equal(clause, "tensor.in-place") || equal(clause, "tensor.write-through"));
}

/* The small quick cases, and a part of the rest that moves on with each mutant. */
static bool is_in_sample(const survey *s, const test_case *t)
{
    if (s->is_whole || (t - s->set->cases + s->turn) % 64 == 0)
        return true;
    if (t->is_quick)
        case_set_read(s->set, t);
    return t->is_quick && t->elements < 4096;
}

static bool fails_below(survey *s, port *p, const test_case *t, int level)
{
    const char *broken = broken_clause(s, p, t);
    return broken && level_of(s, broken) < level;
}

/* The cases of its operations below `level`. */
static bool passes_below(survey *s, const char *name, const char *clause, const char *calls,
                         int level)
{
    port *p = open_mutant(s, name, NULL, 0);
    const test_case *t = s->set->cases, *end = t + s->set->count;
    while (t < end &&
           (t->level >= level || !is_among(calls, t->operation) || may_break_core_in(clause, t) ||
            !is_in_sample(s, t) || !fails_below(s, p, t, level)))
        t++;
    s->turn++;
    if (t < end)
        printf("%s must pass --level %s, but fails %s\n", name, level_names[level - 1], t->id);
    port_close(p);
    return t == end;
}

static void measure(survey *s, const mutant *m)
{
    if (!*m->clause) {
        s->problems += !passes_below(s, m->name, "", m->calls, find_name(level_names, "rfc"));
        return;
    }
    json_t *counts = json_object_get(s->clauses, m->clause);
    if (!counts)
        die("%s names the unknown clause %s", m->name, m->clause);
    bool caught = true;
    for (int i = 0; !m->paths && i <= (m->operand == EACH_OPERAND ? OC_MOST_OPERANDS : 0); i++)
        caught &= is_caught_in_each_call(s, m, (variant){.operand = i}, counts);
    for (int path = 0; path_names[path]; path++)
        if (m->paths >> path & 1)
            caught &= is_caught_in_each_call(s, m, (variant){.path = path_names[path]}, counts);
    add_to_count(counts, "mutants", 1);
    add_to_count(counts, "caught", caught);
    s->problems += !caught;

    /* A C port's x is its memory, so a fault in write-through is one in the in-place form too. */
    int level = find_name(
        level_names, equal(m->clause, "tensor.write-through") ? "rfc" : text_at(counts, "level"));
    if (level > 0)
        s->problems += !passes_below(s, m->name, m->clause, m->calls, level);
}

static void count_cases(survey *s)
{
    s->clauses = json_deep_copy(s->set->clauses);
    for (size_t i = 0; i < s->set->count; i++)
        add_to_count(json_object_get(s->clauses, s->set->cases[i].clause), "cases", 1);
}

static void require_a_mutant_for_each_clause(survey *s)
{
    const char *name;
    json_t *clause;
    json_object_foreach (s->clauses, name, clause) {
        int i = 0;
        while (mutant_at(i) && !equal(mutant_at(i)->clause, name))
            i++;
        /* A mutant cannot choose where its result goes, and has no device. Python ports in
         * suites/command/ break these two. */
        if (!mutant_at(i) && !equal(name, "tensor.fresh") && !equal(name, "tensor.device")) {
            printf("no mutant breaks %s\n", name);
            s->problems++;
        }
    }
}

static void print_row(const char *name, const json_t *counts)
{
    printf("| %s | %s | %d | %d of %d | %d |\n", name, text_at(counts, "level"),
           (int)integer_at(counts, "cases"), (int)integer_at(counts, "caught"),
           (int)integer_at(counts, "mutants"), (int)integer_at(counts, "variants"));
}

static void print_table(const survey *s)
{
    const char *name, *const keys[] = {"cases", "mutants", "caught", "variants"};
    json_t *counts, *total = json_object();
    puts("| clause | level | cases | mutants caught | variants |\n|---|---|--:|--:|--:|");
    json_object_foreach (s->clauses, name, counts) {
        print_row(name, counts);
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            add_to_count(total, keys[i], integer_at(counts, keys[i]));
    }
    print_row("all", total);
    json_decref(total);
}

int main(int argc, char **argv)
{
    int share = 1, shares = 1;
    const char *glob = argc == 2 && !strchr(argv[1], '/') ? argv[1] : NULL;
    if (!glob && (argc != 2 || sscanf(argv[1], "%d/%d", &share, &shares) != 2 || share < 1 ||
                  share > shares))
        die("usage: %s I/N | GLOB", argv[0]);
    cleanup_install();
    survey s = {.set = case_set_load((case_source){0}),
                .is_whole = getenv("WHOLE") && equal(getenv("WHOLE"), "yes"),
                .settings = {.options = json_object(), .threads = 1, .timeout = 60}};
    arena_open(&s.memory);
    count_cases(&s);
    require_a_mutant_for_each_clause(&s);
    if (share == 1 && !glob)
        s.problems +=
            !passes_below(&s, "none", "", EVERY_OPERATION, find_name(level_names, "strict") + 1);
    int measured = 0;
    for (int i = 0; mutant_at(i); i++) {
        if (glob ? fnmatch(glob, mutant_at(i)->name, 0) == 0 : i % shares == share - 1) {
            measure(&s, mutant_at(i));
            measured++;
        }
    }
    if (measured == 0)
        die("%s selects no mutant", argv[1]);
    print_table(&s);
    arena_close(&s.memory);
    json_decref(s.clauses);
    json_decref(s.settings.options);
    case_set_free(s.set);
    return s.problems ? EXIT_FAILED : EXIT_SUCCESS;
}
