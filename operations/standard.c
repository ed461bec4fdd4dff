/* The standard workloads, which follow from a signature. */
#include "core/operations.h"
#include "operations/operations.h"
#include "operations/workloads.h"

#include <stdlib.h>

typedef struct {
    builder *builder;
    const workload *workload;
    const oc_signature *signature;
    oc_form form;
    const element_type *type, *result_type;
    int rank, axis;
    int64_t shape[2], indexed[2]; /* Of the result of a map, or of x; and with an index. */
    view tensors[OC_MOST_OPERANDS];
    int64_t updated; /* The bytes that a scatter changes in place. */
} standard;

static view operand(const standard *s, const element_type *type, int kind, int position)
{
    if (s->rank == 1) {
        int64_t step = 1 + (kind == STRIDE_2), skip = kind == MISALIGNED ? 1 + 2 * position : 0;
        view v = workload_tensor(s->builder, type, 1, &(int64_t){skip + s->shape[0] * step},
                                 SMALL_VALUES);
        v.count = v.shape[0] = s->shape[0];
        v.offset = skip;
        v.strides[0] = step;
        return v;
    }
    int rank = kind == SCALAR ? 0 : kind == ROW || kind == SHORT_ROWS ? 1 : 2;
    view v = workload_tensor(s->builder, type, rank,
                             rank == 1 ? &s->shape[1]
                                       : (int64_t[]){s->shape[0], kind == COLUMN ? 1 : s->shape[1]},
                             SMALL_VALUES);
    if (kind == TRANSPOSED_AXES) {
        v.strides[0] = 1;
        v.strides[1] = v.shape[0];
    }
    return v;
}

/* Each line names distinct positions, in a random order of its own. */
static view random_index(standard *s, bool is_one_line)
{
    int64_t length = s->shape[s->axis], count = s->indexed[s->axis];
    int64_t lines = is_one_line ? 1 : s->shape[!s->axis];
    uint64_t *order = counting_up(length), state = 0;
    uint64_t *indices = allocate((size_t)(lines * count), sizeof *indices);
    for (int64_t line = 0; line < lines; line++) {
        draw_distinct(order, length, count, &state);
        for (int64_t i = 0; i < count; i++)
            indices[s->axis ? line * count + i : i * lines + line] = order[i];
    }
    view v = builder_buffer(s->builder, element_type_named("int64"), lines * count, indices,
                            lines * count);
    if (s->form == OC_FORM_IN_PLACE)
        s->updated = traffic_at(s->tensors[s->signature->target], s->axis, indices, s->indexed);
    free(order);
    free(indices);
    return is_one_line ? v : reshaped(v, 2, s->indexed);
}

static int kind_of(const standard *s, int position)
{
    const int *kinds = s->workload->parameters;
    const oc_parameter *own = &s->signature->operands[position];
    if (own->role == OC_ROLE_VALUE)
        return s->form == OC_FORM_GRADIENT ? SCALAR : NUMBER;
    if (position == s->signature->target && s->rank == 2)
        return kinds[1];
    return own[1].name && oc_broadcasts(own[1].role) && s->rank == 2 ? DENSE : kinds[0];
}

static void add_operand(standard *s, int position)
{
    builder *b = s->builder;
    const oc_parameter *own = &s->signature->operands[position];
    view *v = &s->tensors[position];
    int kind = kind_of(s, position);
    if (own->role == OC_ROLE_AXIS)
        builder_int(b, own->name, s->axis);
    else if (own->role == OC_ROLE_DTYPE)
        builder_dtype(b, own->name, s->result_type);
    else if (own->role == OC_ROLE_FUNCTION)
        builder_function(b, own->name, "affine", s->form == OC_FORM_IN_PLACE ? "element" : "block");
    else if (kind == NUMBER && s->type->fraction_bits)
        builder_float(b, own->name, -1);
    else if (kind == NUMBER)
        builder_int(b, own->name, -1);
    else if (position == oc_find_index(s->signature))
        *v = random_index(s, own->role == OC_ROLE_SLICE_INDEX);
    else if (own->role == OC_ROLE_SOURCE)
        *v = workload_tensor(b, s->type, 2, s->indexed, SMALL_VALUES);
    else
        *v = operand(s, own->role == OC_ROLE_MASK ? element_type_named("bool") : s->type, kind,
                     position);
    if (v->type)
        builder_tensor(b, own->name, *v);
}

