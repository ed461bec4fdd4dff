/* What the golden set cannot ask of the CUDA backend, on the emulated device. */
#include "backends/cuda_kernels.h"
#include "opconform_cuda.cuh"
#include "optimized/cuda/any_order.cuh"
#include "optimized/cuda/backend.h"
#include "optimized/cuda/plan.h"
#include "shim.h"

#include <float.h>
#include <math.h>
#include <string>
#include <vector>

#include <check.h>

extern "C" {
#include "suites/support/support.h"
}

namespace
{

constexpr int64_t rows = 300, columns = 70;
oc_context *context;
cudaStream_t stream;

struct tensor {
    std::vector<int64_t> shape;
    DLTensor dl = {};
    size_t bytes;

    template <class T>
    tensor(const std::vector<T> &values, std::vector<int64_t> lengths, bool on_host = false)
        : shape(lengths), bytes(values.size() * sizeof(T))
    {
        ck_assert_int_eq(on_host ? cudaMallocHost(&dl.data, bytes) : cudaMalloc(&dl.data, bytes),
                         cudaSuccess);
        if (on_host)
            memcpy(dl.data, values.data(), bytes);
        else
            cudaMemcpyAsync(dl.data, values.data(), bytes, cudaMemcpyHostToDevice, stream);
        dl.device = {on_host ? kDLCPU : kDLCUDA, 0};
        dl.ndim = int(shape.size());
        dl.dtype = {std::is_integral_v<T> ? kDLInt : kDLFloat, 8 * sizeof(T), 1};
        dl.shape = shape.data();
    }
    tensor(const tensor &) = delete;
    ~tensor()
    {
        dl.device.device_type == kDLCPU ? cudaFreeHost(dl.data) : cudaFree(dl.data);
    }

