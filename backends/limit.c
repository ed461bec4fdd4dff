#include "backends/limit.h"

#include "backends/binding.h"
#include "backends/limit_loops.h"
#include "harness/base/base.h"

#include <stdlib.h>

static line_range lines_of(const DLTensor *bytes)
{
    return (line_range){bytes->data, bytes->shape[0] / LINE_BYTES};
}

static oc_port_result run(void *state, oc_port_call *call)
{
    if (!equal(call->operation, "copy"))
        return OC_PORT_UNSUPPORTED;
    const DLTensor *x = tensor_argument(call, 0);
    const DLTensor *out = call->output(call, 0, x->dtype, 1, &call->arguments[3]->integer);
    limit_move((limit_job){lines_of(x), lines_of(tensor_argument(call, 2)), lines_of(out)},
               (int)call->arguments[1]->integer, *(int *)state);
    return OC_PORT_OK;
}

static oc_port_result open_limit(oc_port_setup *setup, void **state)
{
    int *threads = *state = allocate(1, sizeof *threads);
    *threads = setup->threads ? setup->threads : 1;
    return OC_PORT_OK;
}

const oc_port limit_port = {
    .version = OC_PORT_VERSION, .run = run, .open = open_limit, .close = free};
