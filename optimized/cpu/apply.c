#include "core/bits.h"
#include "optimized/cpu/cursor.h"
#include "optimized/cpu/job.h"

typedef struct {
    const oc_function *f;
    const oc_width_rows *rows;
    int width;
    void *stream;
    atomic_int status; /* The first failure. */
} block_call;

static bool call_block(block_call *call, const void *in, void *out, int64_t count)
{
    if (atomic_load_explicit(&call->status, memory_order_relaxed) != 0)
        return false;
    int status = call->f->block(in, out, count, call->stream, call->f->user);
    if (status != 0)
        atomic_compare_exchange_strong(&call->status, &(int){0}, status);
    return status == 0;
}

static void apply_row(const oc_row *row, int64_t begin, int64_t end)
{
    block_call *call = (block_call *)row->user;
    const char *in = row->in[0];
    char *out = row->out;
    int width = call->width;
    if (!row->stream && in != out) {
        call_block(call, in + begin * width, out + begin * width, end - begin);
        return;
    }
    alignas(OC_LINE_BYTES) char results[OC_STEP_BYTES];
    oc_row put = {.in = {results}, .stream = row->stream};
    for (int64_t count; begin < end; begin += count) {
        put.out = out + begin * width;
        count = oc_min(end - begin,
                       (OC_STEP_BYTES - (int)((uintptr_t)put.out % OC_LINE_BYTES)) / width);
        if (!call_block(call, in + begin * width, results, count))
            return;
        oc_ask_ahead(in + begin * width, count * width, row->distance);
        call->rows->copy(&put, 0, count);
    }
}

static int apply_blocks(oc_context *context, const oc_view *x, const oc_function *f,
                        const oc_view *out)
{
    block_call call = {.f = f,
                       .rows = oc_rows_for(context, out),
                       .width = out->dtype->width,
                       .stream = context->stream};
    oc_map(context, &(oc_job){.views = {out, [OC_FIRST] = x},
                              .kernel = apply_row,
                              .user = &call,
                              .failure = &call.status});
    return call.status;
}

static int apply_elements(oc_context *context, const oc_view *x, const oc_function *f,
                          const oc_view *out)
{
    int width = x->dtype->width;
    oc_cursor from, to;
    oc_cursor_open(&from, context, x);
    oc_cursor_open(&to, context, out);
    int64_t from_stride = oc_cursor_stride(&from), to_stride = oc_cursor_stride(&to);
    for (int64_t start = 0, count; start < x->count; start += count) {
        count = oc_min(oc_cursor_rest_of_row(&from, start), oc_cursor_rest_of_row(&to, start));
        const char *source = oc_cursor_address(&from, start);
        char *target = oc_cursor_address(&to, start);
        for (int64_t i = 0; i < count; i++) {
            oc_element result = {.u64 = 0};
            int status = f->element(source + i * from_stride, &result, f->user);
            if (status != 0)
                return status;
            oc_store_bits(target + i * to_stride, width, oc_load_bits(&result, width));
        }
    }
    return 0;
}

oc_status oc_cpu_apply(oc_context *context, const oc_call *call)
{
    const oc_view *x = oc_call_x(call), *out = &call->out;
    const oc_function *f = &call->function;
    if (x->count == 0)
        return OC_OK;
    return oc_function_status(context, f->element ? apply_elements(context, x, f, out)
                                                  : apply_blocks(context, x, f, out));
}
