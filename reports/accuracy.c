/* The error of the gradients' sums, against their length. */
#include "reports/page.h"

#include <math.h>

enum {
    MOST_LENGTHS = 32
};

/* Smaller errors are drawn at this height, because a logarithmic axis has no 0. */
static const double least_drawn = 0.01;

static const char *const dtypes[] = {"float16", "bfloat16", "float32", "float64"};

static const json_t *accuracy_in(const json_t *test_case, const char *dtype)
{
    const json_t *accuracy = json_object_get(test_case, "accuracy");
    return equal(text_at(accuracy, "dtype"), dtype) && integer_at(accuracy, "terms") > 0 ? accuracy
                                                                                         : NULL;
}

/* The next length after `above` that any port summed, or 0. */
static int64_t next_length(const runs *r, const char *dtype, int64_t above)
{
    int64_t next = 0;
    FOR_EACH (check, r->checks) {
        FOR_EACH (each, json_object_get(check, "cases")) {
            int64_t terms = integer_at(accuracy_in(each, dtype), "terms");
            next = terms > above && (next == 0 || terms < next) ? terms : next;
        }
    }
    return next;
}

/* Infinite if a sum was not finite, and negative if there was none. */
static double worst_error(const json_t *check, const char *dtype, int64_t terms)
{
    double worst = -1;
    FOR_EACH (each, json_object_get(check, "cases")) {
        const json_t *accuracy = accuracy_in(each, dtype);
        if (integer_at(accuracy, "terms") == terms)
            worst = fmax(worst, json_is_number(json_object_get(accuracy, "ulps"))
                                    ? number_at(accuracy, "ulps")
                                    : INFINITY);
    }
    return worst;
}

static void add_dtype(page *p, xmlNodePtr table, xmlNodePtr plots, const char *dtype)
{
    json_t *rows = json_array(), *series = json_array();
    FOR_EACH (check, p->runs->checks)
        json_array_append(series, json_object_get(check, "port"));
    int64_t terms = 0;
    for (int i = 0; i < MOST_LENGTHS && (terms = next_length(p->runs, dtype, terms)); i++) {
        json_t *values = json_pack("[I]", (json_int_t)terms);
        xmlNodePtr row = html_add(table, "tr", i == 0 ? "first" : NULL);
        html_text(row, "th", NULL, "%s", i == 0 ? dtype : "");
        html_text(row, "td", NULL, "%lld", (long long)terms);
        FOR_EACH (check, p->runs->checks) {
            double error = worst_error(check, dtype, terms);
            if (error < 0)
                html_add(row, "td", "none");
            else
                html_text(row, "td", NULL, "%.2f", error);
            json_array_append_new(values, error < 0 || isinf(error)
                                              ? json_null()
                                              : json_real(fmax(error, least_drawn)));
        }
        json_array_append_new(rows, values);
    }
    add_plot(p, plots,
             (plot){.script = "curves",
                    .stem = formatted("accuracy-%s", dtype),
                    .title = formatted("Error of %s sums", dtype),
                    .x_label = "terms",
                    .y_label = "largest error (ULP)",
                    .logarithmic = true,
                    .series = series,
                    .rows = rows});
}

void add_accuracy(page *p)
{
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        any |= next_length(p->runs, dtypes[i], 0) > 0;
    if (!any)
        return;
    html_text(p->body, "h2", NULL, "Accuracy of the sums");
    html_text(p->body, "p", "note",
              "The largest error among the sum.accuracy cases of each length, in units in the last "
              "place (ULP) "
              "of the exact sum. A correctly rounded sum is within 0.5. The plots draw errors "
              "below %g at %g.",
              least_drawn, least_drawn);
    xmlNodePtr plots = html_add(p->body, "div", "plots");
    xmlNodePtr table = add_port_table(p, "figures", "dtype", "terms");
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        add_dtype(p, table, plots, dtypes[i]);
}
