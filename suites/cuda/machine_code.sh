#!/bin/sh
# What nvcc makes of the kernels for sm_90. None may use local memory or add with an atomic, and each
# that walks a tensor without an index needs 128-bit loads and stores. Where operands differ in
# width, the widest needs them. A dense kernel must start several loads before its first store.
set -e
[ "${NVCC:-no}" != no ] || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints what is wrong with each kernel of a source file, and fails if anything is.
inspect() {
    # shellcheck disable=SC2086 # The flags are several words.
    "$NVCC" $NVCC_FLAGS -arch=compute_75 -ptx -o "$work/code.ptx" "$1" || exit 99
    "$NVCC" -arch=sm_90 -cubin -Xptxas -v -o "$work/code.cubin" "$work/code.ptx" \
        2>"$work/resources" || exit 99
    awk -v indexed='check_bounds|put_|link_repeats|add_elements' -v zero='expression0E' \
        -v one_sided='cast|expression[02]E' '
        function complain(what) { print name ": " what; bad = 1 }
        function finish() {
            if (name ~ one_sided) loads = stores = loads + stores
            if (name ~ /map_|sum_parts/ && name !~ indexed && !loads) complain("no 128-bit load")
            if (name ~ /map_|sum_parts.*filled/ && name !~ indexed && !stores)
                complain("no 128-bit store")
            if (name ~ /map_dense/ && name !~ zero && in_flight < 3)
                complain("too few loads in flight") # One of them reads the guard.
            loads = stores = in_flight = has_stored = 0
        }
        /\.entry/ { finish(); name = $NF; kernels++ }
        /ld\.global.*\.(v4\.[a-z]32|v2\.[a-z]64)/ { loads++ }
        /st\.global.*\.(v4\.[a-z]32|v2\.[a-z]64)/ { stores++ }
        /ld\.global/ && !has_stored { in_flight++ }
        /st\.global/ { has_stored = 1 }
        /^[ \t]*(atom|red)\./ && !/\.(or|exch|min|max)\.[bu](32|64)/ { complain("an atomic sum") }
        /Compiling entry function/ { finish(); name = ""; compiled = $7; next }
        /bytes stack frame/ {
            assembled++
            if ($1 + $5 + $9 > 0) { print compiled ": local memory:" $0; bad = 1 }
        }
        END {
            print kernels + 0 " kernels, " assembled + 0 " assembled"
            exit bad || !kernels || assembled < kernels
        }' "$work/code.ptx" "$work/resources"
}

for file in $CUDA_KERNELS; do
    echo "$file"
    inspect "${srcdir:?}/$file"
done

# The inspection must see each fault in a kernel that has them all.
cat >"$work/faulty.cu" <<'END'
__global__ void map_dense_faulty(float *data, int count)
{
    float local[64];
#pragma unroll 1
    for (int i = 0; i < count; i++)
        local[i % 64] = data[i];
    atomicAdd(data, local[threadIdx.x]);
}
END
if inspect "$work/faulty.cu" >"$work/faults"; then
    exit 1
fi
for fault in 'no 128-bit load' 'no 128-bit store' 'an atomic sum' 'local memory' \
    'too few loads in flight'; do
    grep "$fault" "$work/faults"
done
