/* The part of a reproduction that makes a call, and asserts what the judge found wrong with it. */
#include "harness/base/finding.h"
#include "harness/cases/describe.h"
#include "harness/reproduce/literals.h"
#include "harness/reproduce/program.h"

#include <inttypes.h>
#include <stdlib.h>

static bool gives_results(const test_call *c)
{
    return !has_suffix(c->operation, "_");
}

/* The Python expression for an output, for the caller to free. */
static char *variable_of(const program *p, const test_call *c, const output *o)
{
    if (o->source == FROM_ARGUMENT)
        return format("%s", c->arguments[integer_at(o->json, "argument")].name);
    int position = 0;
    for (const output *earlier = c->outputs; earlier < o; earlier++)
        position += earlier->source == FROM_RESULT;
    return p->is_gradient ? format("gradients[%d]", position) : format("out");
}

static void print_call(const program *p, const test_call *c, const char *indent)
{
    const char *result = !gives_results(c) ? "" : p->is_gradient ? "gradients" : "out";
    fprintf(p->stream, "%s%s%s", indent, result, *result ? " = " : "");
    print_spelled(p, "", "call", "", "\n");
    if (spellings_have(p->words, "wait"))
        print_spelled(p, indent, "wait", *result ? result : c->arguments[0].name, "\n");
}

static void print_attempt(const program *p, const test_call *c, const char *if_refused)
{
    fputs("try:\n", p->stream);
    print_call(p, c, "    ");
    fprintf(p->stream,
            "except Exception as error:\n    print(\"It was refused:\", repr(error))\n%s",
            if_refused);
}

void print_earlier_call(const program *p, const test_call *c)
{
    if (c->expect != EXPECT_RESULT || flag_at(c->json, "may_refuse")) {
        print_attempt(p, c, "");
        return;
    }
    print_call(p, c, "");
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (p->check != CHECK_EARLIER_RESULTS || o->source != FROM_RESULT)
            continue;
        char *variable = variable_of(p, c, o);
        fprintf(p->stream, "kept.append((%s, ", variable);
        print_spelled(p, "", "to_numpy", variable, ".copy()))\n");
        free(variable);
    }
}

/* Leaves the output in `got`, as a NumPy array. */
static void check_description(const program *p, const test_call *c, const output *o)
{
    char *variable = variable_of(p, c, o);
    json_t *shape = list_literal(o->place.shape, o->place.rank);
    json_t *dtypes = sorted_keys(json_object_get(o->json, "by_dtype"));
    if (o->source == FROM_RESULT && has_cause(p->entry, "shape"))
        fprintf(p->stream, "assert %s is not None, \"there is no %s\"\n", variable, o->name);
    print_spelled(p, "got = ", "to_numpy", variable, "\n");
    if (p->check == CHECK_DESCRIPTIONS)
        fprintf(p->stream, "print(\"%s: got\", got.dtype, list(got.shape), \"and want %s %s\")\n",
                o->name, o->place.type->name, text_of(shape));
    if (json_array_size(dtypes) > 0) {
        json_t *list = text_literal(json_incref(dtypes));
        fprintf(p->stream, "assert got.dtype.name in %s\nassert ", text_of(list));
        json_decref(list);
    } else {
        fprintf(p->stream, "assert got.dtype.name == \"%s\" and ", o->place.type->name);
    }
    fprintf(p->stream, "list(got.shape) == %s, \"wrong dtype or shape\"\n", text_of(shape));
    json_decref(dtypes);
    json_decref(shape);
    free(variable);
}

bool checks_elements_of(const json_t *entry, const output *o)
{
    const json_t *element = json_object_get(entry, "element");
    return element ? equal(text_at(element, "output"), o->name)
                   : o->rule != RULE_ANY && o->rule != RULE_UNCHANGED;
}

bool can_check_whole(const output *o)
{
    return !o->has_digest && o->rule != RULE_SUM && o->others.count == 0 &&
           !json_object_get(o->json, "by_dtype") &&
           literal_length(o->place.type, o->expected, o->place.count) <= LONGEST_WHOLE_RESULT;
}

/* Sets `right` by the output's rule. Only the lines that can matter for `want` are printed. */
static void compare_elements(const program *p, const output *o, const element_type *type,
                             bit_pattern want)
{
    bool has_nan = !type, has_zero = !type;
    for (int64_t i = 0; type && type->fraction_bits && i < want.count; i++) {
        has_nan |= element_is_nan(type, element_load(type, want.data, i));
        has_zero |= (element_load(type, want.data, i) & ~element_sign_bit(type)) == 0;
    }
    fputs("right = bits(got) == bits(want)\n", p->stream);
    if (o->rule == RULE_SIGNED && has_nan)
        fputs("right |= (got != got) & (want != want) & (np.signbit(got) == np.signbit(want))"
              "  # Any NaN of that sign.\n",
              p->stream);
    if ((o->rule == RULE_VALUE || o->rule == RULE_SUM) && has_nan)
        fputs("right |= (got != got) & (want != want)  # Any NaN.\n", p->stream);
    if (o->rule == RULE_VALUE && has_zero)
        fprintf(p->stream, "right |= %s((bits(got) | bits(want)) << 1 == 0)  # Either zero.\n",
                type ? "" : "(got.dtype.kind not in \"iub\") & ");
}

