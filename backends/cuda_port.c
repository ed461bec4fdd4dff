#include "backends/cuda_port.h"

#include "backends/binding.h"
#include "backends/cuda_kernels.h"
#include "backends/functions.h"
#include "backends/library_port.h"
#include "harness/base/base.h"
#include "optimized/cuda/backend.h"

#include <stdlib.h>

typedef struct {
    void *context;
    int device;
    cudaStream_t stream;
    unsigned long long *first_nonzero; /* On the device. */
    bool plain_blocks;                 /* Hides apply's kernels from the backend. */
    bool defers_checks;
} gpu;

/* The memory functions return only a status, so the reason goes to the worker's log. */
static int failed(cudaError_t error)
{
    if (error != cudaSuccess)
        fprintf(stderr, "%s (CUDA error %d)\n", cudaGetErrorString(error), (int)error);
    return error != cudaSuccess;
}

static DLDevice device(void *state)
{
    return (DLDevice){kDLCUDA, ((gpu *)state)->device};
}

static void *allocate_on_device(void *state, size_t bytes)
{
    (void)state;
    void *memory;
    return failed(cudaMalloc(&memory, bytes)) ? NULL : memory;
}

static void release(void *state, void *memory)
{
    (void)state;
    failed(cudaFree(memory));
}

static int synchronize(void *state)
{
    return failed(cudaStreamSynchronize(((gpu *)state)->stream));
}

static int transfer(gpu *g, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return failed(cudaMemcpyAsync(to, from, bytes, kind, g->stream)) || synchronize(g);
}

static int upload(void *state, void *memory, const void *host, size_t bytes)
{
    return transfer(state, memory, host, bytes, cudaMemcpyHostToDevice);
}

static int download(void *state, void *host, const void *memory, size_t bytes)
{
    return transfer(state, host, memory, bytes, cudaMemcpyDeviceToHost);
}

static int clear(void *state, void *memory, size_t bytes)
{
    return failed(cudaMemsetAsync(memory, 0, bytes, ((gpu *)state)->stream));
}

static int count_zeros(void *state, const void *memory, size_t bytes, size_t *count)
{
    gpu *g = state;
    unsigned long long first = bytes;
    int has_failed = upload(g, g->first_nonzero, &first, sizeof first) ||
                     failed(find_nonzero_on_device(memory, bytes, g->first_nonzero, g->stream)) ||
                     download(g, &first, g->first_nonzero, sizeof first);
    *count = first;
    return has_failed;
}

void find_cuda_function(oc_port_function *f, const element_type *type)
{
    const oc_cuda_kernel *kernel = find_cuda_kernel(f->name, element_dlpack(type));
    if (kernel) {
        f->block = oc_cuda_run_kernel;
        f->user = (void *)kernel;
    } else if (equal(f->name, "fail")) {
        find_host_function(f, type); /* Its block form touches no memory. */
    }
}

static int run_kernel_unseen(const void *in, void *out, int64_t count, void *stream, void *user)
{
    return oc_cuda_run_kernel(in, out, count, stream, user);
}

static oc_port_result run_copy(const gpu *g, oc_port_call *call)
{
    const DLTensor *from = tensor_argument(call, 0), *to = output_like(call, 0, from);
    cudaError_t error = copy_on_device(to->data, from->data, from->shape[0],
                                       call->arguments[1]->integer, g->stream);
    if (error == cudaSuccess)
        return OC_PORT_OK;
    snprintf(call->message, sizeof call->message, "%s", cudaGetErrorString(error));
    return OC_PORT_BROKEN;
}

static oc_port_result run(void *state, oc_port_call *call)
{
    const gpu *g = state;
    if (equal(call->operation, "copy"))
        return run_copy(g, call);
    for (int i = 0; g->plain_blocks && i < call->argument_count; i++) {
        oc_port_function *f = (oc_port_function *)call->arguments[i]->function;
        if (f && f->block == oc_cuda_run_kernel)
            f->block = run_kernel_unseen;
    }
    oc_port_result result = library_port_run(g->context, call);
    return result == OC_PORT_OK && g->defers_checks && !call->is_repeated
               ? library_port_result(g->context, call, oc_cuda_index_status(g->context))
               : result;
}

static void close_gpu(void *state)
{
    gpu *g = state;
    library_port_close(g->context);
    failed(cudaFree(g->first_nonzero));
    if (g->stream)
        failed(cudaStreamDestroy(g->stream));
    free(g);
}

/* The stream does not wait for the default one, so work that strays onto that one shows. */
static cudaError_t set_up(gpu *g)
{
    cudaError_t error = cudaGetDevice(&g->device);
    if (error == cudaSuccess)
        error = cudaStreamCreateWithFlags(&g->stream, cudaStreamNonBlocking);
    if (error == cudaSuccess)
        error = cudaMalloc((void **)&g->first_nonzero, sizeof *g->first_nonzero);
    return error;
}

static oc_port_result open_gpu(oc_port_setup *setup, void **state)
{
    static const char *const index_bits[] = {"auto", "64", NULL};
    static const char *const apply_forms[] = {"kernel", "blocks", NULL};
    static const char *const index_checks[] = {"immediate", "deferred", NULL};
    if (equal(setup->variant, "emulated"))
        return port_give_up(setup, OC_PORT_UNSUPPORTED, "only `make check` builds it",
                            ", in the build tree");
    if (*setup->variant && !equal(setup->variant, "limit") && !equal(setup->variant, "deferred"))
        return port_give_up(setup, OC_PORT_BROKEN, "it has no variant ", setup->variant);
    int wide = port_choice(setup, "index-bits", index_bits);
    int plain_blocks = port_choice(setup, "apply", apply_forms);
    int defers_checks = port_choice(setup, "index-checks", index_checks);
    if (wide < 0 || plain_blocks < 0 || defers_checks < 0)
        return OC_PORT_BROKEN;
    defers_checks |= equal(setup->variant, "deferred");

    char about[320];
    if (oc_cuda_describe_device(about, sizeof about) != OC_OK)
        return port_give_up(setup, OC_PORT_UNSUPPORTED, about, "");
    snprintf(setup->message, sizeof setup->message, "opconform %s, %s", oc_version(), about);

    gpu *g = allocate(1, sizeof *g);
    *g = (gpu){.plain_blocks = plain_blocks, .defers_checks = defers_checks};
    cudaError_t error = set_up(g);
    oc_port_result result =
        error != cudaSuccess ? port_give_up(setup, OC_PORT_BROKEN,
                                            "cannot use the device: ", cudaGetErrorString(error))
                             : library_port_open(wide ? oc_backend_cuda_wide() : oc_backend_cuda(),
                                                 setup, &g->context);
    oc_context_set_stream(g->context, g->stream);
    if (result == OC_PORT_OK && oc_cuda_defer_index_checks(g->context, defers_checks) != OC_OK)
        result = port_give_up(setup, OC_PORT_BROKEN, oc_context_error(g->context), "");
    if (result != OC_PORT_OK) {
        close_gpu(g);
        return result;
    }
    *state = g;
    return OC_PORT_OK;
}

/* It has no timer, so that it is timed by the same clock as its peers in Python. */
static const oc_port_memory memory = {.device = device,
                                      .allocate = allocate_on_device,
                                      .release = release,
                                      .upload = upload,
                                      .download = download,
                                      .synchronize = synchronize,
                                      .clear = clear,
                                      .count_zeros = count_zeros};

const oc_port cuda_port = {
    OC_PORT_VERSION, OC_PORT_BLOCK_FUNCTIONS | OC_PORT_DESTINATIONS, run, open_gpu, close_gpu,
    &memory};