    std::vector<float> values() const
    {
        std::vector<float> result(bytes / sizeof(float));
        if (dl.device.device_type == kDLCPU)
            memcpy(result.data(), dl.data, bytes);
        else
            cudaMemcpyAsync(result.data(), dl.data, bytes, cudaMemcpyDeviceToHost, stream);
        return result;
    }
};

/* Their sum is rounded differently in almost every order. */
std::vector<float> reciprocals(int64_t count)
{
    std::vector<float> values;
    for (int64_t i = 0; i < count; i++)
        values.push_back(1 / float(i % 1009 + 3));
    return values;
}

tensor matrix(int64_t height = rows, int64_t width = columns)
{
    return {reciprocals(height * width), {height, width}};
}

void set_up()
{
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    ck_assert_int_eq(oc_context_create(oc_backend_cuda(), &context), OC_OK);
    oc_context_set_stream(context, stream);
}

void tear_down()
{
    ASSERT_OK(context, oc_cuda_defer_index_checks(context, false));
    ck_assert_int_eq(shim_count_allocations(), 0);
    oc_context_destroy(context);
    cudaStreamDestroy(stream);
}

void assert_fails(oc_context *of, oc_status status, oc_status expected, const char *words)
{
    ck_assert_int_eq(status, expected);
    ck_assert_msg(strstr(oc_context_error(of), words), "%s", oc_context_error(of));
}

std::vector<float> all_sums()
{
    tensor dout = matrix(), dx = matrix(), value(reciprocals(1), {});
    tensor index(std::vector<int64_t>{1, 5, 69, 30}, {4});
    ASSERT_OK(context, oc_index_fill_grad(context, &dout.dl, oc_int(1), &index.dl,
                                          oc_tensor(&value.dl), &dout.dl, &dx.dl, &value.dl));
    std::vector<float> sums = value.values();
    for (auto [height, width] : {std::pair<int64_t, int64_t>{1, 1}, {rows, 1}, {1, columns}}) {
        tensor x = matrix(height, width);
        ASSERT_OK(context,
                  oc_copysign_grad(context, &x.dl, oc_tensor(&dout.dl), &dout.dl, &x.dl, NULL));
        for (float sum : x.values())
            sums.push_back(sum);
    }
    std::vector<int64_t> repeats;
    for (int64_t i = 0; i < rows * columns; i++)
        repeats.push_back(i * i % 3);
    tensor places(repeats, {rows, columns}), slices(repeats, {rows});
    auto keep = [&](oc_status status) {
        ASSERT_OK(context, status);
        for (float each : dx.values())
            sums.push_back(each);
    };
    keep(oc_gather_grad(context, &dout.dl, 0, &places.dl, &dout.dl, &dx.dl));
    keep(oc_index_select_grad(context, &dout.dl, 0, &slices.dl, &dout.dl, &dx.dl));
    keep(oc_scatter(context, &dout.dl, 1, &places.dl, oc_tensor(&dout.dl), &dx.dl));
    return sums;
}

START_TEST(sums_and_repeats_do_not_depend_on_the_order_of_threads)
{
    std::vector<float> forward = all_sums();
    ck_assert_float_gt(forward[1], 1);
    shim_set_order(shim_order(_i));
    ck_assert(all_sums() == forward);
}
END_TEST

/* A block for each line; bands with a remainder; a sparse table; one place. */
const struct {
    int64_t height, width, places;
    int axis;
} indexed_shapes[] = {{3, 1100, 2500, 1}, {7, 300, 900, 0}, {1000, 40, 50, 0}, {9, 70, 1, 1}};

/* The results of each indexed call, one after another. The terms are small whole numbers. */
std::vector<float> indexed_results(oc_context *on, int shape)
{
    auto [height, width, places, axis] = indexed_shapes[shape];
    std::vector<int64_t> outer = {height, width}, inner = outer, positions;
    inner[axis] = places;
    std::vector<float> terms, results;
    for (int64_t i = 0; i < std::max(height * width, inner[0] * inner[1]); i++)
        terms.push_back(float(i * i % 17 - 8));
    for (int64_t i = 0; i < inner[0] * inner[1]; i++)
        positions.push_back(i * i % 1009 % (2 * outer[axis]) - outer[axis]);
    bool on_host = on != context;
    tensor x(terms, outer, on_host), src(terms, inner, on_host);
    tensor index(positions, inner, on_host), slices(positions, {places}, on_host);
    tensor out(terms, outer, on_host), taken(terms, inner, on_host);
    auto keep = [&](oc_status status) {
        ASSERT_OK(on, status);
        for (const tensor *each : {&out, &taken})
            for (float value : each->values())
                results.push_back(value);
    };
    keep(oc_gather(on, &x.dl, axis, &index.dl, &taken.dl));
    keep(oc_gather_grad(on, &x.dl, axis, &index.dl, &src.dl, &out.dl));
    keep(oc_scatter_inplace(on, &out.dl, axis, &index.dl, oc_tensor(&src.dl)));
    keep(oc_index_select_grad(on, &x.dl, axis, &slices.dl, &src.dl, &out.dl));
    keep(oc_scatter_grad(on, &x.dl, axis, &index.dl, oc_tensor(&src.dl), &out.dl, &out.dl,
                         &taken.dl));
    keep(
        oc_scatter_grad(on, &x.dl, axis, &index.dl, oc_tensor(&src.dl), &x.dl, &out.dl, &taken.dl));
    keep(oc_scatter(on, &x.dl, axis, &index.dl, oc_tensor(&src.dl), &out.dl));
    return results;
}

START_TEST(each_way_of_indexing_agrees_with_the_reference)
{
    oc_context *reference;
    ck_assert_int_eq(oc_context_create(oc_backend_reference(), &reference), OC_OK);
    shim_set_order(SHIM_SHUFFLED);
    ck_assert(indexed_results(context, _i) == indexed_results(reference, _i));
    oc_context_destroy(reference);
}
END_TEST

/* Short or too long for one block, and transposed with one axis reversed. */
START_TEST(the_first_bad_index_is_named)
{
    const int64_t height = _i ? 150 : 5, width = 101;
    std::vector<int64_t> positions(size_t(height * width));
    positions[size_t((width - 1 - 7) * height + 2)] = 555; /* [2, 7] */
    positions[size_t((width - 1 - 3) * height + 4)] = 777; /* [4, 3] */
    tensor x = matrix(height, width), out = matrix(height, width),
           index(positions, {height, width});
    int64_t strides[] = {1, -height};
    index.dl.strides = strides;
    index.dl.byte_offset = (width - 1) * height * sizeof(int64_t);
    assert_fails(context, oc_gather(context, &x.dl, 1, &index.dl, &out.dl), OC_ERROR_ARGUMENT,
                 "555");
    ck_assert(out.values() == x.values());
}
END_TEST

START_TEST(a_sum_in_any_order_keeps_the_whole_range)
{
    using namespace oc_cuda::detail;
    const double most = DBL_MAX, least = DBL_TRUE_MIN;
    const std::pair<std::vector<double>, double> sums[] = {
        {{most, most, -most}, most},          {{most, most}, INFINITY},
        {{least, 2 * least}, 3 * least},      {{1, -1, 0x1p-60, -0x1p-58}, -3 * 0x1p-60},
        {{1, 0x1p-53, 0x1p-60}, 1 + 0x1p-52}, {{-INFINITY, most}, -INFINITY}};
    for (const auto &[terms, total] : sums) {
        any_order_sum<float64> sum;
        for (double term : terms)
            sum.see(oc_double_bits(term));
        for (double term : terms)
            sum.add(oc_double_bits(term), uint32_t(terms.size()));
        ck_assert_uint_eq(sum.total(uint32_t(terms.size())), oc_double_bits(total));
    }
}
END_TEST

START_TEST(a_lambda_maps_a_transposed_view)
{
    tensor x = matrix(), out = matrix();
    int64_t strides[] = {1, rows};
    x.dl.strides = strides;
    float factor = 4;
    ASSERT_OK(context, oc_cuda::apply<float>(
                           context, &x.dl, 0, [=](float v) { return factor * v; }, &out.dl));
    ASSERT_OK(context,
              oc_cuda::apply_inplace<float>(context, &out.dl, 0, [](float v) { return -v; }));
    std::vector<float> given = x.values(), got = out.values();
    int wrong = 0;
    for (int64_t i = 0; i < rows * columns; i++)
        wrong += got[i] != -4 * given[i % columns * rows + i / columns];
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(the_wrong_device_or_function_is_refused)
{
    tensor x = matrix();
    float number = 1;
    DLTensor host = {&number, {kDLCPU, 0}, 0, x.dl.dtype, NULL, NULL, 0};
    auto same = [](auto v) { return v; };
    assert_fails(context, oc_copysign_inplace(context, &x.dl, oc_tensor(&host)), OC_ERROR_ARGUMENT,
                 "device type");
    tensor here = matrix(2, 3), elsewhere = matrix(2, 3);
    elsewhere.dl.device.device_id = 1;
    assert_fails(context, oc_copysign_inplace(context, &here.dl, oc_tensor(&elsewhere.dl)),
                 OC_ERROR_ARGUMENT, "y is on device 1");
    assert_fails(context, oc_cuda::apply_inplace<double>(context, &x.dl, 0, same),
                 OC_ERROR_ARGUMENT, "8 bytes");
    assert_fails(context, oc_cuda::apply_inplace<int32_t>(context, &x.dl, 0, same),
                 OC_ERROR_ARGUMENT, "type code 0, but x has dtype float32");
    oc_cuda_kernel newer = oc_cuda::kernel_of<float>(same);
    newer.version++;
    assert_fails(context, oc_apply_blocks_inplace(context, &x.dl, 0, oc_cuda_run_kernel, &newer),
                 OC_ERROR_UNSUPPORTED, "recompile");
    oc_element_function element = [](const void *, void *, void *) { return 0; };
    assert_fails(context, oc_apply_inplace(context, &x.dl, 0, element, NULL), OC_ERROR_UNSUPPORTED,
                 "runs on the host");

    oc_context *cpu = context_for(1);
    assert_fails(cpu, oc_copysign_inplace(cpu, &x.dl, oc_int(1)), OC_ERROR_ARGUMENT, "device type");
    assert_fails(cpu, oc_cuda::apply_inplace<double>(cpu, &host, 0, same), OC_ERROR_ARGUMENT,
                 "CUDA kernel");
    oc_context_destroy(cpu);
}
END_TEST

START_TEST(a_call_is_refused_while_another_device_is_current)
{
    tensor x = matrix(), axis(std::vector<int64_t>{0}, {}), index(std::vector<int64_t>{1}, {1});
    DLTensor first = x.dl;
    first.ndim = 0;
    int calls = shim_count_stream_calls();
    cudaSetDevice(1);
    oc_status status =
        _i == 0   ? oc_negative_inplace(context, &x.dl)
        : _i == 1 ? oc_copysign_inplace(context, &x.dl, oc_tensor(&first)) /* It is staged. */
        : _i == 2 ? oc_index_fill_inplace(context, &x.dl, oc_tensor(&axis.dl), &index.dl, oc_int(1))
                  : oc_cuda_defer_index_checks(context, true);
    assert_fails(context, status, OC_ERROR_ARGUMENT,
                 "belongs to device 0, but device 1 is current");
    ck_assert_int_eq(shim_count_stream_calls(), calls);
    cudaSetDevice(0);
}
END_TEST

START_TEST(a_long_dense_call_leaves_its_tail_to_a_second_kernel)
{
    const int64_t count = 4 * oc_cuda::detail::fewest_packs_before_a_tail + 3;
    std::vector<int16_t> numbers(size_t(count) + 1);
    for (size_t i = 0; i < numbers.size(); i++)
        numbers[i] = int16_t(i % 30011);
    tensor x(numbers, {count}), out(std::vector<float>(numbers.size(), 7), {count});
    int calls = shim_count_stream_calls();
    ASSERT_OK(context, oc_astype(context, &x.dl, out.dl.dtype, &out.dl));
    ASSERT_OK(context, oc_negative_inplace(context, &out.dl));
    ASSERT_OK(context,
              oc_cuda::apply_inplace<float>(context, &out.dl, 0, [](float v) { return v + 1; }));
    ck_assert_int_eq(shim_count_stream_calls() - calls, 6);
    std::vector<float> expected;
    for (int16_t number : numbers)
        expected.push_back(float(1 - number));
    expected.back() = 7;
    ck_assert(out.values() == expected);
}
END_TEST

/* Small devices, so that these sums fill them. */
START_TEST(a_sum_is_right_and_fits_the_device)
{
    const int64_t height = 301, width = 403;
    const int resident = _i * OC_CUDA_RESIDENT_SUM_BLOCKS * OC_CUDA_BLOCK_THREADS;
    shim_set_multiprocessors(_i);
    oc_context_destroy(context);
    cudaStreamDestroy(stream);
    set_up();
    tensor ones(std::vector<float>(height * width, 1), {height, width});
    for (auto [h, w] : {std::pair<int64_t, int64_t>{1, 1}, {height, 1}, {1, width}}) {
        tensor x = matrix(h, w);
        ASSERT_OK(context,
                  oc_copysign_grad(context, &x.dl, oc_tensor(&ones.dl), &ones.dl, &x.dl, NULL));
        ck_assert(x.values() == std::vector<float>(size_t(h * w), float(height * width / (h * w))));
    }
    const int64_t count = height * width;
    const oc_view terms = {NULL, &oc_dtypes[OC_FLOAT32], count, 1, {{count, 4}}};
    const oc_view total = {NULL, &oc_dtypes[OC_FLOAT32], count, 1, {{count, 0}}};
    oc_cuda_loop loop;
    oc_cuda_sum sum;
    oc_cuda_plan_sum(&loop, &sum, {{&total, &terms}, 1, false}, 0,
                     oc_cuda_state_of(context)->multiprocessors, false);
    ck_assert_int_eq(sum.threads_per_total, resident);
}
END_TEST

START_TEST(the_first_write_in_a_hole_is_found)
{
    const size_t bytes = 3 << 16, places[] = {0, 15, 65536 + 4097, bytes - 1, bytes};
    std::vector<int8_t> hole(bytes + 1);
    hole[places[_i]] = hole[bytes] = 1;
    hole[bytes - 1] |= _i == 2;
    tensor memory(hole, {}), first(std::vector<int64_t>{bytes}, {});
    auto *found = static_cast<unsigned long long *>(first.dl.data);
    shim_set_order(SHIM_SHUFFLED);
    ck_assert_int_eq(find_nonzero_on_device(memory.dl.data, bytes, found, stream), cudaSuccess);
    unsigned long long offset;
    cudaMemcpyAsync(&offset, found, sizeof offset, cudaMemcpyDeviceToHost, stream);
    ck_assert_uint_eq(offset, places[_i] / 16 * 16);
}
END_TEST

/* Each call that takes an index, by number. A slice's index is the first row of `places`. */
struct indexed_calls {
    static constexpr int count = 10;
    tensor x = matrix(9, 9), out = matrix(9, 9), second = matrix(9, 9), value{reciprocals(1), {}};
    tensor places;

    explicit indexed_calls(int64_t position) : places(std::vector<int64_t>(81, position), {9, 9})
    {
    }

    oc_status call(int which)
    {
        DLTensor slices = places.dl;
        slices.ndim = 1;
        switch (which) {
        case 0:
            return oc_index_fill(context, &x.dl, oc_int(0), &slices, oc_int(1), &out.dl);
        case 1:
            return oc_index_fill_inplace(context, &out.dl, oc_int(0), &slices,
                                         oc_tensor(&value.dl));
        case 2:
            return oc_index_fill_grad(context, &x.dl, oc_int(0), &slices, oc_tensor(&value.dl),
                                      &x.dl, &out.dl, &value.dl);
        case 3:
            return oc_index_select(context, &x.dl, 0, &slices, &out.dl);
        case 4:
            return oc_index_select_grad(context, &x.dl, 1, &slices, &x.dl, &out.dl);
        case 5:
            return oc_gather(context, &x.dl, 1, &places.dl, &out.dl);
        case 6:
            return oc_gather_grad(context, &x.dl, 0, &places.dl, &x.dl, &out.dl);
        case 7:
            return oc_scatter(context, &x.dl, 0, &places.dl, oc_int(1), &out.dl);
        case 8:
            return oc_scatter_inplace(context, &out.dl, 1, &places.dl, oc_tensor(&x.dl));
        default:
            return oc_scatter_grad(context, &x.dl, 0, &places.dl, oc_tensor(&x.dl), &x.dl, &out.dl,
                                   &second.dl);
        }
    }

    std::vector<std::vector<float>> written() const
    {
        return {out.values(), second.values(), value.values()};
    }
};

/* Counts how often the call waits, and then fails each of its CUDA calls in turn. */
template <class Call> void assert_waits_and_fails_cleanly(Call call, int waits)
{
    int allocations = shim_count_allocations(), waits_before = shim_count_waits();
    int before = shim_count_stream_calls();
    ASSERT_OK(context, call());
    ck_assert_int_eq(shim_count_waits() - waits_before, waits);
    int calls = shim_count_stream_calls() - before;
    ck_assert_int_gt(calls, 0);

    for (int successes = 0; successes < calls; successes++) {
        shim_fail_after(successes);
        oc_status status = call();
        assert_fails(context, status, status == OC_ERROR_MEMORY ? status : OC_ERROR_DEVICE,
                     "CUDA error");
        ck_assert_int_eq(shim_count_allocations(), allocations);
    }
}

START_TEST(an_index_costs_one_wait_unless_it_is_deferred)
{
    indexed_calls calls(-2);
    assert_waits_and_fails_cleanly([&] { return calls.call(_i); }, 1);
    ASSERT_OK(context, oc_cuda_defer_index_checks(context, true));
    assert_waits_and_fails_cleanly([&] { return calls.call(_i); }, 0);
}
END_TEST

START_TEST(a_deferred_bad_index_writes_nothing_and_is_reported_once)
{
    indexed_calls bad(9), worse(-77), good(4), immediate(4);
    auto before = bad.written();
    ck_assert_int_eq(bad.call(_i), OC_ERROR_ARGUMENT);
    std::string message = oc_context_error(context);
    ASSERT_OK(context, immediate.call(_i));

    ASSERT_OK(context, oc_cuda_defer_index_checks(context, true));
    for (indexed_calls *each : {&bad, &worse, &good})
        ASSERT_OK(context, each->call(_i));
    ck_assert(bad.written() == before && worse.written() == before);
    ck_assert(good.written() == immediate.written() && good.written() != before);
    assert_fails(context, oc_cuda_index_status(context), OC_ERROR_ARGUMENT, message.c_str());
    ASSERT_OK(context, oc_cuda_index_status(context));

    ASSERT_OK(context, worse.call(_i));
    assert_fails(context, oc_cuda_defer_index_checks(context, false), OC_ERROR_ARGUMENT, "-77");
    ck_assert_int_eq(bad.call(_i), OC_ERROR_ARGUMENT);
}
END_TEST

START_TEST(no_other_call_waits)
{
    tensor x = matrix(), out = matrix(), value(reciprocals(1), {});
    tensor mask(std::vector<int8_t>(columns, 1), {columns}),
        whole(std::vector<int32_t>(rows * columns), {rows, columns});
    mask.dl.dtype.code = OC_DL_BOOL;
    oc_block_function block = [](const void *, void *, int64_t, void *, void *) { return 0; };
    auto call = [&] {
        switch (_i) {
        case 0:
            return oc_copysign(context, &x.dl, oc_int(-1), &out.dl);
        case 1:
            return oc_copysign_grad(context, &value.dl, oc_tensor(&x.dl), &x.dl, &value.dl,
                                    &out.dl);
        case 2:
            return oc_astype(context, &x.dl, whole.dl.dtype, &whole.dl);
        case 3:
            return oc_where(context, &mask.dl, &x.dl, oc_int(1), &out.dl);
        case 4:
            return oc_masked_fill_grad(context, &x.dl, &mask.dl, oc_tensor(&value.dl), &x.dl,
                                       &out.dl, &value.dl);
        case 5: {
            /* y overlaps x, so it passes through a copy that must be freed. */
            DLTensor first = x.dl;
            first.ndim = 0;
            return oc_copysign_inplace(context, &x.dl, oc_tensor(&first));
        }
        default:
            return oc_apply_blocks_inplace(context, &x.dl, 0, block, NULL);
        }
    };
    assert_waits_and_fails_cleanly(call, 0);
}
END_TEST

START_TEST(each_method_of_the_limit_copies)
{
    tensor from = matrix(rows, 16), to(std::vector<float>(rows * 16), {rows, 16});
    ck_assert_int_eq(copy_on_device(to.dl.data, from.dl.data, int64_t(to.bytes), _i, stream),
                     cudaSuccess);
    ck_assert(to.values() == from.values());
}
END_TEST

/* Too large to run here, so the last pack is only located: just below 2^31 steps, and above. */
START_TEST(huge_loops_reach_their_last_element)
{
    const int64_t height = _i == 0 ? 46340 : 3000017, width = 46341 * 16, pitch = width + 16;
    const oc_view view = {
        NULL, &oc_dtypes[OC_INT8], height * width, 2, {{height, pitch}, {width, 1}}};
    oc_cuda_loop loop;
    oc_cuda_plan_map(&loop, {{&view}, 0, false}, false);
    ck_assert_int_eq(loop.wide, _i);
    oc_cuda::detail::site<uint8_t, 1> at(loop);
    at.go_to(loop.rank, loop.steps - 1);
    ck_assert_int_eq(at.offset(0, at.end - 1), (height - 1) * pitch + width - 1);
}
END_TEST

} // namespace

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("cuda", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, sums_and_repeats_do_not_depend_on_the_order_of_threads,
                        SHIM_REVERSED, SHIM_SHUFFLED + 1);
    tcase_add_loop_test(tests, each_way_of_indexing_agrees_with_the_reference, 0,
                        std::size(indexed_shapes));
    tcase_add_loop_test(tests, the_first_bad_index_is_named, 0, 2);
    tcase_add_test(tests, a_sum_in_any_order_keeps_the_whole_range);
    tcase_add_test(tests, a_lambda_maps_a_transposed_view);
    tcase_add_test(tests, the_wrong_device_or_function_is_refused);
    tcase_add_loop_test(tests, an_index_costs_one_wait_unless_it_is_deferred, 0,
                        indexed_calls::count);
    tcase_add_loop_test(tests, a_deferred_bad_index_writes_nothing_and_is_reported_once, 0,
                        indexed_calls::count);
    tcase_add_loop_test(tests, a_call_is_refused_while_another_device_is_current, 0, 4);
    tcase_add_test(tests, a_long_dense_call_leaves_its_tail_to_a_second_kernel);
    tcase_add_loop_test(tests, a_sum_is_right_and_fits_the_device, 1, 4);
    tcase_add_loop_test(tests, the_first_write_in_a_hole_is_found, 0, 5);
    tcase_add_loop_test(tests, no_other_call_waits, 0, 7);
    tcase_add_loop_test(tests, each_method_of_the_limit_copies, 0, 2);
    tcase_add_loop_test(tests, huge_loops_reach_their_last_element, 0, 2);
    return suite;
}