static int64_t add_output(const standard *s, const char *name, const element_type *type, int rank,
                          const int64_t shape[])
{
    view out = s->form == OC_FORM_IN_PLACE ? s->tensors[s->signature->target]
                                           : builder_blank(s->builder, type, rank, shape);
    if (s->signature->id == OC_ID_apply) /* The frameworks give it x's layout. */
        memcpy(out.strides, s->tensors[0].strides, sizeof out.strides);
    builder_output(s->builder, name, out, s->form == OC_FORM_GRADIENT ? RULE_VALUE : RULE_BITS);
    return traffic_of(out);
}

/* A gradient needs the data only if it depends on signs. */
static bool is_read(const standard *s, int position)
{
    const oc_signature *signature = s->signature;
    bool selects = signature->driver != OC_DRIVER_MAP || oc_find_role(signature, OC_ROLE_MASK) >= 0;
    return s->tensors[position].type &&
           (s->form != OC_FORM_GRADIENT || !signature->operands[position].gradient ||
            (!selects && signature->id != OC_ID_negative));
}

static void choose_shapes(standard *s, int64_t bytes)
{
    int kind = s->workload->parameters[0];
    int64_t count = bytes / s->type->width;
    workload_matrix(s->type, bytes, s->shape);
    s->rank = kind == STRIDE_2 || kind == MISALIGNED ? 1 : 2;
    if (s->rank == 1)
        s->shape[0] = count - (kind == MISALIGNED);
    if (kind == SHORT_ROWS)
        s->shape[0] = count / (s->shape[1] = 4);
    s->axis = kind == LAST_AXIS;
    memcpy(s->indexed, s->shape, sizeof s->indexed);
    /* A gather takes every element, and a scatter writes to most cache lines. */
    s->indexed[s->axis] /= s->signature->driver == OC_DRIVER_SCATTER ? 4 : 1;
}

/* An index for each element is read twice, because a call that is refused must write nothing. */
static int64_t bytes_read(const standard *s, int position)
{
    if (!is_read(s, position) || (s->form == OC_FORM_IN_PLACE && position == s->signature->target))
        return 0;
    bool is_twice = s->signature->operands[position].role == OC_ROLE_ELEMENT_INDEX;
    return (is_twice ? 2 : 1) * traffic_of(s->tensors[position]);
}

traffic build_standard(builder *b, const workload *w, int64_t bytes)
{
    standard s = {b, w, .type = element_type_named(w->dtype)};
    s.signature = family_of_operation(&operations, w->operation, &s.form)->rules.signature;
    s.result_type = element_type_named(w->result_dtype           ? w->result_dtype
                                       : s.signature->gives_bool ? "bool"
                                                                 : w->dtype);
    choose_shapes(&s, bytes);
    traffic t = {0};
    for (int i = 0; s.signature->operands[i].name; i++) {
        add_operand(&s, i);
        t.read += bytes_read(&s, i);
    }
    if (s.form != OC_FORM_GRADIENT) {
        int64_t out = add_output(&s, "out", s.result_type, s.rank, s.shape);
        *(s.form == OC_FORM_PLAIN ? &t.written : &t.updated) = s.updated ? s.updated : out;
        return t;
    }

    view dout = workload_tensor(b, s.type, s.rank, s.shape, SMALL_TERMS);
    builder_tensor(b, "dout", dout);
    t.read += traffic_of(dout);
    for (int i = 0; s.signature->operands[i].name; i++)
        if (s.signature->operands[i].gradient && s.tensors[i].type)
            t.written += add_output(&s, s.signature->operands[i].gradient, s.type,
                                    s.tensors[i].rank, s.tensors[i].shape);
    return t;
}
