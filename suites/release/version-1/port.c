/* A plug-in that is wrong in many ways. port.baseline has its outcomes. */
#include <opconform_port.h>

#include <stdlib.h>
#include <string.h>

static oc_port_result run(void *state, oc_port_call *call)
{
    (void)state;
    const DLTensor *x = call->arguments[0]->tensor;
    if (!x || x->dtype.code == kDLComplex)
        abort();
    if (strcmp(call->operation, "copysign_grad") == 0)
        return OC_PORT_REFUSED;
    if (strcmp(call->operation, "copysign_") == 0)
        return OC_PORT_OK;
    if (strcmp(call->operation, "index_fill") == 0 && x->dtype.bits == 8)
        return OC_PORT_BROKEN;

    DLDataType dtype = x->dtype.bits == 16 ? (DLDataType){kDLFloat, 32, 1} : x->dtype;
    const DLTensor *out = call->output(call, 0, dtype, x->dtype.bits == 8 ? 0 : x->ndim, x->shape);
    if (out)
        memset((char *)out->data + out->byte_offset, 1, 1);
    if (strcmp(call->operation, "index_fill") == 0)
        ((char *)x->data)[x->byte_offset] ^= 1;
    return OC_PORT_OK;
}

const oc_port *opconform_port(void)
{
    static const oc_port port = {.version = OC_PORT_VERSION, .run = run};
    return &port;
}
