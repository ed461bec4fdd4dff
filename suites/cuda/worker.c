/* opconform-worker-cuda-emulated: serves the port cuda:emulated. Under the name of the real worker,
 * it serves cuda and its variants. */
#include "backends/cuda_port.h"
#include "backends/library_port.h"
#include "harness/base/base.h"
#include "shim.h"

#include <stdio.h>

static oc_port_result open_emulated(oc_port_setup *setup, void **state)
{
    static const char *const orders[] = {"forward", "reversed", "shuffled", NULL};
    int order = port_choice(setup, "order", orders);
    if (order < 0)
        return OC_PORT_BROKEN;
    shim_set_order((shim_order)order);
    if (equal(setup->variant, "emulated"))
        setup->variant = "";
    oc_port_result result = cuda_port.open(setup, state);
    if (result == OC_PORT_OK)
        snprintf(setup->message, sizeof setup->message, "opconform %s, emulated without a GPU",
                 oc_version());
    return result;
}

static const oc_port *find_port(const char *name)
{
    static oc_port port;
    (void)name;
    port = cuda_port;
    port.open = open_emulated;
    return &port;
}

int main(void)
{
    return worker_main(&(worker_table){.find_port = find_port,
                                       .find_function = find_cuda_function,
                                       .has_function = library_port_has,
                                       .limit = "cuda:limit",
                                       .emulated = true});
}
