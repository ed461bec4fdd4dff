#include "harness/base/cleanup.h"
#include "harness/base/output.h"
#include "harness/base/progress.h"
#include "harness/bench/measure.h"
#include "harness/bench/scores.h"
#include "harness/bench/summary.h"
#include "harness/cases/catalogue.h"
#include "harness/check/problems.h"
#include "harness/command/claims.h"
#include "harness/command/commands.h"

#include <sched.h>
#include <stdlib.h>

static const timing_policy quick = {
    .rounds = 3, .fewest_rounds = 1, .round_seconds = 0.003, .most_seconds = 0.06};
static const timing_policy thorough = {
    .rounds = 7, .fewest_rounds = 3, .round_seconds = 0.02, .most_seconds = 1};

/* Large operands take most of the time, so a quick run without a filter samples them. */
enum {
    QUICK_LARGE_STEP = 3
};

/* A wait for a GPU takes about 10 microseconds, which is 0.2% of such a batch. */
static const double shortest_device_batch = 0.005;

static const struct size {
    const char *name;
    int64_t bytes;
    enum {
        ALWAYS,
        NEAR_THE_CACHE, /* For chained workloads too. */
        SWEEP,
        HUGE_SWEEP, /* Each port keeps several copies, and six ran out of 24 GiB. */
    } when;
} sizes[] = {
    {"4KiB", 4 << 10, SWEEP},
    {"small", 16 << 10, ALWAYS},
    {"64KiB", 64 << 10, SWEEP},
    {"256KiB", 256 << 10, SWEEP},
    {"medium", 1 << 20, ALWAYS},
    {"4MiB", 4 << 20, NEAR_THE_CACHE},
    {"16MiB", 16 << 20, NEAR_THE_CACHE},
    {"large", LARGE_BYTES, ALWAYS},
    {"640MiB", 640 << 20, HUGE_SWEEP},
};

typedef struct {
    const char *function, *what;
    bool chained;
    int64_t operand_bytes;
    char *name;
} task;

typedef struct {
    const options *options;
    generator *generator;
    declaration *declarations;
    task *tasks;
    size_t task_count;
    json_t *document;
    json_t *unjudged; /* For each port, the operations that it lists and has yet to run, as keys. */
    progress shown;
    size_t large_count; /* Of the large workloads that were due so far. */
    bool is_filtered, is_on_device, has_run_any, failed;
} bench_run;

static void add_task(bench_run *run, const json_t *workload, const char *size, int64_t bytes,
                     bool is_due)
{
    task t = {text_at(workload, "op"), text_at(workload, "what"), flag_at(workload, "chained"),
              bytes, NULL};
    t.name = format("%s/%s/%s", t.function, t.what, size);
    bool is_selected = selection_has_name(&run->options->select, t.name);
    run->is_filtered |= !is_selected;
    if (!is_due || !is_selected) {
        free(t.name);
        return;
    }
    run->tasks = reallocate(run->tasks, run->task_count + 1, sizeof *run->tasks);
    run->tasks[run->task_count++] = t;
}

/* That of a user's operation or a bounded one has one size of its own. */
static void add_tasks(bench_run *run, const json_t *workload)
{
    const options *o = run->options;
    const char *own = text_at(workload, "size");
    if (*own)
        add_task(run, workload, own, integer_at(workload, "bytes"), true);
    for (const struct size *s = sizes; !*own && s < sizes + COUNT_OF(sizes); s++) {
        bool is_due = s->when == ALWAYS || flag_at(workload, "swept") ||
                      (s->when == NEAR_THE_CACHE && flag_at(workload, "chained"));
        is_due &= s->when != HUGE_SWEEP || (!o->quick && o->operand_count <= 2);
        if (is_due && s->bytes == LARGE_BYTES && o->quick && !json_array_size(o->select.filters))
            is_due = run->large_count++ % QUICK_LARGE_STEP == 0;
        add_task(run, workload, s->name, s->bytes, is_due);
    }
}

static const char *name_of(const options *o, size_t position)
{
    return position < (size_t)o->operand_count ? o->operands[position] : "limit";
}

