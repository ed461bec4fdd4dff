#include "operations/limit.h"

#include "operations/binding.h"
#include "operations/limit_loops.h"
#include "operations/workloads.h"

#include <stdlib.h>

enum {
    DEVICE_METHODS = 2
};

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

bool build_limit(builder *b, int method, traffic t, bool on_device)
{
    if (method >= (on_device ? DEVICE_METHODS : LIMIT_METHODS))
        return false;
    if (on_device)
        t = (traffic){whole_lines(traffic_bytes(t) / 2), whole_lines(traffic_bytes(t) / 2), 0};
    const element_type *type = element_type_named("uint8");
    builder_start(b, "copy");
    builder_tensor(b, "x", workload_tensor(b, type, 1, &t.read, SMALL_VALUES));
    builder_int(b, "method", method);
    builder_tensor(b, "y", workload_tensor(b, type, 1, &t.updated, SMALL_VALUES));
    builder_int(b, "written", t.written);
    builder_output(b, "out", builder_blank(b, type, 1, &t.written), RULE_BITS);

    /* A copy repeats x's pattern, which comes first in the pool. */
    uint8_t contents[WORKLOAD_PERIOD];
    memcpy(contents, b->patterns.by_width[1].data, sizeof contents);
    if (on_device)
        builder_expect(b, 0, contents, WORKLOAD_PERIOD);
    return true;
}
