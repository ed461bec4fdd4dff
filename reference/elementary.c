/* Elementary functions and activations. The C library's long double forms give the special values
 * of Annex F, and have 11 bits to spare over float64. */
#include "reference/request.h"

typedef long double function(long double x);

/* Through long double, a float64 would be rounded twice. */
static long double square_root(long double x)
{
    return sqrt((double)x);
}

static long double reciprocal_root(long double x)
{
    return 1 / sqrtl(x);
}

static long double sigmoid(long double x)
{
    return 1 / (1 + expl(-x));
}

static long double silu(long double x)
{
    return x * sigmoid(x);
}

/* The usual 1 + erf and 1 + tanh would cancel for a negative x. */

static long double gelu_by_erf(long double x)
{
    return x * erfcl(-x / sqrtl(2)) / 2;
}

static long double gelu_by_tanh(long double x)
{
    const long double pi = 3.14159265358979323846264338327950288L;
    return x * sigmoid(2 * sqrtl(2 / pi) * (x + 0.044715L * x * x * x));
}

static oc_status map_by(request *r, function *f)
{
    oc_view out = r->x;
    OC_TRY(require_floats(r));
    OC_TRY(oc_make_result(r, 0, &out));
    for (position p = first_position(&out); !p.done; advance(&p, &out))
        set(&out, &p, narrowed(out.dtype, f(real_at(&r->x, &p))));
    return OC_OK;
}

static oc_status map(request *r)
{
    return map_by(r, *(function *const *)r->detail);
}

static oc_status gelu(request *r)
{
    const char *word = argument(r, 1)->word;
    if (!word || (strcmp(word, "none") != 0 && strcmp(word, "tanh") != 0))
        return OC_REFUSE(r->context, "approximate must be none or tanh");
    return map_by(r, strcmp(word, "tanh") == 0 ? gelu_by_tanh : gelu_by_erf);
}

static oc_status power(request *r)
{
    oc_view x = r->x, y, out = x;
    OC_TRY(require_floats(r));
    OC_TRY(oc_take_data(r, 1, &y));
    OC_TRY(oc_take_shape(r, &out, &y));
    OC_TRY(oc_make_result(r, 0, &out));
    oc_view_broadcast(&x, &out);
    oc_view_broadcast(&y, &out);
    for (position p = first_position(&out); !p.done; advance(&p, &out))
        set(&out, &p, narrowed(out.dtype, powl(real_at(&x, &p), real_at(&y, &p))));
    return OC_OK;
}

const reference_entry oc_elementary_entries[] = {
    {"sqrt", 1, map, &(function *const){square_root}},
    {"rsqrt", 1, map, &(function *const){reciprocal_root}},
    {"exp", 1, map, &(function *const){expl}},
    {"expm1", 1, map, &(function *const){expm1l}},
    {"log", 1, map, &(function *const){logl}},
    {"log1p", 1, map, &(function *const){log1pl}},
    {"tanh", 1, map, &(function *const){tanhl}},
    {"erf", 1, map, &(function *const){erfl}},
    {"sin", 1, map, &(function *const){sinl}},
    {"cos", 1, map, &(function *const){cosl}},
    {"sigmoid", 1, map, &(function *const){sigmoid}},
    {"silu", 1, map, &(function *const){silu}},
    {"gelu", 2, gelu, NULL},
    {"pow", 2, power, NULL},
    {0},
};
