/* The kernels of operations.py as a C plug-in, for any strides. They compute in float.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags opconform) kernels.c -o kernels.so -lm
 */
#include <opconform_port.h>

#include <float.h>
#include <math.h>
#include <string.h>

#define LANES 8
#define MAX_HEAD_WIDTH 256

typedef const oc_port_argument *const *arguments;

typedef union {
    float value;
    uint32_t bits;
} word;

/* Drops the low `count` bits, rounding to nearest even. */
static uint32_t round_off(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static float from_float16(uint32_t half)
{
    word wide = {.bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13};
    if ((half & 0x7c00) == 0x7c00)
        wide.bits |= 0x7f800000;
    return wide.value * 0x1p112F; /* The exponents' biases differ by 112. */
}

static uint16_t to_float16(float value)
{
    word size = {fabsf(value)};
    uint32_t sign = signbit(value) ? 0x8000 : 0;
    if (!(size.value < 0x1p16F))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    if (size.value < 0x1p-14F)
        return sign | lrintf(size.value * 0x1p24F);
    return sign | round_off(size.bits - (112U << 23), 13);
}

static int64_t width(const DLTensor *tensor)
{
    return tensor->shape[tensor->ndim - 1];
}

/* The address of an element, counting in row-major order. */
static void *element(const DLTensor *tensor, int64_t index)
{
    int64_t offset = 0;
    for (int axis = tensor->ndim - 1; axis >= 0; index /= tensor->shape[axis--])
        offset += index % tensor->shape[axis] * tensor->strides[axis];
    return (char *)tensor->data + tensor->byte_offset + offset * (tensor->dtype.bits / 8);
}

static int64_t index_at(const DLTensor *indices, int64_t i)
{
    const void *at = element(indices, i);
    return indices->dtype.bits == 32 ? *(const int32_t *)at : *(const int64_t *)at;
}

/* The elements along a tensor's last axis. */
typedef struct {
    void *first;
    int64_t length, stride;
    DLDataType dtype;
} row;

static row row_of(const DLTensor *tensor, int64_t r)
{
    int64_t length = width(tensor), stride = tensor->strides[tensor->ndim - 1];
    return (row){element(tensor, r * length), length, stride, tensor->dtype};
}

static float get(row from, int64_t i)
{
    if (from.dtype.code == kDLInt)
        return ((int8_t *)from.first)[i * from.stride];
    if (from.dtype.bits == 32)
        return ((float *)from.first)[i * from.stride];
    uint32_t half = ((uint16_t *)from.first)[i * from.stride];
    return from.dtype.code == kDLBfloat ? (word){.bits = half << 16}.value : from_float16(half);
}

static void put(row to, int64_t i, float value)
{
    if (to.dtype.bits == 32)
        ((float *)to.first)[i * to.stride] = value;
    else if (to.dtype.code == kDLFloat)
        ((uint16_t *)to.first)[i * to.stride] = to_float16(value);
    else /* Rounding could carry a NaN's payload into its sign. */
        ((uint16_t *)to.first)[i * to.stride] =
            round_off((word){isnan(value) ? NAN : value}.bits, 16);
}

static float sum_lanes(float lanes[LANES])
{
    for (int half = LANES / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    return lanes[0];
}

static float dot(row a, row b)
{
    float lanes[LANES] = {0};
    for (int64_t i = 0; i < a.length; i++)
        lanes[i % LANES] += get(a, i) * get(b, i);
    return sum_lanes(lanes);
}

/* Each kernel writes `out`, which is row `r` of the result. */

static void swiglu(arguments in, int64_t r, row out)
{
    row gate = row_of(in[0]->tensor, r), up = row_of(in[1]->tensor, r);
    for (int64_t i = 0; i < out.length; i++) {
        float g = get(gate, i), small = expf(-fabsf(g));
        float sigmoid = (g < 0 ? small : 1) / (1 + small);
        put(out, i, g * sigmoid * get(up, i));
    }
}

static void rms_norm(arguments in, int64_t r, row out)
{
    row x = row_of(in[0]->tensor, r), weight = row_of(in[1]->tensor, 0);
    float root = sqrtf(dot(x, x) / (float)x.length + (float)in[2]->real);
    for (int64_t i = 0; i < out.length; i++)
        put(out, i, get(x, i) / root * get(weight, i));
}

static void softmax(arguments in, int64_t r, row out)
{
    row x = row_of(in[0]->tensor, r);
    float top = -INFINITY, lanes[LANES] = {0};
    for (int64_t i = 0; i < x.length; i++)
        top = fmaxf(top, get(x, i));
    for (int64_t i = 0; i < x.length; i++)
        lanes[i % LANES] += expf(get(x, i) - top);
    float total = sum_lanes(lanes);
    for (int64_t i = 0; i < x.length; i++)
        put(out, i, expf(get(x, i) - top) / total);
}

static void int8_matmul(arguments in, int64_t r, row out)
{
    row x = row_of(in[0]->tensor, r), scale = row_of(in[2]->tensor, 0);
    for (int64_t i = 0; i < out.length; i++)
        put(out, i, dot(x, row_of(in[1]->tensor, i)) * get(scale, i));
}

static void embedding(arguments in, int64_t r, row out)
{
    row chosen = row_of(in[0]->tensor, index_at(in[1]->tensor, r));
    for (int64_t i = 0; i < out.length; i++)
        put(out, i, get(chosen, i));
}

static void rope(arguments in, int64_t r, row out)
{
    int64_t position = index_at(in[1]->tensor, r / in[0]->tensor->shape[1]), d = out.length / 2;
    row x = row_of(in[0]->tensor, r);
    row cos = row_of(in[2]->tensor, position), sin = row_of(in[3]->tensor, position);
    bool interleaved = in[4]->integer;
    for (int64_t i = 0; i < d; i++) {
        int64_t first = interleaved ? 2 * i : i, second = first + (interleaved ? 1 : d);
        put(out, first, get(x, first) * get(cos, i) - get(x, second) * get(sin, i));
        put(out, second, get(x, second) * get(cos, i) + get(x, first) * get(sin, i));
    }
}

static void attention(arguments in, int64_t r, row out)
{
    const DLTensor *q = in[0]->tensor, *k = in[1]->tensor, *v = in[2]->tensor;
    int64_t t = r % q->shape[2], head = r / q->shape[2], group = q->shape[1] / k->shape[1];
    int64_t first_key = head / group * k->shape[2];
    bool causal = in[3]->integer;
    row query = row_of(q, r);
    /* From a `top` of -inf, a leading -inf would give exp(-inf + inf), a NaN. */
    float top = -FLT_MAX, total = 0, mixed[MAX_HEAD_WIDTH] = {0};
    /* Hidden keys are not skipped: in the model, a NaN in v gets through a weight of zero. */
    for (int64_t s = 0; s < k->shape[2]; s++) {
        row key = row_of(k, first_key + s), value = row_of(v, first_key + s);
        float score = causal && s > t ? -INFINITY : dot(query, key) / sqrtf((float)key.length);
        float new_top = fmaxf(top, score);
        float weight = expf(score - new_top), factor = expf(top - new_top);
        top = new_top;
        total = total * factor + weight;
        for (int64_t i = 0; i < out.length; i++)
            mixed[i] = mixed[i] * factor + weight * get(value, i);
    }
    for (int64_t i = 0; i < out.length; i++)
        put(out, i, mixed[i] / total);
}

static void residual_add(arguments in, int64_t r, row out)
{
    row x = row_of(in[1]->tensor, r);
    for (int64_t i = 0; i < out.length; i++)
        put(out, i, get(out, i) + (float)in[2]->real * get(x, i));
}

typedef void kernel(arguments in, int64_t r, row out);

static kernel *kernel_named(const char *name)
{
    static const struct {
        const char *name;
        kernel *function;
    } kernels[] = {
        {"swiglu", swiglu},           {"rms_norm", rms_norm},         {"softmax", softmax},
        {"int8_matmul", int8_matmul}, {"embedding", embedding},       {"rope", rope},
        {"attention", attention},     {"residual_add", residual_add},
    };
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(name, kernels[i].name) == 0)
            return kernels[i].function;
    return NULL;
}

static const DLTensor *result_of(kernel *function, oc_port_call *call)
{
    const DLTensor *x = call->arguments[0]->tensor;
    if (function == residual_add)
        return x;
    if (function == int8_matmul) {
        int64_t shape[] = {x->shape[0], call->arguments[1]->tensor->shape[0]};
        return call->output(call, 0, x->dtype, 2, shape);
    }
    if (function == embedding) {
        const DLTensor *ids = call->arguments[1]->tensor;
        int64_t shape[ids->ndim + 1];
        for (int axis = 0; axis <= ids->ndim; axis++)
            shape[axis] = axis < ids->ndim ? ids->shape[axis] : width(x);
        return call->output(call, 0, x->dtype, ids->ndim + 1, shape);
    }
    return call->output(call, 0, x->dtype, x->ndim, x->shape);
}

/* Trusts that the arguments are as operations.py declares them. */
static oc_port_result run(void *state, oc_port_call *call)
{
    (void)state;
    kernel *function = kernel_named(call->operation);
    if (!function || (function == attention && width(call->arguments[0]->tensor) > MAX_HEAD_WIDTH))
        return OC_PORT_UNSUPPORTED;
    const DLTensor *out = result_of(function, call);
    if (!out)
        return OC_PORT_BROKEN;
    int64_t rows = 1;
    for (int axis = 0; axis < out->ndim - 1; axis++)
        rows *= out->shape[axis];
    for (int64_t r = 0; r < rows; r++)
        function(call->arguments, r, row_of(out, r));
    return OC_PORT_OK;
}

const oc_port *opconform_port(void)
{
    static const oc_port port = {.version = OC_PORT_VERSION, .run = run};
    return &port;
}
