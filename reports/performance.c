/* The plots and the table of one benchmark run. */
#include "harness/bench/scores.h"
#include "reports/page.h"

enum {
    MOST_CURVE_PLOTS = 6
};

typedef struct {
    page *page;
    const timings *timings;
    int run, plots;
} section;

static void add_numbered_plot(section *s, xmlNodePtr parent, const char *kind, plot figure)
{
    figure.stem = formatted("bench%d-%02d-%s", s->run, ++s->plots, kind);
    add_plot(s->page, parent, figure);
}

static json_t *ratio(double numerator, double denominator)
{
    return numerator > 0 && denominator > 0 ? json_real(numerator / denominator) : json_null();
}

static void add_throughput(section *s, xmlNodePtr parent, const char *family, json_t *sizes)
{
    const timings *t = s->timings;
    json_t *rows = json_array(), *bytes;
    const char *size;
    json_object_foreach (sizes, size, bytes) {
        json_t *row = json_pack("[O]", bytes);
        FOR_EACH (port, t->ports) {
            const json_t *found =
                timings_row(t, (setting){family, size, t->most_threads}, text_of(port));
            json_array_append_new(
                row, ratio(1e-9 * number_at(found, "bytes"), number_at(found, "seconds")));
        }
        json_array_append_new(rows, row);
    }
    add_numbered_plot(
        s, parent, "throughput",
        (plot){.script = "curves",
               .title = formatted("%s, %lld thread%s", family, (long long)t->most_threads,
                                  plural((size_t)t->most_threads)),
               .x_label = "operand size",
               .y_label = "throughput (GB/s)",
               .series = json_incref(t->ports),
               .rows = rows});
}

/* Those that were timed at the most sizes. */
static json_t *swept_families(const timings *t)
{
    size_t most = 0;
    const char *family;
    json_t *sizes, *swept = json_object();
    json_object_foreach (t->families, family, sizes)
        most = (size_t)larger((int64_t)most, (int64_t)json_object_size(sizes));
    json_object_foreach (t->families, family, sizes)
        if (json_object_size(sizes) == most && json_object_size(swept) < MOST_CURVE_PLOTS)
            json_object_set(swept, family, sizes);
    return swept;
}

/* A row for each family that has a value in any column. */
typedef json_t *ratio_function(const timings *t, const char *family, const char *port,
                               const char *column);

static json_t *ratio_rows(const timings *t, json_t *families, const char *port,
                          const json_t *columns, ratio_function *value)
{
    json_t *rows = json_array(), *sizes;
    const char *family;
    json_object_foreach (families, family, sizes) {
        json_auto_t *row = json_pack("[s]", family);
        bool any = false;
        FOR_EACH (column, columns) {
            json_t *cell = value(t, family, port, text_of(column));
            any |= !json_is_null(cell);
            json_array_append_new(row, cell);
        }
        if (any && !is_reported_apart(family))
            json_array_append(rows, row);
    }
    return rows;
}

static json_t *over_peers(const timings *t, const char *family, const char *port, const char *size)
{
    setting at = {family, size, t->most_threads};
    return ratio(fastest_peer_seconds(t, at), timings_seconds(t, at, port));
}

static json_t *over_limit(const timings *t, const char *family, const char *unused,
                          const char *port)
{
    (void)unused;
    setting at = {family, "large", t->most_threads};
    return ratio(timings_seconds(t, at, "limit"), timings_seconds(t, at, port));
}

static json_t *over_fewest_threads(const timings *t, const char *family, const char *unused,
                                   const char *port)
{
    (void)unused;
    return ratio(timings_seconds(t, (setting){family, "large", t->fewest_threads}, port),
                 timings_seconds(t, (setting){family, "large", t->most_threads}, port));
}

static void add_lead_by_operation(section *s, const char *port)
{
    json_t *operations = timed_operations(s->timings), *rows = json_array(), *unused;
    scoring each = {port, s->timings->most_threads, OVER_PEERS, false, NULL};
    json_object_foreach (operations, each.operation, unused) {
        json_t *row = json_pack("[s]", each.operation);
        for (int large_only = 0; large_only <= 1; large_only++) {
            each.large_only = large_only;
            json_array_append_new(row, ratio(score_of(s->timings, each).mean, 1));
        }
        json_array_append_new(rows, row);
    }
    json_decref(operations);
    add_numbered_plot(
        s, s->page->body, "operations",
        (plot){.script = "bars",
               .title = formatted("Speed of %s over the fastest peer on each workload", port),
               .x_label = "speed-up (geometric mean)",
               .series = json_pack("[s, s]", "1 to 64 MiB", "64 MiB alone"),
               .own_colours = true,
               .rows = rows});
}

