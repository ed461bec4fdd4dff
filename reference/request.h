/* The operations that only the reference has. They take their arguments as a port does. */
#ifndef OC_REFERENCE_REQUEST_H
#define OC_REFERENCE_REQUEST_H

#include "core/context.h"
#include "reference/position.h"
#include "reference/value.h"

typedef struct {
    oc_context *context;
    oc_port_call *call;
    oc_view x;          /* The first argument. */
    const void *detail; /* From the operation's entry. */
    oc_element numbers[3];
} request;

typedef struct {
    const char *name;
    int argument_count;
    oc_status (*run)(request *r);
    const void *detail; /* What tells it from the others with that function. */
} reference_entry;

/* Each ends with a NULL name. */
extern const reference_entry oc_elementwise_entries[], oc_move_entries[], oc_reduction_entries[],
    oc_ordering_entries[], oc_elementary_entries[], oc_normalization_entries[],
    oc_product_entries[], oc_window_entries[];

/* NULL if there is none. */
const reference_entry *oc_find_entry(const char *name);

oc_status oc_reference_by_name(oc_context *context, oc_port_call *call);

static inline const oc_port_argument *argument(const request *r, int place)
{
    return r->call->arguments[place];
}

static inline double number_at(const request *r, int place)
{
    const oc_port_argument *a = argument(r, place);
    return a->kind == OC_PORT_FLOAT ? a->real : (double)a->integer;
}

static inline oc_status require_floats(const request *r)
{
    return oc_is_float(r->x.dtype) ? OC_OK
                                   : OC_REFUSE(r->context, "it takes no %s", r->x.dtype->name);
}

/* A tensor of x's dtype, or a number, which is converted to that and has rank 0. */
oc_status oc_take_data(request *r, int place, oc_view *view);

/* It is counted from the front. */
oc_status oc_take_axis(request *r, int64_t given, int *axis);

/* x, split by the axes that argument 1 names. */
typedef struct {
    oc_view starts; /* The first element of each group. */
    oc_view group;  /* The elements of one, once `data` is set to its start. */
    oc_view out;    /* The shape of a reduction, with x's dtype. */
} groups;

oc_status oc_take_groups(request *r, bool keeps_axes, groups *g);

/* Gives `view` the shape that it and `other` broadcast to. */
oc_status oc_take_shape(request *r, oc_view *view, const oc_view *other);

/* Result number `place`. `view` brings its dtype, rank and lengths. */
oc_status oc_make_result(request *r, int place, oc_view *view);

/* The same view, but for one axis. With a length of 1, it has the start of each line. */
static inline oc_view with_length(oc_view view, int axis, int64_t length)
{
    view.axes[axis].length = length;
    view.count = 1;
    for (int i = 0; i < view.rank; i++)
        view.count *= view.axes[i].length;
    return view;
}

/* The elements along an axis that pass through the position. */
static inline oc_view line_at(const oc_view *view, position p, int axis)
{
    p.index[axis] = 0;
    return (oc_view){.data = view->count ? address(view, &p) : view->data,
                     .dtype = view->dtype,
                     .count = view->axes[axis].length,
                     .rank = 1,
                     .axes = {view->axes[axis]}};
}

static inline long double real_at(const oc_view *view, const position *p)
{
    return real_of(view->dtype, get(view, p));
}

/* Whether they have one shape, but for that axis. */
static inline bool are_alike(const oc_view *a, const oc_view *b, int axis)
{
    oc_view other = with_length(*b, axis, a->axes[axis].length);
    return oc_view_same_shape(a, &other);
}

#endif
