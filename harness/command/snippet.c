#include "harness/command/snippet.h"

#include "harness/cases/describe.h"
#include "harness/reproduce/literals.h"

#include <inttypes.h>
#include <stdlib.h>

/* A longer pattern is read from the case file. */
enum {
    LONGEST_LITERAL = 2048
};

typedef struct {
    FILE *stream;
    const test_case *t;
    const operation_table *table;
} printer;

static void print_dtype(FILE *stream, const element_type *type)
{
    fprintf(stream, needs_ml_dtypes(type->name) ? "ml_dtypes.%s" : "\"%s\"", type->name);
}

static void print_pattern(const printer *p, const element_type *type, bit_pattern contents)
{
    int bits = 8 * type->width;
    if (contents.count > LONGEST_LITERAL) {
        const char *pool = p->t->patterns->by_width[type->width].data;
        int64_t start = ((const char *)contents.data - pool) / type->width;
        json_t *path = safe_string(p->t->path);
        fputs("__import__(\"h5py\").File(", p->stream);
        json_dumpf(path, p->stream, JSON_ENCODE_ANY);
        json_decref(path);
        fprintf(p->stream, ")[\"bits%d\"][%" PRId64 ":%" PRId64 "]", bits, start,
                start + contents.count);
    } else {
        fputs("np.array([", p->stream);
        for (int64_t i = 0; i < contents.count; i++) {
            const char *gap = i % (80 / (2 * type->width + 4)) ? ", " : ",\n    ";
            fprintf(p->stream, "%s0x%0*" PRIx64, i ? gap : "", 2 * type->width,
                    element_load(type, contents.data, i));
        }
        fprintf(p->stream, "], \"uint%d\")", bits);
    }
    fputs(".view(", p->stream);
    print_dtype(p->stream, type);
    fputc(')', p->stream);
}

static void print_buffer(const printer *p, const buffer *b, int number)
{
    fprintf(p->stream, "buffer%d = ", number);
    if (b->contents.data) {
        fputs("np.resize(", p->stream);
        print_pattern(p, b->type, b->contents);
        fprintf(p->stream, ", %" PRId64 ")\n", b->length);
        return;
    }
    /* A mapped file leaves the holes of a huge buffer unallocated. */
    fprintf(p->stream,
            "np.memmap(__import__(\"tempfile\").TemporaryFile(), \"uint%d\", \"w+\", shape=%" PRId64
            ").view(",
            8 * b->type->width, b->length);
    print_dtype(p->stream, b->type);
    fputs(", np.ndarray)\n", p->stream);
    for (const struct patch *patch = b->patches; patch < b->patches + b->patch_count; patch++) {
        fprintf(p->stream, "buffer%d[%" PRId64 ":][:%" PRId64 "] = ", number, patch->offset,
                patch->contents.count);
        print_pattern(p, b->type, patch->contents);
        fputc('\n', p->stream);
    }
}

static void print_view(FILE *stream, const view *v)
{
    int64_t strides[MAX_RANK];
    for (int axis = 0; axis < v->rank; axis++)
        strides[axis] = v->strides[axis] * v->type->width;
    fputs("np.ndarray(", stream);
    describe_integers(stream, v->shape, v->rank);
    fprintf(stream, ", buffer%d.dtype, buffer%d, %" PRId64 ", ", v->buffer, v->buffer,
            v->offset * v->type->width);
    describe_integers(stream, strides, v->rank);
    fputc(')', stream);
}

static void print_argument(const printer *p, const argument *a)
{
    if (a->kind == ARGUMENT_FUNCTION) {
        const char *source = p->table->python_function(text_at(a->json, "function"));
        fprintf(p->stream, "calls, parameter = [], %" PRId64 "\n%s = %s\n",
                integer_at(a->json, "parameter"), a->name, source ? source : "None");
        return;
    }
    fprintf(p->stream, "%s = ", a->name);
    if (a->kind == ARGUMENT_TENSOR) {
        print_view(p->stream, &a->tensor);
        fputs(flag_at(a->json, "needs_grad") ? "  # needs a gradient" : "", p->stream);
    } else {
        print_plain_argument(p->stream, a);
    }
    fputc('\n', p->stream);
}

static void print_invocation(FILE *stream, const test_call *c)
{
    fprintf(stream, "%s(", c->operation);
    for (int i = 0; i < c->argument_count; i++)
        fprintf(stream, "%s%s", i ? ", " : "", c->arguments[i].name);
    fputs(")\n", stream);
}

static void print_outcome(const printer *p, const test_call *c)
{
    static const char *const demands[] = {[EXPECT_REFUSAL] = "must be refused",
                                          [EXPECT_FAILURE] = "must fail",
                                          [EXPECT_HARMLESS] = "must do no harm"};
    FILE *stream = p->stream;
    fputs(c->expect == EXPECT_RESULT ? "result = " : "try:\n    ", stream);
    print_invocation(stream, c);
    if (c->expect != EXPECT_RESULT)
        fprintf(stream,
                "    print(\"this call %s; it was accepted\")\nexcept Exception as error:\n"
                "    print(\"this call %s; it raised\", repr(error))\n",
                demands[c->expect], demands[c->expect]);

    for (int i = 0; i < c->output_count; i++) {
        const output *o = &c->outputs[i];
        if (o->rule == RULE_ANY || (o->source == FROM_RESULT && c->expect != EXPECT_RESULT))
            continue;
        fprintf(stream, "print(\"%s:\", repr(", o->name);
        if (o->source != FROM_RESULT)
            print_view(stream, &o->place);
        else
            fprintf(stream, "(result if isinstance(result, tuple) else [result])[%d]", i);
        fputs("))\n", stream);
        if (o->has_digest)
            fputs("# The case has only a digest of the result. `opconform check` names a wrong "
                  "element.\n",
                  stream);
        if (o->rule == RULE_UNCHANGED || o->has_digest)
            continue;
        fputs("expected = np.resize(", stream);
        print_pattern(p, o->place.type, o->expected);
        fputs(", ", stream);
        describe_integers(stream, o->place.shape, o->place.rank);
        fprintf(stream, ")\nprint(\"expected, by the rule %s:\", repr(expected))\n",
                rule_names[o->rule]);
    }
}

static bool uses_ml_dtypes(const json_t *calls)
{
    FOR_EACH (each, calls)
        FOR_EACH (entry, json_object_get(each, "buffers"))
            if (needs_ml_dtypes(text_at(entry, "dtype")))
                return true;
    return false;
}

void print_snippet(FILE *stream, const test_case *t, const operation_table *table)
{
    const printer p = {stream, t, table};
    json_t *calls = case_calls(t);
    fprintf(stream, "# %s\n%simport numpy as np\n\n", t->id,
            uses_ml_dtypes(calls) ? "import ml_dtypes\n" : "");
    fputs("# Put the implementation under test here.\n", stream);
    oc_form form;
    const operation_family *family = family_of_operation(table, t->operation, &form);
    if (family)
        fputs(family->python[form], stream);
    for (size_t i = 0; i < t->call_count; i++) {
        test_call c;
        case_get_call(t, calls, i, &c);
        fputc('\n', stream);
        for (int k = 0; k < c.buffer_count; k++)
            if (c.buffers[k].contents.data || c.buffers[k].patch_count > 0)
                print_buffer(&p, &c.buffers[k], k);
        for (int k = 0; k < c.argument_count; k++)
            print_argument(&p, &c.arguments[k]);
        print_outcome(&p, &c);
    }
    json_decref(calls);
}
