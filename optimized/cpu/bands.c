/* Runs an indexed kernel on a band of neighbouring lines at a time, while the cache holds it. One
 * thread takes each line, in the order of its indices.
 *
 * A band is seen as a matrix whose rows run through memory: a row is a line, or else one position
 * of all the lines. It has three phases: load, index and store. */
#include "optimized/cpu/lines.h"

#include "optimized/cpu/plan.h"

#include <stdalign.h>

enum {
    PIECE = 256,          /* The sums that are rounded at a time. */
    ALONG_BYTES = 16384,  /* Short lines are taken together up to this. */
    WIDEST_ROW = 256,     /* Bytes, of a band whose lines lie across. */
    COPIED_ROW = 512,     /* The same where most elements are only copied. */
    ROWS_AHEAD = 16,      /* Each row of such a band is in a page of its own. */
    USUAL_IN_CACHES = 2,  /* A band is up to this many times a core's cache, */
    LARGEST_IN_CACHES = 8 /* or this many if its rows would have less than a cache line. */
};

typedef struct {
    const oc_context *context;
    const oc_lines *l;
    oc_band_task task;
    oc_indexed_kernel *kernel;
    const oc_sum_rows *sums; /* NULL unless it adds. */
    int width, held_width;   /* Of an element in memory, and in the band. */
    bool is_large, stream, is_sparse_sum;
    int64_t lines, across_matrix; /* In a band; bands in a matrix. */
} banding;

typedef struct {
    oc_grid source, target, held;
    int64_t rows, columns;
    oc_indexed indexed;
} band;

/* Whole rows of a matrix, or a part of one row. */
typedef struct {
    int64_t top, left, rows, columns;
} piece;

static bool next_piece(piece *p, int64_t rows, int64_t columns)
{
    p->left += p->columns;
    if (p->left == columns) {
        p->left = 0;
        p->top += p->rows;
    }
    p->columns = oc_min(PIECE, columns - p->left);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no band is empty.
    p->rows = oc_min(columns < PIECE ? PIECE / (int)columns : 1, rows - p->top);
    return p->rows > 0;
}

static oc_grid part(oc_grid grid, piece p)
{
    return oc_grid_at(grid, p.top, p.left);
}

static oc_grid flat(char *memory, int64_t columns, int width)
{
    return (oc_grid){memory, columns * width, width};
}

static oc_indexed indexed_part(const oc_indexed *whole, piece p)
{
    oc_indexed m = *whole;
    m.plain = part(m.plain, p);
    m.base = part(m.base, p);
    m.index = part(m.index, p);
    m.rows = p.rows;
    m.columns = p.columns;
    return m;
}

static void aim(const banding *all, oc_indexed *m, oc_grid at)
{
    bool across = all->l->across;
    m->stride = across ? at.row_stride : at.column_stride;
    m->base = (oc_grid){at.data, across ? 0 : at.row_stride, across ? at.column_stride : 0};
}

static oc_grid grid_of(const banding *all, const oc_view *view, int64_t number)
{
    oc_grid grid = oc_grid_at(oc_matrix_at(view, number / all->across_matrix), 0,
                              number % all->across_matrix * all->lines);
    return all->l->across ? grid : oc_grid_transposed(grid);
}

static band band_at(const banding *all, int64_t number, char *scratch)
{
    const oc_lines *l = all->l;
    int64_t lines = oc_min(all->lines, l->lines - number % all->across_matrix * all->lines);
    band b = {grid_of(all, &l->source, number), grid_of(all, &l->target, number),
              .rows = l->across ? l->axis_length : lines,
              .columns = l->across ? lines : l->axis_length,
              .indexed = {.plain = grid_of(all, &l->plain, number),
                          .index = grid_of(all, &l->index, number),
                          .rows = l->across ? l->index_length : lines,
                          .columns = l->across ? lines : l->index_length,
                          .wrap = l->wrap,
                          .index_width = l->index.dtype->width}};
    b.held = scratch ? flat(scratch, b.columns, all->held_width) : b.target;
    aim(all, &b.indexed, b.held);
    return b;
}

