#include "harness/bench/timings.h"

#include <stdlib.h>
#include <string.h>

static char *key_of(setting at, const char *port)
{
    return format("%lld\n%s\n%s\n%s", (long long)at.threads, at.family, at.size, port);
}

timings timings_arrange(const json_t *bench)
{
    timings t = {json_array(), json_object(), json_object(), INT64_MAX, 0};
    FOR_EACH (row, json_object_get(bench, "rows")) {
        const char *name = text_at(row, "workload"), *slash = strrchr(name, '/'),
                   *port = text_at(row, "port");
        AUTO_FREE char *family =
            format("%.*s", (int)(slash ? (size_t)(slash - name) : strlen(name)), name);
        setting at = {family, slash ? slash + 1 : "", integer_at(row, "threads")};
        AUTO_FREE char *key = key_of(at, port);
        json_object_set(t.rows, key, row);
        int64_t size = larger(
            1, integer_at(row, json_object_get(row, "operand_bytes") ? "operand_bytes" : "bytes"));
        json_object_set_new(member_or(t.families, family, json_object()), at.size,
                            json_integer(size));
        if (!equal(port, "limit") && !lists_text(t.ports, port))
            json_array_append_new(t.ports, json_string(port));
        t.fewest_threads = smaller(t.fewest_threads, at.threads);
        t.most_threads = larger(t.most_threads, at.threads);
    }
    json_array_append_new(t.ports, json_string("limit"));
    return t;
}

void timings_release(timings *t)
{
    json_decref(t->ports);
    json_decref(t->families);
    json_decref(t->rows);
}

const json_t *timings_row(const timings *t, setting at, const char *port)
{
    AUTO_FREE char *key = key_of(at, port);
    const json_t *row = json_object_get(t->rows, key);
    return row;
}

double timings_seconds(const timings *t, setting at, const char *port)
{
    return number_at(timings_row(t, at, port), "seconds");
}

bool is_optimized(const char *port)
{
    return equal(port, "cpu") || equal(port, "cuda") || has_prefix(port, "cpu:") ||
           has_prefix(port, "cuda:") || equal(port, "opconform");
}

double fastest_peer_seconds(const timings *t, setting at)
{
    double fastest = 0;
    FOR_EACH (each, t->ports) {
        const char *port = text_of(each);
        double seconds = timings_seconds(t, at, port);
        bool is_peer = !is_optimized(port) && !equal(port, "reference") && !equal(port, "limit");
        if (is_peer && seconds > 0 && (fastest == 0 || seconds < fastest))
            fastest = seconds;
    }
    return fastest;
}

bool is_reported_apart(const char *family)
{
    return strstr(family, "element") != NULL;
}

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