/* A quick run prints only its summary, unless the user has chosen the workloads. */
static bool prints_rows(const bench_run *run)
{
    return !run->options->quick || run->is_filtered || run->options->port.operations;
}

static void print_heading(const options *o, int threads)
{
    if (o->dry_run)
        printf("\nA dry run, which gives no times\n");
    else
        printf("\nMicroseconds for one call on %d thread%s, and speed as a share of the limit\n",
               threads, threads == 1 ? "" : "s");
    printf("%-50s", "workload");
    for (int i = 0; i < o->operand_count; i++)
        printf(" %16s", o->operands[i]);
    printf(" %10s %6s\n", "limit", "GB/s");
}

static void print_results(const task *t, const json_t *results, int64_t bytes)
{
    size_t ports = json_array_size(results) - 1;
    double limit = number_at(json_array_get(results, ports), "seconds");
    printf("%-50s", t->name);
    for (size_t i = 0; i < ports; i++) {
        const json_t *result = json_array_get(results, i);
        double seconds = number_at(result, "seconds");
        if (seconds > 0)
            printf(" %10.2f %4.0f%%", 1e6 * seconds, 100 * limit / seconds);
        else
            printf(" %16s", text_at(result, "verdict"));
    }
    if (limit > 0)
        printf(" %10.2f %6.1f\n", 1e6 * limit, 1e-9 * (double)bytes / limit);
    else
        printf(" %10s\n", text_at(json_array_get(results, ports), "verdict"));
}

static void run_task(bench_run *run, test_bench *bench, const task *t, int threads)
{
    timed_call call = {t->function, .is_large = t->operand_bytes >= LARGE_BYTES,
                       .chained = t->chained};
    json_t *arguments = json_pack("{s:s, s:s, s:I, s:b}", "op", t->function, "what", t->what,
                                  "size", (json_int_t)t->operand_bytes, "is_large", call.is_large);
    call.made = generator_ask(run->generator, "workload", arguments, NULL);
    const json_t *moved = json_object_get(call.made.json, "traffic");
    traffic least = call.least = (traffic){integer_at(moved, "read"), integer_at(moved, "written"),
                                           integer_at(moved, "updated")};
    json_t *results = measure(bench, &call);
    packet_release(&call.made);
    if (interruption()) {
        json_decref(results);
        return;
    }
    FOR_EACH (result, results) {
        if (!json_object_get(result, "seconds"))
            continue;
        bool is_port = result_index + 1 < json_array_size(results);
        const char *listed =
            is_port ? listed_operation(bench->ports[result_index], run->declarations, t->function)
                    : NULL;
        if (listed)
            json_object_del(json_array_get(run->unjudged, result_index), listed);
        run->has_run_any |= is_port;
        if (run->options->dry_run)
            json_array_set_new(results, result_index,
                               json_pack("{s:s, s:s}", "verdict", "pass", "message", "a dry run"));
    }
    progress_hide();
    if (prints_rows(run))
        print_results(t, results, traffic_bytes(least));

    FOR_EACH (result, results) {
        json_t *row = json_pack(
            "{s:s, s:s, s:o, s:i, s:I, s:I, s:I, s:I}", "workload", t->name, "op", t->function,
            "port", safe_string(name_of(run->options, result_index)), "threads", threads, "bytes",
            (json_int_t)traffic_bytes(least), "written", (json_int_t)least.written, "updated",
            (json_int_t)least.updated, "operand_bytes", (json_int_t)t->operand_bytes);
        json_object_update(row, result);
        bool timed = json_object_get(result, "seconds");
        json_array_append_new(json_object_get(run->document, timed ? "rows" : "untimed"), row);
        if (!timed && !has_verdict(result, "unsupported") && !has_verdict(result, "pass")) {
            run->failed = true;
            run->shown.failed++;
            fprintf(stderr, "opconform: %s is not timed on %s: %s\n", text_at(row, "port"), t->name,
                    text_at(result, "message"));
        }
    }
    progress_show();
    json_decref(results);
}

