/* For each dtype, a table of each port's worst errors, and a plot of each function's. */
#include "reports/errors.h"
#include "reports/page.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A logarithmic axis has no 0, so errors.gp gives this height that label. */
static const double least_drawn = 0.1;

/* A bound that is higher than this, and than every error, is left off the plot. */
static const double highest_bound = 1e4;

static const char *const dtypes[] = {"float32", "float16", "bfloat16", "float64"};

static void add_worst(xmlNodePtr row, const struct worst_error *w)
{
    if (!w->entry) {
        html_add(row, "td", "none");
        return;
    }
    const char *class = w->is_wrong ? "fail core" : w->is_inaccurate ? "known" : NULL;
    const char *mark = w->is_wrong ? "✗ " : w->is_inaccurate ? "≈ " : "";
    xmlNodePtr cell = isinf(w->error) ? html_text(row, "td", class, "%s∞", mark)
                                      : html_text(row, "td", class, "%s%.4g", mark, w->error);
    html_set(cell, "title", safe_string(text_at(w->entry, "id")));
    const json_t *sum = json_object_get(w->entry, "accuracy");
    if (w->error > 0 && sum)
        html_text(cell, "span", "tag", "%lld terms", (long long)integer_at(sum, "terms"));
    else if (w->error > 0)
        html_text(cell, "span", "tag", "%s", text_at(json_object_get(w->entry, "errors"), "worst"));
}

/* A power of ten, with room above the finite errors. */
static double top_of(const error_curve *c, size_t run_count)
{
    double top = 1;
    for (const struct error_point *at = c->points; at < c->points + c->point_count; at++) {
        top = fmax(top, fmin(fmax(at->core, at->strict), highest_bound));
        for (size_t run = 0; run < run_count; run++)
            top = isfinite(at->errors[run]) ? fmax(top, fmin(at->errors[run], 1e30)) : top;
    }
    return pow(10, ceil(log10(3 * top)));
}

static json_t *drawn(double ulps, double top)
{
    return ulps < 0 ? json_null() : json_real(fmin(fmax(ulps, least_drawn), top));
}

static json_t *stem_of(const error_curve *c)
{
    AUTO_FREE char *stem = format("accuracy-%s-%.60s-%.20s", c->dtype, c->function, c->against);
    for (char *letter = stem; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && *letter != '_')
            *letter = '-';
    return json_string(stem);
}

/* The last two series are the bounds. */
static void add_curve(page *p, xmlNodePtr parent, const error_curve *c)
{
    json_t *series = json_array(), *rows = json_array();
    double top = top_of(c, json_array_size(p->runs->checks));
    bool has_bounds = c->points->core >= 0;
    FOR_EACH (check, p->runs->checks)
        if (c->worst[check_index].entry)
            json_array_append(series, json_object_get(check, "label"));
    json_array_append_new(series, json_string(has_bounds ? "strict bound" : ""));
    json_array_append_new(series, json_string(has_bounds ? "core bound" : ""));
    for (const struct error_point *at = c->points; at < c->points + c->point_count; at++) {
        json_t *row = json_pack("[f]", at->at);
        FOR_EACH (check, p->runs->checks)
            if (c->worst[check_index].entry)
                json_array_append_new(row, drawn(at->errors[check_index], top));
        json_array_append_new(row, drawn(at->strict, top));
        json_array_append_new(row, drawn(at->core, top));
        json_array_append_new(rows, row);
    }
    add_plot(p, parent,
             (plot){.script = "errors",
                    .stem = stem_of(c),
                    .title = formatted("%s in %s", c->function, c->dtype),
                    .x_label = c->against,
                    .y_label = "largest error (ulps)",
                    .logarithmic = c->is_length,
                    .top = top,
                    .series = series,
                    .rows = rows});
}

static void add_dtype(page *p, const char *dtype, const error_curve curves[], size_t count)
{
    xmlNodePtr details = NULL, table = NULL, plots = NULL;
    for (const error_curve *c = curves; c < curves + count; c++) {
        if (!equal(c->dtype, dtype) || c->point_count == 0)
            continue;
        if (!details) {
            details = html_add(p->body, "details", "list");
            if (dtype == dtypes[0])
                html_set(details, "open", json_string(""));
            html_text(details, "summary", NULL, "%s", dtype);
            table = add_port_table(p, details, "figures errors", "function", NULL);
            plots = html_add(details, "div", "plots");
        }
        xmlNodePtr row = html_add(table, "tr", "first");
        html_text(row, "th", NULL, "%s", c->function);
        FOR_EACH (check, p->runs->checks)
            add_worst(row, &c->worst[check_index]);
        add_curve(p, plots, c);
    }
}

/* The functions of an input come first. */
static int in_order(const void *first, const void *second)
{
    const error_curve *a = first, *b = second;
    return a->is_length != b->is_length ? a->is_length - b->is_length
                                        : strcmp(a->function, b->function);
}

void add_accuracy(page *p)
{
    size_t count;
    AUTO_FREE error_curve *curves = gather_errors(p->runs, &count);
    if (count == 0)
        return;
    qsort(curves, count, sizeof *curves, in_order);
    html_text(p->body, "h2", NULL, "Accuracy");
    html_text(p->body, "p", "note",
              "The largest error that was measured, and where it lies. It is in ulps, the steps "
              "between neighbouring floats, from the correctly rounded result. ≈ is past the "
              "strict bound, and ✗ past the core one. Zeros, subnormals and what is not finite are "
              "left out, as inputs and as true results. Against a length, the ulps are those of "
              "the largest result. The gradient sums are measured from the exact sum, so for them "
              "0.5 is the best.");
    html_text(p->body, "p", "note",
              "A plot has a point for each length, or for the inputs from each power of two to the "
              "next. Those below 2^-20 share one, as do those above 2^20. A bound is drawn at its "
              "highest there. The top edge stands for anything higher.");
    if (count == MOST_CURVES)
        html_text(p->body, "p", "warning", "Only the first %d functions are shown.", MOST_CURVES);
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        add_dtype(p, dtypes[i], curves, count);
}
