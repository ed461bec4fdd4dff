/* Visits the positions of a view in row-major order:
 *
 *     for (position p = first_position(view); !p.done; advance(&p, view))
 */
#ifndef OC_REFERENCE_POSITION_H
#define OC_REFERENCE_POSITION_H

#include "core/bits.h"
#include "core/view.h"

typedef struct {
    bool done;
    int64_t index[OC_MAX_RANK];
} position;

static inline position first_position(const oc_view *view)
{
    return (position){.done = view->count == 0};
}

static inline void advance(position *p, const oc_view *view)
{
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (++p->index[axis] < view->axes[axis].length)
            return;
        p->index[axis] = 0;
    }
    p->done = true;
}

static inline char *address(const oc_view *view, const position *p)
{
    int64_t offset = 0;
    for (int axis = 0; axis < view->rank; axis++)
        offset += p->index[axis] * view->axes[axis].stride;
    return view->data + offset;
}

static inline uint64_t get(const oc_view *view, const position *p)
{
    return oc_load_bits(address(view, p), view->dtype->width);
}

static inline void set(const oc_view *view, const position *p, uint64_t bits)
{
    oc_store_bits(address(view, p), view->dtype->width, bits);
}

static inline void copy_elements(const oc_view *from, const oc_view *to)
{
    for (position p = first_position(to); !p.done; advance(&p, to))
        set(to, &p, get(from, &p));
}

#endif
