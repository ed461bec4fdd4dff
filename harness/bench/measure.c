#include "harness/bench/measure.h"

#include "harness/base/cleanup.h"
#include "harness/judge/judge.h"
#include "harness/ports/oracle.h"

#include <stdlib.h>

enum {
    MOST_ROUNDS = 16,
    MOST_LIMIT_METHODS = 8,
};

typedef struct {
    port *port;
    const test_call *call;
    json_t *finding; /* Why it is out, or NULL. */
    int rounds;
    double spent, medians[MOST_ROUNDS];
} contestant;

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values. */
static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_times);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static json_t *missing_feature(const port *p, const test_call *c)
{
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++) {
        /* A Python port takes a block function as a function of the whole tensor. */
        bool is_block = equal(text_at(a->json, "form"), "block");
        if (a->kind == ARGUMENT_FUNCTION &&
            !port_has_feature(p, is_block ? "block-functions" : "element-functions") &&
            !(is_block && port_has_feature(p, "tensor-functions")))
            return json_pack("{s:s, s:s}", "verdict", "unsupported", "message",
                             "it takes no function of this form");
    }
    return NULL;
}

static void verify(contestant *who, arena *memory)
{
    if ((who->finding = missing_feature(who->port, who->call)))
        return;
    arena_lay(memory, who->call);
    json_t *outcome = port_time(who->port, who->call, 0);
    json_t *finding = judge_call(who->call, outcome, memory);
    json_decref(outcome);
    json_object_del(finding, "outcome");
    if (has_verdict(finding, "pass"))
        json_decref(finding);
    else
        who->finding = finding;
}

static void run_round(contestant *who, const timing_policy *policy)
{
    if (who->finding || (who->rounds >= policy->fewest_rounds && who->spent > policy->most_seconds))
        return;
    double start = now();
    json_t *reply = port_time(who->port, who->call, policy->round_seconds);
    who->spent += now() - start;
    const json_t *samples = json_object_get(reply, "seconds");
    if (equal(text_at(reply, "status"), "ok") && json_array_size(samples) > 0) {
        double *times = allocate(json_array_size(samples), sizeof *times);
        FOR_EACH (sample, samples)
            times[sample_index] = json_number_value(sample);
        who->medians[who->rounds++] = median(times, json_array_size(samples));
        free(times);
    } else {
        who->finding =
            json_pack("{s:s, s:o}", "verdict", "fail", "message",
                      formatted("while it was being timed: %s", text_at(reply, "message")));
    }
    json_decref(reply);
}

static json_t *result_of(contestant *who)
{
    if (who->finding)
        return who->finding;
    double typical = median(who->medians, (size_t)who->rounds);
    return json_pack("{s:f, s:f, s:f, s:i}", "seconds", typical, "fastest", who->medians[0],
                     "slowest", who->medians[who->rounds - 1], "rounds", who->rounds);
}

typedef struct {
    int count;
    builder builders[MOST_LIMIT_METHODS];
    test_call calls[MOST_LIMIT_METHODS];
    contestant methods[MOST_LIMIT_METHODS];
} limit_trial;

/* The methods differ only in a number, so memory that is laid for one suits them all. Each is
 * verified the first time that it meets an amount of traffic. */
static void enter_limit(limit_trial *trial, test_bench *bench, int64_t traffic)
{
    for (int i = 0;
         i < MOST_LIMIT_METHODS && bench->table->build_limit(&trial->builders[i], i, traffic);
         i++) {
        builder_get_call(&trial->builders[i], &trial->calls[i]);
        trial->methods[i] = (contestant){.port = bench->limit, .call = &trial->calls[i]};
        char *key = format("%d %lld", i, (long long)traffic);
        if (!flag_at(bench->verified_limits, key))
            verify(&trial->methods[i], &bench->limit_memory);
        json_object_set_new(bench->verified_limits, key, json_boolean(!trial->methods[i].finding));
        free(key);
        trial->count++;
    }
    arena_lay(&bench->limit_memory, &trial->calls[0]);
}

static json_t *fastest_limit(limit_trial *trial)
{
    json_t *best = NULL;
    for (int i = 0; i < trial->count; i++) {
        json_t *result = result_of(&trial->methods[i]);
        double seconds = number_at(result, "seconds"), so_far = number_at(best, "seconds");
        bool wins = !best || (seconds > 0 && (so_far == 0 || seconds < so_far));
        json_decref(wins ? best : result);
        best = wins ? result : best;
        builder_release(&trial->builders[i]);
    }
    return best;
}

json_t *measure(test_bench *bench, builder *b, int64_t traffic)
{
    double oracle_seconds;
    if (!oracle_fill_in(bench->reference, &bench->memory, b, &oracle_seconds)) {
        if (interruption())
            return NULL;
        die("the reference refuses a workload of %s", b->operation);
    }
    test_call c;
    builder_get_call(b, &c);
    contestant field[MOST_PORTS] = {{0}};
    for (int i = 0; i < bench->port_count; i++) {
        field[i] = (contestant){.port = bench->ports[i], .call = &c};
        if (!equal(port_name(bench->ports[i]), "reference"))
            verify(&field[i], &bench->memory);
        else if (bench->policy.fewest_rounds == 1 &&
                 oracle_seconds > bench->policy.most_seconds) /* It would get one call anyway. */
            field[i].medians[field[i].rounds++] = field[i].spent = oracle_seconds;
    }
    arena_lay(&bench->memory, &c);
    limit_trial *trial = allocate(1, sizeof *trial);
    enter_limit(trial, bench, traffic);

    for (int round = 0; round < bench->policy.rounds && round < MOST_ROUNDS; round++) {
        for (int i = 0; i < bench->port_count; i++)
            run_round(&field[(i + round) % bench->port_count], &bench->policy);
        for (int i = 0; i < trial->count; i++)
            run_round(&trial->methods[i], &bench->policy);
    }

    json_t *results = json_array();
    for (int i = 0; i < bench->port_count; i++)
        json_array_append_new(results, result_of(&field[i]));
    json_array_append_new(results, fastest_limit(trial));
    free(trial);
    return results;
}
