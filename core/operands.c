/* Checks each operand by its role, and their shapes by the driver. */
#include "core/arguments.h"
#include "core/request.h"

#include <inttypes.h>

/* One operand on its way from the request to the call. */
typedef struct {
    oc_context *context;
    oc_call *call;
    int position;
    const char *name;
    oc_operand given;
    oc_view *view;
} reader;

static oc_status read_tensor(const reader *r)
{
    if (r->given.kind != OC_OPERAND_TENSOR)
        return OC_REFUSE(r->context, "%s is a number, but must be a tensor", r->name);
    return oc_check_input(r->context, r->name, r->given.as.tensor, r->view);
}

static oc_status read_target(const reader *r)
{
    const oc_signature *signature = r->call->signature;
    OC_TRY(read_tensor(r));
    const oc_dtype *dtype = r->view->dtype;
    if (dtype->id >= OC_DTYPE_COUNT && oc_find_role(signature, OC_ROLE_DTYPE) < 0)
        return OC_REFUSE(r->context, "%s has dtype %s, which only astype takes", r->name,
                         dtype->name);
    if ((int)dtype->id < (int)signature->domain)
        return OC_REFUSE(r->context, "%s has dtype %s, but must hold %s", r->name, dtype->name,
                         signature->domain == OC_DOMAIN_NUMBERS ? "numbers" : "floats");
    if (r->view->rank == 0 && signature->driver != OC_DRIVER_MAP)
        return OC_REFUSE(r->context, "%s has rank 0, but must have an axis to index", r->name);
    return OC_OK;
}

static oc_status read_data(const reader *r)
{
    const oc_dtype *dtype = oc_call_x(r->call)->dtype;
    OC_TRY(read_tensor(r));
    if (r->view->dtype != dtype)
        return OC_REFUSE(r->context, "%s has dtype %s, but must have x's, %s", r->name,
                         r->view->dtype->name, dtype->name);
    return OC_OK;
}

static oc_status read_mask(const reader *r)
{
    OC_TRY(read_tensor(r));
    if (r->view->dtype->id != OC_BOOL)
        return OC_REFUSE(r->context, "%s has dtype %s, but must have bool", r->name,
                         r->view->dtype->name);
    return OC_OK;
}

static oc_status check_rank(const reader *r, int rank)
{
    if (r->view->rank != rank)
        return OC_REFUSE(r->context, "%s has shape %s, but must have rank %d", r->name,
                         oc_shape_format(r->view).text, rank);
    return OC_OK;
}

static oc_status read_index(const reader *r, int rank)
{
    OC_TRY(read_tensor(r));
    OC_TRY(check_rank(r, rank));
    if (r->view->dtype->id != OC_INT32 && r->view->dtype->id != OC_INT64)
        return OC_REFUSE(r->context, "%s has dtype %s, but must have int32 or int64", r->name,
                         r->view->dtype->name);
    return OC_OK;
}

static oc_status read_axis(const reader *r, bool may_be_tensor)
{
    int rank = oc_call_x(r->call)->rank;
    int64_t given;
    if (r->given.kind == OC_OPERAND_INT) {
        given = r->given.as.integer;
    } else if (r->given.kind == OC_OPERAND_TENSOR && may_be_tensor) {
        uint64_t bits;
        OC_TRY(read_index(r, 0));
        OC_TRY(oc_download_scalar(r->context, r->view, &bits));
        given = oc_sign_extend(bits, r->view->dtype->width);
    } else {
        return OC_REFUSE(r->context, "axis must be an int%s",
                         may_be_tensor ? ", or an int32 or int64 tensor of rank 0" : "");
    }
    if (given < -rank || given >= rank)
        return OC_REFUSE(r->context, "axis = %" PRId64 " is outside [%d, %d)", given, -rank, rank);
    r->call->axis = (int)(given < 0 ? given + rank : given);
    return OC_OK;
}

