#include "backends/functions.h"

#include "backends/catalogue.h"
#include "harness/base/base.h"
#include "harness/worker/protocol.h"

static uint64_t evaluate(catalogue_formula formula, const element_type *type, uint64_t bits)
{
    if (!type->fraction_bits)
        return catalogue_integer(formula, bits);
    if (type->width == 2)
        return (type->code == kDLBfloat ? catalogue_bfloat16 : catalogue_float16)(formula,
                                                                                  (uint16_t)bits);
    return type->width == 4 ? catalogue_float32(formula, (uint32_t)bits)
                            : catalogue_float64(formula, bits);
}

static int map_block(catalogue_formula formula, const void *in, void *out, int64_t count,
                     const function_state *state)
{
    for (int64_t i = 0; i < count; i++)
        element_store(state->type, out, i,
                      evaluate(formula, state->type, element_load(state->type, in, i)));
    return 0;
}

static int identity_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)stream;
    memcpy(out, in, (size_t)(count * ((function_state *)user)->type->width));
    return 0;
}

static int affine_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)stream;
    return map_block(CATALOGUE_AFFINE, in, out, count, user);
}

/* The benchmark's function, compiled as a user who wants speed would compile it. */
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static int
affine_block_float32(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)stream, (void)user;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        ((float *)out)[i] = CATALOGUE_EVALUATE(CATALOGUE_AFFINE, ((const float *)in)[i]);
    return 0;
}

static int square_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)stream;
    return map_block(CATALOGUE_SQUARE, in, out, count, user);
}

static int fail_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)in, (void)out, (void)count, (void)stream, (void)user;
    return FUNCTION_FAILURE;
}

static int identity(const void *in, void *out, void *user)
{
    function_note_call(user);
    return identity_block(in, out, 1, NULL, user);
}

static int affine(const void *in, void *out, void *user)
{
    function_note_call(user);
    return map_block(CATALOGUE_AFFINE, in, out, 1, user);
}

static int square(const void *in, void *out, void *user)
{
    function_note_call(user);
    return map_block(CATALOGUE_SQUARE, in, out, 1, user);
}

/* Also `fail`, which is a counter whose parameter is the call that fails. */
static int counter(const void *in, void *out, void *user)
{
    (void)in;
    function_state *state = user;
    int64_t earlier = function_note_call(state);
    if (earlier + 1 == state->parameter)
        return FUNCTION_FAILURE;
    int64_t count = earlier % (state->type->code == OC_DL_BOOL ? 2 : 101);
    element_store(state->type, out, 0, element_from_integer(state->type, count));
    return 0;
}

static int previous(const void *in, void *out, void *user)
{
    function_state *state = user;
    uint64_t bits = element_load(state->type, in, 0);
    element_store(state->type, out, 0, function_note_call(state) ? state->memory : bits);
    state->memory = bits;
    return 0;
}

void find_host_function(oc_port_function *f, const element_type *type)
{
    static const oc_port_function catalogue[] = {
        {"identity", identity, identity_block, NULL}, {"affine", affine, affine_block, NULL},
        {"square", square, square_block, NULL},       {"counter", counter, NULL, NULL},
        {"fail", counter, fail_block, NULL},          {"previous", previous, NULL, NULL},
    };
    const oc_port_function *own = catalogue;
    while (!equal(own->name, f->name))
        if (++own == catalogue + COUNT_OF(catalogue))
            return;
    f->element = own->element;
    f->block = own->block == affine_block && equal(type->name, "float32") ? affine_block_float32
                                                                          : own->block;
}
