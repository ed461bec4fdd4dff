/* Runs a grid on one host thread. A fiber runs a block's threads one after another, until one waits
 * at a barrier and keeps that fiber; the next fiber then goes on. */
#include "cuda_runtime.h"
#include "shim.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <vector>

dim3 threadIdx, blockIdx, blockDim;

namespace
{

constexpr unsigned most_threads = 1024;
constexpr size_t stack_bytes = 256 << 10;

struct fiber {
    void *resume[5]; /* For __builtin_setjmp(), which unlike swapcontext() makes no system call. */
    const void *stack;
    size_t stack_size;
    bool started, waiting;
    unsigned thread;
};

fiber scheduler, fibers[most_threads], *current;
shim_order order;
std::minstd_rand shuffler;

std::vector<unsigned> unstarted;
void (*thread_body)(void *);
void *thread_closure;

__attribute__((noinline, no_sanitize_address)) void jump_to(fiber &to)
{
    if (to.started)
        __builtin_longjmp(to.resume, 1);
}

void serve_threads();

__attribute__((no_sanitize_address)) void start(fiber &to)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {const_cast<void *>(to.stack), 0, to.stack_size};
    makecontext(&context, serve_threads, 0);
    setcontext(&context);
}

__attribute__((noinline, no_sanitize_address)) void switch_between(fiber &from, fiber &to)
{
    void *fake_stack;
    __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.stack_size);
    from.started = true;
    if (__builtin_setjmp(from.resume) == 0) {
        jump_to(to);
        start(to);
    }
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void serve_threads()
{
    __sanitizer_finish_switch_fiber(nullptr, &scheduler.stack, &scheduler.stack_size);
    for (;;) {
        while (!unstarted.empty()) {
            threadIdx.x = current->thread = unstarted.back();
            unstarted.pop_back();
            thread_body(thread_closure);
        }
        switch_between(*current, scheduler);
    }
}

/* Returns whether the fiber stopped at a barrier. */
bool resume(fiber &it)
{
    if (!it.stack) {
        it.stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        it.stack_size = stack_bytes;
        if (it.stack == MAP_FAILED)
            shim_abort("there is no memory for a thread's stack");
    }
    current = &it;
    threadIdx.x = it.thread;
    it.waiting = false;
    switch_between(scheduler, it);
    return it.waiting;
}

std::vector<unsigned> in_order(unsigned count)
{
    std::vector<unsigned> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    if (order == SHIM_REVERSED)
        std::reverse(numbers.begin(), numbers.end());
    if (order == SHIM_SHUFFLED)
        std::shuffle(numbers.begin(), numbers.end(), shuffler);
    return numbers;
}

void run_block(const std::vector<unsigned> &threads)
{
    unstarted.assign(threads.rbegin(), threads.rend());
    size_t waiting = 0;
    while (!unstarted.empty())
        waiting += resume(fibers[waiting]);
    while (waiting > 0) {
        if (waiting != threads.size())
            shim_abort("a barrier was not reached by every thread of its block");
        waiting = 0;
        for (size_t i = 0; i < threads.size(); i++)
            waiting += resume(fibers[order == SHIM_SHUFFLED ? threads[i] : i]);
    }
}

} // namespace

void shim_set_order(shim_order chosen)
{
    order = chosen;
}

void __syncthreads()
{
    current->waiting = true;
    switch_between(*current, scheduler);
}

cudaError_t shim::run_grid(dim3 grid, dim3 block, cudaStream_t stream, void (*thread)(void *),
                           void *closure)
{
    if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1)
        shim_abort("only grids and blocks of one dimension are emulated");
    if (grid.x == 0 || grid.x > INT32_MAX || block.x == 0 || block.x > most_threads)
        return cudaErrorInvalidConfiguration;
    cudaError_t error = shim_use_stream(stream);
    if (error != cudaSuccess)
        return error;
    blockDim = block;
    thread_body = thread;
    thread_closure = closure;
    shuffler.seed(grid.x); /* So that a failure repeats when its case is run alone. */
    std::vector<unsigned> threads = in_order(block.x);
    shim_enter_device();
    for (unsigned number : in_order(grid.x)) {
        blockIdx.x = number;
        run_block(threads);
    }
    shim_leave_device();
    return cudaSuccess;
}
