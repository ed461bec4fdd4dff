#include "suites/robustness/scenario.h"

#include "core/bits.h"
#include "harness/base/random.h"
#include "optimized/cpu/rows/prefetch.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_ELEMENTS = 40000,
    MOST_TERMS = 100, /* bfloat16 counts exactly to 256. */
};

static int64_t below(scenario *s, int64_t limit)
{
    return random_below(&s->state, limit);
}

static void map_between_guards(scenario *s, guarded_tensor *g)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), inside = (g->bytes + page - 1) / page * page;
    g->mapping_bytes = inside + 2 * page;
    g->mapping = mmap(NULL, g->mapping_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (g->mapping == MAP_FAILED ||
        mprotect(g->mapping + page, inside, PROT_READ | PROT_WRITE) != 0)
        abort();
    g->memory = g->mapping + page + (below(s, 4) ? inside - g->bytes : 0);
}

/* Random bits, in a random layout. */
static void place(scenario *s, guarded_tensor *g, const oc_dtype *dtype, int rank,
                  const int64_t shape[])
{
    int64_t stride = 1, span = 1, offset = 0, turn = below(s, 4) ? 0 : below(s, SCENARIO_RANK);
    for (int i = rank - 1; i >= 0; i--) {
        int axis = (int)((i + turn) % rank);
        int64_t twist = below(s, 16), steps = shape[axis] > 0 ? shape[axis] - 1 : 0;
        stride = twist == 0 ? 2 * stride : twist == 1 ? stride + 1 : stride;
        g->shape[axis] = shape[axis];
        g->strides[axis] = twist == 2 ? -stride : stride;
        offset += twist == 2 ? steps * stride : 0;
        span += steps * stride;
        stride *= steps + 1;
    }
    g->bytes = (size_t)(span * dtype->width);
    map_between_guards(s, g);
    for (int64_t i = 0; i < span; i++)
        oc_store_bits(g->memory + i * dtype->width, dtype->width,
                      random_next(&s->state) & (dtype->id == OC_BOOL ? 1 : UINT64_MAX));
    g->tensor = (DLTensor){g->memory,
                           {kDLCPU, 0},
                           rank,
                           {(uint8_t)dtype->code, (uint8_t)(8 * dtype->width), 1},
                           g->shape,
                           g->strides,
                           (uint64_t)(offset * dtype->width)};
}

/* Few enough for any sum to be exact: either ones, or the least subnormal. */
static void place_terms(scenario *s, int rank, const int64_t shape[])
{
    const oc_dtype *dtype = s->dtype;
    place(s, &s->dout, dtype, rank, shape);
    if (!s->is_loose)
        return;
    uint64_t unit = below(s, 2) ? 1 : oc_infinity_bits(dtype) >> 1 & oc_infinity_bits(dtype);
    memset(s->dout.memory, 0, s->dout.bytes);
    for (int i = 0; i < MOST_TERMS; i++)
        oc_store_bits(s->dout.memory +
                          below(s, (int64_t)s->dout.bytes / dtype->width) * dtype->width,
                      dtype->width, unit | (i % 4 ? 0 : oc_sign_bit(dtype)));
}

static void place_index(scenario *s, guarded_tensor *g, int rank, const int64_t shape[],
                        int64_t length)
{
    const oc_dtype *dtype = &oc_dtypes[OC_INT32 + below(s, 2)];
    place(s, g, dtype, rank, shape);
    for (size_t at = 0; length > 0 && at < g->bytes; at += (size_t)dtype->width)
        oc_store_bits(g->memory + at, dtype->width, (uint64_t)(below(s, 2 * length) - length));
}

