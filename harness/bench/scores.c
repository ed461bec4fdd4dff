#include "harness/bench/scores.h"

#include <math.h>
#include <string.h>

enum {
    MEDIUM_BYTES = 1 << 20
};

static const double behind = 1.1, above_the_limit = 1.05, drift = 1.15;

/* "copysign" for "copysign_grad/sum-all". The caller frees it. */
static char *operation_of(const char *family)
{
    char *name = format("%.*s", (int)strcspn(family, "/"), family);
    name[strlen(name) - (has_suffix(name, "_grad") ? 5 : has_suffix(name, "_"))] = '\0';
    return name;
}

json_t *timed_operations(const timings *t)
{
    json_t *operations = json_object(), *sizes;
    const char *family;
    json_object_foreach (t->families, family, sizes) {
        AUTO_FREE char *name = operation_of(family);
        json_object_set(operations, name, json_true());
    }
    return operations;
}

static bool is_scored(const char *family, scoring s)
{
    AUTO_FREE char *name = operation_of(family);
    bool matches = !s.operation || equal(name, s.operation);
    return matches && !is_reported_apart(family);
}

static int compare_ratios(const json_t *a, const json_t *b)
{
    double left = json_number_value(json_array_get(a, 1));
    double right = json_number_value(json_array_get(b, 1));
    return (left > right) - (left < right);
}

json_t *ranked_ratios(const timings *t, scoring s)
{
    json_t *found = json_array(), *sizes, *bytes;
    const char *family, *size;
    json_object_foreach (t->families, family, sizes) {
        json_object_foreach (is_scored(family, s) ? sizes : NULL, size, bytes) {
            setting at = {family, size, s.threads};
            int64_t operand = json_integer_value(bytes);
            bool counts = equal(size, "large") ||
                          (!s.large_only && operand >= MEDIUM_BYTES && operand < LARGE_BYTES);
            double own = counts ? timings_seconds(t, at, s.port) : 0;
            double other = s.over == OVER_PEERS ? fastest_peer_seconds(t, at)
                                                : timings_seconds(t, at, "limit");
            if (own > 0 && other > 0)
                json_array_append_new(
                    found, json_pack("[o, f]", formatted("%s/%s", family, size), other / own));
        }
    }
    return sort_array(found, compare_ratios);
}

static double ratio_at(const json_t *ranked, size_t place)
{
    return json_number_value(json_array_get(json_array_get(ranked, place), 1));
}

static double mean_over_operations(const timings *t, scoring s)
{
    json_auto_t *operations = timed_operations(t);
    json_t *unused;
    double log_sum = 0;
    int count = 0;
    json_object_foreach (operations, s.operation, unused) {
        json_auto_t *ranked = ranked_ratios(t, s);
        for (size_t i = 0; i < json_array_size(ranked); i++)
            log_sum += log(ratio_at(ranked, i)) / (double)json_array_size(ranked);
        count += json_array_size(ranked) > 0;
    }
    return exp(log_sum / count);
}

score score_of(const timings *t, scoring s)
{
    json_auto_t *ranked = ranked_ratios(t, s);
    size_t count = json_array_size(ranked);
    score result = {.count = (int)count, .least = ratio_at(ranked, 0)};
    double log_sum = 0;
    for (size_t i = 0; i < count; i++) {
        result.behind += ratio_at(ranked, i) * behind < 1;
        log_sum += log(ratio_at(ranked, i));
    }
    if (count > 0) {
        result.median = (ratio_at(ranked, (count - 1) / 2) + ratio_at(ranked, count / 2)) / 2;
        result.mean = s.operation ? exp(log_sum / (double)count) : mean_over_operations(t, s);
    }
    return result;
}

json_t *describe_lead(const timings *t, const char *port)
{
    score all = score_of(t, (scoring){port, t->most_threads, OVER_PEERS, false, NULL});
    score large = score_of(t, (scoring){port, t->most_threads, OVER_PEERS, true, NULL});
    if (!is_optimized(port) || all.count == 0)
        return NULL;
    json_auto_t *aside =
        large.count ? formatted(", and %.2f× on large operands alone", large.mean) : NULL;
    return formatted("is %.2f× as fast as the fastest peer%s (geometric means over "
                     "operations). Its lowest ratio is %.2f×, and it is over 10%% behind on "
                     "%d of %d workloads.",
                     all.mean, text_of(aside), all.least, all.behind, all.count);
}

static void note_rows_above_the_limit(const timings *t, int64_t threads, json_t *signs)
{
    FOR_EACH (port, t->ports) {
        json_auto_t *ranked =
            ranked_ratios(t, (scoring){text_of(port), threads, OVER_LIMIT, true, NULL});
        size_t count = json_array_size(ranked), above = 0;
        while (above < count && ratio_at(ranked, count - 1 - above) > above_the_limit)
            above++;
        if (above > 0)
            json_array_append_new(
                signs, formatted("With %lld thread%s, %s passed 105%% of the limit on %zu large "
                                 "workload%s, with %.0f%% on %s.",
                                 (long long)threads, plural((size_t)threads), text_of(port), above,
                                 plural(above), 100 * ratio_at(ranked, count - 1),
                                 text_of(json_array_get(json_array_get(ranked, count - 1), 0))));
    }
}

/* Many workloads have the same traffic, so the limit is timed on it all through the run. */
static void note_drift(const timings *t, int64_t threads, json_t *signs)
{
    json_auto_t *by_traffic = json_object();
    json_t *sizes, *times;
    const char *family, *key;
    json_object_foreach (t->families, family, sizes) {
        const json_t *row = timings_row(t, (setting){family, "large", threads}, "limit");
        if (!row)
            continue;
        AUTO_FREE char *mix = format("%lld %lld %lld", (long long)integer_at(row, "bytes") >> 20,
                                     (long long)integer_at(row, "written") >> 20,
                                     (long long)integer_at(row, "updated") >> 20);
        if (integer_at(row, "bytes") >= LARGE_BYTES)
            json_array_append(member_or(by_traffic, mix, json_array()),
                              json_object_get(row, "seconds"));
    }
    size_t compared = 0, drifted = 0;
    json_object_foreach (by_traffic, key, times) {
        size_t count = json_array_size(times);
        AUTO_FREE double *seconds = allocate(count, sizeof *seconds);
        FOR_EACH (each, times)
            seconds[each_index] = json_number_value(each);
        double usual = median(seconds, count);
        for (size_t i = 0; count > 1 && i < count; i++, compared++)
            drifted += seconds[i] > usual * drift || seconds[i] < usual / drift;
    }
    if (10 * drifted > compared)
        json_array_append_new(
            signs, formatted("With %lld thread%s, the limit was over 15%% from its "
                             "usual time on %zu of %zu large workloads.",
                             (long long)threads, plural((size_t)threads), drifted, compared));
}

json_t *signs_of_noise(const timings *t)
{
    json_t *signs = json_array();
    for (int64_t threads = t->fewest_threads; threads <= t->most_threads;
         threads = larger(threads + 1, t->most_threads)) {
        note_rows_above_the_limit(t, threads, signs);
        note_drift(t, threads, signs);
    }
    return signs;
}
