#include "harness/check/runner.h"

#include "harness/base/progress.h"
#include "harness/check/job.h"

#include <math.h>
#include <stdlib.h>

/* How many failures a process may gather before they are confirmed. Each batch costs a few fresh
 * processes, so the next is larger. If a case spoils others, most of a batch is wasted work. */
enum {
    FIRST_BATCH = 64,
    BATCH_GROWTH = 4,
};

static const double least_confirming_seconds = 10;

typedef struct {
    ledger *ledger;
    port *original;
    pass what;
    size_t *order, count; /* Indices into the ledger. */
    size_t valid_count;   /* The cases with bad calls come after these, whom they might harm. */
    atomic_bool *is_begun;
    progress progress;
} plan;

typedef struct {
    plan *plan;
    job job;
    size_t batch, growth;
    double running_seconds, confirming_seconds;
    pthread_t thread;
} runner;

static bool has_enough_failures(const ledger *l, size_t unconfirmed)
{
    int64_t most = l->gate->options->max_failures;
    return most > 0 && l->failures + unconfirmed >= (size_t)most;
}

bool must_stop(const ledger *l)
{
    return l->stop_reason || has_enough_failures(l, 0);
}

static void trust(runner *r)
{
    r->batch = FIRST_BATCH;
    r->growth = BATCH_GROWTH;
}

/* Runs cases until the process must end, or it is time to confirm. True if the batch is full. */
static bool fill_process(runner *r, history *h)
{
    job *j = &r->job;
    size_t position, doubts = 0, failures = 0;
    while (doubts < r->batch && schedule_take(j->schedule, j->number, &position)) {
        if (position == r->plan->valid_count && h->count == 0)
            trust(r); /* The culprits so far were valid calls, and those are over. */
        const step *s = job_run(j, h, r->plan->order[position]);
        const test_case *t = j->ledger->cases[s->index];
        doubts += needs_confirming(j, h, h->count - 1);
        failures += r->plan->what.repeat == 0 && gate_fails(j->ledger->gate, t, &s->judged);
        r->plan->progress.done += !atomic_exchange(&r->plan->is_begun[position], true);
        r->plan->progress.failed = j->ledger->failures + failures;
        j->isolates_bad_calls |=
            is_fatal(&s->judged) && t->has_bad_call && !gate_expects_damage(j->ledger->gate, t);
        if (!job_can_go_on(j, s) || has_enough_failures(j->ledger, failures) ||
            (position + 1 == r->plan->valid_count && (doubts > 0 || j->has_had_culprit)))
            break;
    }
    return doubts == r->batch;
}

/* A culprit that passes is missing from a replay, which then disagrees. One that fails is part of
 * it and might not show, so from then on each failure is confirmed by itself. */
static void distrust(runner *r, const history *h)
{
    ledger *l = r->job.ledger;
    if (l->cases[h->steps[0].index]->has_bad_call && r->job.isolates_bad_calls)
        return;
    r->batch = 1;
    for (const step *s = h->steps; s < h->steps + h->count; s++)
        if (has_failed(&s->judged) && ledger_is_culprit(l, s->index))
            r->growth = 1;
}

/* Confirming only says which case is to blame, and the run fails either way. So it gets no more
 * time than the cases took, unless a gate or a saved file needs the blame, or it has found a
 * culprit. */
static bool has_confirmed_enough(const runner *r)
{
    const options *o = r->job.ledger->gate->options;
    bool needs_blame = o->expect_count || o->baseline_count || o->draft || o->save_baseline;
    return !needs_blame && !r->job.has_had_culprit && r->job.ledger->failures > 0 &&
           r->confirming_seconds > fmax(least_confirming_seconds, r->running_seconds);
}

static void work(runner *r)
{
    job *j = &r->job;
    trust(r);
    while (!must_stop(j->ledger) && schedule_has_work(j->schedule, j->number)) {
        history h = {0};
        j->takes_failures = has_confirmed_enough(r);
        double start = now();
        bool was_full = fill_process(r, &h);
        double middle = now();
        j->repeated = &r->plan->progress.repeated;
        size_t settled = confirm(j, &h);
        j->repeated = NULL;
        r->running_seconds += middle - start;
        r->confirming_seconds += now() - middle;
        schedule_put_back(j->schedule, j->number, h.count - settled);
        if (settled < h.count)
            distrust(r, &h);
        else if (was_full)
            r->batch *= r->growth;
        history_release(&h);
    }
    schedule_release(j->schedule, j->number, j->memory);
    (j->port == r->plan->original ? port_refresh : port_stop)(j->port); /* Shrinking may need it. */
}

static void *work_on_a_copy(void *context)
{
    runner *r = context;
    port_settings settings = r->plan->ledger->gate->options->port;
    settings.worker = r->job.number;
    settings.heap_filler = r->plan->what.repeat % 3 ? r->plan->what.repeat * 91 % 256 : 0;
    arena memory;
    arena_open(&memory);
    r->job.memory = &memory;
    r->job.port = port_copy(r->plan->original, &settings, &memory);
    work(r);
    port_close(r->job.port);
    arena_close(&memory);
    return NULL;
}

static void append_cases(plan *p, bool with_bad_calls)
{
    const ledger *l = p->ledger;
    for (size_t i = 0; i < l->count; i++) {
        size_t index = p->what.repeat % 2 ? l->count - 1 - i : i;
        if ((!p->what.wanted || p->what.wanted[index]) &&
            l->cases[index]->has_bad_call == with_bad_calls)
            p->order[p->count++] = index;
    }
}

void run_pass(ledger *l, port *p, arena *memory, pass what)
{
    plan all = {.ledger = l,
                .original = p,
                .what = what,
                .order = allocate(l->count, sizeof *all.order),
                .is_begun = allocate(l->count, sizeof *all.is_begun)};
    append_cases(&all, false);
    all.valid_count = all.count;
    append_cases(&all, true);

    const options *o = l->gate->options;
    int jobs = port_is_live(p) ? (int)larger(1, smaller(o->jobs, (int64_t)all.count)) : 1;
    schedule *shared = schedule_create(all.count, jobs, o->memory_bytes);
    AUTO_FREE runner *runners = allocate((size_t)jobs, sizeof *runners);
    progress_start(&all.progress, all.count, what.repeat ? "repeated cases" : "cases");
    int first_copy = what.repeat == 0;
    for (int i = 0; i < jobs; i++) {
        job j = {.number = i, .port = p, .memory = memory, .ledger = l, .schedule = shared};
        runners[i] = (runner){.plan = &all, .job = j};
        int error = i < first_copy
                        ? 0
                        : pthread_create(&runners[i].thread, NULL, work_on_a_copy, &runners[i]);
        if (error != 0)
            die("cannot start a thread: %s", strerror(error));
    }
    if (first_copy)
        work(&runners[0]);
    for (int i = first_copy; i < jobs; i++)
        pthread_join(runners[i].thread, NULL);
    progress_stop(&all.progress);

    schedule_free(shared);
    free(all.is_begun);
    free(all.order);
}
