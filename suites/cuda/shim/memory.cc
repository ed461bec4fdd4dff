/* Device memory: heap blocks that ASan keeps from the host, and host memory kept from kernels. */
#include "cuda_runtime.h"
#include "shim.h"

#include <map>
#include <sanitizer/asan_interface.h>
#include <set>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct CUmemPoolHandle_st {
    uint64_t kept_bytes;
};

static std::map<uintptr_t, size_t> allocations;
static std::set<void *> pinned;

/* The end of an allocation counts as within it. */
static bool is_on_device(const void *start, size_t bytes)
{
    auto after = allocations.upper_bound(uintptr_t(start));
    if (after == allocations.begin())
        return false;
    auto [first, size] = *--after;
    return uintptr_t(start) + bytes <= first + size;
}

int shim_count_allocations(void)
{
    return int(allocations.size());
}

void shim_enter_device(void)
{
    for (auto [first, size] : allocations)
        __asan_unpoison_memory_region(reinterpret_cast<void *>(first), size);
}

void shim_leave_device(void)
{
    for (auto [first, size] : allocations)
        __asan_poison_memory_region(reinterpret_cast<void *>(first), size);
}

/* ASan knows the heap, the stack and globals. Other mappings count where they are in use. */
static bool is_on_host(void *address)
{
    unsigned char resident;
    uintptr_t page = uintptr_t(address) & -uintptr_t(getpagesize());
    if (mincore(reinterpret_cast<void *>(page), 1, &resident) != 0)
        return false;
    const char *kind = __asan_locate_address(address, nullptr, 0, nullptr, nullptr);
    return !strstr(kind, "shadow") && (resident & 1 || !strstr(kind, "invalid"));
}

void shim::reject_host_pointers(const void *parameter, size_t bytes)
{
    const uintptr_t lowest_mapping = uintptr_t{1} << 40; /* Counts and strides lie below it. */
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *)) {
        void *word;
        memcpy(&word, static_cast<const char *>(parameter) + at, sizeof word);
        if (uintptr_t(word) >= lowest_mapping && !is_on_device(word, 0) && !pinned.count(word) &&
            is_on_host(word))
            shim_abort("a host pointer was passed to a kernel");
    }
}

cudaError_t cudaMallocHost(void **memory, size_t bytes)
{
    if (!(*memory = malloc(bytes)))
        return cudaErrorMemoryAllocation;
    pinned.insert(*memory);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory)
{
    if (!pinned.erase(memory))
        shim_abort("what was freed is not pinned memory");
    free(memory);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    if (posix_memalign(memory, 256, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*memory, 0x7b, bytes); /* Large as a float, so that adding it shows. */
    __asan_poison_memory_region(*memory, bytes);
    allocations[uintptr_t(*memory)] = bytes;
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    if (memory && !allocations.erase(uintptr_t(memory)))
        shim_abort("what was freed is not a device allocation");
    free(memory);
    return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *)
{
    *pool = new CUmemPoolHandle_st;
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
    delete pool;
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, int, void *value)
{
    pool->kept_bytes = *static_cast<uint64_t *>(value);
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    if (shim_use_stream(stream) != cudaSuccess)
        return cudaErrorMemoryAllocation;
    return pool ? cudaMalloc(memory, bytes) : cudaErrorInvalidValue;
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream)
{
    cudaFree(memory);
    return shim_use_stream(stream);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    if (is_on_device(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
        is_on_device(from, bytes) != (kind != cudaMemcpyHostToDevice))
        shim_abort("a copy's memory is not where its kind says");
    if (kind == cudaMemcpyHostToDevice)
        shim_note_wait();
    cudaError_t error = shim_use_stream(stream);
    if (error == cudaSuccess) {
        shim_enter_device();
        memcpy(to, from, bytes);
        shim_leave_device();
    }
    return error;
}

cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t stream)
{
    if (!is_on_device(memory, bytes))
        shim_abort("what was filled is not device memory");
    cudaError_t error = shim_use_stream(stream);
    if (error == cudaSuccess) {
        shim_enter_device();
        memset(memory, byte, bytes);
        shim_leave_device();
    }
    return error;
}
