/* Convolution and pooling: each element of the result comes from a window of an image. */
#include "reference/request.h"

enum {
    BATCH,
    CHANNEL,
    HEIGHT,
    WIDTH,
};

/* The windows along the height or the width. */
typedef struct {
    int64_t size, stride, padding, dilation;
} window;

static oc_status take_pair(request *r, int place, int64_t least, int64_t *first, int64_t *second)
{
    const oc_port_argument *a = argument(r, place);
    if (a->count != 2)
        return OC_REFUSE(r->context, "argument %d must be a pair", place);
    *first = a->integers[0];
    *second = a->integers[1];
    if (*first < least || *second < least || *first > INT32_MAX || *second > INT32_MAX)
        return OC_REFUSE(r->context, "argument %d is out of range", place);
    return OC_OK;
}

/* Both convolution and pooling have them as arguments 2 and 3. */
static oc_status take_stride_and_padding(request *r, window w[2])
{
    OC_TRY(require_floats(r));
    if (r->x.rank != 4)
        return OC_REFUSE(r->context, "x must have rank 4");
    OC_TRY(take_pair(r, 2, 1, &w[0].stride, &w[1].stride));
    return take_pair(r, 3, 0, &w[0].padding, &w[1].padding);
}

/* With `rounds_up` the last window may overhang the padding, but it must start before that. */
static oc_status count_windows(request *r, const window w[2], bool rounds_up, oc_view *out)
{
    for (int i = 0; i < 2; i++) {
        int64_t end = r->x.axes[HEIGHT + i].length + w[i].padding;
        int64_t room = end + w[i].padding - (w[i].size - 1) * w[i].dilation - 1;
        room += rounds_up ? w[i].stride - 1 : 0;
        if (room < 0)
            return OC_REFUSE(r->context, "the window is larger than the padded image");
        int64_t last = room / w[i].stride;
        out->axes[HEIGHT + i].length = last + !(rounds_up && last * w[i].stride >= end);
    }
    return OC_OK;
}

/* Moves `at` to tap (i, j) of the window of the result's element p. False if that is outside x. */
static bool find_tap(const oc_view *x, const window w[2], const position *p, int64_t i, int64_t j,
                     position *at)
{
    int64_t row = p->index[HEIGHT] * w[0].stride - w[0].padding + i * w[0].dilation;
    int64_t column = p->index[WIDTH] * w[1].stride - w[1].padding + j * w[1].dilation;
    at->index[HEIGHT] = row;
    at->index[WIDTH] = column;
    return row >= 0 && row < x->axes[HEIGHT].length && column >= 0 &&
           column < x->axes[WIDTH].length;
}

/* Padding adds no term. */
static long double correlate(const oc_view *x, const oc_view *weight, const window w[2],
                             const position *p, int64_t group)
{
    oc_view filter = with_length(*weight, BATCH, 1);
    position at = *p;
    long double sum = 0;
    for (position q = first_position(&filter); !q.done; advance(&q, &filter)) {
        q.index[BATCH] = p->index[CHANNEL];
        at.index[CHANNEL] = group * filter.axes[CHANNEL].length + q.index[CHANNEL];
        if (find_tap(x, w, p, q.index[HEIGHT], q.index[WIDTH], &at))
            sum += real_at(x, &at) * real_at(weight, &q);
    }
    return sum;
}

static oc_status conv2d(request *r)
{
    window w[2];
    oc_view weight, out = r->x;
    int64_t group_count = argument(r, 5)->integer;
    OC_TRY(take_stride_and_padding(r, w));
    OC_TRY(take_pair(r, 4, 1, &w[0].dilation, &w[1].dilation));
    OC_TRY(oc_take_data(r, 1, &weight));
    int64_t channels = r->x.axes[CHANNEL].length;
    if (weight.rank != 4 || group_count < 1 || weight.axes[BATCH].length % group_count != 0 ||
        channels % group_count != 0 || weight.axes[CHANNEL].length != channels / group_count)
        return OC_REFUSE(r->context, "the shapes of x and weight do not fit the groups");
    w[0].size = weight.axes[HEIGHT].length;
    w[1].size = weight.axes[WIDTH].length;
    out.axes[CHANNEL].length = weight.axes[BATCH].length;
    OC_TRY(count_windows(r, w, false, &out));
    OC_TRY(oc_make_result(r, 0, &out));
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        int64_t group = p.index[CHANNEL] / (out.axes[CHANNEL].length / group_count);
        set(&out, &p, narrowed(out.dtype, correlate(&r->x, &weight, w, &p, group)));
    }
    return OC_OK;
}

static long double maximum(const request *r, const window w[2], const position *p)
{
    position at = *p;
    long double best = -INFINITY;
    for (int64_t i = 0; i < w[0].size; i++) {
        for (int64_t j = 0; j < w[1].size; j++) {
            long double tap = find_tap(&r->x, w, p, i, j, &at) ? real_at(&r->x, &at) : -INFINITY;
            best = tap > best || isnan(tap) ? tap : best;
        }
    }
    return best;
}

/* The padding may count in the divisor, but what overhangs it never does. */
static long double average(const request *r, const window w[2], const position *p)
{
    position at = *p;
    long double sum = 0;
    int64_t count = 0;
    for (int64_t i = 0; i < w[0].size; i++) {
        for (int64_t j = 0; j < w[1].size; j++) {
            bool is_inside = find_tap(&r->x, w, p, i, j, &at);
            bool overhangs = at.index[HEIGHT] >= r->x.axes[HEIGHT].length + w[0].padding ||
                             at.index[WIDTH] >= r->x.axes[WIDTH].length + w[1].padding;
            sum += is_inside ? real_at(&r->x, &at) : 0;
            count += argument(r, 5)->integer ? !overhangs : is_inside;
        }
    }
    return sum / count;
}

static oc_status pool(request *r)
{
    bool is_average = *(const bool *)r->detail;
    window w[2] = {{.dilation = 1}, {.dilation = 1}};
    oc_view out = r->x;
    OC_TRY(take_pair(r, 1, 1, &w[0].size, &w[1].size));
    OC_TRY(take_stride_and_padding(r, w));
    OC_TRY(count_windows(r, w, argument(r, 4)->integer, &out));
    OC_TRY(oc_make_result(r, 0, &out));
    for (position p = first_position(&out); !p.done; advance(&p, &out))
        set(&out, &p, narrowed(out.dtype, (is_average ? average : maximum)(r, w, &p)));
    return OC_OK;
}

const reference_entry oc_window_entries[] = {
    {"conv2d", 6, conv2d, NULL},
    {"max_pool2d", 5, pool, &(const bool){false}},
    {"avg_pool2d", 6, pool, &(const bool){true}},
    {0},
};
