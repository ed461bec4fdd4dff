/* Indexes lines that run through memory and share their indices, as index_select's do along the
 * last axis. A panel is some of them, transposed, so that each index moves a whole cache line. */
#include "optimized/cpu/lines.h"

#include "optimized/cpu/plan.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    BLOCK_ROWS = 128,
    LARGEST_IN_CACHES = 2, /* A panel may be this many times a core's cache. */
};

typedef struct {
    const oc_lines *l;
    const oc_rows *kernels;
    const oc_sum_rows *sums; /* NULL unless it adds. */
    const int32_t *positions;
    int width;
    bool is_large;
    int64_t lines, across_matrix; /* In a whole panel; panels in a matrix. */
} paneling;

typedef struct {
    alignas(OC_LINE_BYTES) char bytes[BLOCK_ROWS * OC_LINE_BYTES];
} block;

static oc_grid as_panel(const paneling *all, char *memory)
{
    return (oc_grid){memory, OC_LINE_BYTES, all->width};
}

static void load(const paneling *all, char *to, oc_grid from, int64_t rows, int64_t lines)
{
    all->kernels->by_width[all->width]->copy_grid(
        &(oc_copy){as_panel(all, to), from, .rows = rows, .columns = lines});
}

/* While it streams, it asks for the same part of the lines that the next panel reads. */
static void store(const paneling *all, oc_grid to, oc_grid read, int64_t top, block *from,
                  int64_t rows, int64_t lines)
{
    oc_grid_kernel *copy = all->kernels->by_width[all->width]->copy_grid;
    block turned;
    oc_grid target = oc_grid_transposed(oc_grid_at(to, top, 0));
    oc_grid stop = {turned.bytes, rows * all->width, all->width};
    oc_grid next = oc_grid_moved(read, top * read.row_stride + lines * read.column_stride);
    copy(&(oc_copy){all->is_large ? stop : target, oc_grid_transposed(as_panel(all, from->bytes)),
                    .rows = lines, .columns = rows});
    if (all->is_large)
        copy(&(oc_copy){target, stop, lines, rows, oc_grid_transposed(next), .stream = true});
}

static void take(const paneling *all, oc_grid source, oc_grid plain, int64_t lines, char *panel)
{
    block taken;
    load(all, panel, source, all->l->axis_length, lines);
    for (int64_t top = 0, rows; top < all->l->index_length; top += rows) {
        rows = oc_min(BLOCK_ROWS, all->l->index_length - top);
        all->kernels->take_lines(taken.bytes, panel, all->positions + top, rows);
        store(all, plain, source, top, &taken, rows, lines);
    }
}

static void add(const paneling *all, oc_grid target, oc_grid plain, int64_t lines, double *sums)
{
    block terms;
    if (lines < all->lines)
        memset(&terms, 0, sizeof terms);
    memset(sums, 0, (size_t)(all->l->axis_length * all->lines) * sizeof *sums);
    for (int64_t top = 0, rows; top < all->l->index_length; top += rows) {
        rows = oc_min(BLOCK_ROWS, all->l->index_length - top);
        load(all, terms.bytes, oc_grid_at(plain, top, 0), rows, lines);
        all->sums->add_lines(sums, terms.bytes, all->positions + top, rows);
    }
    for (int64_t top = 0, rows; top < all->l->axis_length; top += rows) {
        rows = oc_min(BLOCK_ROWS, all->l->axis_length - top);
        all->sums->round(&(oc_row){terms.bytes, .in = {sums + top * all->lines}}, 0,
                         rows * all->lines);
        store(all, target, plain, top, &terms, rows, lines);
    }
}

static void run_panel(const void *work, int64_t number, char *scratch)
{
    const paneling *all = work;
    int64_t matrix = number / all->across_matrix, left = number % all->across_matrix * all->lines;
    int64_t lines = oc_min(all->lines, all->l->lines - left);
    oc_grid indexed = oc_grid_at(oc_matrix_at(&all->l->target, matrix), 0, left);
    oc_grid plain = oc_grid_at(oc_matrix_at(&all->l->plain, matrix), 0, left);
    if (all->sums)
        add(all, indexed, plain, lines, (double *)scratch);
    else
        take(all, indexed, plain, lines, scratch);
}

static int64_t panel_bytes(const oc_lines *l, oc_band_task task)
{
    int64_t widening = task == OC_BAND_ADD ? (int)sizeof(double) / l->source.dtype->width : 1;
    return oc_min(l->axis_length, INT32_MAX) * OC_LINE_BYTES * widening;
}

bool oc_panels_pay(const oc_context *context, const oc_lines *l, oc_band_task task)
{
    int64_t side = OC_LINE_BYTES / l->source.dtype->width;
    return !l->across && l->share_indices && l->lines >= side &&
           l->index_length >= oc_max(side, l->axis_length / 2) &&
           panel_bytes(l, task) <= LARGEST_IN_CACHES * context->core_cache_bytes;
}

oc_status oc_run_panels(oc_context *context, const oc_lines *l, oc_band_task task)
{
    int32_t *positions = oc_host_allocate(context, l->index_length, sizeof *positions);
    if (!positions)
        return OC_ERROR_MEMORY;
    oc_grid index = oc_matrix_at(&l->index, 0);
    for (int64_t i = 0; i < l->index_length; i++)
        positions[i] =
            (int32_t)oc_position_at(oc_grid_at(index, i, 0).data, l->index.dtype->width, l->wrap);
    paneling all = {l,
                    oc_rows_of(context),
                    task == OC_BAND_ADD ? oc_rows_of(context)->sums[l->target.dtype->id] : NULL,
                    positions,
                    l->source.dtype->width,
                    l->traffic > context->streaming_threshold,
                    .lines = OC_LINE_BYTES / l->source.dtype->width};
    all.across_matrix = oc_divide_up(l->lines, all.lines);
    oc_shares shares = {run_panel, &all, l->matrices * all.across_matrix, l->traffic,
                        .rounds = all.sums};
    oc_status status = oc_shares_allocate(context, &shares, panel_bytes(l, task));
    if (status == OC_OK)
        oc_shares_run(context, &shares);
    free(positions);
    return status;
}
