/* opconform-worker: serves the host's built-in ports, and plug-ins. */
#include "backends/functions.h"
#include "backends/library_port.h"
#include "backends/limit.h"
#include "harness/base/base.h"

#include <stdlib.h>

/* The port cuda gets here only when its own worker is absent. */
static oc_port_result open_absent_cuda(oc_port_setup *setup, void **state)
{
    (void)state;
    return port_give_up(setup, OC_PORT_UNSUPPORTED,
                        equal(setup->variant, "emulated")
                            ? "only `make check` builds it, in the build tree"
                            : "this build has no CUDA backend; configure it --with-cuda",
                        "");
}

static const oc_port *find_port(const char *name)
{
    static const oc_port absent_cuda = {
        .version = OC_PORT_VERSION, .run = library_port_run, .open = open_absent_cuda};
    if (equal(name, "cuda"))
        return &absent_cuda;
    if (equal(name, "reference"))
        return &reference_port;
    if (equal(name, "cpu"))
        return &cpu_port;
    return equal(name, "limit") ? &limit_port : NULL;
}

static bool has_function(const oc_port *port, const char *name)
{
    return port != &cpu_port || library_port_has(port, name);
}

int main(void)
{
    /* A program cannot tell that it runs under qemu, so whoever starts it there says so. */
    return worker_main(&(worker_table){.find_port = find_port,
                                       .find_function = find_host_function,
                                       .has_function = has_function,
                                       .emulated = getenv("OPCONFORM_EMULATED")});
}
