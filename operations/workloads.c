#include "operations/workloads.h"

#include "harness/base/random.h"

#include <stdlib.h>

view workload_tensor(builder *b, const element_type *type, int rank, const int64_t shape[],
                     workload_values values)
{
    uint64_t state = json_array_size(json_object_get(b->json, "buffers"));
    uint64_t *bits = allocate(WORKLOAD_PERIOD, sizeof *bits);
    for (int i = 0; i < WORKLOAD_PERIOD; i++) {
        uint64_t draw = random_next(&state);
        int64_t size =
            values == SMALL_VALUES ? 1 + (int64_t)(draw / 2 % 40) : (int64_t)(draw / 2 % 2);
        bits[i] = type->code == OC_DL_BOOL ? draw % 2
                                           : element_from_integer(type, draw % 2 ? -size : size);
    }
    int64_t count = reshaped((view){0}, rank, shape).count;
    view whole = builder_buffer(b, type, count, bits, WORKLOAD_PERIOD);
    free(bits);
    return reshaped(whole, rank, shape);
}

void workload_matrix(const element_type *type, int64_t bytes, int64_t shape[2])
{
    int64_t count = bytes / type->width;
    for (shape[1] = 1; shape[1] * shape[1] < count;)
        shape[1] *= 2;
    shape[0] = count / shape[1];
}

int64_t traffic_of(view v)
{
    int64_t first = v.offset * v.type->width / LINE_BYTES * LINE_BYTES;
    return whole_lines((view_offset(&v, v.count - 1) + 1) * v.type->width) - first;
}

int64_t traffic_at(view x, int axis, const uint64_t *indices, const int64_t shape[2])
{
    bool *touched = allocate((size_t)(traffic_of(x) / LINE_BYTES), sizeof *touched);
    int64_t lines = 0;
    for (int64_t row = 0; row < shape[0]; row++) {
        for (int64_t column = 0; column < shape[1]; column++) {
            int64_t at[2] = {row, column};
            at[axis] = (int64_t)*indices++;
            bool *line = &touched[(at[0] * x.shape[1] + at[1]) * x.type->width / LINE_BYTES];
            lines += !*line;
            *line = true;
        }
    }
    free(touched);
    return lines * LINE_BYTES;
}

void draw_distinct(uint64_t *entries, int64_t length, int64_t count, uint64_t *state)
{
    if (count > length)
        die("a workload asks for %lld distinct positions of %lld", (long long)count,
            (long long)length);
    for (int64_t i = 0; i < count; i++) {
        uint64_t *other = &entries[i + random_below(state, length - i)], drawn = *other;
        *other = entries[i];
        entries[i] = drawn;
    }
}

uint64_t *counting_up(int64_t length)
{
    uint64_t *numbers = allocate((size_t)length, sizeof *numbers);
    for (int64_t i = 0; i < length; i++)
        numbers[i] = (uint64_t)i;
    return numbers;
}
