#include "suites/mutants/mutation.h"

#include "backends/library_port.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

static DLTensor *copy_tensor(own_tensor *own, const DLTensor *given)
{
    if (!given)
        return NULL;
    own->tensor = *given;
    own->tensor.shape = memcpy(own->shape, given->shape, (size_t)given->ndim * sizeof(int64_t));
    own->tensor.strides =
        memcpy(own->strides, given->strides, (size_t)given->ndim * sizeof(int64_t));
    return &own->tensor;
}

static const DLTensor *output(oc_port_call *call, int position, DLDataType dtype, int rank,
                              const int64_t *shape)
{
    mutation *m = (mutation *)call;
    m->results[position] =
        copy_tensor(&m->storage[MOST_ARGUMENTS + position],
                    m->original->output(m->original, position, dtype, rank, shape));
    if (m->results[position] && m->on_result)
        m->on_result(m, position, m->results[position]);
    return m->results[position];
}

static void find_roles(mutation *m)
{
    int i = 0;
    for (; m->signature->operands[i].name; i++) {
        oc_role role = m->signature->operands[i].role;
        m->y = role <= OC_ROLE_DATA_OR_VALUE && i != m->signature->target ? m->in[i] : m->y;
        m->mask = role == OC_ROLE_MASK ? m->in[i] : m->mask;
        m->other = oc_may_be_number(role) ? &m->arguments[i] : m->other;
    }
    m->x = m->in[m->signature->target];
    m->dout = m->form == OC_FORM_GRADIENT ? m->in[i] : NULL;
}

void mutation_start(mutation *m, oc_port_call *call, oc_context *context, const mutant *chosen,
                    int operand)
{
    *m = (mutation){.call = *call, .original = call, .context = context, .mutant = chosen};
    m->n = chosen->n;
    m->signature = oc_find_signature(call->operation, &m->form);
    if (!m->signature) {
        static const oc_signature stand_in = {
            OC_OPERATION_COUNT, .operands = {{"x", OC_ROLE_DATA}, {"y", OC_ROLE_DATA_OR_VALUE}}};
        m->signature = &stand_in;
        m->form = OC_FORM_PLAIN;
    }
    m->call.arguments = m->pointers;
    m->call.output = output;
    for (int i = 0; i < call->argument_count; i++) {
        m->arguments[i] = *call->arguments[i];
        m->arguments[i].tensor = m->in[i] = copy_tensor(&m->storage[i], m->arguments[i].tensor);
        m->pointers[i] = &m->arguments[i];
    }
    find_roles(m);
    m->operand = chosen->operand == EACH_OPERAND ? m->in[operand]
                 : chosen->operand == DOUT       ? m->dout
                 : chosen->operand == X          ? m->x
                                                 : m->in[chosen->operand];
    m->dtype = m->x ? oc_dtype_from_dlpack(m->x->dtype) : NULL;
}

void mutation_release(mutation *m)
{
    while (m->scratch_count > 0)
        free(m->scratch[--m->scratch_count]);
}

oc_port_result correct(mutation *m)
{
    if (m->form == OC_FORM_IN_PLACE && (m->results[0] = m->x) && m->on_result)
        m->on_result(m, 0, m->x);
    return library_port_run(m->context, &m->call);
}

void *scratch(mutation *m, int64_t count, size_t size)
{
    return m->scratch[m->scratch_count++] = allocate((size_t)count, size);
}

int64_t count_of(const DLTensor *t)
{
    int64_t count = 1;
    for (int axis = 0; axis < t->ndim; axis++)
        count *= t->shape[axis];
    return count;
}

bool is_dense(const DLTensor *t)
{
    int64_t stride = 1;
    for (int axis = t->ndim - 1; axis >= 0; stride *= t->shape[axis--])
        if (t->shape[axis] > 1 && t->strides[axis] != stride)
            return false;
    return true;
}

void make_dense(DLTensor *t)
{
    int64_t stride = 1;
    for (int axis = t->ndim - 1; axis >= 0; stride *= t->shape[axis--])
        t->strides[axis] = stride;
}

char *address_of(const DLTensor *t, int64_t position)
{
    int64_t offset = 0;
    for (int axis = t->ndim - 1; axis >= 0 && position > 0; position /= t->shape[axis--])
        offset += position % t->shape[axis] * t->strides[axis];
    return (char *)t->data + t->byte_offset + offset * (t->dtype.bits / 8);
}

uint64_t load(const DLTensor *t, int64_t position)
{
    return oc_load_bits(address_of(t, position), t->dtype.bits / 8);
}

void store(const DLTensor *t, int64_t position, uint64_t bits)
{
    oc_store_bits(address_of(t, position), t->dtype.bits / 8, bits);
}

int64_t load_integer(const DLTensor *t, int64_t position)
{
    return oc_sign_extend(load(t, position), t->dtype.bits / 8);
}

static void point_at(DLTensor *t, void *dense)
{
    t->data = dense;
    t->byte_offset = 0;
    make_dense(t);
}

void detach(mutation *m, DLTensor *t)
{
    oc_view view;
    if (oc_check_input(m->context, "it", t, &view) != OC_OK)
        return;
    void *copy = scratch(m, view.count, (size_t)view.dtype->width);
    oc_download(m->context, &view, copy);
    point_at(t, copy);
}