/* How many bytes ahead a reader of the grid asks for it. */
static int64_t distance_in(const banding *all, oc_grid grid)
{
    int64_t along = grid.column_stride < 0 ? -OC_PAGE_BYTES : OC_PAGE_BYTES;
    return all->l->across ? ROWS_AHEAD * grid.row_stride : along;
}

static oc_grid ahead_of(const banding *all, oc_grid grid)
{
    return all->is_large ? oc_grid_moved(grid, distance_in(all, grid)) : (oc_grid){0};
}

/* The source of the band after it, if its lines lie along. */
static oc_grid next_source(const banding *all, const band *b)
{
    bool is_wanted = all->is_large && !all->l->across;
    return is_wanted ? oc_grid_moved(b->source, b->rows * b->source.row_stride) : (oc_grid){0};
}

static void copy(const banding *all, oc_copy c)
{
    oc_rows_of(all->context)->by_width[all->width]->copy_grid(&c);
}

static void load(const banding *all, const band *b)
{
    if (all->is_sparse_sum) {
        oc_indexed m = b->indexed;
        m.plain = (oc_grid){(char *)&(double){0}, 0, 0};
        oc_indexed_by_width[sizeof(double)].put(&m);
    } else if (all->sums) {
        memset(b->held.data, 0, (size_t)(b->rows * b->columns) * sizeof(double));
    } else if (b->held.data != b->source.data) {
        copy(all,
             (oc_copy){b->held, b->source, b->rows, b->columns, .ahead = ahead_of(all, b->source)});
    }
}

/* Lines that are indexed where they lie are read in no order, so it asks for the next ones. */
static void follow_indices(const banding *all, const band *b)
{
    oc_indexed m = b->indexed;
    if (all->is_large)
        m.index_ahead = distance_in(all, m.index);
    if (b->held.data == b->source.data && b->source.column_stride == all->width) {
        m.ahead = oc_grid_moved(b->source, b->rows * b->source.row_stride);
        m.ahead.column_stride = oc_divide_up(b->columns * all->width, m.columns);
    } else if (all->task != OC_BAND_TAKE) {
        m.ahead = oc_grid_moved(m.plain, distance_in(all, m.plain));
    }
    all->kernel(&m);
}

/* The target holds zeros, and only the sums that have terms are written. */
static void store_sparse_sums(const banding *all, const band *b)
{
    alignas(OC_LINE_BYTES) double sums[PIECE], rounded[PIECE];
    for (piece p = {0}; next_piece(&p, b->indexed.rows, b->indexed.columns);) {
        oc_indexed m = indexed_part(&b->indexed, p);
        m.plain = flat((char *)sums, p.columns, sizeof(double));
        oc_indexed_by_width[sizeof(double)].take(&m);
        all->sums->round(&(oc_row){rounded, .in = {sums}}, 0, p.rows * p.columns);
        m.plain = flat((char *)rounded, p.columns, all->width);
        aim(all, &m, b->target);
        m.base = part(m.base, p);
        oc_indexed_by_width[all->width].put(&m);
    }
}

static void store_sums(const banding *all, const band *b)
{
    if (b->target.column_stride == all->width && b->columns >= PIECE) {
        for (int64_t row = 0; row < b->rows; row++)
            all->sums->round(&(oc_row){oc_grid_at(b->target, row, 0).data,
                                       .in = {oc_grid_at(b->held, row, 0).data},
                                       .stream = all->stream},
                             0, b->columns);
        return;
    }
    alignas(OC_LINE_BYTES) char rounded[PIECE * sizeof(double)];
    for (piece p = {0}; next_piece(&p, b->rows, b->columns);) {
        all->sums->round(&(oc_row){rounded, .in = {part(b->held, p).data}}, 0, p.rows * p.columns);
        copy(all, (oc_copy){part(b->target, p), flat(rounded, p.columns, all->width), p.rows,
                            p.columns, .stream = all->stream});
    }
}

