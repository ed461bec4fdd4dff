#include "harness/worker/worker.h"

#include "harness/worker/device_copy.h"
#include "harness/worker/invocation.h"
#include "harness/worker/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    GUARD_BYTES = 64 << 20, /* Unmapped, on each side of the shared memory. */
    MOST_OPTIONS = 64,
    MOST_SAMPLES = 64,
    MOST_RETRIES = 16,
    FEW_FAULTS = 32,
};

typedef struct {
    const worker_table *table;
    const oc_port *port;
    void *state;
    json_t *open_request; /* The port may keep pointers to its strings. */
    char *shared;
    off_t start;
    size_t size;
    int64_t turn; /* Of the next call that is repeated. */
    device_copy copy;
    bool was_repeated; /* The last call. The device then still holds its workload. */
} worker;

static json_t *reply_with(oc_port_result result, char message[OC_PORT_MESSAGE_SIZE])
{
    static const char *const names[] = {"ok", "refused", "unsupported", "broken"};
    if ((unsigned)result >= COUNT_OF(names))
        return json_pack("{s:s, s:o}", "status", "broken", "message",
                         formatted("it returned %d, which is no oc_port_result", (int)result));
    return json_pack("{s:s, s:o}", "status", names[result], "message",
                     formatted("%.*s", OC_PORT_MESSAGE_SIZE, message));
}

static json_t *failure(const char *status, const char *why)
{
    return json_pack("{s:s, s:o}", "status", status, "message", safe_string(why));
}

static bool load_plugin(const char *path, const oc_port **port, problem *p)
{
    const oc_port *(*entry)(void);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return REJECT(p, "%s", dlerror());
    *(void **)&entry = dlsym(library, "opconform_port");
    if (!entry)
        return REJECT(p, "it does not export the function opconform_port");
    *port = entry();
    return *port || REJECT(p, "opconform_port() returned NULL");
}

static bool find_port(const worker_table *table, const char *name, const oc_port **port, problem *p)
{
    if (*name != '/' && !(*port = table->find_port(name)))
        return REJECT(p, "this worker does not serve it");
    if (*name == '/' && !load_plugin(name, port, p))
        return false;
    if ((*port)->version != OC_PORT_VERSION)
        return REJECT(p,
                      "it is for version %u of the port interface, and this is version %d; rebuild "
                      "it with the header in `opconform --include-dir`",
                      (unsigned)(*port)->version, OC_PORT_VERSION);
    const oc_port_memory *m = (*port)->memory;
    if (m && !(m->device && m->allocate && m->release && m->upload && m->download &&
               m->synchronize && !m->start_timer == !m->stop_timer))
        return REJECT(p, "its table of memory functions has a NULL in it");
    if (m && !m->clear != !m->count_zeros)
        return REJECT(p, "its table of memory functions needs both clear and count_zeros, or none");
    return (*port)->run || REJECT(p, "its run function is NULL");
}

static oc_port_result set_up_device_copy(worker *w, oc_port_setup *setup)
{
    const char *allocations = oc_port_take_option(setup, "allocations");
    w->copy.memory = *w->port->memory;
    w->copy.separates_buffers = allocations && equal(allocations, "separate");
    if (!allocations || w->copy.separates_buffers || equal(allocations, "shared"))
        return OC_PORT_OK;
    snprintf(setup->message, sizeof setup->message,
             "allocations cannot be %s; try shared or separate", allocations);
    return OC_PORT_BROKEN;
}

