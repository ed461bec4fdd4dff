/* One backend table for each instruction set, and the choice among them. */
#include "optimized/cpu/cpu.h"
#include "optimized/cpu/processor.h"

#include <string.h>

static oc_status copy(oc_context *context, const oc_view *from, const oc_view *to)
{
    oc_cpu_copy(context, from, to);
    return OC_OK;
}

static oc_status run(oc_context *context, const oc_call *call)
{
    const oc_signature *signature = call->signature;
    if (signature->driver == OC_DRIVER_MAP)
        return (signature->id == OC_ID_apply ? oc_cpu_apply : oc_cpu_elementwise)(context, call);
    int64_t wrap;
    OC_TRY(oc_cpu_check_index(context, call, &wrap));
    if (signature->id == OC_ID_index_fill)
        return oc_cpu_index_fill(context, call);
    if (signature->driver == OC_DRIVER_SCATTER)
        return oc_cpu_scatter(context, call, wrap);
    return (call->form == OC_FORM_GRADIENT ? oc_cpu_gather_gradient : oc_cpu_gather)(context, call,
                                                                                     wrap);
}

#define CPU_BACKEND(rows)                                                                          \
    {                                                                                              \
        .name = "cpu", .device = kDLCPU, .kernels = &(rows), .prepare = oc_suit_processor,         \
        .copy = copy, .run = run                                                                   \
    }

static bool runs_anywhere(void)
{
    return true;
}

#ifdef __x86_64__
/* Every processor with AVX2 has F16C. */
static bool runs_avx2(void)
{
    return __builtin_cpu_supports("avx2");
}

static bool runs_avx512(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#endif

static const struct {
    const char *name;
    bool (*runs_here)(void);
    oc_backend backend;
} isas[] = {
    {"portable", runs_anywhere, CPU_BACKEND(oc_rows_portable)},
#ifdef __x86_64__
    {"avx2", runs_avx2, CPU_BACKEND(oc_rows_avx2)},
    {"avx512", runs_avx512, CPU_BACKEND(oc_rows_avx512)},
#elif defined(__aarch64__)
    {"neon", runs_anywhere, CPU_BACKEND(oc_rows_neon)},
#endif
};

enum {
    ISA_COUNT = sizeof isas / sizeof *isas
};

const char *oc_cpu_isa_name(int position)
{
    return position >= 0 && position < ISA_COUNT ? isas[position].name : NULL;
}

const oc_backend *oc_backend_cpu_isa(const char *isa)
{
    for (int i = 0; isa && i < ISA_COUNT; i++)
        if (strcmp(isa, isas[i].name) == 0 && isas[i].runs_here())
            return &isas[i].backend;
    return NULL;
}

const oc_backend *oc_backend_cpu(void)
{
    int widest = ISA_COUNT - 1;
    while (widest > 0 && !isas[widest].runs_here())
        widest--;
    return &isas[widest].backend;
}
