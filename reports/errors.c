#include "reports/errors.h"

#include <math.h>
#include <string.h>

/* JSON has no infinity, and null stands for it. */
static double ulps_of(const json_t *number)
{
    return json_is_number(number) ? fabs(json_number_value(number)) : INFINITY;
}

/* Adds it if there is none. NULL if there is no room. */
static error_curve *find_curve(error_curve curves[], size_t *count, const char *function,
                               const char *dtype, const char *against, bool is_length)
{
    error_curve *c = curves;
    while (c < curves + *count &&
           !(equal(c->function, function) && equal(c->dtype, dtype) && equal(c->against, against)))
        c++;
    if (c == curves + MOST_CURVES)
        return NULL;
    if (c == curves + *count) {
        ++*count;
        c->function = function;
        c->dtype = dtype;
        c->against = against;
        c->is_length = is_length;
    }
    return c;
}

static struct error_point *find_point(error_curve *c, double at)
{
    struct error_point *p = c->points, *end = p + c->point_count;
    while (p < end && p->at < at)
        p++;
    if (p < end && p->at == at)
        return p;
    if (c->point_count == MOST_POINTS)
        return NULL;
    c->point_count++;
    memmove(p + 1, p, (size_t)(end - p) * sizeof *p);
    *p = (struct error_point){.at = at, .core = -1, .strict = -1};
    for (int run = 0; run < MOST_RUNS; run++)
        p->errors[run] = -1;
    return p;
}

/* `row` is [at, error], and may go on with the core and the strict bound. */
static void add_point(error_curve *c, size_t run, const json_t *entry, const json_t *row)
{
    double at = json_number_value(json_array_get(row, 0)), error = ulps_of(json_array_get(row, 1));
    if (at == 0 || (c->is_length && at < 0))
        return;
    struct worst_error *worst = &c->worst[run];
    if (!worst->entry || error > worst->error) {
        worst->error = error;
        worst->entry = entry;
    }
    struct error_point *p = find_point(c, at);
    if (p)
        p->errors[run] = fmax(p->errors[run], error);
    if (p && json_array_size(row) == 4) {
        p->core = fmax(p->core, ulps_of(json_array_get(row, 2)));
        p->strict = fmax(p->strict, ulps_of(json_array_get(row, 3)));
    }
}

static void add_sweep(error_curve curves[], size_t *count, size_t run, const json_t *entry)
{
    const json_t *sweep = json_object_get(entry, "errors");
    bool is_length = json_object_get(sweep, "length");
    error_curve *c = find_curve(curves, count, text_at(sweep, "function"), text_at(sweep, "dtype"),
                                text_at(sweep, is_length ? "length" : "input"), is_length);
    if (!c)
        return;
    FOR_EACH (row, json_object_get(sweep, "points"))
        add_point(c, run, entry, row);
    c->worst[run].is_wrong |= equal(text_at(sweep, "past"), "core");
    c->worst[run].is_inaccurate |= equal(text_at(sweep, "past"), "strict");
}

static void add_sum(error_curve curves[], size_t *count, size_t run, const json_t *entry)
{
    const json_t *sum = json_object_get(entry, "accuracy");
    error_curve *c =
        find_curve(curves, count, "gradient sums", text_at(sum, "dtype"), "terms", true);
    json_auto_t *row =
        json_pack("[O?, O?]", json_object_get(sum, "terms"), json_object_get(sum, "ulps"));
    if (!c)
        return;
    if (!strstr(text_at(entry, "id"), "/cancelling")) /* Its error in ulps says nothing. */
        add_point(c, run, entry, row);
    c->worst[run].is_inaccurate |= standing_of(entry) != PASSED;
}

error_curve *gather_errors(const runs *r, size_t *count)
{
    error_curve *curves = allocate(MOST_CURVES, sizeof *curves);
    *count = 0;
    FOR_EACH (check, r->checks) {
        FOR_EACH (entry, json_object_get(check, "cases")) {
            if (json_object_get(entry, "errors"))
                add_sweep(curves, count, check_index, entry);
            else if (json_object_get(entry, "accuracy"))
                add_sum(curves, count, check_index, entry);
        }
    }
    return curves;
}
