#include "harness/conditions/placement.h"

#include "harness/base/random.h"
#include "harness/conditions/vocabulary.h"

#include <stdlib.h>

/* The axes longer than 1, from the outermost in memory to the innermost. */
typedef struct {
    int count, axes[MAX_RANK];
} nesting;

static void make_innermost(nesting *n, int place)
{
    int axis = n->axes[place];
    memmove(&n->axes[place], &n->axes[place + 1], (size_t)(n->count - 1 - place) * sizeof axis);
    n->axes[n->count - 1] = axis;
}

static void permute(nesting *n, int layout, int64_t way)
{
    if (layout == TRANSPOSED) {
        make_innermost(n, n->count - 2);
    } else if (layout == PERMUTED && way == 0) {
        for (int place = n->count - 2; place >= 0; place--)
            make_innermost(n, place);
    } else if (layout == PERMUTED) {
        make_innermost(n, way == 1 && n->count > 3); /* Channels last, with or without a batch. */
    } else if (layout == PADDED && way == 0 && n->count > 2) {
        int outermost = n->axes[0];
        n->axes[0] = n->axes[1];
        n->axes[1] = outermost;
    }
}

static void set_strides(view *v, int layout, int varying, uint64_t *state)
{
    nesting n = {0};
    for (int axis = 0; axis < v->rank; axis++)
        if (v->shape[axis] > 1)
            n.axes[n.count++] = axis;
    if (layout == DENSE || n.count < (layout == PERMUTED ? 3 : layout == TRANSPOSED ? 2 : 1))
        return;
    int64_t way = random_below(state, 3), stride = layout == GAPPED ? 2 + (way == 0) : 1;
    permute(&n, layout, way);
    if (layout == EXPANDED && way > 0 && n.axes[way == 1 ? 0 : n.count - 1] == varying)
        way = 3 - way;
    int padded = layout != PADDED || (way == 0 && n.count > 2) ? -1 : way == 1 ? 0 : n.count - 2;
    for (int place = n.count - 1; place >= 0; place--) {
        if (place == padded)
            stride += random_below(state, 2) ? 16 - stride % 16 : 1 + random_below(state, 5);
        int axis = n.axes[place];
        bool is_chosen = (way == 0 || place == (way == 1 ? 0 : n.count - 1)) &&
                         (layout != EXPANDED || axis != varying || n.count == 1);
        v->strides[axis] = !is_chosen           ? stride
                           : layout == REVERSED ? -stride
                           : layout == EXPANDED ? 0
                                                : stride;
        stride *= v->strides[axis] ? v->shape[axis] : 1;
    }
}

int64_t place_view(view *v, int layout, int alignment, int varying, uint64_t flavour)
{
    set_strides(v, layout, varying, &flavour);
    int64_t before = 0, after = 0, per_line = 64 / v->type->width;
    for (int axis = 0; axis < v->rank; axis++)
        *(v->strides[axis] < 0 ? &before : &after) +=
            llabs(v->strides[axis]) * larger(0, v->shape[axis] - 1);
    int64_t skip = alignment == ALIGNED_64   ? 0
                   : alignment == ALIGNED_16 ? per_line / 4 * (1 + random_below(&flavour, 3))
                                             : 1 + 2 * random_below(&flavour, 2);
    v->offset = (before + per_line - 1) / per_line * per_line + skip;
    return v->offset + after + 1 + (skip > 0 ? random_below(&flavour, 4) : 0);
}
