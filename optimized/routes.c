/* Which steps a cast takes. */
#include "optimized/formula.h"

#define S(name) OC_STEP_##name

/* How each dtype comes from and goes to one of 32 or 64 bits. A float goes to an integer by
 * `clamp`. */
static const struct {
    oc_dtype_id wide;
    oc_cast_step widen, narrow, clamp;
} routes[OC_CAST_DTYPE_COUNT] = {
    [OC_BOOL] = {OC_INT32, .widen = S(from_uint8)},
    [OC_UINT8] = {OC_INT32, S(from_uint8), S(wrap_to_8), S(clamp_to_uint8)},
    [OC_INT8] = {OC_INT32, S(from_int8), S(wrap_to_8), S(clamp_to_int8)},
    [OC_INT16] = {OC_INT32, S(from_int16), S(wrap_to_16), S(clamp_to_int16)},
    [OC_INT32] = {.wide = OC_INT32},
    [OC_INT64] = {.wide = OC_INT64},
    [OC_FLOAT16] = {OC_FLOAT32, S(from_float16), .narrow = S(to_float16)},
    [OC_BFLOAT16] = {OC_FLOAT32, S(from_bfloat16), .narrow = S(to_bfloat16)},
    [OC_FLOAT32] = {.wide = OC_FLOAT32},
    [OC_FLOAT64] = {.wide = OC_FLOAT64},
    [OC_FLOAT8_E4M3FN] = {OC_FLOAT32, S(from_e4m3fn), .narrow = S(to_e4m3fn)},
    [OC_FLOAT8_E5M2] = {OC_FLOAT32, S(from_e5m2), .narrow = S(to_e5m2)},
};

/* The casts that are one step. */
static const oc_cast_step direct[OC_CAST_DTYPE_COUNT][OC_CAST_DTYPE_COUNT] = {
    [OC_UINT8] = {[OC_FLOAT32] = S(uint8_to_float)},
    [OC_INT8] = {[OC_FLOAT32] = S(int8_to_float)},
    [OC_BFLOAT16] =
        {[OC_FLOAT8_E4M3FN] = S(bfloat16_to_e4m3fn), [OC_FLOAT8_E5M2] = S(bfloat16_to_e5m2)},
    [OC_INT32] = {[OC_INT64] = S(int32_to_int64),
                  [OC_FLOAT32] = S(int32_to_float),
                  [OC_FLOAT64] = S(int32_to_double)},
    [OC_INT64] = {[OC_INT32] = S(int64_to_int32),
                  [OC_FLOAT32] = S(int64_to_float),
                  [OC_FLOAT64] = S(int64_to_double)},
    [OC_FLOAT32] = {[OC_UINT8] = S(float_to_uint8),
                    [OC_INT8] = S(float_to_int8),
                    [OC_INT32] = S(float_to_int32),
                    [OC_INT64] = S(float_to_int64),
                    [OC_FLOAT64] = S(float_to_double)},
    [OC_FLOAT64] = {[OC_INT32] = S(double_to_int32),
                    [OC_INT64] = S(double_to_int64),
                    [OC_FLOAT32] = S(double_to_float)},
};

/* For the dtypes that float32 does not hold, on their way to a narrower float. */
static const oc_cast_step to_odd_float[OC_CAST_DTYPE_COUNT] = {
    [OC_INT32] = S(int32_to_odd_float),
    [OC_INT64] = S(int64_to_odd_float),
    [OC_FLOAT64] = S(double_to_odd_float),
};

static int add(oc_cast_step steps[], int count, oc_cast_step step)
{
    if (step != OC_NO_STEP)
        steps[count++] = step;
    return count;
}

int oc_cast_route(const oc_dtype *from, const oc_dtype *to, oc_cast_step steps[OC_MOST_STEPS])
{
    if (from == to || (from->width == to->width && !oc_is_float(from) && !oc_is_float(to)))
        return 0;
    if (direct[from->id][to->id])
        return add(steps, 0, direct[from->id][to->id]);

    int count = add(steps, 0, routes[from->id].widen);
    const oc_cast_step *from_wide = direct[routes[from->id].wide];
    if (from_wide[to->id])
        return add(steps, count, from_wide[to->id]);

    bool would_round_twice = oc_is_float(to) && to->width < 4 && to_odd_float[from->id];
    count = add(steps, count,
                would_round_twice ? to_odd_float[from->id] : from_wide[routes[to->id].wide]);
    bool saturates = oc_is_float(from) && !oc_is_float(to);
    return add(steps, count, saturates ? routes[to->id].clamp : routes[to->id].narrow);
}
