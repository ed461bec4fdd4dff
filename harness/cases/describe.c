#include "harness/cases/describe.h"

#include <inttypes.h>

void describe_integers(FILE *stream, const int64_t *values, int count)
{
    fputc('[', stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s%" PRId64, i ? ", " : "", values[i]);
    fputc(']', stream);
}

void describe_view(FILE *stream, const view *v)
{
    fputs(v->type->name, stream);
    describe_integers(stream, v->shape, v->rank);
    view dense = dense_view(v->type, v->rank, v->shape); /* A port may heed any axis's stride. */
    if (v->count > 0 && memcmp(v->strides, dense.strides, (size_t)v->rank * sizeof(int64_t)) != 0) {
        fputs(" strides ", stream);
        describe_integers(stream, v->strides, v->rank);
    }
    if (v->offset != 0)
        fprintf(stream, " offset %" PRId64, v->offset);
}

/* The elements come from the view's buffer, or else from a row-major pattern. */
static void describe_elements(FILE *stream, const view *v, const buffer *b, bit_pattern p,
                              int64_t most)
{
    fputs(" {", stream);
    for (int64_t i = 0; i < smaller(v->count, most); i++) {
        fputs(i ? ", " : "", stream);
        element_print(stream, v->type,
                      b ? buffer_initial(b, view_offset(v, i))
                        : element_load(v->type, p.data, i % p.count));
    }
    fputs(v->count > most ? ", ...}" : "}", stream);
}

void describe_argument(FILE *stream, const test_call *c, const argument *a, int64_t most)
{
    switch (a->kind) {
    case ARGUMENT_NONE:
        fputs("None", stream);
        break;
    case ARGUMENT_BOOL:
        fputs(a->bits ? "True" : "False", stream);
        break;
    case ARGUMENT_INT:
    case ARGUMENT_FLOAT:
        element_print(stream, element_type_named(a->kind == ARGUMENT_INT ? "int64" : "float64"),
                      a->bits);
        break;
    case ARGUMENT_TENSOR:
        describe_view(stream, &a->tensor);
        describe_elements(stream, &a->tensor, &c->buffers[a->tensor.buffer], (bit_pattern){0},
                          most);
        fputs(flag_at(a->json, "needs_grad") ? " needing a gradient" : "", stream);
        break;
    case ARGUMENT_FUNCTION:
        fputs(text_at(a->json, "function"), stream);
        if (integer_at(a->json, "parameter"))
            fprintf(stream, " at call %" PRId64, integer_at(a->json, "parameter"));
        fprintf(stream, " (%s form)", text_at(a->json, "form"));
        break;
    case ARGUMENT_DTYPE:
    case ARGUMENT_STR:
        fprintf(stream, "\"%s\"", text_at(a->json, "value"));
        break;
    default:
        fputc(a->kind == ARGUMENT_LIST ? '[' : '(', stream);
        FOR_EACH (item, json_object_get(a->json, "value"))
            fprintf(stream, "%s%lld", item_index ? ", " : "", json_integer_value(item));
        bool is_single = json_array_size(json_object_get(a->json, "value")) == 1;
        fputs(a->kind == ARGUMENT_LIST ? "]" : is_single ? ",)" : ")", stream);
    }
}

void describe_expected(FILE *stream, const output *o, int64_t most)
{
    describe_view(stream, &o->place);
    if (o->has_digest)
        fprintf(stream, " with the digest %016" PRIx64, o->digest);
    else if (expects_elements(o))
        describe_elements(stream, &o->place, NULL, o->expected, most);
    for (int end = 0; o->rule == RULE_BOUND && end < 2; end++) {
        fputs(end ? "\n          to" : "\n          at the core level from", stream);
        describe_elements(stream, &o->place, NULL, o->limits[BOUND_CORE][end], most);
    }
}
