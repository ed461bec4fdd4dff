#include "operations/rules.h"

#define FLOAT8 "float8_e4m3fn,float8_e5m2"
#define FLOATS FLOAT_DTYPES "," FLOAT8
#define CAST(from, to)                                                                             \
    {                                                                                              \
        "astype", from "-to-" to, build_standard, from, .result_dtype = (to)                       \
    }

const operation_family astype_operation = {
    .rules = {&oc_astype_signature,
              .clauses = STATEMENTS({"dtype=" FLOAT8, "astype.float8", LEVEL_CORE},
                                    {"to=" FLOAT8, "astype.float8", LEVEL_CORE},
                                    {"dtype=bool", "astype.bool", LEVEL_CORE},
                                    {"to=bool", "astype.bool", LEVEL_CORE},
                                    {"to=" FLOAT_DTYPES, "astype.round", LEVEL_CORE},
                                    {"dtype=" FLOAT_DTYPES, "astype.truncate", LEVEL_CORE},
                                    {"", "astype.wrap", LEVEL_CORE}),
              .relies = STATEMENTS(
                  {"x.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                  {"dtype=" FLOATS "&to=" FLOATS "&x.values=extreme", "tensor.subnormal",
                   LEVEL_RFC},
                  {"to=" FLOATS "&x.values=payload", "astype.nan", LEVEL_STRICT},
                  {"dtype=" FLOATS "&to=" INTEGER_DTYPES "&x.values=extreme,infinite,nan,payload",
                   "astype.saturate", LEVEL_STRICT},
                  {"dtype=float64,int32,int64&to=float16,bfloat16&x.values=extreme",
                   "astype.round-once", LEVEL_STRICT},
                  {"to=" FLOAT8 "&x.values=extreme", "astype.round-once", LEVEL_STRICT},
                  {"to=float8_e4m3fn&x.values=extreme,infinite,lowest", "astype.float8-overflow",
                   LEVEL_STRICT}),
              .infeasible = STATEMENTS({.when = "dtype=float8_e4m3fn&x.values=infinite,payload",
                                        "It has no infinity, and one NaN of each sign."}),
              .loose_nans = STATEMENTS({.when = "x.values=nan", "value"},
                                       {.when = "x.values=payload", "signed"})},
    .python = PYTHON("def astype(x, dtype):\n"
                     "    return x.astype(dtype)\n"),
    .workloads = WORKLOADS(CAST("float32", "float16"), CAST("float32", "bfloat16"),
                           CAST("float16", "float32"), CAST("float32", "float8_e4m3fn"),
                           CAST("bfloat16", "float8_e4m3fn"), CAST("float32", "int8"),
                           CAST("int64", "float32"), CAST("float64", "float32")),
};