static void set_number(const reader *r, uint64_t bits)
{
    const oc_dtype *dtype = oc_call_x(r->call)->dtype;
    r->call->is_number[r->position] = true;
    oc_store_bits(&r->call->numbers[r->position], dtype->width, bits);
    oc_view_scalar(r->view, dtype, &r->call->numbers[r->position]);
}

static oc_status store_number(const reader *r, oc_number number)
{
    const oc_dtype *dtype = oc_call_x(r->call)->dtype;
    uint64_t bits, sign = oc_sign_bit(dtype);
    if (!oc_number_convert(number, dtype, &bits))
        return OC_REFUSE(r->context,
                         "%s = %s is outside [%s%" PRIu64 ", %" PRIu64 "], the range of %s",
                         r->name, oc_number_format(number).text, oc_is_unsigned(dtype) ? "" : "-",
                         oc_is_unsigned(dtype) ? 0 : sign,
                         (oc_is_unsigned(dtype) ? 2 * sign : sign) - 1, dtype->name);
    set_number(r, bits);
    return OC_OK;
}

static oc_status read_number(const reader *r, oc_role role)
{
    if (r->given.kind < OC_OPERAND_BOOL || r->given.kind > OC_OPERAND_FLOAT)
        return OC_REFUSE(r->context, "%s has kind %d, but must be a bool, int, float or tensor",
                         r->name, (int)r->given.kind);
    oc_number number = oc_number_from_operand(r->given);
    if (role != OC_ROLE_DATA_OR_SIGN)
        return store_number(r, number);
    set_number(r, number.negative ? oc_sign_bit(oc_call_x(r->call)->dtype) : 0);
    return OC_OK;
}

/* One of x's dtype stays where it is, so that a device need not be waited for. */
static oc_status read_value_tensor(const reader *r)
{
    uint64_t bits;
    OC_TRY(read_tensor(r));
    OC_TRY(check_rank(r, 0));
    if (r->view->dtype == oc_call_x(r->call)->dtype)
        return OC_OK;
    OC_TRY(oc_download_scalar(r->context, r->view, &bits));
    return store_number(r, oc_number_from_bits(r->view->dtype, bits));
}

static oc_status read_function(const reader *r, const oc_request *request)
{
    if (request->flags & ~(unsigned)OC_APPLY_NEEDS_GRAD)
        return OC_REFUSE(r->context, "flags = %#x, but only OC_APPLY_NEEDS_GRAD is defined",
                         request->flags);
    if (request->flags & OC_APPLY_NEEDS_GRAD)
        return OC_REFUSE(r->context, "x needs a gradient, which %s cannot give", r->name);
    if (!request->function.element && !request->function.block)
        return OC_REFUSE(r->context, "%s is NULL, but must be a function", r->name);
    r->call->function = request->function;
    return OC_OK;
}

static oc_status read_operand(const reader *r, const oc_request *request)
{
    const oc_parameter *parameter = &request->signature->operands[r->position];
    if (oc_may_be_number(parameter->role) && r->given.kind != OC_OPERAND_TENSOR)
        return read_number(r, parameter->role);
    switch (parameter->role) {
    case OC_ROLE_MASK:
        return read_mask(r);
    case OC_ROLE_VALUE:
        return read_value_tensor(r);
    case OC_ROLE_AXIS:
        return read_axis(r, parameter->has_second_form);
    case OC_ROLE_SLICE_INDEX:
        return read_index(r, 1);
    case OC_ROLE_ELEMENT_INDEX:
        return read_index(r, oc_call_x(r->call)->rank);
    case OC_ROLE_DTYPE:
        return oc_check_dtype(r->context, "the result", request->dtype, &r->call->out.dtype);
    case OC_ROLE_FUNCTION:
        return read_function(r, request);
    default:
        return read_data(r);
    }
}

static int64_t length_from_end(const oc_view *view, int from_end)
{
    return from_end <= view->rank ? view->axes[view->rank - from_end].length : 1;
}