/* At most one operand is smaller than `shape`, so that the others give it. */
static void place_operands(scenario *s, int rank, const int64_t shape[], const int64_t indexed[])
{
    const oc_signature *signature = s->signature;
    int count = 0, broadcasting = 0;
    for (; signature->operands[count].name; count++)
        broadcasting += oc_broadcasts(signature->operands[count].role) &&
                        !(s->has_number && oc_may_be_number(signature->operands[count].role));
    int64_t smaller = broadcasting > 1 ? below(s, count + 1) : -1, own[SCENARIO_RANK];
    if (smaller == signature->target && (s->form == OC_FORM_IN_PLACE || signature->keeps_shape))
        smaller = -1;
    for (int i = 0; i < count; i++) {
        oc_role role = signature->operands[i].role;
        guarded_tensor *g = &s->operands[i];
        for (int axis = 0; axis < rank; axis++)
            own[axis] = i == smaller && below(s, 2) ? 1 : shape[axis];
        if (oc_may_be_number(role) && s->has_number)
            continue;
        if (role == OC_ROLE_SLICE_INDEX)
            place_index(s, g, 1, &indexed[s->axis], shape[s->axis]);
        else if (role == OC_ROLE_ELEMENT_INDEX)
            place_index(s, g, rank, indexed, shape[s->axis]);
        else if (role == OC_ROLE_SOURCE || role == OC_ROLE_VALUE)
            place(s, g, s->dtype, role == OC_ROLE_VALUE ? 0 : rank, indexed);
        else if (oc_broadcasts(role))
            place(s, g, role == OC_ROLE_MASK ? &oc_dtypes[OC_BOOL] : s->dtype, rank, own);
        s->is_loose |=
            s->form == OC_FORM_GRADIENT && signature->operands[i].gradient &&
            (i == smaller || role == OC_ROLE_VALUE || signature->driver == OC_DRIVER_GATHER);
    }
}

static void place_outputs(scenario *s, int rank, const int64_t shape[])
{
    if (s->form == OC_FORM_PLAIN)
        place(s, s->outputs, s->result_dtype, rank, shape);
    if (s->form != OC_FORM_GRADIENT)
        return;
    place_terms(s, rank, shape);
    for (int i = 0, position; (position = oc_find_differentiable(s->signature, i)) >= 0; i++)
        if (s->operands[position].mapping)
            place(s, &s->outputs[i], s->dtype, s->operands[position].tensor.ndim,
                  s->operands[position].shape);
}

/* The input becomes a mirror image of the output, so that the library has to copy it first. */
static void alias_x_to_result(scenario *s)
{
    guarded_tensor *x = &s->operands[s->signature->target], *result = s->outputs;
    if (!result->mapping || s->result_dtype != s->dtype ||
        memcmp(x->shape, result->shape, sizeof x->shape) != 0)
        return;
    x->tensor.data = result->memory;
    x->tensor.byte_offset = result->tensor.byte_offset;
    for (int axis = 0; axis < x->tensor.ndim; axis++) {
        int64_t steps = x->shape[axis] > 0 ? x->shape[axis] - 1 : 0;
        x->tensor.byte_offset += (uint64_t)(steps * result->strides[axis] * s->dtype->width);
        x->strides[axis] = -result->strides[axis];
    }
}

static void choose_call(scenario *s, uint64_t seed)
{
#define SIGNATURE(name) &oc_##name##_signature,
    static const oc_signature *const signatures[] = {OC_OPERATIONS(SIGNATURE)};
    const oc_signature *signature = s->signature = signatures[seed % OC_OPERATION_COUNT];
    do
        s->form = (oc_form)below(s, OC_FORM_COUNT);
    while (!signature->names[s->form]);
    bool casts = oc_find_role(signature, OC_ROLE_DTYPE) >= 0;
    int lowest = s->form == OC_FORM_GRADIENT ? OC_FLOAT16 : (int)signature->domain;
    s->dtype =
        &oc_dtypes[lowest + below(s, (casts ? OC_CAST_DTYPE_COUNT : OC_DTYPE_COUNT) - lowest)];
    s->result_dtype = casts                   ? &oc_dtypes[below(s, OC_CAST_DTYPE_COUNT)]
                      : signature->gives_bool ? &oc_dtypes[OC_BOOL]
                                              : s->dtype;
    s->is_loose = casts && oc_is_float(s->result_dtype) && oc_has_infinity(s->result_dtype);
    s->has_number = below(s, 4) == 0;
    s->has_blocks = below(s, 3) > 0;
}