static json_t *open_port(worker *w, json_t *request)
{
    static const char *const features[] = {"element-functions", "block-functions", "destinations"};
    problem p;
    if (!find_port(w->table, text_at(request, "port"), &w->port, &p)) {
        w->port = NULL;
        return failure("broken", p.text);
    }
    const char *keys[MOST_OPTIONS], *values[MOST_OPTIONS], *key;
    oc_port_setup setup = {.variant = text_at(request, "variant"),
                           .threads = (int)integer_at(request, "threads"),
                           .option_keys = keys,
                           .option_values = values};
    json_t *value;
    json_object_foreach (json_object_get(request, "options"), key, value) {
        if (setup.option_count == MOST_OPTIONS)
            die("a port takes at most %d options", MOST_OPTIONS);
        keys[setup.option_count] = key;
        values[setup.option_count++] = text_of(value);
    }
    w->open_request = json_incref(request);
    oc_port_result result = w->port->memory ? set_up_device_copy(w, &setup) : OC_PORT_OK;
    if (result == OC_PORT_OK && w->port->open)
        result = w->port->open(&setup, &w->state);
    w->copy.state = w->state;

    json_t *reply = reply_with(result, setup.message);
    json_t *unread = member_or(reply, "unread", json_array());
    for (int i = 0; i < setup.option_count; i++)
        json_array_append_new(unread, json_string(keys[i]));
    json_t *offered = member_or(reply, "features", json_array());
    for (size_t bit = 0; bit < COUNT_OF(features); bit++)
        if (w->port->features & 1U << bit)
            json_array_append_new(offered, json_string(features[bit]));
    json_object_set_new(reply, "copies_buffers", json_boolean(w->port->memory));
    json_object_set_new(reply, "finds", json_boolean(w->table->has_function));
    json_object_set_new(reply, "has_clock", json_boolean(w->copy.memory.start_timer));
    json_object_set_new(reply, "limit", json_string(w->table->limit));
    json_object_set_new(reply, "emulated", json_boolean(w->table->emulated));
    if (result != OC_PORT_OK)
        w->port = NULL;
    return reply;
}

