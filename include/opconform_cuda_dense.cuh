/* The kernel for operands that are contiguous and aligned. Not for direct use.
 *
 * A dense operation has a type `widths`, and a call operator from the packs of three inputs to the
 * pack of the output.
 */
#ifndef OPCONFORM_CUDA_DENSE_CUH
#define OPCONFORM_CUDA_DENSE_CUH

#include "opconform_cuda_map.cuh"

namespace oc_cuda::detail
{

/* The bytes in an element of the output and of each input, or 0 for an input that is not there.
 * Inputs after the first are no wider than it or the output. */
template <int Out, int A, int B = 0, int C = 0> struct element_widths {
    static constexpr int out = Out, a = A, b = B, c = C;
    static constexpr int lanes = OC_CUDA_PACK_BYTES / (Out > A ? Out : A);
};

enum class store_kind {
    plain,
    write_back,
    streaming,
};

/* The fastest on an H200. run-on-gpu's step `tune` times the alternatives. */
constexpr int dense_accesses = 2, dense_threads = 128;
constexpr store_kind dense_store = store_kind::plain;

constexpr int warp_threads = 32, most_dense_threads = 512;

/* Elements past the last whole pack need a second launch, which is worth it from 4 MiB on. */
constexpr int64_t fewest_packs_before_a_tail = 1 << 18;

struct dense_operands {
    char *data[OC_CUDA_OPERANDS]; /* An input without data reads as zeros. */
    uint32_t packs;               /* Below 2^31. */
};

template <int Bytes> __device__ __forceinline__ pack load_dense(const char *data, uint32_t number)
{
    pack result = {};
    if constexpr (Bytes == OC_CUDA_PACK_BYTES)
        result = data ? load_vector(data + size_t{number} * Bytes) : result;
    else if (Bytes > 0 && data)
        put(result, 0, reinterpret_cast<const bits_of_width<Bytes> *>(data)[number]);
    return result;
}

template <int Bytes, store_kind Store>
__device__ __forceinline__ void store_dense(char *data, uint32_t number, const pack &p)
{
    auto store = [&](auto value) {
        auto *place = reinterpret_cast<decltype(value) *>(data) + number;
        if constexpr (Store == store_kind::write_back)
            __stwb(place, value);
        else if constexpr (Store == store_kind::streaming)
            __stcs(place, value);
        else
            *place = value;
    };
    if constexpr (Bytes == OC_CUDA_PACK_BYTES)
        store(uint4{p.words[0], p.words[1], p.words[2], p.words[3]});
    else
        store(get<bits_of_width<Bytes>>(p, 0));
}

/* A warp takes 32 * Accesses packs in a row. A thread starts all its loads before it uses any. Past
 * the end it loads the last pack again, which takes fewer instructions than a branch. */
template <class Operation, int Accesses, store_kind Store>
__global__ void __launch_bounds__(most_dense_threads, 1)
    map_dense(const dense_operands all, const Operation operation, const int64_t *guard)
{
    using widths = typename Operation::widths;
    uint32_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / warp_threads;
    uint32_t first = warp * (warp_threads * Accesses) + threadIdx.x % warp_threads;
    pack as[Accesses], bs[Accesses], cs[Accesses];
    if (is_stopped(guard))
        return;
    OC_CUDA_UNROLL
    for (int i = 0; i < Accesses; i++) {
        uint32_t number = first + i * warp_threads;
        number = number < all.packs - 1 ? number : all.packs - 1;
        as[i] = load_dense<widths::a * widths::lanes>(all.data[1], number);
        bs[i] = load_dense<widths::b * widths::lanes>(all.data[2], number);
        cs[i] = load_dense<widths::c * widths::lanes>(all.data[3], number);
    }
    OC_CUDA_UNROLL
    for (int i = 0; i < Accesses; i++) {
        uint32_t number = first + i * warp_threads;
        if (number < all.packs)
            store_dense<widths::out * widths::lanes, Store>(all.data[0], number,
                                                            operation(as[i], bs[i], cs[i]));
    }
}

template <int Accesses = dense_accesses, store_kind Store = dense_store, class Operation>
cudaError_t launch_dense(const dense_operands &all, void *stream, const Operation &operation,
                         const int64_t *guard, int threads = dense_threads)
{
    int64_t blocks = (all.packs - 1) / (threads * Accesses) + 1;
    return launch(map_dense<Operation, Accesses, Store>, {blocks, threads}, stream, all, operation,
                  guard);
}

/* If the loop is dense, runs its whole packs and takes them out of it. */
template <class Operation>
cudaError_t launch_dense_part(oc_cuda_loop &loop, void *stream, const Operation &operation,
                              const int64_t *guard)
{
    using widths = typename Operation::widths;
    const int64_t width[] = {widths::out, widths::a, widths::b, widths::c};
    dense_operands all = {{}, uint32_t(loop.row_length / widths::lanes)};
    int64_t tail = loop.row_length % widths::lanes;
    bool is_dense =
        loop.rank == 1 && !loop.wide && (tail == 0 || all.packs >= fewest_packs_before_a_tail);
    for (int i = 0; is_dense && i < OC_CUDA_OPERANDS; i++) {
        all.data[i] = loop.data[i] ? loop.data[i] + loop.origins[i] : nullptr;
        is_dense = !all.data[i] || (width[i] > 0 && loop.axes[0].strides[i] == width[i] &&
                                    uintptr_t(all.data[i]) % (width[i] * widths::lanes) == 0);
    }
    if (!is_dense)
        return cudaSuccess;
    for (int i = 0; i < OC_CUDA_OPERANDS; i++)
        loop.origins[i] += (loop.row_length - tail) * loop.axes[0].strides[i];
    loop.row_length = tail;
    loop.steps = loop.axes[0].steps = tail > 0;
    return launch_dense(all, stream, operation, guard);
}

} // namespace oc_cuda::detail

#endif
