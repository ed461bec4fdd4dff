#include "harness/bench/measure.h"

#include "backends/limit_loops.h"
#include "harness/base/cleanup.h"
#include "harness/bench/cores.h"
#include "harness/bench/timings.h"
#include "harness/cases/rotation.h"
#include "harness/judge/judge.h"
#include "harness/ports/oracle.h"
#include "optimized/cpu/processor.h"

#include <math.h>

enum {
    MOST_ROUNDS = 16,
    DEVICE_LIMIT_METHODS = 2,
    CACHES_IN_A_ROTATION = 4,
};

static const int64_t most_rotated_bytes = INT64_C(2) << 30;
static const int64_t rotated_on_a_device = 512 << 20; /* Ten times the L2 cache of an H100. */

typedef struct {
    port *port;
    const test_call *call;
    json_t *idiom; /* The reply that names it. */
    judgement out; /* Why it is out, unless it has VERDICT_NONE. */
    int rounds;
    double spent, fastest, medians[MOST_ROUNDS];
} contestant;

static bool lacks_feature(const port *p, const test_call *c)
{
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++) {
        /* A Python port takes a block function as a function of the whole tensor. */
        bool is_block = equal(text_at(a->json, "form"), "block");
        if (a->kind == ARGUMENT_FUNCTION &&
            !port_has_feature(p, is_block ? "block-functions" : "element-functions") &&
            !(is_block && port_has_feature(p, "tensor-functions")))
            return true;
    }
    return false;
}

static void get_ready(const test_bench *bench)
{
    if (!bench->is_on_device)
        wait_for_cores();
}

static void choose_idiom(contestant *who, const test_bench *bench)
{
    if (lacks_feature(who->port, who->call)) {
        who->out = (judgement){VERDICT_UNSUPPORTED,
                               .message = format("it takes no function of this form")};
        return;
    }
    get_ready(bench);
    who->idiom = port_choose_idiom(who->port, who->call, bench->policy.round_seconds / 2);
}

static void verify(contestant *who, arena *memory)
{
    if (who->out.verdict)
        return;
    arena_lay(memory, who->call);
    json_auto_t *reply = who->idiom && !equal(text_at(who->idiom, "status"), "ok")
                             ? json_incref(who->idiom)
                             : port_time(who->port, who->call, text_at(who->idiom, "idiom"), 0);
    who->out = judge_call(who->call, reply, memory);
    if (who->out.verdict == VERDICT_PASS)
        judgement_release(&who->out);
}

static void note_round(contestant *who, double seconds)
{
    who->fastest = who->rounds ? fmin(who->fastest, seconds) : seconds;
    who->medians[who->rounds++] = seconds;
}

static void run_round(contestant *who, const test_bench *bench)
{
    const timing_policy *policy = &bench->policy;
    if (who->out.verdict ||
        (who->rounds >= policy->fewest_rounds && who->spent > policy->most_seconds))
        return;
    get_ready(bench);
    double start = now();
    json_auto_t *reply =
        port_time(who->port, who->call, text_at(who->idiom, "idiom"), policy->round_seconds);
    who->spent += now() - start;
    const json_t *samples = json_object_get(reply, "seconds");
    if (equal(text_at(reply, "status"), "ok") && json_array_size(samples) > 0) {
        AUTO_FREE double *times = allocate(json_array_size(samples), sizeof *times);
        FOR_EACH (sample, samples)
            times[sample_index] = json_number_value(sample);
        note_round(who, median(times, json_array_size(samples)));
    } else {
        who->out.verdict = VERDICT_FAIL;
        set_message(&who->out, "while it was being timed: %s", text_at(reply, "message"));
    }
}

/* Whether at least `rivals` of the field have beaten its best round by that factor. */
static bool is_outrun(const contestant *who, const contestant field[], int count, int rivals,
                      double factor)
{
    for (int i = 0; who->rounds > 0 && i < count; i++)
        rivals -= field[i].rounds > 0 && field[i].fastest * factor < who->fastest;
    return rivals <= 0;
}

static json_t *result_of(contestant *who)
{
    json_t *result = who->out.verdict ? judgement_to_json(&who->out) : NULL;
    if (!result) {
        double typical = median(who->medians, (size_t)who->rounds);
        result = json_pack("{s:f, s:f, s:f, s:i}", "seconds", typical, "fastest", who->fastest,
                           "slowest", who->medians[who->rounds - 1], "rounds", who->rounds);
    }
    if (*text_at(who->idiom, "idiom"))
        json_object_set(result, "idiom", json_object_get(who->idiom, "idiom"));
    json_object_set(result, "overrun", true_or_null(who->out.has_overrun));
    judgement_release(&who->out);
    json_decref(who->idiom);
    return result;
}

/* Large calls take turns among enough copies of their memory to flush the cache. */
static rotation plan_rotation(const test_bench *bench, const timed_call *t, rotation r,
                              const arena *laid)
{
    int64_t touched = t->least.read + t->least.written + t->least.updated;
    int64_t wanted = bench->is_on_device ? rotated_on_a_device
                                         : CACHES_IN_A_ROTATION * oc_last_level_cache_bytes();
    int64_t each = larger(1, smaller(touched * r.turns, laid->size));
    r.stride = laid->size;
    r.copies = 1;
    r.holds_results = bench->is_on_device;
    if (t->is_large && (!r.chained || bench->is_on_device))
        r.copies = larger(1, smaller((wanted + each - 1) / each, most_rotated_bytes / r.stride));
    return r;
}

