#include "harness/command/coverage.h"

#include "harness/base/text.h"
#include "harness/conditions/conjunction.h"
#include "harness/conditions/tuples.h"

#include <math.h>

/* Takes the text. */
static void print_line(FILE *stream, const char *prefix, json_t *text)
{
    print_wrapped(stream, prefix, text_of(text));
    json_decref(text);
}

static void print_vocabulary(FILE *stream, const vocabulary *v)
{
    fprintf(stream, "Conditions of %s\n", v->signature->names[OC_FORM_PLAIN]);
    for (const condition *c = v->conditions + 1; c < v->conditions + v->count; c++) {
        json_t *applies = conjunction_to_text(v, &c->applies);
        fprintf(stream, "  %-16s", c->name);
        for (int i = 0; i < c->value_count; i++)
            fprintf(stream, " %s", c->values[i]);
        fprintf(stream, c->applies.count ? "  (where %s)\n" : "%s\n", text_of(applies));
        json_decref(applies);
    }
    fputs("Infeasible\n", stream);
    for (const struct rule *r = v->infeasible.rules; r < v->infeasible.rules + v->infeasible.count;
         r++) {
        json_t *when = conjunction_to_text(v, &r->when);
        fprintf(stream, "  %s: %s\n", text_of(when), r->text);
        json_decref(when);
    }
    print_line(stream, "  ",
               json_string("So is what no shapes have together, such as rank=1&size=2-63&row=65+, "
                           "or an x that is broadcast in place. size=1M+ counts in pairs only."));
    fputc('\n', stream);
}

static void print_share(FILE *stream, size_t part, size_t whole)
{
    /* Rounded down, so that only all is 100%. */
    fprintf(stream, " %7zu of %-7zu %5.1f%%", part, whole,
            floor(1000.0 * (double)part / (double)whole) / 10);
}

/* A case counts if its first call is valid and breaks no rule. A tuple that it has is feasible,
 * even where the search for shapes has missed it. */
static void print_shares(FILE *stream, const vocabulary *v, oc_form form,
                         const test_case *const cases[])
{
    tuple_set covered = tuples_create(v);
    size_t count = 0;
    for (const test_case *const *t = cases; *t; t++) {
        const condition_row *r = &(*t)->conditions;
        if ((*t)->vocabulary == v && r->values[0] == form && !first_that_holds(&v->infeasible, r)) {
            tuples_add(&covered, r);
            count++;
        }
    }
    if (count > 0) {
        space *s = space_create(v, form);
        tuple_set feasible = feasible_tuples(s, 3);
        for (size_t place = 0; place < tuples_capacity(&covered); place++)
            feasible.sizes[tuple_width(&covered, place)] +=
                covered.members[place] && !feasible.members[place];
        fprintf(stream, "%-18s %6zu", v->signature->names[form], count);
        print_share(stream, covered.sizes[2], feasible.sizes[2]);
        print_share(stream, covered.sizes[3], feasible.sizes[3]);
        fputc('\n', stream);
        tuples_release(&feasible);
        space_free(s);
    }
    tuples_release(&covered);
}

static bool has_a_case(const vocabulary *v, const test_case *const cases[])
{
    while (*cases && (*cases)->vocabulary != v)
        cases++;
    return *cases;
}

void print_coverage(FILE *stream, const case_set *set, const test_case *const cases[])
{
    for (const test_case *const *t = cases; *t; t++)
        case_set_read(set, *t);
    for (const operation_family *const *each = set->table->operations; *each; each++)
        if (has_a_case(vocabulary_of(&(*each)->rules), cases))
            print_vocabulary(stream, vocabulary_of(&(*each)->rules));
    fprintf(stream, "%-18s %6s %25s %25s\n", "operation", "cases", "pairs", "triples");
    for (const operation_family *const *each = set->table->operations; *each; each++)
        for (oc_form form = 0; form < OC_FORM_COUNT; form++)
            print_shares(stream, vocabulary_of(&(*each)->rules), form, cases);
}
