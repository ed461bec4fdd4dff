/* opconform-worker-cuda: serves the port cuda. */
#include "backends/cuda_port.h"
#include "backends/library_port.h"

static const oc_port *find_port(const char *name)
{
    (void)name;
    return &cuda_port;
}

int main(void)
{
    return worker_main(&(worker_table){.find_port = find_port,
                                       .find_function = find_cuda_function,
                                       .has_function = library_port_has,
                                       .limit = "cuda:limit"});
}
