/* Faults in single elements. The operands are read before the call, and the result changed after.
 */
#include "suites/mutants/mutation.h"

enum {
    VECTOR = 32,
    THREADS_FROM = 1 << 16,
};

/* Row-major arrays in the shape of the result; NULL for an operand that the call lacks. */
typedef struct {
    char *x, *y, *mask, *dout, *before;
    bool *filled; /* For each position on index_fill's axis. */
    int64_t length, inner;
} snapshot;

static char *gather(mutation *m, const DLTensor *t, const oc_view *like)
{
    oc_view view;
    if (!t || oc_check_input(m->context, "it", t, &view) != OC_OK || view.rank > like->rank)
        return NULL;
    for (int axis = 0; axis < view.rank; axis++) {
        int64_t length = view.axes[axis].length;
        if (length != 1 && length != like->axes[axis + like->rank - view.rank].length)
            return NULL;
    }
    oc_view_broadcast(&view, like);
    char *elements = scratch(m, view.count, (size_t)view.dtype->width);
    oc_download(m->context, &view, elements);
    return elements;
}

static void mark_filled(mutation *m, snapshot *seen, int axis)
{
    seen->length = m->in[X]->shape[axis];
    seen->filled = scratch(m, seen->length, sizeof(bool));
    for (int later = axis + 1; later < m->in[X]->ndim; later++)
        seen->inner *= m->in[X]->shape[later];
    for (int64_t i = 0; i < count_of(m->in[INDEX]); i++) {
        int64_t at = load_integer(m->in[INDEX], i);
        if (at >= -seen->length && at < seen->length)
            seen->filled[(at + seen->length) % seen->length] = true;
    }
}

static void take_snapshot(mutation *m, int position, DLTensor *result)
{
    oc_view like;
    snapshot *seen = m->notes;
    if (position != 0 || oc_check_input(m->context, "it", result, &like) != OC_OK)
        return;
    seen->before = gather(m, result, &like);
    seen->x = m->form == OC_FORM_IN_PLACE ? seen->before : gather(m, m->x, &like);
    seen->y = gather(m, m->y, &like);
    seen->mask = gather(m, m->mask, &like);
    seen->dout = gather(m, m->dout, &like);
    if (m->signature->id == OC_ID_index_fill && axis_of(m) >= 0)
        mark_filled(m, seen, axis_of(m));
}

static unsigned path_of_call(const mutation *m, int64_t count)
{
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        if (m->in[i] && !is_dense(m->in[i]))
            return STRIDED;
    return count >= THREADS_FROM ? THREADED : BODY;
}

static uint64_t element_at(const char *elements, int64_t position, int width)
{
    return elements ? oc_load_bits(elements + position * width, width) : 0;
}

oc_port_result rewrite(mutation *m)
{
    snapshot seen = {.inner = 1};
    m->notes = &seen;
    m->on_result = take_snapshot;
    oc_port_result result = correct(m);
    m->notes = NULL;
    oc_view out, dense;
    bool is_sum =
        m->form == OC_FORM_GRADIENT && m->signature->driver != OC_DRIVER_GATHER && !seen.dout;
    if (result != OC_PORT_OK || is_sum ||
        oc_check_input(m->context, "it", m->results[0], &out) != OC_OK)
        return result;

    char *elements = gather(m, m->results[0], &out);
    int width = out.dtype->width, y_width = m->y ? m->y->dtype.bits / 8 : 0;
    unsigned path = path_of_call(m, out.count);
    site s = {.call = m,
              .dtype = out.dtype,
              .sign = oc_sign_bit(out.dtype),
              .n = m->n,
              .count = out.count};
    bool y_is_number = m->signature->id == OC_ID_copysign && !seen.y;
    if (y_is_number)
        s.y = __builtin_signbit(number_of(&m->arguments[Y])) ? s.sign | (s.sign - 1) >> 2
                                                             : s.sign >> 1;
    for (int64_t at = 0, inner = 0; s.position < s.count; s.position++) {
        s.filled = seen.filled && seen.filled[at];
        if (++inner == seen.inner) {
            inner = 0;
            at = at + 1 == seen.length ? 0 : at + 1;
        }
        bool in_tail = path == BODY && s.position >= s.count / VECTOR * VECTOR;
        if (m->path && m->path != (in_tail ? TAIL : path))
            continue;
        s.filled |= element_at(seen.mask, s.position, 1);
        s.x = element_at(seen.x, s.position, m->dtype->width);
        s.y = y_is_number ? s.y : element_at(seen.y, s.position, y_width);
        s.dout = element_at(seen.dout, s.position, width);
        s.before = element_at(seen.before, s.position, width);
        s.right = element_at(elements, s.position, width);
        oc_store_bits(elements + s.position * width, width, m->mutant->element(&s));
    }
    dense = out;
    oc_view_make_dense(&dense, elements);
    m->context->backend->copy(m->context, &dense, &out);
    return result;
}
