/* libFuzzer's entry point. A text that is JSON goes to the case parser, and any text to the parser
 * of expectations. What either accepts is then used, so that the sanitizers see it. */
#include "harness/check/expectations.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool promise)
{
    if (!promise)
        abort();
}

static void touch_view(const test_call *c, const view *v)
{
    const buffer *b = &c->buffers[v->buffer];
    for (int64_t eighth = 0; v->count > 0 && eighth <= 8; eighth++) {
        int64_t offset = view_offset(v, (v->count - 1) * eighth / 8);
        require(offset >= 0 && offset < b->length);
        volatile uint64_t bits = buffer_initial(b, offset);
        (void)bits;
    }
}

static void use_case(const test_case *t)
{
    for (size_t i = 0; i < case_call_count(t); i++) {
        test_call c;
        case_get_call(t, i, &c);
        require(call_footprint(&c, true) >= 0);
        for (const argument *a = c.arguments; a < c.arguments + c.argument_count; a++)
            if (a->kind == ARGUMENT_TENSOR)
                touch_view(&c, &a->tensor);
        for (const output *o = c.outputs; o < c.outputs + c.output_count; o++) {
            touch_view(&c, &o->place);
            if (o->expected.count > 0)
                require(element_load(o->place.type, o->expected.data, o->expected.count - 1) == 0);
        }
    }
}

static void parse_as_case(const char *text)
{
    pools patterns = {0};
    for (size_t width = 1; width <= 8; width *= 2)
        patterns.by_width[width] = (struct pool){allocate(16, width), 16};
    json_t *json = json_loads(text, 0, NULL);
    test_case t;
    problem p;
    if (json && case_parse(&t, json, &patterns, &p))
        use_case(&t);
    json_decref(json);
    pools_release(&patterns);
}

static void parse_as_expectations(const char *text)
{
    problem p;
    json_t *entries = expectations_parse(text, &p);
    if (!entries) {
        require(strncmp(p.text, "line ", 5) == 0);
        return;
    }
    test_case t = {.id = "copysign/zero/float16/minus-zero-y", .clause = "copysign.zero"};
    json_t *finding = json_pack("{s:s}", "verdict", "fail");
    expectations_apply(entries, &t, finding);
    require(has_verdict(finding, "fail") || has_verdict(finding, "expected"));
    json_decref(expectations_unmatched(entries, &(case_set){.count = 1, .cases = &t}));
    json_decref(finding);
    json_decref(entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), data, size);
    parse_as_case(text);
    parse_as_expectations(text);
    free(text);
    return 0;
}
