#include "operations/limit.h"

#include "operations/binding.h"
#include "operations/workloads.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    MEMCPY_ON_ONE_THREAD,
    MEMCPY,
    CACHED_STORES,
    STREAMING_STORES,
    METHOD_COUNT,
};

#ifdef __x86_64__
__attribute__((target("avx512f"))) static void copy_avx512(char *to, const char *from,
                                                           int64_t bytes, bool stream)
{
    for (int64_t i = 0; stream && i < bytes; i += 64)
        _mm512_stream_si512((void *)(to + i), _mm512_load_si512(from + i));
    for (int64_t i = 0; !stream && i < bytes; i += 64)
        _mm512_storeu_si512(to + i, _mm512_loadu_si512(from + i));
    _mm_sfence();
}

__attribute__((target("avx"))) static void copy_avx(char *to, const char *from, int64_t bytes,
                                                    bool stream)
{
    for (int64_t i = 0; stream && i < bytes; i += 32)
        _mm256_stream_si256((void *)(to + i), _mm256_load_si256((const void *)(from + i)));
    for (int64_t i = 0; !stream && i < bytes; i += 32)
        _mm256_storeu_si256((void *)(to + i), _mm256_loadu_si256((const void *)(from + i)));
    _mm_sfence();
}
#endif

/* Whole, aligned cache lines. */
static void copy_lines(char *to, const char *from, int64_t bytes, int64_t method)
{
#ifdef __x86_64__
    if (method >= CACHED_STORES && __builtin_cpu_supports("avx")) {
        (__builtin_cpu_supports("avx512f") ? copy_avx512 : copy_avx)(to, from, bytes,
                                                                     method == STREAMING_STORES);
        return;
    }
#else
    (void)method;
#endif
    memcpy(to, from, (size_t)bytes);
}

static oc_port_result run(void *state, oc_port_call *call)
{
    if (!equal(call->operation, "copy"))
        return OC_PORT_UNSUPPORTED;
    const DLTensor *from = tensor_argument(call, 0), *to = output_like(call, 0, from);
    int64_t method = call->arguments[1]->integer, lines = from->shape[0] / LINE_BYTES;
    int threads = method == MEMCPY_ON_ONE_THREAD ? 1 : *(int *)state;
    if (threads == 1) {
        copy_lines(to->data, from->data, lines * LINE_BYTES, method);
        return OC_PORT_OK;
    }
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads)
#endif
    for (int part = 0; part < threads; part++) {
        int64_t begin = lines * part / threads * LINE_BYTES,
                end = lines * (part + 1) / threads * LINE_BYTES;
        copy_lines((char *)to->data + begin, (const char *)from->data + begin, end - begin, method);
    }
    return OC_PORT_OK;
}

static oc_port_result open_limit(oc_port_setup *setup, void **state)
{
    int *threads = *state = allocate(1, sizeof *threads);
    *threads = setup->threads ? setup->threads : 1;
    return OC_PORT_OK;
}

const oc_port limit_port = {
    .version = OC_PORT_VERSION, .run = run, .open = open_limit, .close = free};

bool build_limit(builder *b, int method, int64_t traffic)
{
    if (method >= METHOD_COUNT)
        return false;
    const element_type *type = element_type_named("uint8");
    int64_t bytes = whole_lines(traffic / 2);
    builder_start(b, "copy");
    builder_tensor(b, "x", workload_tensor(b, type, 1, &bytes, SMALL_VALUES));
    builder_int(b, "method", method);
    builder_output(b, "out", builder_blank(b, type, 1, &bytes), RULE_BITS);

    /* The output repeats x's pattern, which is all that the pool holds. */
    uint8_t contents[WORKLOAD_PERIOD];
    memcpy(contents, b->patterns.by_width[1].data, sizeof contents);
    builder_expect(b, 0, contents, WORKLOAD_PERIOD);
    return true;
}
