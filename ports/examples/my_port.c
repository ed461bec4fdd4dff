/* A C plug-in with one kernel: copysign of a row-major float32 tensor and a float.
 *
 *     cc -shared -fPIC $(pkg-config --cflags opconform) my_port.c -o my_port.so -lm
 */
#include <opconform_port.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static float *first_element(const DLTensor *tensor)
{
    return (float *)((char *)tensor->data + tensor->byte_offset);
}

/* The number of elements, or -1 if they are not row-major float32. */
static int64_t dense_float32_count(const DLTensor *tensor)
{
    int64_t count = 1;
    for (int axis = tensor->ndim - 1; axis >= 0; count *= tensor->shape[axis--])
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != count)
            return -1;
    return tensor->dtype.code == kDLFloat && tensor->dtype.bits == 32 ? count : -1;
}

static oc_port_result run(void *state, oc_port_call *call)
{
    (void)state;
    if (strcmp(call->operation, "copysign") != 0)
        return OC_PORT_UNSUPPORTED;
    const DLTensor *x = call->arguments[0]->tensor;
    if (!x) {
        snprintf(call->message, sizeof call->message, "x must be a tensor");
        return OC_PORT_REFUSED;
    }
    int64_t count = dense_float32_count(x);
    if (count < 0 || call->arguments[1]->kind != OC_PORT_FLOAT)
        return OC_PORT_UNSUPPORTED;

    const DLTensor *out = call->output(call, 0, x->dtype, x->ndim, x->shape);
    if (!out)
        return OC_PORT_BROKEN;
    float sign = signbit(call->arguments[1]->real) ? -1.0F : 1.0F;
    for (int64_t i = 0; i < count; i++)
        first_element(out)[i] = copysignf(first_element(x)[i], sign);
    return OC_PORT_OK;
}

const oc_port *opconform_port(void)
{
    static const oc_port port = {.version = OC_PORT_VERSION, .run = run};
    return &port;
}
