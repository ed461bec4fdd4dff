/* opconform-tune-cuda: times every variant of the dense kernel, and names the fastest. With
 * --dry-run it only checks that they all give the same bits. */
#include "optimized/cuda/cast.cuh"
#include "optimized/cuda/formula.cuh"

#include <initializer_list>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

using namespace oc_cuda::detail;

namespace
{

constexpr size_t timed_bytes = 512 << 20, checked_bytes = 128 << 10;
constexpr uint32_t checked_packs = 5003; /* More than a block of any variant, and ragged. */
constexpr int rounds = 5, calls_in_batch = 16;
constexpr int operation_count = 5, variant_count = 4 * 3 * 3;

cudaStream_t stream;
char *buffers[OC_CUDA_OPERANDS];

void must(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "opconform-tune-cuda: %s (CUDA error %d)\n", cudaGetErrorString(error),
                int(error));
        exit(2);
    }
}

/* Random bits, because a GPU can run faster on zeros. */
void allocate_buffers(size_t bytes)
{
    static uint64_t pattern[checked_bytes / sizeof(uint64_t)];
    uint64_t state = 1;
    for (char *&buffer : buffers) {
        for (uint64_t &word : pattern)
            word = state = state * 6364136223846793005 + 1442695040888963407;
        must(cudaMalloc(reinterpret_cast<void **>(&buffer), bytes));
        must(cudaMemcpyAsync(buffer, pattern, sizeof pattern, cudaMemcpyHostToDevice, stream));
        for (size_t done = sizeof pattern; done < bytes; done *= 2)
            must(cudaMemcpyAsync(buffer + done, buffer, done, cudaMemcpyDeviceToDevice, stream));
        must(cudaStreamSynchronize(stream));
    }
}

double now()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

/* In GB/s, from the best batch. */
template <class Launch> double speed_of(Launch launch_once, double bytes)
{
    double least = INFINITY;
    for (int round = 0; round < rounds; round++) {
        double start = now();
        for (int call = 0; call < calls_in_batch; call++)
            must(launch_once());
        must(cudaStreamSynchronize(stream));
        least = fmin(least, now() - start);
    }
    return 1e-9 * bytes * calls_in_batch / least;
}

struct variant {
    int accesses, threads;
    store_kind store;
    double speeds[operation_count];

    double mean() const
    {
        double sum = 0;
        for (double speed : speeds)
            sum += log(speed);
        return exp(sum / operation_count);
    }
};

struct race {
    bool is_dry;
    variant variants[variant_count];
    const char *names[operation_count];
    int operation, entered;

    template <class Launch>
    static void get_result(Launch launch_once, char (&result)[checked_bytes])
    {
        must(cudaMemsetAsync(buffers[0], 0xa5, checked_bytes, stream));
        must(launch_once());
        must(cudaMemcpyAsync(result, buffers[0], checked_bytes, cudaMemcpyDeviceToHost, stream));
        must(cudaStreamSynchronize(stream));
    }

    template <int Accesses, store_kind Store, class Operation>
    void enter(const Operation &of, int inputs)
    {
        using widths = typename Operation::widths;
        static char expected[checked_bytes], got[checked_bytes];
        dense_operands few = {{buffers[0]}, checked_packs};
        for (int i = 1; i <= inputs; i++)
            few.data[i] = buffers[i];
        dense_operands all = few;
        all.packs = timed_bytes / OC_CUDA_PACK_BYTES;
        int width = widths::out + widths::a + (inputs > 1) * widths::b + (inputs > 2) * widths::c;
        get_result([&] { return launch_dense(few, stream, of, nullptr); }, expected);
        for (int threads : {128, 256, most_dense_threads}) {
            auto on = [&](const dense_operands &operands) {
                return launch_dense<Accesses, Store>(operands, stream, of, nullptr, threads);
            };
            get_result([&] { return on(few); }, got);
            if (memcmp(got, expected, checked_bytes) != 0) {
                printf("%s is wrong with %d accesses and %d threads\n", names[operation], Accesses,
                       threads);
                exit(1);
            }
            variant &it = variants[entered++];
            it.accesses = Accesses;
            it.threads = threads;
            it.store = Store;
            if (!is_dry)
                it.speeds[operation] =
                    speed_of([&] { return on(all); }, double(all.packs) * widths::lanes * width);
        }
    }

    template <int... Accesses, class Operation> void enter_stores(const Operation &of, int inputs)
    {
        (enter<Accesses, store_kind::plain>(of, inputs), ...);
        (enter<Accesses, store_kind::write_back>(of, inputs), ...);
        (enter<Accesses, store_kind::streaming>(of, inputs), ...);
    }

    template <class Operation> void run(const char *name, const Operation &of, int inputs)
    {
        names[operation] = name;
        entered = 0;
        enter_stores<1, 2, 4, 8>(of, inputs);
        operation++;
    }
};

void print_table(const race &all)
{
    const char *const stores[] = {"plain", "write_back", "streaming"};
    const variant *best = all.variants;
    printf("GB/s on operands of %zu MiB\naccesses threads %-10s", timed_bytes >> 20, "store");
    for (const char *name : all.names)
        printf(" %13s", name);
    printf(" %8s\n", "mean");
    for (const variant &it : all.variants) {
        printf("%8d %7d %-10s", it.accesses, it.threads, stores[int(it.store)]);
        for (double speed : it.speeds)
            printf(" %13.0f", speed);
        bool is_built =
            it.accesses == dense_accesses && it.threads == dense_threads && it.store == dense_store;
        printf(" %8.0f%s\n", it.mean(), is_built ? "  as built" : "");
        best = it.mean() > best->mean() ? &it : best;
    }
    auto copy = [] {
        return cudaMemcpyAsync(buffers[0], buffers[1], timed_bytes, cudaMemcpyDeviceToDevice,
                               stream);
    };
    printf("cudaMemcpyAsync moves %.0f GB/s.\n", speed_of(copy, 2.0 * timed_bytes));
    printf("The fastest, for opconform_cuda_dense.cuh: dense_accesses = %d, dense_threads = %d, "
           "dense_store = store_kind::%s\n",
           best->accesses, best->threads, stores[int(best->store)]);
}

} // namespace

int main(int argc, char **argv)
{
    static race all;
    all.is_dry = argc == 2 && strcmp(argv[1], "--dry-run") == 0;
    if (argc > 1 && !all.is_dry) {
        fputs("usage: opconform-tune-cuda [--dry-run]\n", stderr);
        return 2;
    }
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    allocate_buffers(all.is_dry ? checked_bytes : timed_bytes);
    all.run("negative", formula<uint32_t, OC_EXPRESSION_flip_sign>{}, 1);
    all.run("copysign", formula<uint32_t, OC_EXPRESSION_copy_sign>{}, 2);
    all.run("where", formula<uint32_t, OC_EXPRESSION_select>{}, 3);
    all.run("copysign_grad", formula<uint16_t, OC_EXPRESSION_copysign_term>{{0x7f80, {}}}, 3);
    all.run("astype", cast<uint32_t, uint16_t>{OC_STEP_to_bfloat16}, 1);
    printf("%d variants give the same bits on %d operations.\n", all.entered, all.operation);
    if (!all.is_dry)
        print_table(all);
    for (char *buffer : buffers)
        must(cudaFree(buffer));
    must(cudaStreamDestroy(stream));
    return 0;
}
