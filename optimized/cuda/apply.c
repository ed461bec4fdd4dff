#include "optimized/cuda/backend.h"
#include "optimized/cuda/plan.h"

static cudaError_t launch_kernel(const oc_cuda_kernel *kernel, const oc_view *x, const oc_view *out,
                                 void *stream, bool always_wide)
{
    oc_cuda_loop loop;
    oc_cuda_plan_map(&loop, (oc_cuda_operands){.views = {out, x}}, always_wide);
    return (cudaError_t)kernel->launch(&loop, stream, kernel->functor);
}

int oc_cuda_run_kernel(const void *in, void *out, int64_t count, void *stream, void *user)
{
    const oc_cuda_kernel *kernel = user;
    if (kernel->version != OC_CUDA_KERNEL_VERSION)
        return OC_ERROR_UNSUPPORTED;
    const oc_dtype dtype = {.width = kernel->width};
    oc_view to = {out, &dtype, count, 1, {{count, dtype.width}}}, from = to;
    from.data = (char *)in;
    return count == 0 || launch_kernel(kernel, &from, &to, stream, false) == cudaSuccess
               ? OC_OK
               : OC_ERROR_DEVICE;
}

static oc_status apply_kernel(oc_context *context, const oc_view *x, const oc_cuda_kernel *kernel,
                              const oc_view *out)
{
    if (kernel->version != OC_CUDA_KERNEL_VERSION)
        return OC_FAIL(context, OC_ERROR_UNSUPPORTED,
                       "f is a kernel of version %d, and this library takes %d; recompile it",
                       kernel->version, OC_CUDA_KERNEL_VERSION);
    if (kernel->width != x->dtype->width)
        return OC_REFUSE(context, "f takes elements of %d bytes, but x has dtype %s", kernel->width,
                         x->dtype->name);
    if (kernel->code != OC_CUDA_ANY_CODE && kernel->code != x->dtype->code)
        return OC_REFUSE(context, "f takes DLPack type code %d, but x has dtype %s", kernel->code,
                         x->dtype->name);
    if (out->count == 0)
        return OC_OK;
    cudaError_t error =
        launch_kernel(kernel, x, out, context->stream, oc_cuda_is_always_wide(context));
    return oc_cuda_status(context, error, "launch f");
}

/* f gets the whole tensor as one block. `in` and `results` have data only where they stand in for a
 * view that is no such block. */
static oc_status apply_block(oc_context *context, const oc_view *x, const oc_function *f,
                             const oc_view *out, oc_view *in, oc_view *results)
{
    if (!oc_cuda_is_dense(out))
        OC_TRY(oc_cuda_allocate_like(context, out, results));
    char *target = results->data ? results->data : out->data;
    if (!oc_cuda_is_dense(x) || x->data == target) {
        OC_TRY(oc_cuda_allocate_like(context, x, in));
        OC_TRY(oc_cuda_copy(context, x, in));
    }
    int status =
        f->block(in->data ? in->data : x->data, target, x->count, context->stream, f->user);
    OC_TRY(oc_function_status(context, status));
    return results->data ? oc_cuda_copy(context, results, out) : OC_OK;
}

oc_status oc_cuda_apply(oc_context *context, const oc_call *call)
{
    const oc_view *x = oc_call_x(call), *out = &call->out;
    const oc_function *f = &call->function;
    if (f->element)
        return OC_FAIL(context, OC_ERROR_UNSUPPORTED,
                       "f is an element function, which runs on the host and cannot reach device "
                       "memory; use oc_apply_blocks() or opconform_cuda.cuh");
    if (f->block == oc_cuda_run_kernel)
        return apply_kernel(context, x, f->user, out);
    if (out->count == 0)
        return OC_OK;
    oc_view in = {0}, results = {0};
    oc_status status = apply_block(context, x, f, out, &in, &results);
    return oc_cuda_release(context, results.data, oc_cuda_release(context, in.data, status));
}
