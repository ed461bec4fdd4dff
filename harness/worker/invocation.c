#include "harness/worker/invocation.h"

#include "harness/base/digest.h"

#include <stdlib.h>

/* The most that a port may ask for in a shape that the case does not expect. */
static const int64_t most_spare_bytes = INT64_C(1) << 32;

static DLTensor tensor_of(const invocation *in, view *v, void *base)
{
    return (DLTensor){.data = base,
                      .device = in->device,
                      .ndim = v->rank,
                      .dtype = element_dlpack(v->type),
                      .shape = v->shape,
                      .strides = v->strides,
                      .byte_offset = (uint64_t)(v->offset * v->type->width)};
}

static void release_spare(const invocation *in, struct result *r)
{
    if (r->spare_memory && in->port->memory)
        in->port->memory->release(in->state, r->spare_memory);
    else
        free(r->spare_memory);
    r->spare_memory = NULL;
}

static bool make_spare(const invocation *in, struct result *r, const element_type *type, int rank,
                       const int64_t *shape)
{
    int64_t bytes = type->width;
    for (int axis = 0; axis < rank; axis++)
        if (shape[axis] < 0 || __builtin_mul_overflow(bytes, larger(shape[axis], 1), &bytes))
            return false;
    if (bytes > most_spare_bytes)
        return false;
    release_spare(in, r);
    r->spare = dense_view(type, rank, shape);
    r->spare_size = (size_t)(r->spare.count * type->width);
    r->spare_memory = in->port->memory ? in->port->memory->allocate(in->state, (size_t)bytes)
                                       : malloc((size_t)bytes);
    r->tensor = tensor_of(in, &r->spare, r->spare_memory);
    return r->spare_memory != NULL;
}

static bool fits(const view *v, DLDataType dtype, int rank, const int64_t *shape)
{
    if (!v || v->rank != rank || v->type->code != dtype.code || 8 * v->type->width != dtype.bits)
        return false;
    for (int axis = 0; axis < rank; axis++)
        if (v->shape[axis] != shape[axis])
            return false;
    return dtype.lanes == 1;
}

static const DLTensor *give_output(oc_port_call *public, int position, DLDataType dtype, int rank,
                                   const int64_t *shape)
{
    invocation *in = (invocation *)public;
    if (position < 0 || position >= MAX_OUTPUTS || rank < 0 || rank > MAX_RANK)
        return NULL;
    struct result *r = &in->results[position];
    for (output *o = in->parsed.outputs; o < in->parsed.outputs + in->parsed.output_count; o++)
        if (&o->place == r->place && element_type_of(dtype))
            call_adopt_dtype(&in->parsed, o, element_type_of(dtype)->name);
    if (fits(r->place, dtype, rank, shape))
        r->tensor = tensor_of(in, r->place, in->bases[r->place->buffer]);
    else if (!element_type_of(dtype) || !make_spare(in, r, element_type_of(dtype), rank, shape))
        return NULL;
    r->asked = true;
    return &r->tensor;
}

static bool prepare_function(invocation *in, const json_t *json, const worker_table *table)
{
    /* It works on the first argument's dtype. If that is no tensor, it is never called. */
    const argument *first = &in->parsed.arguments[0];
    in->function_state = (function_state){
        .type = first->kind == ARGUMENT_TENSOR ? first->tensor.type : element_type_named("float32"),
        .parameter = integer_at(json, "parameter"),
        .caller = pthread_self()};
    in->function =
        (oc_port_function){.name = text_at(json, "function"), .user = &in->function_state};
    table->find_function(&in->function, in->function_state.type);
    if (equal(text_at(json, "form"), "block"))
        in->function.element = NULL;
    else
        in->function.block = NULL;
    return in->function.element || in->function.block;
}

static bool prepare_tuple(oc_port_argument *a, const json_t *items, int64_t room[LONGEST_TUPLE])
{
    if (json_array_size(items) > LONGEST_TUPLE)
        return false;
    a->kind = OC_PORT_TUPLE;
    a->integers = room;
    FOR_EACH (item, items)
        room[a->count++] = json_integer_value(item);
    return true;
}

