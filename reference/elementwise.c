/* Arithmetic, comparisons, rounding and shifts: each element of the result comes from the elements
 * that line up with it. */
#include "reference/request.h"

/* One has either `bits`, which takes the elements as they are, or the others. Without `real`,
 * floats are refused. Integers are cut to their dtype afterwards, so they wrap. */
typedef struct {
    double (*real)(double x, double y);
    uint64_t (*integer)(int64_t x, int64_t y);
    uint64_t (*bits)(const oc_dtype *dtype, uint64_t x, uint64_t y);
    unsigned holds_if; /* Of a comparison: the relations for which it is true. */
    bool gives_bool, divides;
} rule;

/* arithmetic.round and arithmetic.wrap */

static double real_sum(double x, double y)
{
    return x + y;
}

static double real_difference(double x, double y)
{
    return x - y;
}

static double real_product(double x, double y)
{
    return x * y;
}

static double real_quotient(double x, double y)
{
    return x / y;
}

static uint64_t integer_sum(int64_t x, int64_t y)
{
    return (uint64_t)x + (uint64_t)y;
}

static uint64_t integer_difference(int64_t x, int64_t y)
{
    return (uint64_t)x - (uint64_t)y;
}

static uint64_t integer_product(int64_t x, int64_t y)
{
    return (uint64_t)x * (uint64_t)y;
}

/* division.floor: C truncates, so where the signs differ its answers are one step off. */

static double real_remainder(double x, double y)
{
    double left = fmod(x, y);
    return left != 0 && (left < 0) != (y < 0) ? left + y : left;
}

static double real_floor_quotient(double x, double y)
{
    if (y == 0)
        return x / y;
    double left = fmod(x, y), truncated = (double)roundl(((long double)x - left) / y);
    return left != 0 && (left < 0) != (y < 0) ? truncated - 1 : truncated;
}

static uint64_t integer_remainder(int64_t x, int64_t y)
{
    int64_t left = y == -1 ? 0 : x % y;
    return (uint64_t)(left != 0 && (left < 0) != (y < 0) ? left + y : left);
}

static uint64_t integer_floor_quotient(int64_t x, int64_t y)
{
    return y == -1 ? -(uint64_t)x : (uint64_t)(x / y - (x % y != 0 && (x < 0) != (y < 0)));
}

/* extremum.select and extremum.nan */

static uint64_t greater(const oc_dtype *dtype, uint64_t x, uint64_t y)
{
    return rank_of(dtype, x) >= rank_of(dtype, y) ? x : y;
}

static uint64_t lesser(const oc_dtype *dtype, uint64_t x, uint64_t y)
{
    if (is_a_nan(dtype, x) || is_a_nan(dtype, y))
        return oc_nan_bits(dtype);
    return rank_of(dtype, x) <= rank_of(dtype, y) ? x : y;
}

/* comparison.order and comparison.nan */

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
};

static unsigned relation(const oc_dtype *dtype, uint64_t x, uint64_t y)
{
    if (is_a_nan(dtype, x) || is_a_nan(dtype, y))
        return UNORDERED;
    int64_t a = rank_of(dtype, x), b = rank_of(dtype, y);
    return a < b ? LESS : a > b ? GREATER : EQUAL;
}

/* The functions of one operand get it as both x and y. */

/* class.test */
static uint64_t is_infinite(const oc_dtype *dtype, uint64_t x, uint64_t y)
{
    (void)y;
    return oc_is_float(dtype) && (x & ~oc_sign_bit(dtype)) == oc_infinity_bits(dtype);
}

/* rounding.direction and sign.value */

#define OF_ONE(name, expression)                                                                   \
    static double name(double x, double y)                                                         \
    {                                                                                              \
        (void)y;                                                                                   \
        return expression;                                                                         \
    }

OF_ONE(real_floor, floor(x))
OF_ONE(real_ceiling, ceil(x))
OF_ONE(real_truncated, trunc(x))
OF_ONE(real_nearest, fabs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x))
OF_ONE(real_sign, x > 0 ? 1 : x < 0 ? -1 : x)

static uint64_t integer_itself(int64_t x, int64_t y)
{
    (void)y;
    return (uint64_t)x;
}

static uint64_t integer_sign(int64_t x, int64_t y)
{
    (void)y;
    return (uint64_t)((x > 0) - (x < 0));
}

/* shift.bits and shift.count */

static uint64_t shifted_left(int64_t x, int64_t count)
{
    return count < 0 || count > 63 ? 0 : (uint64_t)x << count;
}

