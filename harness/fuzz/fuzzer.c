#include "harness/fuzz/fuzzer.h"

#include "harness/base/random.h"

#include <stdlib.h>

enum {
    MOST_FUZZ_RANK = 5,
    MOST_ELEMENTS = 6000,
    PERIOD = 251,
    MOST_SPARSE_TERMS = 100, /* bfloat16 counts exactly to 256. */
};

int64_t fuzz_below(fuzzer *f, int64_t limit)
{
    if (f->used == MOST_CHOICES)
        return 0;
    uint64_t *choice = &f->choices[f->used++];
    if (f->used > f->count) {
        *choice = f->replaying ? 0 : random_next(&f->state);
        f->count = f->used;
    }
    return (int64_t)(*choice %= (uint64_t)limit);
}

bool fuzz_rarely(fuzzer *f, int times, clause_level level)
{
    return fuzz_below(f, times) == times - 1 && f->level >= level;
}

static const char *const type_names[] = {"float32", "float64", "float16", "bfloat16", "int32",
                                         "int64",   "int16",   "int8",    "uint8",    "bool"};

const element_type *fuzz_float_type(fuzzer *f)
{
    return element_type_named(type_names[fuzz_below(f, 4)]);
}

const element_type *fuzz_any_type(fuzzer *f)
{
    return element_type_named(type_names[fuzz_below(f, COUNT_OF(type_names))]);
}

int fuzz_shape(fuzzer *f, int least_rank, int64_t shape[])
{
    static const int64_t longest[] = {4, 4, 4, 9, 20, 70, 300, MOST_ELEMENTS};
    int rank = least_rank + (int)fuzz_below(f, MOST_FUZZ_RANK + 1 - least_rank);
    int64_t room = MOST_ELEMENTS;
    for (int axis = rank - 1; axis >= 0; axis--) {
        shape[axis] = 1 + fuzz_below(f, smaller(room, longest[fuzz_below(f, COUNT_OF(longest))]));
        room /= shape[axis];
        if (fuzz_rarely(f, 40, LEVEL_CORE))
            shape[axis] = 0;
    }
    return rank;
}

static uint64_t float_element(const element_type *type, fuzz_values values, uint64_t bits,
                              uint64_t turn)
{
    uint64_t sign = element_sign_bit(type), least_normal = UINT64_C(1) << type->fraction_bits;
    uint64_t infinity = sign - least_normal, size = bits & (sign - 1);
    const uint64_t specials[] = {infinity, infinity | least_normal / 2, 0};
    if (turn == 0 && values & FUZZ_ANY_BITS)
        return bits | infinity;
    if (turn == 1 && values & FUZZ_SPECIALS)
        return (bits & sign) | specials[size % (values & FUZZ_NO_ZERO ? 2 : 3)];
    if (turn == 2 && values & FUZZ_SUBNORMALS)
        return (bits & sign) | (1 + size % (least_normal - 1));
    return (bits & sign) | (least_normal + size % (infinity - least_normal));
}

uint64_t fuzz_element(const element_type *type, fuzz_values values, uint64_t *state)
{
    uint64_t sign = element_sign_bit(type), bits = random_next(state) & (2 * sign - 1);
    uint64_t turn = random_next(state) % 8;
    if (type->code == OC_DL_BOOL)
        return bits % 2;
    if (turn < 5 && values & FUZZ_EXTREMES) {
        if (type->fraction_bits)
            return float_element(type, values, bits, turn);
        return values & FUZZ_ANY_BITS && turn == 0 ? sign : bits == sign ? 1 : bits;
    }
    int64_t size = values & FUZZ_NO_ZERO ? 1 + (int64_t)(bits / 2 % 5) : (int64_t)(bits / 2 % 6);
    return element_from_integer(type, bits % 2 && type->code != kDLUInt ? -size : size);
}