void cast(mutation *m, DLTensor *t, const oc_dtype *dtype)
{
    const oc_dtype *from = oc_dtype_from_dlpack(t->dtype);
    if (!from || from == dtype)
        return;
    int64_t count = count_of(t);
    char *copy = scratch(m, count, (size_t)dtype->width);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        oc_number_convert(oc_number_from_bits(from, load(t, i)), dtype, &bits);
        oc_store_bits(copy + i * dtype->width, dtype->width, bits);
    }
    t->dtype = (DLDataType){(uint8_t)dtype->code, (uint8_t)(8 * dtype->width), 1};
    point_at(t, copy);
}

double to_double(const oc_dtype *dtype, uint64_t bits)
{
    double value;
    oc_store_bits(&value, sizeof value,
                  oc_number_to_float(oc_number_from_bits(dtype, bits), &oc_dtypes[OC_FLOAT64]));
    return value;
}

uint64_t from_double(const oc_dtype *dtype, double value)
{
    uint64_t bits = oc_sign_bit(dtype); /* What x86 makes of a number out of range. */
    oc_number_convert(oc_number_from_double(value), dtype, &bits);
    return bits;
}

double number_of(const oc_port_argument *a)
{
    return a->kind == OC_PORT_FLOAT ? a->real : (double)a->integer;
}

void set_float(oc_port_argument *a, double value)
{
    *a = (oc_port_argument){.kind = OC_PORT_FLOAT, .real = value};
}

bool is_nan(const oc_dtype *dtype, uint64_t bits)
{
    return oc_is_float(dtype) && (bits & ~oc_sign_bit(dtype)) > oc_infinity_bits(dtype);
}

uint64_t flushed(const oc_dtype *dtype, uint64_t bits)
{
    return !oc_is_float(dtype) || bits & oc_infinity_bits(dtype) ? bits : bits & oc_sign_bit(dtype);
}

uint64_t quieted(const oc_dtype *dtype, uint64_t bits)
{
    return is_nan(dtype, bits) ? bits | oc_nan_bits(dtype) : bits;
}

int axis_of(const mutation *m)
{
    const DLTensor *index = m->in[INDEX];
    if (!m->dtype || !index || index->dtype.code != kDLInt ||
        index->ndim != (oc_find_role(m->signature, OC_ROLE_ELEMENT_INDEX) >= 0 ? m->x->ndim : 1))
        return -1;
    int64_t axis = m->in[AXIS] ? load_integer(m->in[AXIS], 0) : m->arguments[AXIS].integer;
    int rank = m->in[X]->ndim;
    return axis < -rank || axis >= rank ? -1 : (int)(axis + rank) % rank;
}

uint64_t stale(const site *s)
{
    return s->before;
}

uint64_t keep_x(const site *s)
{
    return s->x;
}

uint64_t lose_minus_zero(const site *s)
{
    return s->right == s->sign && oc_is_float(s->dtype) ? 0 : s->right;
}

uint64_t through_double(const site *s)
{
    return from_double(s->dtype, to_double(s->dtype, s->right));
}

uint64_t blend_by_arithmetic(const site *s)
{
    return s->filled && !isfinite(to_double(s->dtype, s->x)) ? oc_nan_bits(s->dtype) : s->right;
}

uint64_t flush_result(const site *s)
{
    return flushed(s->dtype, s->right);
}

uint64_t quiet_result(const site *s)
{
    return quieted(s->dtype, s->right);
}

oc_port_result cast_operand(mutation *m)
{
    if (m->operand)
        cast(m, m->operand, m->dtype);
    return correct(m);
}

oc_port_result refuse(mutation *m)
{
    strcpy(m->call.message, "the mutant refuses");
    return OC_PORT_REFUSED;
}

oc_port_result crash(mutation *m)
{
    (void)m;
    raise(SIGSEGV);
    return OC_PORT_BROKEN;
}

oc_port_result hide_refusal(mutation *m)
{
    oc_port_result result = correct(m);
    return m->call.function_status == OC_ERROR_ARGUMENT ? OC_PORT_OK : result;
}

oc_port_result with_inputs(mutation *m, uint64_t (*change)(const mutation *m, uint64_t bits))
{
    for (DLTensor **t = m->in; t < m->in + MOST_ARGUMENTS; t++) {
        if (!*t || oc_dtype_from_dlpack((*t)->dtype) != m->dtype)
            continue;
        detach(m, *t);
        for (int64_t i = 0, count = count_of(*t); i < count; i++)
            store(*t, i, change(m, load(*t, i)));
    }
    return correct(m);
}

static uint64_t zero_for_nan(const mutation *m, uint64_t bits)
{
    return is_nan(m->dtype, bits) ? 0 : bits;
}

static uint64_t finite_for_infinity(const mutation *m, uint64_t bits)
{
    return bits - ((bits & ~oc_sign_bit(m->dtype)) == oc_infinity_bits(m->dtype));
}

static uint64_t flushed_input(const mutation *m, uint64_t bits)
{
    return flushed(m->dtype, bits);
}

oc_port_result drop_nans(mutation *m)
{
    return with_inputs(m, zero_for_nan);
}

oc_port_result drop_infinities(mutation *m)
{
    return with_inputs(m, finite_for_infinity);
}

oc_port_result flush_inputs(mutation *m)
{
    return with_inputs(m, flushed_input);
}

oc_port_result run_another(mutation *m)
{
    m->call.operation = m->mutant->instead;
    return correct(m);
}

oc_port_result ignore_strides(mutation *m)
{
    for (int axis = 0; axis < m->x->ndim; axis++)
        if (m->x->strides[axis] <= 0 && m->x->shape[axis] > 1)
            return correct(m); /* It would read outside the buffer. */
    make_dense(m->x);
    return correct(m);
}

uint64_t unwritten_tail(const site *s)
{
    return s->count > s->n && s->position >= s->count / s->n * s->n ? s->before : s->right;
}
