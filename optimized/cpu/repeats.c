/* The gradient of gather and index_select, which sums dout over repeated indices. Each sum is added
 * in float64, in the order of the indices, so its bits depend on nothing but the values. */
#include "optimized/cpu/lines.h"
#include "optimized/cpu/plan.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    SHORTEST_ROW_BYTES = 128,
    TASK_COLUMNS = 1024,
    NONE = -1,
};

/* Where an index stands for a whole row, each row of dx has a list of the rows of dout to add. */
typedef struct {
    const oc_context *context;
    const oc_lines *l;
    int64_t *first, *next;
    int64_t tasks_in_a_row;
    bool stream;
} row_lists;

/* A part of a row of dx, with the same part of the rows of dout. */
typedef struct {
    int64_t head, columns;
    oc_grid dout;
    char *dx;
} task;

static task task_at(const row_lists *lists, int64_t number)
{
    const oc_lines *l = lists->l;
    int64_t left = number % lists->tasks_in_a_row * TASK_COLUMNS;
    int64_t row = number / lists->tasks_in_a_row % l->axis_length;
    int64_t matrix = number / lists->tasks_in_a_row / l->axis_length;
    return (task){lists->first[row], oc_min(TASK_COLUMNS, l->lines - left),
                  oc_grid_at(oc_matrix_at(&l->plain, matrix), 0, left),
                  oc_grid_at(oc_matrix_at(&l->target, matrix), row, left).data};
}

static const char *terms_of(const task *t, int64_t row)
{
    return row == NONE ? NULL : oc_grid_at(t->dout, row, 0).data;
}

/* `later` is the first terms of the next task. Each row is asked for while the one before is read.
 */
static void add_list(const row_lists *lists, const task *t, const char *later)
{
    const oc_rows *rows = oc_rows_of(lists->context);
    const oc_sum_rows *kernels = rows->sums[lists->l->target.dtype->id];
    int width = lists->l->target.dtype->width;
    int64_t step = lists->stream ? OC_STEP_BYTES / width : t->columns;
    bool is_alone = t->head != NONE && lists->next[t->head] == NONE;
    alignas(OC_LINE_BYTES) double sums[TASK_COLUMNS];
    if (!is_alone && t->head != NONE)
        memset(sums, 0, (size_t)t->columns * sizeof *sums);
    for (int64_t i = is_alone ? NONE : t->head; i != NONE; i = lists->next[i]) {
        for (int64_t done = 0; done < t->columns; done += step) {
            int64_t count = oc_min(step, t->columns - done);
            if (lists->stream && lists->next[i] != NONE)
                oc_prefetch(terms_of(t, lists->next[i]), done * width, count * width);
            kernels->add(sums + done, terms_of(t, i) + done * width, count);
        }
    }
    oc_row dx = {t->dx, .in = {is_alone ? terms_of(t, t->head) : (char *)sums},
                 .stream = lists->stream};
    oc_row_kernel *write = t->head == NONE ? rows->by_width[width]->fill
                           : is_alone      ? kernels->round_alone
                                           : kernels->round;
    for (int64_t done = 0; done < t->columns; done += step) {
        int64_t count = oc_min(step, t->columns - done);
        if (lists->stream && later)
            oc_prefetch(later, done * width, count * width);
        write(&dx, done, done + count);
    }
}

static void add_lists(const void *work, int64_t begin, int64_t end)
{
    for (task now = task_at(work, begin), next; begin < end; begin++, now = next) {
        next = begin + 1 < end ? task_at(work, begin + 1) : (task){.head = NONE};
        add_list(work, &now, terms_of(&next, next.head));
    }
}

static oc_status add_rows(oc_context *context, const oc_lines *l)
{
    int64_t *first = oc_host_allocate(context, l->axis_length + l->index_length, sizeof *first);
    if (!first)
        return OC_ERROR_MEMORY;
    row_lists lists = {context,
                       l,
                       first,
                       first + l->axis_length,
                       oc_divide_up(l->lines, TASK_COLUMNS),
                       l->traffic > context->streaming_threshold};
    for (int64_t row = 0; row < l->axis_length; row++)
        first[row] = NONE;
    oc_grid index = oc_matrix_at(&l->index, 0);
    for (int64_t i = l->index_length - 1; i >= 0; i--) {
        int64_t row =
            oc_position_at(oc_grid_at(index, i, 0).data, l->index.dtype->width, l->axis_length);
        lists.next[i] = first[row];
        first[row] = i;
    }
    oc_parallel_rounding(context, l->traffic, l->matrices * l->axis_length * lists.tasks_in_a_row,
                         add_lists, &lists);
    free(first);
    return OC_OK;
}

oc_status oc_cpu_gather_gradient(oc_context *context, const oc_call *call, int64_t wrap)
{
    if (call->out.count == 0) {
        oc_cpu_zero(context, call->gradients);
        return OC_OK;
    }
    oc_lines l;
    oc_lines_arrange(&l, call->gradients, call->gradients, &call->out, &call->index, call->axis,
                     wrap);
    int width = l.target.dtype->width;
    if (call->signature->id == OC_ID_index_select && l.lines * width >= SHORTEST_ROW_BYTES &&
        oc_matrix_at(&l.target, 0).column_stride == width &&
        oc_matrix_at(&l.plain, 0).column_stride == width)
        return add_rows(context, &l);
    return (oc_panels_pay(context, &l, OC_BAND_ADD) ? oc_run_panels : oc_run_bands)(context, &l,
                                                                                    OC_BAND_ADD);
}