static uint64_t shifted_right(int64_t x, int64_t count)
{
    uint64_t fill = x < 0 ? UINT64_MAX : 0;
    return count < 0 || count > 63 ? fill : fill ^ (fill ^ (uint64_t)x) >> count;
}

static uint64_t combine(const rule *by, const oc_dtype *dtype, uint64_t x, uint64_t y)
{
    if (by->holds_if)
        return (relation(dtype, x, y) & by->holds_if) != 0;
    if (by->bits)
        return by->bits(dtype, x, y);
    if (oc_is_float(dtype))
        return rounded(dtype, by->real(real_of(dtype, x), real_of(dtype, y)));
    return by->integer(integer_of(dtype, x), integer_of(dtype, y));
}

static bool has_zero(const oc_view *view)
{
    for (position p = first_position(view); !p.done; advance(&p, view))
        if (get(view, &p) == 0)
            return true;
    return false;
}

static oc_status map(request *r)
{
    const rule *by = r->detail;
    const oc_dtype *dtype = r->x.dtype;
    oc_view x = r->x, y, out = x;
    if (!by->holds_if && !by->bits && !(oc_is_float(dtype) ? !!by->real : !!by->integer))
        return OC_REFUSE(r->context, "it takes no %s", dtype->name);
    OC_TRY(oc_take_data(r, r->call->argument_count - 1, &y));
    OC_TRY(oc_take_shape(r, &out, &y));
    if (by->divides && !oc_is_float(dtype) && has_zero(&y)) /* division.zero */
        return OC_REFUSE(r->context, "y has a zero");
    out.dtype = by->holds_if || by->gives_bool ? &oc_dtypes[OC_BOOL] : dtype;
    OC_TRY(oc_make_result(r, 0, &out));
    oc_view_broadcast(&x, &out);
    oc_view_broadcast(&y, &out);
    for (position p = first_position(&out); !p.done; advance(&p, &out))
        set(&out, &p, combine(by, dtype, get(&x, &p), get(&y, &p)));
    return OC_OK;
}

/* clip.bounds */
static oc_status clip(request *r)
{
    oc_view out = r->x, bound;
    OC_TRY(oc_make_result(r, 0, &out));
    copy_elements(&r->x, &out);
    for (int place = 1; place <= 2; place++) {
        if (argument(r, place)->kind == OC_PORT_NONE)
            continue;
        OC_TRY(oc_take_data(r, place, &bound));
        if (bound.rank > 0)
            return OC_REFUSE(r->context, "a bound must be a number");
        for (position p = first_position(&out); !p.done; advance(&p, &out))
            set(&out, &p,
                (place == 1 ? greater : lesser)(out.dtype, get(&out, &p), get(&bound, &p)));
    }
    return OC_OK;
}

#define BY(...)                                                                                    \
    map, &(const rule)                                                                             \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
const reference_entry oc_elementwise_entries[] = {
    {"add", 2, BY(.real = real_sum, .integer = integer_sum)},
    {"subtract", 2, BY(.real = real_difference, .integer = integer_difference)},
    {"multiply", 2, BY(.real = real_product, .integer = integer_product)},
    {"divide", 2, BY(.real = real_quotient)},
    {"floor_divide", 2,
     BY(.real = real_floor_quotient, .integer = integer_floor_quotient, .divides = true)},
    {"remainder", 2, BY(.real = real_remainder, .integer = integer_remainder, .divides = true)},
    {"maximum", 2, BY(.bits = greater)},
    {"minimum", 2, BY(.bits = lesser)},
    {"clip", 3, clip, NULL},
    {"equal", 2, BY(.holds_if = EQUAL)},
    {"not_equal", 2, BY(.holds_if = LESS | GREATER | UNORDERED)},
    {"less", 2, BY(.holds_if = LESS)},
    {"less_equal", 2, BY(.holds_if = LESS | EQUAL)},
    {"greater", 2, BY(.holds_if = GREATER)},
    {"greater_equal", 2, BY(.holds_if = GREATER | EQUAL)},
    {"isnan", 1, BY(.holds_if = UNORDERED)},
    {"isinf", 1, BY(.bits = is_infinite, .gives_bool = true)},
    {"floor", 1, BY(.real = real_floor, .integer = integer_itself)},
    {"ceil", 1, BY(.real = real_ceiling, .integer = integer_itself)},
    {"round", 1, BY(.real = real_nearest, .integer = integer_itself)},
    {"trunc", 1, BY(.real = real_truncated, .integer = integer_itself)},
    {"sign", 1, BY(.real = real_sign, .integer = integer_sign)},
    {"bitwise_left_shift", 2, BY(.integer = shifted_left)},
    {"bitwise_right_shift", 2, BY(.integer = shifted_right)},
    {0},
};