static bool prepare_argument(invocation *in, int position, const worker_table *table)
{
    argument *given = &in->parsed.arguments[position];
    oc_port_argument *a = &in->arguments[position];
    in->argument_pointers[position] = a;
    switch (given->kind) {
    case ARGUMENT_NONE:
        return true;
    case ARGUMENT_BOOL:
    case ARGUMENT_INT:
        a->kind = given->kind == ARGUMENT_INT ? OC_PORT_INT : OC_PORT_BOOL;
        a->integer = (int64_t)given->bits;
        return true;
    case ARGUMENT_FLOAT:
        a->kind = OC_PORT_FLOAT;
        memcpy(&a->real, &given->bits, sizeof a->real);
        return true;
    case ARGUMENT_TENSOR:
        in->tensors[position] = tensor_of(in, &given->tensor, in->bases[given->tensor.buffer]);
        a->kind = OC_PORT_TENSOR;
        a->tensor = &in->tensors[position];
        a->needs_grad = flag_at(given->json, "needs_grad");
        return true;
    case ARGUMENT_FUNCTION:
        a->kind = OC_PORT_FUNCTION;
        a->function = &in->function;
        return prepare_function(in, given->json, table);
    case ARGUMENT_DTYPE:
        a->kind = OC_PORT_DTYPE;
        a->dtype = element_dlpack(element_type_named(text_at(given->json, "value")));
        return true;
    case ARGUMENT_STR:
        a->kind = OC_PORT_WORD;
        a->word = text_at(given->json, "value");
        return true;
    case ARGUMENT_TUPLE:
        return prepare_tuple(a, json_object_get(given->json, "value"), in->tuples[position]);
    default:
        return false;
    }
}

bool invocation_prepare(invocation *in, const json_t *request, const worker_table *table,
                        const oc_port *port, void *state, char *const bases[], problem *p)
{
    in->port = port;
    in->state = state;
    in->device = port->memory ? port->memory->device(state) : (DLDevice){kDLCPU, 0};
    test_call *c = &in->parsed;
    for (int i = 0; i < c->buffer_count; i++)
        in->first_bases[i] = in->bases[i] = bases[i];
    in->rotation = rotation_from_json(json_object_get(request, "rotation"));
    for (int i = 0; i < c->argument_count; i++)
        if (!prepare_argument(in, i, table))
            return REJECT(p, "the argument %s cannot be given to this port", c->arguments[i].name);
    for (int i = 0, position = 0; i < c->output_count; i++)
        if (c->outputs[i].source == FROM_RESULT)
            in->results[position++].place = &c->outputs[i].place;
    in->public.operation = c->operation;
    in->public.argument_count = c->argument_count;
    in->public.arguments = in->argument_pointers;
    in->public.output = give_output;
    in->public.is_repeated = number_at(request, "seconds") > 0;
    return true;
}

void invocation_turn(invocation *in, int64_t turn)
{
    const rotation *r = &in->rotation;
    const test_call *c = &in->parsed;
    if (r->copies * r->turns == 1 && !r->chained)
        return;
    int64_t round = turn / r->copies;
    for (int i = 0; i < c->buffer_count; i++)
        in->bases[i] = in->first_bases[i] + turn % r->copies * r->stride;
    if (r->turns > 1) {
        const view *index = &c->arguments[r->index].tensor;
        in->bases[index->buffer] += round % r->turns * index->count * index->type->width;
    }
    if (r->chained && round % 2 == 1) {
        char **x = &in->bases[c->arguments[0].tensor.buffer];
        char **out = &in->bases[c->outputs[0].place.buffer], *first = *x;
        *x = *out;
        *out = first;
    }
    for (int i = 0; i < c->argument_count; i++)
        if (c->arguments[i].kind == ARGUMENT_TENSOR)
            in->tensors[i].data = in->bases[c->arguments[i].tensor.buffer];
}

oc_port_result invocation_run(invocation *in)
{
    return in->port->run(in->state, &in->public);
}

/* NULL if the device does not give it back. */
static json_t *digest_of_spare(const invocation *in, const struct result *r)
{
    const oc_port_memory *m = in->port->memory;
    size_t size = (size_t)smaller((int64_t)r->spare_size, MOST_DIGESTED_BYTES);
    AUTO_FREE void *copy = m ? allocate(size, 1) : NULL;
    bool has_it = !m || m->download(in->state, copy, r->spare_memory, size) == 0;
    return has_it ? json_integer(digest_of_result(m ? copy : r->spare_memory, size)) : NULL;
}

static json_t *describe_result(const invocation *in, const struct result *r)
{
    bool is_spare = r->spare_memory && r->tensor.data == r->spare_memory;
    return json_pack("{s:s, s:o, s:o*}", "dtype", element_type_of(r->tensor.dtype)->name, "shape",
                     integer_array(r->tensor.shape, r->tensor.ndim), "digest",
                     is_spare ? digest_of_spare(in, r) : NULL);
}

void invocation_report(const invocation *in, json_t *reply)
{
    json_t *results = member_or(reply, "results", json_array());
    for (const struct result *r = in->results; r < in->results + MAX_OUTPUTS; r++)
        json_array_append_new(results, r->asked ? describe_result(in, r) : json_null());
    if (in->function.name)
        json_object_set_new(reply, "function",
                            json_pack("{s:I, s:b, s:i}", "calls",
                                      (json_int_t)in->function_state.calls, "left_caller",
                                      in->function_state.left_caller, "status",
                                      in->public.function_status));
}

void invocation_release(invocation *in)
{
    for (int i = 0; i < MAX_OUTPUTS; i++)
        release_spare(in, &in->results[i]);
}