void scenario_make(scenario *s, uint64_t seed)
{
    static const int64_t longest[] = {4, 9, 40, 70, 300, MOST_ELEMENTS};
    *s = (scenario){.state = seed << 32};
    choose_call(s, seed);
    int rank = 1 + (int)below(s, SCENARIO_RANK);
    int64_t shape[SCENARIO_RANK] = {0}, indexed[SCENARIO_RANK];
    int64_t room = below(s, 4) ? MOST_ELEMENTS / 10 : MOST_ELEMENTS;
    for (int i = 0, turn = (int)below(s, rank); i < rank; i++) {
        int64_t most = longest[below(s, 6)], length = 1 + below(s, most < room ? most : room);
        room /= length;
        shape[(i + turn) % rank] = below(s, 60) ? length : 0;
    }
    s->axis = (int)below(s, rank);
    memcpy(indexed, shape, sizeof indexed);
    indexed[s->axis] = shape[s->axis] ? below(s, below(s, 2) ? 4 : 2 * shape[s->axis]) : 0;
    place_operands(s, rank, shape, indexed);
    place_outputs(s, rank, s->signature->driver == OC_DRIVER_GATHER ? indexed : shape);
    if (below(s, 8) == 0)
        alias_x_to_result(s);
}

static int invert_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)stream;
    for (int64_t i = 0; i < count * ((const scenario *)user)->dtype->width; i++)
        ((char *)out)[i] = (char)(((const char *)in)[i] ^ 1);
    return 0;
}

static int invert(const void *in, void *out, void *user)
{
    return invert_block(in, out, 1, NULL, user);
}

static const DLTensor *tensor_of(const guarded_tensor *g)
{
    return g->mapping ? &g->tensor : NULL;
}

oc_status scenario_run(scenario *s, oc_context *context)
{
    const oc_dtype *to = s->result_dtype;
    oc_request request = {
        s->signature,
        s->form,
        .dtype = {(uint8_t)to->code, (uint8_t)(8 * to->width), 1},
        .function = {s->has_blocks ? NULL : invert, s->has_blocks ? invert_block : NULL, s},
        .dout = tensor_of(&s->dout),
        .outputs = {tensor_of(&s->outputs[0]), tensor_of(&s->outputs[1])}};
    for (int i = 0; s->signature->operands[i].name; i++)
        request.operands[i] = s->signature->operands[i].role == OC_ROLE_AXIS ? oc_int(s->axis)
                              : s->operands[i].mapping ? oc_tensor(&s->operands[i].tensor)
                                                       : oc_float(-0x1p-1074);
    return oc_invoke(context, &request);
}

static void unmap(guarded_tensor *g)
{
    if (g->mapping)
        munmap(g->mapping, g->mapping_bytes);
}

void scenario_release(scenario *s)
{
    for (int i = 0; i < OC_MOST_OPERANDS; i++)
        unmap(&s->operands[i]);
    for (int i = 0; i < OC_MOST_GRADIENTS; i++)
        unmap(&s->outputs[i]);
    unmap(&s->dout);
}

static bool same_bytes(const guarded_tensor *a, const guarded_tensor *b)
{
    return a->bytes == 0 || memcmp(a->memory, b->memory, a->bytes) == 0;
}

static bool same_values(const oc_dtype *dtype, const guarded_tensor *a, const guarded_tensor *b)
{
    uint64_t size = oc_sign_bit(dtype) - 1, infinity = oc_infinity_bits(dtype);
    for (size_t at = 0; at < a->bytes; at += (size_t)dtype->width) {
        uint64_t p = oc_load_bits(a->memory + at, dtype->width),
                 q = oc_load_bits(b->memory + at, dtype->width);
        if (p != q && (p | q) & size && ((p & size) <= infinity || (q & size) <= infinity))
            return false;
    }
    return true;
}

bool scenario_equal(const scenario *a, const scenario *b)
{
    bool same = same_bytes(&a->dout, &b->dout);
    for (int i = 0; i < OC_MOST_OPERANDS; i++)
        same &= same_bytes(&a->operands[i], &b->operands[i]);
    for (int i = 0; i < OC_MOST_GRADIENTS; i++)
        same &= a->is_loose ? same_values(a->result_dtype, &a->outputs[i], &b->outputs[i])
                            : same_bytes(&a->outputs[i], &b->outputs[i]);
    return same;
}

void scenario_tune(oc_context *context, int threads, uint64_t seed)
{
    uint64_t turn = seed / OC_OPERATION_COUNT; /* The remainder chose the operation. */
    oc_context_set_threads(context, threads);
    oc_context_set_streaming_threshold(context, turn % 2 ? 0 : INT64_MAX);
    context->bytes_per_thread = 256;
    context->core_cache_bytes = turn / 2 % 2 ? 2048 : 1 << 20;
    context->read_ahead = (int64_t[]){OC_IN_GROUPS, OC_BY_HARDWARE, 2048}[turn / 4 % 3];
}