static void add_lead(section *s, const char *port)
{
    json_auto_t *lead = describe_lead(s->timings, port);
    if (!lead)
        return;
    add_lead_by_operation(s, port);
    json_t *sizes = json_pack("[s, s]", "large", "medium");
    add_numbered_plot(
        s, s->page->body, "speed-up",
        (plot){.script = "ratios",
               .title = formatted("Speed of %s over the fastest peer on each workload", port),
               .x_label = "speed-up",
               .logarithmic = true,
               .series = sizes,
               .own_colours = true,
               .rows = ratio_rows(s->timings, s->timings->families, port, sizes, over_peers)});
}

static void add_plots(section *s)
{
    const timings *t = s->timings;
    FOR_EACH (port, t->ports)
        add_lead(s, text_of(port));

    json_t *swept = swept_families(t), *sizes;
    const char *family;
    xmlNodePtr grid = html_add(s->page->body, "div", "plots");
    json_object_foreach (swept, family, sizes)
        add_throughput(s, grid, family, sizes);

    json_t *ports = json_copy(t->ports);
    json_array_remove(ports, json_array_size(ports) - 1);
    add_numbered_plot(s, s->page->body, "limit",
                      (plot){.script = "ratios",
                             .title = json_string("Speed against the limit, on large operands"),
                             .x_label = "speed over a plain loop with the same traffic",
                             .series = ports,
                             .rows = ratio_rows(t, t->families, NULL, ports, over_limit)});
    if (t->fewest_threads < t->most_threads) {
        json_auto_t *label = formatted("speed on %lld threads over speed on %lld",
                                       (long long)t->most_threads, (long long)t->fewest_threads);
        add_numbered_plot(
            s, s->page->body, "threads",
            (plot){.script = "ratios",
                   .title = json_string("Thread scaling, on large operands"),
                   .x_label = text_of(label),
                   .series = json_incref(t->ports),
                   .rows = ratio_rows(t, swept, NULL, t->ports, over_fewest_threads)});
    }
    json_decref(swept);
}

static void add_table_row(xmlNodePtr table, const timings *t, setting at)
{
    xmlNodePtr row = html_add(table, "tr", NULL);
    html_text(row, "th", NULL, "%s/%s", at.family, at.size);
    FOR_EACH (port, t->ports) {
        const json_t *found = timings_row(t, at, text_of(port));
        double seconds = number_at(found, "seconds");
        if (!found) {
            html_add(row, "td", "none");
            continue;
        }
        xmlNodePtr cell =
            html_text(row, "td", NULL, "%.*f", seconds < 1e-5 ? 2 : seconds < 1e-3, 1e6 * seconds);
        if (json_object_get(found, "idiom"))
            html_set(cell, "title", safe_string(text_at(found, "idiom")));
        if (integer_at(found, "rounds") > 1)
            html_text(cell, "small", NULL, " ±%.0f%%",
                      50 * (number_at(found, "slowest") - number_at(found, "fastest")) / seconds);
    }
}

static void add_table(xmlNodePtr body, const timings *t, int64_t threads, bool apart)
{
    xmlNodePtr table = NULL;
    const char *family, *size;
    json_t *sizes, *bytes;
    json_object_foreach (t->families, family, sizes) {
        if (is_reported_apart(family) != apart)
            continue;
        if (!table) {
            xmlNodePtr details = html_add(body, "details", NULL);
            html_text(details, "summary", NULL, "%s: microseconds for one call on %lld thread%s",
                      apart ? "The element form of apply" : "Every workload", (long long)threads,
                      plural((size_t)threads));
            table = html_table(details, "figures");
            xmlNodePtr head = html_add(table, "tr", NULL);
            html_text(head, "th", NULL, "workload");
            FOR_EACH (port, t->ports)
                html_text(head, "th", "port", "%s", text_of(port));
        }
        json_object_foreach (sizes, size, bytes)
            add_table_row(table, t, (setting){family, size, threads});
    }
}

void add_performance(page *p, const json_t *bench, int number)
{
    timings t = timings_arrange(bench);
    html_text(p->body, "h2", NULL, "Performance");
    html_text(p->body, "p", "note",
              "From `%s`. Small, medium and large operands have 16 KiB, 1 MiB and 64 MiB; on small "
              "ones, a "
              "framework's time is mostly its dispatch. Throughput counts the least traffic that a "
              "job needs. The "
              "limit is the fastest plain loop that reads and writes as much. Times are "
              "medians, with half the range of the rounds as their spread.",
              text_at(bench, "command"));
    add_plots(&(section){p, &t, number, 0});
    for (int apart = 0; apart <= 1; apart++) {
        add_table(p->body, &t, t.most_threads, apart);
        if (t.fewest_threads < t.most_threads)
            add_table(p->body, &t, t.fewest_threads, apart);
    }
    FOR_EACH (row, json_object_get(bench, "untimed"))
        if (!equal(text_at(row, "verdict"), "unsupported") &&
            integer_at(row, "threads") == t.most_threads)
            html_text(p->body, "p", "note", "Not timed: %s on %s, because %s", text_at(row, "port"),
                      text_at(row, "workload"), text_at(row, "message"));
    timings_release(&t);
}
