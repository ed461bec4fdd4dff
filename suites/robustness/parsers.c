/* libFuzzer's entry point. A text that is JSON goes to the case parser, and any text to the parsers
 * of expectations and baselines. What each accepts is then used, so that the sanitizers see it. */
#include "harness/cases/catalogue.h"
#include "harness/check/baseline.h"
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
    for (size_t i = 0; i < t->call_count; i++) {
        test_call c;
        case_get_call(t, json_object_get(t->json, "calls"), i, &c);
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
    if (json && case_parse(&t, json, &patterns, NULL, &p))
        use_case(&t);
    json_decref(json);
    pools_release(&patterns);
}

static char wrong_value[] = "fail value";
static const judgement failure = {VERDICT_FAIL, CAUSE_VALUE, .outcome = wrong_value};

static void parse_as_expectations(const char *text, const case_set *set)
{
    problem p;
    expectations *e = expectations_create(set);
    if (!expectations_parse(e, "known", text, &p)) {
        require(has_prefix(p.text, "line "));
        expectations_free(e);
        return;
    }
    expectations_bind(e);
    json_t *absent = json_pack("{s:b}", "copysign", true);
    listing listed = expectations_listing(e, set->cases, &failure);
    require(!listed.kind || (listed.number > 0 && *listed.reason));
    json_decref(expectations_unmatched(e, (const test_case *[]){set->cases, NULL}, absent));
    json_decref(absent);
    expectations_free(e);
}

static void parse_as_baseline(const char *text, const case_set *set)
{
    problem p;
    baseline *b = baseline_create();
    if (baseline_parse(b, text, set, true, &p)) {
        ruling r = {.test = set->cases, .judged = failure};
        baseline_apply(b, &r, false);
        require(r.listed.kind || r.change);
        baseline_digest(b);
    } else {
        require(has_prefix(p.text, "line "));
    }
    baseline_free(b);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), data, size);
    parse_as_case(text);
    test_case t = {.id = "copysign/zero/float16/minus-zero-y",
                   .operation = "copysign",
                   .clause = "copysign.zero",
                   .call_count = 1};
    static declaration *declarations;
    declarations = declarations ? declarations : golden_declarations(NULL);
    const case_set set = {
        .declarations = declarations, .count = 1, .cases = &t, .by_id = &(const test_case *){&t}};
    parse_as_expectations(text, &set);
    parse_as_baseline(text, &set);
    free(text);
    return 0;
}