/* False if the address space has no room for it. */
static bool map_shared_memory(worker *w, off_t start, size_t size, bool has_holes)
{
    if (w->shared && start == w->start && size == w->size)
        return true;
    if (w->shared)
        munmap(w->shared - GUARD_BYTES, w->size + 2 * (size_t)GUARD_BYTES);
    w->shared = NULL;
    char *guarded = mmap(NULL, size + 2 * (size_t)GUARD_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (guarded == MAP_FAILED)
        return false;
    int flags = MAP_SHARED | MAP_FIXED | (has_holes ? 0 : MAP_POPULATE);
    if (mmap(guarded + GUARD_BYTES, size, PROT_READ | PROT_WRITE, flags, ARENA_DESCRIPTOR, start) ==
        MAP_FAILED)
        die("cannot map the shared memory: %s", strerror(errno));
    w->shared = guarded + GUARD_BYTES;
    w->start = start;
    w->size = size;
    return true;
}

/* Runs the call `count` times and waits for the device. */
static oc_port_result repeat(worker *w, invocation *in, int64_t count, bool on_its_clock,
                             double *seconds)
{
    const oc_port_memory *m = w->port->memory;
    bool has_timer = on_its_clock && m && m->start_timer;
    bool failed = has_timer && m->start_timer(w->state) != 0;
    oc_port_result result = OC_PORT_OK;
    double start = now();
    for (int64_t i = 0; i < count && result == OC_PORT_OK; i++) {
        invocation_turn(in, w->turn++);
        result = invocation_run(in);
    }
    failed |= m && !has_timer && m->synchronize(w->state) != 0;
    *seconds = now() - start;
    in->device_failed = failed || (has_timer && m->stop_timer(w->state, seconds) != 0);
    return in->device_failed ? OC_PORT_BROKEN : result;
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* By the policy that ports/opconform_worker/timing.py describes. */
static oc_port_result take_samples(worker *w, invocation *in, const json_t *request,
                                   json_t *samples)
{
    double budget = number_at(request, "seconds");
    double shortest = fmax(budget / MOST_SAMPLES, number_at(request, "shortest_batch"));
    oc_port_result result = OC_PORT_OK;
    int64_t batch = 1, retries = 0;
    double deadline = now() + budget;
    for (bool warm = false; result == OC_PORT_OK; warm = true) {
        double spent;
        long faults = page_faults();
        result = repeat(w, in, batch, flag_at(request, "device_clock"), &spent);
        double end = now();
        if (spent < shortest)
            batch *= 2;
        else if (page_faults() - faults > FEW_FAULTS && retries < MOST_RETRIES)
            retries++;
        else if (warm || spent > 4 * budget)
            json_array_append_new(samples, json_real(spent / (double)batch));
        if (end > deadline && json_array_size(samples) > 0)
            break;
    }
    return result;
}

/* Its time is a sample too, unless it went into page faults. */
static oc_port_result run_once(worker *w, invocation *in, json_t *samples)
{
    double spent;
    long faults = page_faults();
    w->turn = 0;
    oc_port_result result = repeat(w, in, 1, false, &spent);
    if (page_faults() - faults <= FEW_FAULTS)
        json_array_append_new(samples, json_real(spent));
    return result;
}

static json_t *invoke(worker *w, invocation *in, const json_t *request, char *const bases[])
{
    problem p;
    if (!invocation_prepare(in, request, w->table, w->port, w->state, bases, &p))
        return failure("broken", p.text);
    json_t *samples = json_array();
    oc_port_result result =
        in->public.is_repeated ? take_samples(w, in, request, samples) : run_once(w, in, samples);
    json_t *reply = in->device_failed ? failure("device-error", "its device reported an error")
                                      : reply_with(result, in->public.message);
    json_object_set_new(reply, "seconds", samples);
    invocation_report(in, reply);
    invocation_release(in);
    return reply;
}

/* A workload is judged in a single call before its rounds. They share one upload, and nobody reads
 * what they write. */
static json_t *invoke_on_device(worker *w, invocation *in, const json_t *request,
                                const laid_memory *laid)
{
    char *bases[MAX_BUFFERS];
    bool is_repeated = number_at(request, "seconds") > 0;
    bool is_there = is_repeated && w->was_repeated;
    if (is_repeated && w->copy.separates_buffers)
        return failure("broken", "a benchmark needs allocations=shared");
    if (!device_copy_allocate(&w->copy, laid, bases))
        return failure("broken", "it could not allocate device memory");
    w->was_repeated = is_repeated;
    json_t *reply =
        is_there || device_copy_upload(&w->copy, laid) ? invoke(w, in, request, bases) : NULL;
    if (reply && (is_repeated || equal(text_at(reply, "status"), "device-error") ||
                  device_copy_download(&w->copy, laid)))
        return reply;
    json_decref(reply);
    return failure("device-error", "it could not copy to or from its device");
}

static json_t *serve_call(worker *w, const json_t *request)
{
    const char *function = text_at(request, "operation");
    if (w->table->has_function && !w->table->has_function(w->port, function))
        return json_pack("{s:s, s:o}", "status", "absent", "message",
                         formatted("it has no function %s", function));
    if (equal(text_at(request, "request"), "find"))
        return json_pack("{s:s}", "status", "ok");
    off_t start = integer_at(request, "start");
    size_t size = (size_t)integer_at(request, "size");
    /* A benchmark's sizes go up and down, and mapping pages anew would be most of its time. */
    bool will_do = json_object_get(request, "rotation") && start == w->start && size <= w->size;
    if (!(w->shared && will_do) &&
        !map_shared_memory(w, start, size, flag_at(request, "has_holes")))
        return failure("no-room", "it cannot map the call's memory");

    problem p;
    invocation in = {0};
    if (!call_parse(&in.parsed, function, request, NULL, &p))
        return failure("broken", p.text);
    laid_memory laid = {.host = w->shared, .size = (int64_t)size, .call = &in.parsed};
    char *bases[MAX_BUFFERS];
    FOR_EACH (at, json_object_get(request, "at")) {
        laid.at[at_index] = json_integer_value(at);
        bases[at_index] = w->shared + laid.at[at_index];
    }
    return w->port->memory ? invoke_on_device(w, &in, request, &laid)
                           : invoke(w, &in, request, bases);
}

int worker_main(const worker_table *table)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FILE *requests = fdopen(CHANNEL_DESCRIPTOR, "r");
    if (!requests)
        die("this program is started by opconform, not by hand");
    fcntl(CHANNEL_DESCRIPTOR, F_SETFD, FD_CLOEXEC);

    worker w = {.table = table};
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, requests) > 0;) {
        json_auto_t *request = json_loads(line, 0, NULL);
        json_auto_t *reply = w.port ? serve_call(&w, request) : open_port(&w, request);
        AUTO_FREE char *text = json_dumps(reply, JSON_COMPACT);
        dprintf(CHANNEL_DESCRIPTOR, "%s\n", text);
    }
    device_copy_release(&w.copy);
    if (w.port && w.port->close)
        w.port->close(w.state);
    json_decref(w.open_request);
    free(line);
    fclose(requests);
    return EXIT_SUCCESS;
}
