/* opconform-worker: serves the host's built-in ports, and plug-ins. */
#include "harness/base/base.h"
#include "operations/functions.h"
#include "operations/library_port.h"
#include "operations/limit.h"

static const oc_port *find_port(const char *name)
{
    if (equal(name, "reference"))
        return &reference_port;
    if (equal(name, "cpu"))
        return &cpu_port;
    return equal(name, "limit") ? &limit_port : NULL;
}

int main(void)
{
    return worker_main(
        &(worker_table){.find_port = find_port, .find_function = find_host_function});
}
