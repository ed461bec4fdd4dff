#include "suites/robustness/scenario.h"

#include "core/bits.h"
#include "harness/base/random.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    COPYSIGN,
    COPYSIGN_IN_PLACE,
    COPYSIGN_GRAD,
    FILL,
    FILL_IN_PLACE,
    FILL_GRAD,
    APPLY,
    APPLY_BLOCKS,
    APPLY_BLOCKS_IN_PLACE,
    OPERATION_COUNT,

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
    if (!s->has_sums)
        return;
    uint64_t unit = below(s, 2) ? 1 : oc_infinity_bits(dtype) >> 1 & oc_infinity_bits(dtype);
    memset(s->dout.memory, 0, s->dout.bytes);
    for (int i = 0; i < MOST_TERMS; i++)
        oc_store_bits(s->dout.memory +
                          below(s, (int64_t)s->dout.bytes / dtype->width) * dtype->width,
                      dtype->width, unit | (i % 4 ? 0 : oc_sign_bit(dtype)));
}

static void place_broadcast(scenario *s, guarded_tensor *g, bool may_shrink, int rank,
                            int64_t shape[])
{
    int64_t own[SCENARIO_RANK];
    for (int axis = 0; axis < rank; axis++)
        own[axis] = may_shrink && below(s, 2) ? 1 : shape[axis];
    place(s, g, s->dtype, rank, own);
}

static void make_copysign(scenario *s, int rank, int64_t shape[])
{
    bool x_shrinks = s->operation != COPYSIGN_IN_PLACE && !s->has_number && below(s, 2);
    place_broadcast(s, &s->x, x_shrinks, rank, shape);
    place_broadcast(s, &s->other, !x_shrinks && below(s, 2), rank, shape);
    place(s, &s->first, s->dtype, rank, s->operation == COPYSIGN_GRAD ? s->x.shape : shape);
    if (s->operation == COPYSIGN_GRAD) {
        s->has_sums = x_shrinks;
        place_terms(s, rank, shape);
        place(s, &s->second, s->dtype, rank, s->other.shape);
    }
}

static void make_fill(scenario *s, int rank, const int64_t shape[])
{
    s->axis = (int)below(s, rank);
    int64_t length = shape[s->axis], count = length ? below(s, below(s, 2) ? 4 : 2 * length) : 0;
    const oc_dtype *index_dtype = &oc_dtypes[OC_INT32 + below(s, 2)];
    place(s, &s->index, index_dtype, 1, &count);
    for (size_t at = 0; count > 0 && at < s->index.bytes; at += (size_t)index_dtype->width)
        oc_store_bits(s->index.memory + at, index_dtype->width,
                      (uint64_t)(below(s, 2 * length) - length));
    place(s, &s->other, s->dtype, 0, NULL);
    if (s->operation == FILL_GRAD) {
        s->has_sums = !s->has_number;
        place_terms(s, rank, shape);
        place(s, &s->second, s->dtype, 0, NULL);
    }
}

/* The input becomes a mirror image of the output, so that the library has to copy it first. */
static void alias_x_to_result(scenario *s)
{
    DLTensor *x = &s->x.tensor;
    x->data = s->first.memory;
    x->byte_offset = s->first.tensor.byte_offset;
    for (int axis = 0; axis < x->ndim; axis++) {
        int64_t steps = s->x.shape[axis] > 0 ? s->x.shape[axis] - 1 : 0;
        x->byte_offset += (uint64_t)(steps * s->first.strides[axis] * s->dtype->width);
        s->x.strides[axis] = -s->first.strides[axis];
    }
}

void scenario_make(scenario *s, uint64_t seed)
{
    static const int64_t longest[] = {4, 9, 40, 70, 300, MOST_ELEMENTS};
    *s = (scenario){.state = seed << 32, .operation = (int)(seed % OPERATION_COUNT)};
    bool is_gradient = s->operation == COPYSIGN_GRAD || s->operation == FILL_GRAD;
    s->dtype = &oc_dtypes[is_gradient ? OC_FLOAT16 + below(s, 4) : below(s, OC_DTYPE_COUNT)];
    s->has_number = below(s, 4) == 0;
    int rank = 1 + (int)below(s, SCENARIO_RANK);
    int64_t shape[SCENARIO_RANK], room = below(s, 4) ? MOST_ELEMENTS / 10 : MOST_ELEMENTS;
    for (int i = 0, turn = (int)below(s, rank); i < rank; i++) {
        int64_t most = longest[below(s, 6)], length = 1 + below(s, most < room ? most : room);
        room /= length;
        shape[(i + turn) % rank] = below(s, 60) ? length : 0;
    }
    if (s->operation <= COPYSIGN_GRAD) {
        make_copysign(s, rank, shape);
    } else {
        place(s, &s->x, s->dtype, rank, shape);
        place(s, &s->first, s->dtype, rank, shape);
        if (s->operation <= FILL_GRAD)
            make_fill(s, rank, shape);
    }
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

oc_status scenario_run(scenario *s, oc_context *context)
{
    const DLTensor *x = &s->x.tensor, *index = &s->index.tensor, *dout = &s->dout.tensor;
    const DLTensor *first = &s->first.tensor, *second = s->has_number ? NULL : &s->second.tensor;
    oc_operand other = s->has_number ? oc_float(-0x1p-1074) : oc_tensor(&s->other.tensor);
    oc_operand axis = oc_int(s->axis);
    switch (s->operation) {
    case COPYSIGN:
        return oc_copysign(context, x, other, first);
    case COPYSIGN_IN_PLACE:
        return oc_copysign_inplace(context, x, other);
    case COPYSIGN_GRAD:
        return oc_copysign_grad(context, x, other, dout, first, second);
    case FILL:
        return oc_index_fill(context, x, axis, index, other, first);
    case FILL_IN_PLACE:
        return oc_index_fill_inplace(context, x, axis, index, other);
    case FILL_GRAD:
        return oc_index_fill_grad(context, x, axis, index, other, dout, first, second);
    case APPLY:
        return oc_apply(context, x, 0, invert, s, first);
    case APPLY_BLOCKS:
        return oc_apply_blocks(context, x, 0, invert_block, s, first);
    default:
        return oc_apply_blocks_inplace(context, x, 0, invert_block, s);
    }
}

void scenario_release(scenario *s)
{
    guarded_tensor *all[] = {&s->x, &s->other, &s->index, &s->dout, &s->first, &s->second, NULL};
    for (guarded_tensor **g = all; *g; g++)
        if ((*g)->mapping)
            munmap((*g)->mapping, (*g)->mapping_bytes);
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
    return same_bytes(&a->x, &b->x) && same_bytes(&a->other, &b->other) &&
           same_bytes(&a->index, &b->index) && same_bytes(&a->dout, &b->dout) &&
           (a->has_sums ? same_values(a->dtype, &a->first, &b->first) &&
                              same_values(a->dtype, &a->second, &b->second)
                        : same_bytes(&a->first, &b->first) && same_bytes(&a->second, &b->second));
}

void scenario_tune(oc_context *context, int threads, uint64_t turn)
{
    oc_context_set_threads(context, threads);
    oc_context_set_streaming_threshold(context, turn % 2 ? 0 : INT64_MAX);
    context->bytes_per_thread = 256;
}
