/* opconform-worker-mutant: serves the port mutant:NAME. Its options: path=NAME to confine the fault
 * to one loop, and operand=POSITION for a mutant of each operand. */
#include "backends/functions.h"
#include "backends/library_port.h"
#include "suites/mutants/mutation.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t unchanged(const site *s)
{
    return s->right;
}

/* It goes through all the machinery, and must pass every case. */
static const mutant control = {"none", "", EVERY_OPERATION, ANY_DTYPE, .element = unchanged};

static const mutant *chosen;
static unsigned chosen_path;
static int chosen_operand;
static void *reference;

static const char *option(oc_port_setup *setup, const char *key)
{
    const char *value = oc_port_take_option(setup, key);
    return value ? value : "";
}

static oc_port_result open_mutant(oc_port_setup *setup, void **state)
{
    const char *name = setup->variant, *path = option(setup, "path");
    chosen = &control;
    for (int i = 0; chosen && !equal(chosen->name, name); i++)
        chosen = mutant_at(i);
    if (!chosen || (*path && find_name(path_names, path) < 0)) {
        snprintf(setup->message, sizeof setup->message,
                 "the mutant \"%s\" or the path \"%s\" is unknown", name, path);
        return OC_PORT_BROKEN;
    }
    if (!are_known(chosen->calls))
        return port_give_up(setup, OC_PORT_BROKEN, "it names an unknown call in ", chosen->calls);
    chosen_path = *path ? 1U << find_name(path_names, path) : 0;
    chosen_operand = (int)(strtoul(option(setup, "operand"), NULL, 10) % MOST_ARGUMENTS);

    /* Fresh pages for each snapshot would cost more than the faults do. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    snprintf(setup->message, sizeof setup->message, "mutant %s", name);
    oc_port_result result = library_port_open(oc_backend_reference(), setup, &reference);
    return result == OC_PORT_OK ? library_port_open(oc_backend_cpu(), setup, state) : result;
}

static void close_mutant(void *state)
{
    library_port_close(reference);
    library_port_close(state);
}

static bool is_active(const mutation *m)
{
    if (!is_among(chosen->calls, m->call.operation))
        return false;
    if (!m->dtype)
        return equal(chosen->clause, "tensor.argument") && chosen->when(m);
    return (!chosen->dtypes || chosen->dtypes & 1U << m->dtype->id) &&
           (!chosen->when || chosen->when(m));
}

static oc_port_result run(void *state, oc_port_call *call)
{
    bool is_public = oc_find_signature(call->operation, &(oc_form){0});
    mutation m;
    mutation_start(&m, call, is_public ? state : reference, chosen, chosen_operand);
    m.path = chosen_path;
    oc_port_result result = (!is_active(&m) ? correct : chosen->run ? chosen->run : rewrite)(&m);
    memcpy(call->message, m.call.message, sizeof call->message);
    call->function_status = m.call.function_status;
    mutation_release(&m);
    return result;
}

static const oc_port *find_port(const char *name)
{
    (void)name;
    static const oc_port port = {.version = OC_PORT_VERSION,
                                 .features = OC_PORT_ELEMENT_FUNCTIONS | OC_PORT_BLOCK_FUNCTIONS |
                                             OC_PORT_DESTINATIONS,
                                 .run = run,
                                 .open = open_mutant,
                                 .close = close_mutant};
    return &port;
}

/* Of the operations that only the reference has, a mutant has those that it spoils. */
static bool has_function(const oc_port *port, const char *name)
{
    return library_port_has(port, name) || is_among(chosen->calls, name);
}

int main(void)
{
    return worker_main(&(worker_table){
        .find_port = find_port, .find_function = find_host_function, .has_function = has_function});
}