/* Every worker gets the same cores and thread count, and an allocator that keeps its pages, so that
 * a port that allocates its result is timed on its kernel and not on page faults. */
static void prepare_environment(const cpu_set_t *allowed, int threads)
{
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&chosen) < threads; cpu++)
        if (CPU_ISSET(cpu, allowed))
            CPU_SET(cpu, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
    /* Threads that wake on one core spin against each other for milliseconds. */
    setenv("OMP_PROC_BIND", "true", true);
    setenv("MALLOC_MMAP_MAX_", "0", true);
    setenv("MALLOC_TRIM_THRESHOLD_", "68719476736", true);
    setenv("MALLOC_ARENA_MAX", "1", true);
}

/* This must be known before the workers start, because they inherit their cores. */
static bool is_first_port_on_device(const options *o)
{
    if (names_a_device(&o->port))
        return true;
    arena memory;
    arena_open(&memory);
    port *p = port_open(o->operands[0], &o->port, &memory, NULL);
    bool has_memory = flag_at(port_facts(p), "copies_buffers") && !flag_at(port_facts(p), "python");
    port_close(p);
    arena_close(&memory);
    return has_memory;
}

/* On a device, the limit is a copy within that device. */
static const char *choose_limit(const test_bench *bench, const port_settings *settings)
{
    const char *limit = NULL, *on_host = NULL;
    for (int i = 0; i < bench->port_count; i++) {
        const json_t *facts = port_facts(bench->ports[i]);
        bool python_on_host =
            !names_a_device(settings) || !port_reads_option(bench->ports[i], "device");
        if (*text_at(facts, "limit"))
            limit = text_at(facts, "limit");
        else if (flag_at(facts, "python") ? python_on_host : !flag_at(facts, "copies_buffers"))
            on_host = port_name(bench->ports[i]);
    }
    if (limit && on_host)
        die("%s runs on the host, and one limit cannot serve it and a device", on_host);
    if (!limit && !on_host)
        fputs("opconform: no port gives this device's limit, so the host's is shown\n", stderr);
    return limit ? limit : "limit";
}

static void note_claims(bench_run *run, port *p)
{
    json_auto_t *unlisted = unlisted_functions(p, run->declarations);
    json_t *promised = json_object();
    print_unlisted(stdout, port_name(p), unlisted);
    for (const task *t = run->tasks; t < run->tasks + run->task_count; t++) {
        const char *listed = listed_operation(p, run->declarations, t->function);
        if (listed && equal(listed, t->function))
            json_object_set(promised, listed, json_true());
    }
    json_array_append_new(run->unjudged, promised);
}

static void open_ports(bench_run *run, test_bench *bench, port_settings *settings,
                       const port_settings *plain)
{
    const options *o = run->options;
    settings->uses_device_clock = true;
    for (; bench->port_count < o->operand_count; bench->port_count++) {
        const char *name = o->operands[bench->port_count];
        port *p = bench->ports[bench->port_count] = port_open(name, settings, &bench->memory, NULL);
        const json_t *facts = port_facts(p);
        if (flag_at(facts, "emulated") && !o->dry_run)
            die("%s is emulated, so its timings would mean nothing; --dry-run gives none", name);
        settings->uses_device_clock &= flag_at(facts, "has_clock");
        json_object_set_new(json_object_get(run->document, "ports"), name,
                            json_string(text_at(facts, "message")));
        if (json_array_size(run->unjudged) < (size_t)o->operand_count)
            note_claims(run, p);
        port_pause(p);
    }
    refuse_wrong_claims(bench->ports, bench->port_count, o, run->declarations);
    const char *limit = choose_limit(bench, settings);
    bench->reference = port_open("reference", plain, &bench->memory, NULL);
    bench->limit = port_open(limit, plain, &bench->limit_memory, NULL);
}

