/* What a pass of a bounded operation is worth: how near it came, and how much had no bound. */
#include "harness/check/run.h"

#include <stdlib.h>

static const char *dtype_of(const test_case *t)
{
    return t->declaration ? value_of(&t->declaration->vocabulary, &t->conditions, "dtype") : "";
}

void print_margins(FILE *stream, const check_run *run)
{
    int bound = run->gate->options->select.level == LEVEL_STRICT ? BOUND_STRICT : BOUND_CORE;
    AUTO_FREE margin *sums = allocate(run->count, sizeof *sums);
    json_auto_t *places = json_object();
    for (const ruling *r = run->rulings; r < run->rulings + run->count; r++) {
        if (r->judged.verdict != VERDICT_PASS || r->judged.margins[bound].elements == 0)
            continue;
        AUTO_FREE char *key = format("%-18s %-13s", r->test->operation, dtype_of(r->test));
        json_t *place = member_or(places, key, json_integer((json_int_t)json_object_size(places)));
        margin_add(&sums[json_integer_value(place)], r->judged.margins[bound]);
    }
    if (json_object_size(places) > 0)
        fprintf(stream, "%-32s %11s %11s %11s\n", "In the passing cases", "worst ulps", "its bound",
                "unbounded");
    json_auto_t *keys = sorted_keys(places);
    FOR_EACH (key, keys) {
        const margin *m = &sums[integer_at(places, text_of(key))];
        fprintf(stream, "%s %11.4g %11.4g %10.1f%%\n", text_of(key), m->error, m->bound,
                100.0 * (double)m->unbounded / (double)m->elements);
    }
}
