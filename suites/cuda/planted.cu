/* Reverses an array on the emulated device, with the bug that the argument names. */
#include "cuda_runtime.h"
#include "shim.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

namespace
{

constexpr unsigned count = 64;
const char *bug;

bool planted(const char *name)
{
    return strcmp(bug, name) == 0;
}

struct job {
    unsigned *data;
};

__global__ void reverse(job it)
{
    __shared__ unsigned values[count];
    values[threadIdx.x + planted("shared-overrun")] = it.data[threadIdx.x];
    if (planted("divergent-barrier") && threadIdx.x == 7)
        return;
    if (!planted("missing-barrier"))
        __syncthreads();
    it.data[threadIdx.x + planted("overrun")] = values[count - 1 - threadIdx.x];
    if (planted("misaligned"))
        __stwb(reinterpret_cast<uint4 *>(it.data + 1), {});

    /* Right if thread 0 runs first, as it does in the forward order. */
    if (planted("order") && threadIdx.x == 0)
        it.data[count - 1] = 99;
}

unsigned *host_memory(unsigned *on_stack)
{
    static unsigned global[count];
    if (planted("host-heap"))
        return static_cast<unsigned *>(calloc(count, sizeof *global));
    if (planted("host-mapping"))
        return static_cast<unsigned *>(mmap(nullptr, sizeof global, PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
    return planted("host-global") ? global : planted("host-stack") ? on_stack : nullptr;
}

void require(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA error %d\n", int(error));
        exit(EXIT_FAILURE);
    }
}

} // namespace

int main(int argc, char **argv)
{
    bug = argc > 1 ? argv[1] : "";
    shim_set_order(shim_order(argc > 2 ? atoi(argv[2]) : 0));
    unsigned host[count];
    for (unsigned i = 0; i < count; i++)
        host[i] = i;

    cudaStream_t stream;
    void *device;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    require(cudaMalloc(&device, sizeof host));
    require(cudaMemcpyAsync(device, host, sizeof host,
                            planted("copy-kind") ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice,
                            stream));
    job it = {host_memory(host)};
    it.data = it.data ? it.data : static_cast<unsigned *>(device);
    void *arguments[] = {&it};
    require(cudaLaunchKernel(reverse, dim3(planted("large-grid") ? 1U << 31 : 1),
                             dim3(planted("large-block") ? 1025 : count), arguments, 0,
                             planted("default-stream") ? nullptr : stream));
    if (planted("host-read"))
        printf("%u\n", it.data[0]);
    require(cudaMemcpyAsync(host, device, sizeof host, cudaMemcpyDeviceToHost, stream));
    require(cudaFree(device));
    require(cudaStreamDestroy(stream));

    for (unsigned i = 0; i < count; i++) {
        if (host[i] != count - 1 - i) {
            fputs("wrong result\n", stderr);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
