#include "harness/bench/summary.h"

#include "harness/bench/scores.h"

#include <stdio.h>

enum {
    WORST_ROWS = 5
};

static void print_cell(score s, yardstick over)
{
    if (s.count == 0)
        printf(" %11s", "-");
    else if (over == OVER_PEERS)
        printf(" %10.2fx", s.mean);
    else
        printf(" %10.0f%%", 100 * s.mean);
}

static void print_line(const timings *t, scoring s, bool has_peers)
{
    printf("%-14s", s.operation ? s.operation : "all");
    for (int column = has_peers ? 0 : 2; column < 4; column++) {
        s.over = column < 2 ? OVER_PEERS : OVER_LIMIT;
        s.large_only = column % 2;
        print_cell(score_of(t, s), s.over);
    }
    putchar('\n');
}

static void print_worst(const timings *t, scoring s)
{
    score all = score_of(t, s);
    if (all.count == 0)
        return;
    if (s.over == OVER_PEERS)
        printf("\nIt is over 10%% behind on %d of %d workloads. Its worst:\n", all.behind,
               all.count);
    else
        printf("\nIts median large workload is at %.0f%% of the limit. Its worst:\n",
               100 * all.median);
    json_auto_t *ranked = ranked_ratios(t, s);
    for (size_t i = 0; i < WORST_ROWS && i < json_array_size(ranked); i++) {
        const json_t *row = json_array_get(ranked, i);
        printf("  %-48s", text_of(json_array_get(row, 0)));
        print_cell((score){1, .mean = json_number_value(json_array_get(row, 1))}, s.over);
        putchar('\n');
    }
}

static void print_port(const timings *t, const char *port, int64_t threads)
{
    scoring s = {port, threads, OVER_LIMIT, false, NULL};
    if (score_of(t, s).count == 0)
        return;
    s.over = OVER_PEERS;
    bool has_peers = is_optimized(port) && score_of(t, s).count > 0;
    printf("\nThe speed of %s on %lld thread%s (geometric means)\n%-14s%s%24s\n%-14s", port,
           (long long)threads, plural((size_t)threads), "",
           has_peers ? "   over the fastest peer" : "", "against the limit", "operation");
    for (int pair = !has_peers; pair < 2; pair++)
        printf(" %11s %11s", "1-64 MiB", "large");
    putchar('\n');
    json_auto_t *operations = timed_operations(t);
    json_t *unused;
    json_object_foreach (operations, s.operation, unused)
        print_line(t, s, has_peers);
    s.operation = NULL;
    print_line(t, s, has_peers);
    if (has_peers)
        print_worst(t, s);
    print_worst(t, (scoring){port, threads, OVER_LIMIT, true, NULL});
}

void print_bench_summary(const timings *t, int64_t threads)
{
    bool any_is_ours = false;
    FOR_EACH (port, t->ports)
        any_is_ours |= is_optimized(text_of(port));
    FOR_EACH (port, t->ports)
        if (any_is_ours ? is_optimized(text_of(port)) : port_index + 1 < json_array_size(t->ports))
            print_port(t, text_of(port), threads);
}
