/* The body of a public function whose first parameter is `context`. Last come the operands, in
 * braces, and then any other members of the request. */
#ifndef OC_CORE_ENTRY_H
#define OC_CORE_ENTRY_H

#include "core/request.h"

#define OC_RUN(name, out, ...)                                                                     \
    oc_invoke(context, &(oc_request){&oc_##name##_signature, OC_FORM_PLAIN, .outputs = {out},      \
                                     .operands = __VA_ARGS__})

#define OC_RUN_IN_PLACE(name, ...)                                                                 \
    oc_invoke(context,                                                                             \
              &(oc_request){&oc_##name##_signature, OC_FORM_IN_PLACE, .operands = __VA_ARGS__})

#define OC_RUN_GRADIENT(name, given_dout, first, second, ...)                                      \
    oc_invoke(context,                                                                             \
              &(oc_request){&oc_##name##_signature, OC_FORM_GRADIENT, .dout = (given_dout),        \
                            .outputs = {first, second}, .operands = __VA_ARGS__})

#endif