bool oc_broadcast_together(oc_view *view, const oc_view *other)
{
    int rank = view->rank > other->rank ? view->rank : other->rank;
    for (int from_end = 1; from_end <= rank; from_end++) {
        int64_t own = length_from_end(view, from_end), given = length_from_end(other, from_end);
        if (own != given && own != 1 && given != 1)
            return false;
        view->axes[rank - from_end] = (struct oc_axis){own == 1 ? given : own, 0};
    }
    view->rank = rank;
    return true;
}

/* Shapes broadcast together if each two do, so a refusal can name two. */
static oc_status broadcast_operands(oc_context *context, oc_call *call)
{
    const oc_parameter *parameters = call->signature->operands;
    const oc_view *x = oc_call_x(call);
    bool keeps_shape = call->form == OC_FORM_IN_PLACE || call->signature->keeps_shape;
    for (int i = 0; parameters[i].name && oc_broadcasts(parameters[i].role); i++) {
        const oc_view *own = &call->operands[i];
        for (int earlier = 0; earlier < i; earlier++) {
            oc_view pair;
            oc_view_assign(&pair, &call->operands[earlier]);
            if (!oc_broadcast_together(&pair, own))
                return OC_REFUSE(context, "%s has shape %s and %s has %s, which do not broadcast",
                                 parameters[earlier].name,
                                 oc_shape_format(&call->operands[earlier]).text, parameters[i].name,
                                 oc_shape_format(own).text);
        }
        oc_broadcast_together(&call->out, own);
        if (keeps_shape && !oc_view_same_shape(&call->out, x))
            return OC_REFUSE(context, "%s has shape %s, which would grow x from its shape %s",
                             parameters[i].name, oc_shape_format(own).text,
                             oc_shape_format(x).text);
    }
    return OC_OK;
}

static oc_status check_shape(oc_context *context, const oc_call *call, int position)
{
    if (position < 0 || call->is_number[position] ||
        oc_view_same_shape(&call->operands[position], &call->index))
        return OC_OK;
    return OC_REFUSE(
        context, "%s has shape %s, but must have %s", call->signature->operands[position].name,
        oc_shape_format(&call->operands[position]).text, oc_shape_format(&call->index).text);
}

static oc_status find_indexed_shape(oc_context *context, oc_call *call)
{
    const oc_signature *signature = call->signature;
    const oc_view *index = oc_call_given_index(call);
    int source = oc_find_role(signature, OC_ROLE_SOURCE);
    if (signature->driver == OC_DRIVER_SCATTER && source < 0)
        return OC_OK;
    oc_view_assign(&call->index, oc_call_x(call));
    call->index.axes[call->axis].length = index->axes[index->rank > 1 ? call->axis : 0].length;
    OC_TRY(check_shape(context, call, oc_find_role(signature, OC_ROLE_ELEMENT_INDEX)));
    OC_TRY(check_shape(context, call, source));
    OC_TRY(oc_count_elements(context, "the result", &call->index));
    if (signature->driver == OC_DRIVER_GATHER)
        oc_view_assign(&call->out, &call->index);
    return OC_OK;
}

static reader reader_for(oc_context *context, const oc_request *request, oc_call *call,
                         int position)
{
    call->is_number[position] = false;
    return (reader){context,
                    call,
                    position,
                    request->signature->operands[position].name,
                    request->operands[position],
                    &call->operands[position]};
}

oc_status oc_check_operands(oc_context *context, const oc_request *request, oc_call *call)
{
    const oc_signature *signature = call->signature = request->signature;
    call->form = request->form;
    OC_TRY(oc_begin(context, signature->names[request->form]));
    reader r = reader_for(context, request, call, signature->target);
    OC_TRY(read_target(&r));
    oc_view_assign(&call->out, oc_call_x(call));
    if (signature->gives_bool)
        call->out.dtype = &oc_dtypes[OC_BOOL];
    for (int i = 0; signature->operands[i].name; i++) {
        if (i != signature->target) {
            r = reader_for(context, request, call, i);
            OC_TRY(read_operand(&r, request));
        }
    }
    OC_TRY(signature->driver == OC_DRIVER_MAP ? broadcast_operands(context, call)
                                              : find_indexed_shape(context, call));
    return oc_count_elements(context, "the result", &call->out);
}
