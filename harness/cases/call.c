#include "harness/cases/call.h"

#include <stdlib.h>

void pools_release(pools *p)
{
    for (size_t width = 0; width < COUNT_OF(p->by_width); width++)
        free(p->by_width[width].data);
    *p = (pools){0};
}

int64_t call_footprint(const test_call *c, bool with_holes)
{
    int64_t stored = 0, judged = 0;
    for (int i = 0; i < c->buffer_count; i++)
        if (with_holes || c->buffers[i].patch_count == 0)
            stored += c->buffers[i].length * c->buffers[i].type->width;
    for (int i = 0; i < c->output_count; i++)
        judged += c->outputs[i].place.count * c->outputs[i].place.type->width;
    return larger(stored, judged);
}

uint64_t buffer_initial(const buffer *b, int64_t offset)
{
    if (b->contents.data)
        return element_load(b->type, b->contents.data, offset % b->contents.count);
    for (int i = 0; i < b->patch_count; i++) {
        int64_t inside = offset - b->patches[i].offset;
        if (inside >= 0 && inside < b->patches[i].contents.count)
            return element_load(b->type, b->patches[i].contents.data, inside);
    }
    return b->patch_count ? 0 : UINT64_MAX / 0xff * POISON >> (64 - 8 * b->type->width);
}

view dense_view(const element_type *type, int rank, const int64_t shape[])
{
    view v = {.type = type, .rank = rank, .count = 1};
    for (int64_t axis = rank - 1, stride = 1; axis >= 0; stride *= larger(shape[axis--], 1)) {
        v.shape[axis] = shape[axis];
        v.strides[axis] = stride;
        v.count *= shape[axis];
    }
    return v;
}

bool view_is_dense(const view *v)
{
    int64_t stride = 1;
    for (int axis = v->rank - 1; axis >= 0 && v->count > 0; axis--) {
        if (v->shape[axis] != 1 && v->strides[axis] != stride)
            return false;
        stride *= v->shape[axis];
    }
    return true;
}

void view_coordinates(const view *v, int64_t position, int64_t coordinates[])
{
    for (int axis = v->rank - 1; axis >= 0; axis--) {
        coordinates[axis] = position % v->shape[axis];
        position /= v->shape[axis];
    }
}

int64_t view_offset(const view *v, int64_t position)
{
    int64_t coordinates[MAX_RANK], offset = v->offset;
    view_coordinates(v, position, coordinates);
    for (int axis = 0; axis < v->rank; axis++)
        offset += coordinates[axis] * v->strides[axis];
    return offset;
}
