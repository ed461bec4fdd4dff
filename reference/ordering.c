/* Sorting and searching, in the order of rank_of(). */
#include "reference/request.h"

#include <stdlib.h>

typedef struct {
    int64_t key, position;
} item;

/* Ties keep their order, so the sort is stable. */
static int compare_items(const void *first, const void *second)
{
    const item *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->position > b->position) - (a->position < b->position);
}

/* Writes as much of each sorted line as `values` and `positions` hold. Either may be NULL. */
static oc_status sort_lines(request *r, int axis, bool descending, const oc_view *values,
                            const oc_view *positions)
{
    int64_t n = r->x.axes[axis].length, kept = (values ? values : positions)->axes[axis].length;
    item *line = oc_host_allocate(r->context, n + 1, sizeof *line);
    if (!line)
        return OC_ERROR_MEMORY;
    oc_view starts = with_length(r->x, axis, 1);
    for (position p = first_position(&starts); !p.done; advance(&p, &starts)) {
        position from = p, to = p;
        for (; from.index[axis] < n; from.index[axis]++) {
            int64_t key = rank_of(r->x.dtype, get(&r->x, &from));
            line[from.index[axis]] = (item){descending ? ~key : key, from.index[axis]};
        }
        qsort(line, (size_t)n, sizeof *line, compare_items);
        for (; to.index[axis] < kept; to.index[axis]++) {
            from.index[axis] = line[to.index[axis]].position;
            if (values)
                set(values, &to, get(&r->x, &from));
            if (positions)
                set(positions, &to, (uint64_t)from.index[axis]);
        }
    }
    free(line);
    return OC_OK;
}

/* sort.order, sort.nan and sort.nan-first */
static oc_status sort(request *r)
{
    bool gives_positions = *(const bool *)r->detail;
    oc_view out = r->x;
    int axis;
    OC_TRY(oc_take_axis(r, argument(r, 1)->integer, &axis));
    out.dtype = gives_positions ? &oc_dtypes[OC_INT64] : out.dtype;
    OC_TRY(oc_make_result(r, 0, &out));
    return sort_lines(r, axis, argument(r, 2)->integer, gives_positions ? NULL : &out,
                      gives_positions ? &out : NULL);
}

/* top_k.largest, top_k.count and top_k.negative-nan */
static oc_status top_k(request *r)
{
    int64_t k = argument(r, 1)->integer;
    int axis;
    OC_TRY(oc_take_axis(r, argument(r, 2)->integer, &axis));
    if (k < 0 || k > r->x.axes[axis].length)
        return OC_REFUSE(r->context, "k must lie between 0 and the length of the axis");
    oc_view values = with_length(r->x, axis, k), positions = values;
    positions.dtype = &oc_dtypes[OC_INT64];
    OC_TRY(oc_make_result(r, 0, &values));
    OC_TRY(oc_make_result(r, 1, &positions));
    return sort_lines(r, axis, true, &values, &positions);
}

/* searchsorted.side and searchsorted.nan */
static oc_status searchsorted(request *r)
{
    const oc_view *sorted = &r->x;
    const char *side = argument(r, 2)->word ? argument(r, 2)->word : "";
    bool passes_ties = strcmp(side, "right") == 0;
    oc_view values;
    OC_TRY(oc_take_data(r, 1, &values));
    if (sorted->rank != 1 || (!passes_ties && strcmp(side, "left") != 0))
        return OC_REFUSE(r->context, "sorted must have rank 1, and side be left or right");
    oc_view out = values;
    out.dtype = &oc_dtypes[OC_INT64];
    OC_TRY(oc_make_result(r, 0, &out));
    position middle = {0};
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        int64_t sought = rank_of(values.dtype, get(&values, &p)), low = 0, high = sorted->count;
        while (low < high) {
            middle.index[0] = low + (high - low) / 2;
            int64_t found = rank_of(sorted->dtype, get(sorted, &middle));
            if (found < sought || (found == sought && passes_ties))
                low = middle.index[0] + 1;
            else
                high = middle.index[0];
        }
        set(&out, &p, (uint64_t)low);
    }
    return OC_OK;
}

const reference_entry oc_ordering_entries[] = {
    {"sort", 3, sort, &(const bool){false}},
    {"argsort", 3, sort, &(const bool){true}},
    {"top_k", 3, top_k, NULL},
    {"searchsorted", 3, searchsorted, NULL},
    {0},
};
