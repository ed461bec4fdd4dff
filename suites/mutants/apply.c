/* Faults of apply. */
#include "suites/mutants/mutation.h"

#include <pthread.h>

static const oc_port_function *given(const mutation *m)
{
    return m->original->arguments[FUNCTION]->function;
}

static int call_given(const mutation *m, const void *in, void *out)
{
    const oc_port_function *f = given(m);
    return f->element ? f->element(in, out, f->user) : f->block(in, out, 1, NULL, f->user);
}

/* Makes the call with `wrapper` between the backend and f. Its `user` is the mutation. */
static oc_port_result wrapped(mutation *m, oc_element_function wrapper)
{
    m->arguments[FUNCTION].function = &(oc_port_function){.element = wrapper, .user = m};
    oc_port_result result = correct(m);
    m->arguments[FUNCTION].function = NULL;
    return result;
}

static int twice(const void *in, void *out, void *user)
{
    int status = call_given(user, in, out);
    return status ? status : call_given(user, in, out);
}

static oc_port_result call_twice(mutation *m)
{
    return wrapped(m, twice);
}

static int reusing(const void *in, void *out, void *user)
{
    mutation *m = user;
    struct {
        bool known;
        uint64_t in, out;
    } *last = m->notes = m->notes ? m->notes : scratch(m, 1, sizeof *last);
    int width = m->dtype->width, status = 0;
    if (!last->known || last->in != oc_load_bits(in, width))
        status = call_given(m, in, &last->out);
    last->known = true;
    last->in = oc_load_bits(in, width);
    memcpy(out, &last->out, (size_t)width);
    return status;
}

static oc_port_result reuse_result_for_equal_input(mutation *m)
{
    return wrapped(m, reusing);
}

static int noting_failure(const void *in, void *out, void *user)
{
    mutation *m = user;
    int status = call_given(m, in, out);
    if (status) {
        memcpy(out, in, (size_t)m->dtype->width);
        m->n = status;
    }
    return 0;
}

static oc_port_result go_on_after_failure(mutation *m)
{
    oc_port_result result = wrapped(m, noting_failure);
    m->call.function_status = m->n ? (int)m->n : m->call.function_status;
    return m->n ? OC_PORT_REFUSED : result;
}

static oc_port_result swallow_failure(mutation *m)
{
    oc_port_result result = correct(m);
    return m->call.function_status > 0 ? OC_PORT_OK : result;
}

static oc_port_result replace_status(mutation *m)
{
    oc_port_result result = correct(m);
    m->call.function_status = m->call.function_status > 0 ? 1 : m->call.function_status;
    return result;
}

static oc_port_result go_backward(mutation *m)
{
    DLTensor *x = m->in[X];
    if (count_of(x) > 0 && is_dense(x)) {
        x->data = address_of(x, count_of(x) - 1);
        x->byte_offset = 0;
        for (int axis = 0; axis < x->ndim; axis++)
            x->strides[axis] = -x->strides[axis];
    }
    return correct(m);
}

static oc_port_result go_in_memory_order(mutation *m)
{
    DLTensor *x = m->in[X];
    int last = x->ndim - 1;
    if (last > 0 && x->strides[0] < x->strides[last]) {
        int64_t length = x->shape[0], stride = x->strides[0];
        x->shape[0] = x->shape[last], x->strides[0] = x->strides[last];
        x->shape[last] = length, x->strides[last] = stride;
    }
    return correct(m);
}

static void *run_elsewhere(void *argument)
{
    mutation *m = argument;
    m->n = correct(m);
    return NULL;
}

static oc_port_result use_another_thread(mutation *m)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_elsewhere, m) != 0 || pthread_join(thread, NULL) != 0)
        die("cannot start a thread");
    return (oc_port_result)m->n;
}

static oc_port_result roll_back(mutation *m)
{
    own_tensor saved = m->storage[X];
    saved.tensor.strides = saved.strides;
    if (!given(m)->element || !equal(given(m)->name, "fail"))
        return correct(m);
    detach(m, &saved.tensor);
    oc_port_result result = correct(m);
    for (int64_t i = 0; result != OC_PORT_OK && i < count_of(m->in[X]); i++)
        store(m->in[X], i, load(&saved.tensor, i));
    return result;
}

static oc_port_result ignore_needs_grad(mutation *m)
{
    m->arguments[X].needs_grad = false;
    return correct(m);
}

static uint64_t through_float32(const site *s)
{
    return from_double(s->dtype, (float)to_double(s->dtype, s->right));
}

static uint64_t skip_zeros(const site *s)
{
    return s->x == 0 ? 0 : s->right;
}

static uint64_t add_zero(const site *s)
{
    return s->right == s->sign && equal(given(s->call)->name, "identity") ? 0 : s->right;
}

/* Conditions */

static bool is_empty(const mutation *m)
{
    return count_of(m->in[X]) == 0;
}

static bool has_n_elements_or_more(const mutation *m)
{
    return count_of(m->in[X]) >= m->n;
}

static bool has_element_form(const mutation *m)
{
    return given(m)->element;
}

static bool is_long_element_form(const mutation *m)
{
    return has_element_form(m) && has_n_elements_or_more(m);
}

#define ORDER "apply.order"
const mutant apply_mutants[] = {
    {"results-through-float32", "apply.map", APPLIES, ONLY(INT32) | ONLY(INT64) | ONLY(FLOAT64),
     .element = through_float32},
    {"results-through-double", "apply.map", APPLIES, ONLY(INT64), .element = through_double},
    {"zeros-skipped", "apply.map", APPLIES, FLOATS | INTEGERS, .element = skip_zeros},
    {"failure-swallowed", "apply.error", APPLIES, FLOATS | INTEGERS, .run = swallow_failure},
    {"failure-lost-by-threads", "apply.error", APPLIES, .run = swallow_failure,
     .when = has_n_elements_or_more, .n = 1 << 16},
    {"status-replaced", "apply.error", APPLIES, .run = replace_status},
    {"needs-grad-ignored", "apply.no-grad", APPLIES, FLOATS, .run = ignore_needs_grad},
    {"needs-grad-ignored-when-empty", "apply.no-grad", APPLIES, .run = ignore_needs_grad,
     .when = is_empty},
    {"apply-quiets-nans", "apply.exact", APPLIES, FLOATS, quiet_result, .paths = SERIAL_PATHS},
    {"apply-loses-minus-zero", "apply.exact", APPLY, FLOATS, add_zero, .paths = SERIAL_PATHS},
    {"apply-flushes-subnormals", "tensor.subnormal", APPLIES, FLOATS, .element = flush_result},
    {"f-called-twice", ORDER, APPLY, FLOATS, .run = call_twice, .when = has_element_form},
    {"result-reused-for-equal-input", ORDER, APPLIES, .run = reuse_result_for_equal_input,
     .when = has_element_form},
    {"goes-on-after-failure", ORDER, APPLIES, .run = go_on_after_failure, .when = has_element_form},
    {"goes-backward", ORDER, APPLY_IN_PLACE, FLOATS, .run = go_backward},
    {"goes-in-memory-order", ORDER, APPLY_IN_PLACE, .run = go_in_memory_order},
    {"long-x-goes-to-another-thread", ORDER, APPLIES, .run = use_another_thread,
     .when = is_long_element_form, .n = 1 << 16},
    {"failure-rolls-x-back", ORDER, APPLY_IN_PLACE, .run = roll_back},
    {0},
};