/* Sets random strides, and an offset from the lowest element. Returns the length that they span. */
static int64_t lay_out(fuzzer *f, view *v, bool may_repeat)
{
    int order[MAX_RANK];
    for (int axis = 0; axis < v->rank; axis++)
        order[axis] = axis;
    bool plain = fuzz_below(f, 3) == 0;
    int64_t stride = 1, span = 1;
    v->offset = 0;
    for (int left = v->rank; left > 0; left--) {
        int place = plain ? left - 1 : left - 1 - (int)fuzz_below(f, left), axis = order[place];
        int64_t twist = plain ? 0 : fuzz_below(f, 12), steps = larger(v->shape[axis], 1) - 1;
        order[place] = order[left - 1];
        stride = twist == 7 ? 2 * stride : twist == 8 ? stride + 3 : stride;
        v->strides[axis] = twist == 9 ? -stride : twist >= 10 && may_repeat ? twist - 10 : stride;
        v->offset += twist == 9 ? steps * stride : 0;
        span += steps * llabs(v->strides[axis]);
        stride *= steps + 1;
    }
    return span;
}

static view new_buffer(builder *b, fuzzer *f, const element_type *type, int64_t length,
                       fuzz_values values)
{
    uint64_t state = (uint64_t)fuzz_below(f, 1 << 20);
    int64_t count = values & FUZZ_SPARSE ? length : smaller(length, PERIOD);
    uint64_t *bits = allocate((size_t)count, sizeof *bits);
    for (int64_t i = 0; i < (values & FUZZ_SPARSE ? MOST_SPARSE_TERMS : count); i++) {
        if (values & FUZZ_SPARSE)
            bits[random_next(&state) % (uint64_t)count] =
                element_from_integer(type, i % 3 ? 1 : -1);
        else
            bits[i] = fuzz_element(type, values, &state);
    }
    view whole = builder_buffer(b, type, length, bits, count);
    free(bits);
    return f->tensors[f->tensor_count++] = whole;
}

view fuzz_tensor(builder *b, fuzzer *f, const element_type *type, int rank, const int64_t shape[],
                 fuzz_values values, bool written)
{
    view v = reshaped((view){.type = type}, rank, shape);
    /* Repeated terms could add up to more than is exact. */
    bool may_repeat = written ? fuzz_rarely(f, 8, LEVEL_STRICT) : !(values & FUZZ_SPARSE);
    int64_t span = lay_out(f, &v, may_repeat), margin = fuzz_below(f, 3) * fuzz_below(f, 9);
    v.buffer = new_buffer(b, f, type, span + 2 * margin, values).buffer;
    v.offset += margin;
    return v;
}

static bool alias_earlier(fuzzer *f, view *v, bool may_repeat)
{
    if (f->tensor_count == 0 || !fuzz_rarely(f, 3, LEVEL_STRICT))
        return false;
    const view *whole = &f->tensors[fuzz_below(f, f->tensor_count)];
    view placed = *v;
    int64_t span = lay_out(f, &placed, may_repeat);
    if (whole->type != v->type || span > whole->count)
        return false;
    placed.buffer = whole->buffer;
    placed.offset += fuzz_below(f, whole->count - span + 1);
    *v = placed;
    return true;
}

view fuzz_alias(builder *b, fuzzer *f, const element_type *type, int rank, const int64_t shape[],
                fuzz_values values)
{
    view v = reshaped((view){.type = type}, rank, shape);
    return alias_earlier(f, &v, true) ? v : fuzz_tensor(b, f, type, rank, shape, values, false);
}

void fuzz_output(builder *b, fuzzer *f, const char *name, view like, comparison_rule rule)
{
    view v = like;
    if (!has_suffix(b->operation, "_")) {
        v = reshaped((view){.type = like.type}, like.rank, like.shape);
        if (!lists_text(f->features, "destinations"))
            v = builder_blank(b, v.type, v.rank, v.shape);
        else if (!alias_earlier(f, &v, false))
            v = fuzz_tensor(b, f, v.type, v.rank, v.shape, FUZZ_EXTREMES, true);
    }
    builder_output(b, name, v, rule);
}