static void run_with_threads(bench_run *run, int threads)
{
    const options *o = run->options;
    port_settings settings = o->port, plain = o->port;
    settings.threads = plain.threads = threads;
    plain.options = json_object();
    plain.timeout = 600;
    test_bench bench = {.generator = run->generator,
                        .policy = o->quick ? quick : thorough,
                        .is_on_device = run->is_on_device};
    if (run->is_on_device) {
        settings.shortest_batch = plain.shortest_batch = shortest_device_batch;
        bench.policy.round_seconds = 4 * shortest_device_batch;
        bench.policy.fewest_rounds = thorough.fewest_rounds;
    }
    arena_open(&bench.memory);
    arena_open(&bench.limit_memory);
    open_ports(run, &bench, &settings, &plain);

    if (prints_rows(run))
        print_heading(o, threads);
    interruptions_defer();
    fflush(stdout);
    progress_start(&run->shown, run->task_count, "workloads");
    for (; run->shown.done < run->task_count && !interruption(); run->shown.done++)
        run_task(run, &bench, &run->tasks[run->shown.done], threads);
    progress_stop(&run->shown);
    if (run->large_count > 1)
        printf("\nThis quick run timed one large workload in %d.\n", QUICK_LARGE_STEP);
    timings t = timings_arrange(run->document);
    print_bench_summary(&t, threads);
    timings_release(&t);

    port_close(bench.reference);
    port_close(bench.limit);
    for (int i = 0; i < bench.port_count; i++)
        port_close(bench.ports[i]);
    arena_close(&bench.memory);
    arena_close(&bench.limit_memory);
    json_decref(plain.options);
}

static void report_noise(json_t *document)
{
    timings t = timings_arrange(document);
    json_t *signs = signs_of_noise(&t);
    FOR_EACH (sign, signs)
        printf("%s%s\n", sign_index ? "" : "\nThis run was noisy.\n", text_of(sign));
    json_object_set_new(document, "noise", signs);
    timings_release(&t);
}

static void report_unjudged(bench_run *run)
{
    const char *name;
    json_t *unused;
    FOR_EACH (operations, run->unjudged) {
        json_object_foreach (operations, name, unused) {
            note("%s %s, but %s was timed on no workload of it",
                 promise_of(run->options->port.operations), name,
                 run->options->operands[operations_index]);
            run->failed = true;
        }
    }
}

int command_bench(const options *o)
{
    if (o->operand_count > MOST_PORTS)
        die("at most %d ports can be timed together", MOST_PORTS);
    bench_run run = {.options = o, .document = run_header("bench", o), .unjudged = json_array()};
    run.generator = generator_start("bench", options_operations(o, o->operand_count));
    run.declarations = golden_declarations(generator_declarations(run.generator));
    json_t *wanted = json_pack("{s:O?}", "filters", o->select.filters);
    packet listed = generator_ask(run.generator, "workloads", wanted, NULL);
    FOR_EACH (workload, json_object_get(listed.json, "workloads"))
        add_tasks(&run, workload);
    if (run.task_count == 0)
        die("no workload is selected; a glob must match a whole name, operation/what/size");
    output_file *json = output_open(o->json);
    json_object_update_new(run.document,
                           json_pack("{s:{}, s:[], s:[]}", "ports", "rows", "untimed"));

    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int most = o->port.threads ? o->port.threads : CPU_COUNT(&allowed);
    run.is_on_device = is_first_port_on_device(o);
    for (int threads = o->port.threads || o->quick || run.is_on_device ? most : 1;;
         threads = most) {
        if (!run.is_on_device)
            prepare_environment(&allowed, threads);
        run_with_threads(&run, threads);
        if (threads == most || interruption())
            break;
    }
    report_noise(run.document);
    json_object_set_new(run.document, "partial", json_boolean(interruption()));
    if (!interruption())
        report_unjudged(&run);
    bool written = output_json(json, run.document);

    for (size_t i = 0; i < run.task_count; i++)
        free(run.tasks[i].name);
    free(run.tasks);
    packet_release(&listed);
    generator_stop(run.generator);
    declarations_free(run.declarations);
    json_decref(run.document);
    json_decref(run.unjudged);
    return !written ? EXIT_UNUSABLE : run.failed || !run.has_run_any ? EXIT_FAILED : EXIT_SUCCESS;
}