static void run_band(const void *work, int64_t number, char *scratch)
{
    const banding *all = work;
    band b = band_at(all, number, scratch);
    load(all, &b);
    follow_indices(all, &b);
    if (all->sums)
        (all->is_sparse_sum ? store_sparse_sums : store_sums)(all, &b);
    else if (scratch && all->task != OC_BAND_TAKE)
        copy(all,
             (oc_copy){b.target, b.held, b.rows, b.columns, next_source(all, &b), all->stream});
}

/* Across, a band has whole cache lines of each row, unless the axis is too long for that. */
static int64_t lines_in_a_band(const banding *all)
{
    const oc_lines *l = all->l;
    if (!l->across)
        return oc_max(1, ALONG_BYTES / all->width / l->axis_length);
    int64_t fit =
        USUAL_IN_CACHES * all->context->core_cache_bytes / all->held_width / l->axis_length;
    int64_t fewest = OC_LINE_BYTES / all->width;
    if (fit < fewest)
        return oc_max(1, oc_min(fewest, fit * LARGEST_IN_CACHES / USUAL_IN_CACHES));
    bool copies = all->task == OC_BAND_PUT || all->task == OC_BAND_TAKE_OUT;
    return oc_min(fit - fit % fewest, (copies ? COPIED_ROW : WIDEST_ROW) / all->width);
}

bool oc_bands_pay(const oc_context *context, const oc_lines *l)
{
    int64_t fewest_bytes = l->across ? OC_LINE_BYTES : l->source.dtype->width;
    return !oc_lines_are_sparse(l) && l->traffic > context->bytes_per_thread &&
           l->lines * l->matrices >= (l->across ? OC_LINE_BYTES : 8) &&
           l->axis_length <= LARGEST_IN_CACHES * context->core_cache_bytes / fewest_bytes;
}

oc_status oc_run_bands(oc_context *context, const oc_lines *l, oc_band_task task)
{
    int width = l->source.dtype->width;
    const oc_indexed_rows *moves = &oc_indexed_by_width[width];
    const oc_sum_rows *sums =
        task == OC_BAND_ADD ? oc_rows_of(context)->sums[l->target.dtype->id] : NULL;
    bool is_in_place = !sums && task != OC_BAND_TAKE && l->source.data == l->target.data;
    banding all = {context,
                   l,
                   task,
                   .kernel = sums                   ? sums->add_at
                             : task == OC_BAND_PUT  ? moves->put
                             : task == OC_BAND_TAKE ? moves->take
                                                    : moves->take_out,
                   .sums = sums,
                   .width = width,
                   .held_width = sums ? (int)sizeof(double) : width,
                   .is_large = l->traffic > context->streaming_threshold,
                   .is_sparse_sum = sums && oc_lines_are_sparse(l)};
    all.stream = all.is_large && !is_in_place;
    if (all.stream && task == OC_BAND_TAKE)
        all.kernel = oc_loops_for(context, &l->source)->take_streamed;
    all.lines = oc_min(l->lines, lines_in_a_band(&all));
    all.across_matrix = oc_divide_up(l->lines, all.lines);
    int64_t traffic = all.is_sparse_sum ? oc_traffic_of(&l->index) * OC_LINE_BYTES / 8 : l->traffic;
    oc_shares shares = {run_band, &all, l->matrices * all.across_matrix, traffic, .rounds = sums};

    /* Without scratch memory, a band is indexed where it lies. */
    bool is_held = sums || l->across || (all.stream && task != OC_BAND_TAKE);
    int64_t held_bytes;
    if (__builtin_mul_overflow(l->axis_length * all.lines, all.held_width, &held_bytes))
        held_bytes = INT64_MAX;
    OC_TRY(oc_shares_allocate(context, &shares, is_held ? held_bytes : 0));
    if (all.is_sparse_sum)
        oc_cpu_zero(context, &l->target);
    oc_shares_run(context, &shares);
    return OC_OK;
}