static void lay_copies(arena *memory, const test_call *c)
{
    arena_lay(memory, c);
    arena_repeat(memory, rotation_from_json(json_object_get(c->json, "rotation")).copies);
}

typedef struct {
    int count;
    packet made;
    json_t *json[LIMIT_METHODS];
    test_call calls[LIMIT_METHODS];
    contestant methods[LIMIT_METHODS];
} limit_trial;

/* The methods differ only in a number, so memory that is laid for one suits them all. The host's
 * loops have no result to judge; a test of their own shows that they touch every line. */
static void enter_limit(limit_trial *trial, test_bench *bench, const timed_call *t)
{
    bool on_device = !equal(port_name(bench->limit), "limit");
    json_t *arguments = json_pack("{s:O, s:b}", "traffic", json_object_get(t->made.json, "traffic"),
                                  "on_device", on_device);
    trial->made = generator_ask(bench->generator, "limit", arguments, NULL);
    trial->count = on_device ? DEVICE_LIMIT_METHODS : LIMIT_METHODS;
    for (int i = 0; i < trial->count; i++) {
        trial->json[i] = json_deep_copy(json_object_get(trial->made.json, "call"));
        json_t *method = json_array_get(json_object_get(trial->json[i], "arguments"), 1);
        json_object_set_new(method, "value", json_integer(i));
        packet_get_call(&trial->made, "copy", trial->json[i], &trial->calls[i]);
        trial->methods[i] = (contestant){.port = bench->limit, .call = &trial->calls[i]};
        if (on_device)
            verify(&trial->methods[i], &bench->limit_memory);
    }
    arena_lay(&bench->limit_memory, &trial->calls[0]);
    rotation r = plan_rotation(bench, t, (rotation){.turns = 1}, &bench->limit_memory);
    for (int i = 0; i < trial->count; i++)
        json_object_set_new(trial->json[i], "rotation", rotation_to_json(r));
    arena_repeat(&bench->limit_memory, r.copies);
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
        json_decref(trial->json[i]);
    }
    packet_release(&trial->made);
    return best;
}

static void enter_ports(contestant field[], test_bench *bench, const test_call *c,
                        double oracle_seconds)
{
    lay_copies(&bench->memory, c);
    for (int i = 0; i < bench->port_count; i++) {
        field[i] = (contestant){.port = bench->ports[i], .call = c};
        choose_idiom(&field[i], bench);
    }
    for (int i = 0; i < bench->port_count; i++) {
        if (!equal(port_name(bench->ports[i]), "reference"))
            verify(&field[i], &bench->memory);
        else if (bench->policy.fewest_rounds == 1 && oracle_seconds > bench->policy.most_seconds)
            note_round(&field[i], field[i].spent = oracle_seconds); /* It would get one call. */
    }
    lay_copies(&bench->memory, c);
}

/* A port that is far behind two others cannot be the fastest peer, so it gets only two rounds. */
static void run_rounds(const test_bench *bench, contestant field[], limit_trial *trial)
{
    const timing_policy *policy = &bench->policy;
    for (int round = 0; round < policy->rounds && round < MOST_ROUNDS; round++) {
        bool is_late = round >= 2;
        for (int i = 0; i < bench->port_count; i++) {
            contestant *who = &field[(i + round) % bench->port_count];
            if (!is_late || !is_outrun(who, field, bench->port_count, 2, 2))
                run_round(who, bench);
        }
        for (contestant *who = trial->methods; who < trial->methods + trial->count; who++)
            if ((!is_late && round < policy->fewest_rounds) ||
                !is_outrun(who, trial->methods, trial->count, 1, 1.15))
                run_round(who, bench);
    }
}

json_t *measure(test_bench *bench, timed_call *t)
{
    json_t *call = json_object_get(t->made.json, "call");
    double oracle_seconds;
    if (!oracle_fill_in(bench->reference, &bench->memory, &t->made, t->function, call,
                        &oracle_seconds)) {
        if (interruption())
            return NULL;
        die("the reference refuses a workload of %s", t->function);
    }
    rotation r = {.turns = integer_at(t->made.json, "turns"),
                  .index = integer_at(t->made.json, "index"),
                  .chained = t->chained};
    json_object_set_new(call, "rotation",
                        rotation_to_json(plan_rotation(bench, t, r, &bench->memory)));
    test_call c;
    packet_get_call(&t->made, t->function, call, &c);
    contestant field[MOST_PORTS] = {{0}};
    enter_ports(field, bench, &c, oracle_seconds);
    AUTO_FREE limit_trial *trial = allocate(1, sizeof *trial);
    enter_limit(trial, bench, t);
    run_rounds(bench, field, trial);

    json_t *results = json_array();
    for (int i = 0; i < bench->port_count; i++)
        json_array_append_new(results, result_of(&field[i]));
    json_array_append_new(results, fastest_limit(trial));
    return results;
}
