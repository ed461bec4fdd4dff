/* How a thread finds, reads and writes its 16 bytes of each operand. Not for direct use. */
#ifndef OPCONFORM_CUDA_SITE_CUH
#define OPCONFORM_CUDA_SITE_CUH

#include "opconform_cuda.h"

#include <cuda_runtime.h>
#include <type_traits>

/* An array stays in registers only if every loop over it is unrolled. */
#ifdef __CUDA_ARCH__
#define OC_CUDA_UNROLL _Pragma("unroll")
#else
#define OC_CUDA_UNROLL
#endif

namespace oc_cuda::detail
{

template <size_t Width>
using bits_of_width = std::conditional_t<
    Width == 1, uint8_t,
    std::conditional_t<Width == 2, uint16_t, std::conditional_t<Width == 4, uint32_t, uint64_t>>>;

/* Words and not elements, so that narrow elements share registers. */
struct alignas(OC_CUDA_PACK_BYTES) pack {
    uint32_t words[4];
};

template <class Bits> constexpr int lanes = OC_CUDA_PACK_BYTES / sizeof(Bits);

template <class Bits> __device__ __forceinline__ Bits get(const pack &p, int lane)
{
    if constexpr (sizeof(Bits) == 8)
        return uint64_t{p.words[2 * lane + 1]} << 32 | p.words[2 * lane];
    else
        return Bits(p.words[lane * sizeof(Bits) / 4] >> lane * sizeof(Bits) % 4 * 8);
}

/* The lane must be zero before. */
template <class Bits> __device__ __forceinline__ void put(pack &p, int lane, Bits value)
{
    if constexpr (sizeof(Bits) == 8) {
        p.words[2 * lane] = uint32_t(value);
        p.words[2 * lane + 1] = uint32_t(value >> 32);
    } else {
        p.words[lane * sizeof(Bits) / 4] |= uint32_t{value} << lane * sizeof(Bits) % 4 * 8;
    }
}

template <class Bits> constexpr uint64_t ones_in_lanes = UINT64_MAX / Bits(UINT64_MAX);

template <class Bits> __device__ __forceinline__ pack repeated(Bits value)
{
    uint64_t half = value * ones_in_lanes<Bits>;
    return {{uint32_t(half), uint32_t(half >> 32), uint32_t(half), uint32_t(half >> 32)}};
}

__device__ __forceinline__ pack load_vector(const char *aligned)
{
    uint4 v = *reinterpret_cast<const uint4 *>(aligned);
    return {{v.x, v.y, v.z, v.w}};
}

/* For a step below 2^31. */
__device__ __forceinline__ uint32_t take_coordinate(const oc_cuda_axis &axis, uint32_t &step)
{
    uint32_t whole = step;
    step = (__umulhi(whole, axis.multiplier) + whole) >> axis.shift;
    return whole - step * uint32_t(axis.steps);
}

/* Takes the coordinate along `axis` out of a step's number, which counts the axes below `end`. */
__device__ __forceinline__ int64_t take_coordinate(const oc_cuda_loop &loop, int axis, int end,
                                                   int64_t &step)
{
    const oc_cuda_axis &it = loop.axes[axis];
    int64_t whole = step;
    if (axis + 1 == end)
        return whole;
    if (loop.wide) {
        step = int64_t(uint64_t(whole) / uint64_t(it.steps));
        return whole - step * it.steps;
    }
    uint32_t rest = uint32_t(whole), coordinate = take_coordinate(it, rest);
    step = rest;
    return coordinate;
}

/* A regular loop has few axes, whole packs, and strides of 32 bits. Finding a pack in any other
 * takes so many instructions that a kernel falls behind the memory. */
constexpr int most_regular_axes = 4;

template <class Bits> bool is_regular(const oc_cuda_loop &loop)
{
    bool fits = !loop.wide && !loop.skewed && loop.rank <= most_regular_axes &&
                loop.row_length % lanes<Bits> == 0 && loop.row_length <= INT32_MAX;
    for (int axis = 0; fits && axis < loop.rank; axis++)
        for (int64_t stride : loop.axes[axis].strides)
            fits &= stride == int32_t(stride);
    return fits;
}

/* One pack of each operand. Operand 0 is the output. */
template <class Bits, int Operands> struct site {
    const oc_cuda_loop &loop;
    int64_t offsets[Operands]; /* Of lane 0. */
    int first, end;            /* The lanes that lie within the row. */
    unsigned preloaded;        /* A bit for each operand whose pack is in `packs`. */
    pack packs[Operands];

    __device__ __forceinline__ explicit site(const oc_cuda_loop &walk)
        : loop(walk), first(0), end(0), preloaded(0), packs{}
    {
        OC_CUDA_UNROLL
        for (int i = 0; i < Operands; i++)
            offsets[i] = loop.origins[i];
    }

    __device__ __forceinline__ void move(int axis, int64_t elements)
    {
        OC_CUDA_UNROLL
        for (int i = 0; i < Operands; i++)
            offsets[i] += elements * loop.axes[axis].strides[i];
    }

    /* Moves by a step whose number counts the axes in [from, to). */
    __device__ __forceinline__ void move_across(int from, int to, int64_t step)
    {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (int axis = from; axis < to; axis++)
            move(axis, take_coordinate(loop, axis, to, step));
    }

    /* Moves from the start of a row to one of its packs, which may have no lane within the row. */
    __device__ __forceinline__ void enter_row(int64_t pack_number)
    {
        int skew = loop.skewed ? int(misalignment(0) / sizeof(Bits)) : 0;
        int64_t start = pack_number * lanes<Bits> - skew, left = loop.row_length - start;
        move(0, start);
        first = start < 0 ? skew : 0;
        end = left < lanes<Bits> ? int(left) : lanes<Bits>;
    }

    /* Goes to the pack whose number counts the axes below `to`. */
    __device__ __forceinline__ void go_to(int to, int64_t step)
    {
        int64_t pack_number = take_coordinate(loop, 0, to, step);
        move_across(1, to, step);
        enter_row(pack_number);
    }

    /* Goes to a pack of the loop. */
    template <bool Regular> __device__ __forceinline__ void find(int64_t step)
    {
        if (!Regular)
            return go_to(loop.rank, step);
        uint32_t rest = uint32_t(step);
        OC_CUDA_UNROLL
        for (int axis = 0; axis < most_regular_axes; axis++) {
            if (axis > 1 && axis >= loop.rank)
                break;
            const oc_cuda_axis &it = loop.axes[axis];
            int32_t elements = take_coordinate(it, rest) * (axis == 0 ? lanes<Bits> : 1);
            OC_CUDA_UNROLL
            for (int i = 0; i < Operands; i++)
                offsets[i] += int64_t{elements} * int32_t(it.strides[i]);
        }
        end = lanes<Bits>;
    }

    __device__ __forceinline__ bool has(int lane) const
    {
        return lane >= first && lane < end;
    }

    __device__ __forceinline__ int64_t stride(int operand) const
    {
        return loop.axes[0].strides[operand];
    }

    /* A lane outside the row stands for the nearest one within it. */
    __device__ __forceinline__ int64_t offset(int operand, int lane) const
    {
        return offsets[operand] + (lane < first ? first
                                   : lane < end ? lane
                                                : end - 1) *
                                      stride(operand);
    }

    __device__ __forceinline__ Bits &element(int operand, int64_t at) const
    {
        return *reinterpret_cast<Bits *>(loop.data[operand] + at);
    }

    __device__ __forceinline__ unsigned misalignment(int operand) const
    {
        return unsigned(uintptr_t(loop.data[operand]) + offsets[operand]) % OC_CUDA_PACK_BYTES;
    }

    __device__ __forceinline__ bool is_vector(int operand) const
    {
        return end - first == lanes<Bits> && stride(operand) == sizeof(Bits) &&
               misalignment(operand) == 0;
    }

    __device__ __forceinline__ pack load(int operand) const
    {
        if (preloaded >> operand & 1)
            return packs[operand];
        pack result = {};
        if (!loop.data[operand])
            return result;
        if (is_vector(operand))
            return load_vector(loop.data[operand] + offsets[operand]);
        if (stride(operand) == 0)
            return repeated(element(operand, offsets[operand]));
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(result, lane, element(operand, offset(operand, lane)));
        return result;
    }

    /* As load(), that many bytes further on. */
    __device__ __forceinline__ pack load_at(int operand, int64_t shift) const
    {
        site moved = *this;
        moved.offsets[operand] += shift;
        return moved.load(operand);
    }

    __device__ __forceinline__ void store(const pack &p) const
    {
        if (is_vector(0)) {
            /* An intrinsic, because nvcc splits a plain store to share it with the loop below. */
            __stwb(reinterpret_cast<uint4 *>(loop.data[0] + offsets[0]),
                   uint4{p.words[0], p.words[1], p.words[2], p.words[3]});
            return;
        }
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            if (has(lane))
                element(0, offsets[0] + lane * stride(0)) = get<Bits>(p, lane);
    }
};

} // namespace oc_cuda::detail

#endif