static void check_whole(const program *p, const output *o)
{
    json_t *want = array_literal(o->place.type, o->expected, o->place.count);
    fprintf(p->stream, "got = got.ravel()\nwant = %s\n", text_of(want));
    json_decref(want);
    compare_elements(p, o, o->place.type, o->expected);
    if (o->rule == RULE_OTHER) {
        fprintf(p->stream,
                "print(\"%s: got\", got, \"and want anything but\", want)\n"
                "assert not right.all(), \"wrong result\"\n",
                o->name);
        return;
    }
    fprintf(p->stream,
            "for i in np.flatnonzero(~right)[:5]:\n"
            "    print(f\"%s.flat[{i}]: got {got[i]} ({bits(got)[i]:#x}), want {want[i]} "
            "({bits(want)[i]:#x})\")\n"
            "assert right.all(), \"wrong result\"\n",
            o->name);
}

/* `want` becomes the right element in whichever dtype the result has. */
static void print_choice_by_dtype(const program *p, test_call *c, const output *o, int64_t at)
{
    json_t *dtypes = sorted_keys(json_object_get(o->json, "by_dtype"));
    fputs("want = {  # The right number in each dtype.", p->stream);
    FOR_EACH (name, dtypes) {
        const element_type *type = element_type_named(text_of(name));
        bit_pattern expected = expected_in_dtype(c, o, type);
        fprintf(p->stream, "%s\"%s\": %#" PRIx64 ",", name_index % 3 ? " " : "\n    ", type->name,
                element_load(type, expected.data, at % expected.count));
    }
    fputs("\n}[got.dtype.name]\nwant = np.array([want], bits(got).dtype).view(got.dtype)\n",
          p->stream);
    json_decref(dtypes);
}

/* The elements that are right at one position. An output with a digest has only the judge's. */
static bit_pattern right_elements(const output *o, const json_t *element, int64_t at)
{
    const element_type *type = o->place.type;
    void *all = allocate((size_t)(2 + o->others.count), (size_t)type->width);
    const char *judged = strrchr(text_at(element, "expected"), '(');
    int64_t count = 0;
    element_store(type, all, count++,
                  o->has_digest ? strtoull(judged + 1, NULL, 16)
                                : element_load(type, o->expected.data, at % o->expected.count));
    for (; at < o->others.count; at += o->place.count)
        element_store(type, all, count++, element_load(type, o->others.data, at));
    return (bit_pattern){all, count};
}

static void check_one_element(const program *p, test_call *c, const output *o)
{
    const json_t *element = json_object_get(p->entry, "element");
    int64_t at = 0;
    FOR_EACH (coordinate, json_object_get(element, "position"))
        at = at * o->place.shape[coordinate_index] + json_integer_value(coordinate);
    fprintf(p->stream, "got = got.ravel()[[%" PRId64 "]]  # The first wrong element.\n", at);
    bit_pattern want = right_elements(o, element, at);
    bool has_any_dtype = json_object_get(o->json, "by_dtype");
    if (has_any_dtype) {
        print_choice_by_dtype(p, c, o, at);
    } else {
        json_t *literal = array_literal(o->place.type, want, want.count);
        fprintf(p->stream, "want = %s%s\n", text_of(literal),
                want.count > 1 ? "  # Any of these." : "");
        json_decref(literal);
    }
    compare_elements(p, o, has_any_dtype ? NULL : o->place.type, want);
    if (o->rule == RULE_SUM &&
        !element_is_nan(o->place.type, element_load(o->place.type, want.data, 0))) {
        const double *exact = (const double *)o->tolerances.data + 3 * at;
        fprintf(p->stream,
                "right = abs(got.astype(np.longdouble) - %.17g - %.17g) <= %.17g"
                "  # Near the exact sum.\n",
                exact[0], exact[1], exact[2]);
    }
    fprintf(p->stream,
            "print(f\"%s.flat[%" PRId64 "]: got {got[0]} ({bits(got)[0]:#x}), want {want[0]} "
            "({bits(want)[0]:#x})\")\nassert right.any(), \"wrong result\"\n",
            o->name, at);
    free((void *)want.data);
}

static void check_aliases(const program *p, const test_call *c, const output *o)
{
    char *variable = variable_of(p, c, o);
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++) {
        if (a->kind != ARGUMENT_TENSOR)
            continue;
        spellings_set(p->words, "other", json_string(a->name));
        print_spelled(p, "assert not (", "shares_memory", variable, "), ");
        fprintf(p->stream, "\"%s shares memory with %s\"\n", o->name, a->name);
    }
    free(variable);
}

static void check_outputs(const program *p, test_call *c)
{
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (p->check == CHECK_ALIASES && flag_at(o->json, "fresh"))
            check_aliases(p, c, o);
        if (p->check == CHECK_DESCRIPTIONS && o->source != FROM_MEMORY)
            check_description(p, c, o);
        if (p->check != CHECK_ELEMENTS || !checks_elements_of(p->entry, o))
            continue;
        check_description(p, c, o);
        if (can_check_whole(o))
            check_whole(p, o);
        else
            check_one_element(p, c, o);
    }
}

static void check_memory(const program *p, const test_call *c)
{
    for (int i = 0; i < c->buffer_count; i++) {
        if (!is_input_buffer(c, i) || !spellings_have(p->words, "from_numpy"))
            continue;
        char *name = format("buffer%d", i);
        fprintf(p->stream, "array%d[:] = ", i);
        print_spelled(p, "", "to_numpy", name, "\n");
        free(name);
    }
    fputs("changed = memory != before\n", p->stream);
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        const view *v = &o->place;
        if (o->source == FROM_RESULT || v->count == 0 ||
            (o->rule == RULE_UNCHANGED && has_cause(p->entry, "memory")))
            continue;
        int64_t strides[MAX_RANK];
        for (int axis = 0; axis < v->rank; axis++)
            strides[axis] = v->strides[axis] * v->type->width;
        fputs("np.ndarray(", p->stream);
        describe_integers(p->stream, v->shape, v->rank);
        fprintf(p->stream, ", \"u%d\", changed, %" PRId64 ", ", v->type->width,
                place_of_buffer(c, v->buffer) + v->offset * v->type->width);
        describe_integers(p->stream, strides, v->rank);
        fprintf(p->stream, ")[...] = 0  # %s may change.\n", o->name);
    }
    fputs("print(\"These bytes of memory changed, and none may:\", np.flatnonzero(changed))\n"
          "assert not changed.any(), \"wrong write\"\n",
          p->stream);
}

const argument *changed_argument(const json_t *entry, const test_call *c)
{
    const argument *found = NULL;
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++) {
        char *words = format("it changed %s,", a->name);
        found = strstr(text_at(entry, "message"), words) ? a : found;
        free(words);
    }
    return found;
}

static void print_wanted(const program *p, const test_call *c)
{
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        fprintf(p->stream, "print(\"This call is valid. Want %s = ", o->name);
        if (o->has_digest)
            describe_view(p->stream, &o->place);
        else
            describe_expected(p->stream, o, 6);
        fputs("\", flush=True)\n", p->stream);
    }
}

void print_checked_call(const program *p, test_call *c)
{
    const argument *changed = changed_argument(p->entry, c);
    bool must_succeed = c->expect == EXPECT_RESULT && !flag_at(c->json, "may_refuse");
    bool needs_result =
        c->expect == EXPECT_RESULT && p->check >= CHECK_DESCRIPTIONS && p->check <= CHECK_ALIASES;
    if (p->check == CHECK_MEMORY)
        fputs("before = memory.copy()\n", p->stream);
    if (p->check == CHECK_ARGUMENT)
        print_spelled(p, "before = ", "to_numpy", changed->name, ".copy()\n");
    if (p->check == CHECK_NOTHING && must_succeed)
        print_wanted(p, c);

    if (p->check == CHECK_REFUSAL)
        print_attempt(p, c, "else:\n    raise AssertionError(\"accepted, but must be refused\")\n");
    else if (must_succeed && p->check != CHECK_MEMORY && p->check != CHECK_ARGUMENT)
        print_call(p, c, "");
    else
        print_attempt(p, c, needs_result ? "    raise SystemExit  # That is right too.\n" : "");
    fputs(p->check > CHECK_REFUSAL ? "\n" : "", p->stream);

    check_outputs(p, c);
    if (p->check == CHECK_MEMORY)
        check_memory(p, c);
    if (p->check == CHECK_ARGUMENT) {
        print_spelled(p, "got = ", "to_numpy", changed->name, "\n");
        fprintf(p->stream,
                "print(\"%s: got\", got, \"and want it still to be\", before)\n"
                "assert got.tobytes() == before.tobytes(), \"wrong write\"\n",
                changed->name);
    }
    if (p->check == CHECK_EARLIER_RESULTS)
        print_spelled(p, "for result, before in kept:\n    got = ", "to_numpy", "result",
                      "\n    print(\"An earlier result: got\", got, \"and want\", before)\n"
                      "    assert got.tobytes() == before.tobytes(), \"wrong write\"\n");
}
