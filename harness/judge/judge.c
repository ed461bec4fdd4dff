#include "harness/judge/judge.h"

#include "harness/base/digest.h"
#include "harness/base/text.h"
#include "harness/cases/describe.h"
#include "harness/judge/explain.h"
#include "harness/judge/outcome.h"
#include "harness/ports/oracle.h"
#include "harness/worker/protocol.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Each check_ function returns true, or records a failure in the finding and returns false. */
static bool fail(json_t *finding, const char *cause, json_t *message)
{
    json_object_update_new(finding, json_pack("{s:s, s:s, s:o}", "verdict", "fail", "cause", cause,
                                              "message", message));
    json_object_del(finding, "breaks");
    return false;
}

static bool fail_by_lost_device(const test_call *c, const char *message, json_t *finding)
{
    fail(finding, "device", formatted("the call left the device unusable: %s", message));
    if (c->expect == EXPECT_REFUSAL || c->expect == EXPECT_HARMLESS)
        json_object_set_new(finding, "breaks", json_string("tensor.device"));
    return false;
}

static bool check_status(const test_call *c, const json_t *outcome, json_t *finding)
{
    const char *status = text_at(outcome, "status"), *message = text_at(outcome, "message");
    const char *type = text_at(json_object_get(outcome, "exception"), "type");
    bool accepted = equal(status, "ok");
    if (equal(status, "device-error"))
        return fail_by_lost_device(c, message, finding);
    if (!accepted && !equal(status, "refused"))
        return fail(finding, "port", formatted("the port could not make the call: %s", message));
    if (c->expect == EXPECT_RESULT && !accepted)
        return fail(finding, "refused",
                    formatted("it refused a valid call: %s%s%s", type, *type ? ": " : "", message));
    if (c->expect == EXPECT_REFUSAL && accepted)
        return fail(finding, "accepted", json_string("it accepted a call that must be refused"));
    if (c->expect == EXPECT_FAILURE && accepted)
        return fail(finding, "accepted", json_string("it reported success although f failed"));
    return true;
}

static bool check_description(const output *o, const json_t *result, json_t *finding)
{
    const json_t *shape = json_object_get(result, "shape");
    bool same_dtype = equal(text_at(result, "dtype"), o->place.type->name);
    if (!json_is_object(result))
        return fail(finding, "shape", formatted("it gave no %s", o->name));
    if (!json_is_array(shape))
        return fail(finding, "shape",
                    formatted("%s is a %s, not a tensor", o->name, text_at(result, "dtype")));
    if (!same_dtype || !json_equal(shape, json_object_get(o->json, "shape"))) {
        text_builder text;
        FILE *stream = text_begin(&text);
        fprintf(stream, "%s is %s", o->name, text_at(result, "dtype"));
        json_dumpf(shape, stream, 0);
        fprintf(stream, ", but must be %s", o->place.type->name);
        describe_integers(stream, o->place.shape, o->place.rank);
        return fail(finding, same_dtype ? "shape" : "dtype", text_end(&text));
    }
    if (flag_at(o->json, "fresh") && flag_at(result, "aliases"))
        return fail(finding, "memory", formatted("%s shares memory with an argument", o->name));
    return true;
}

static bool check_descriptions(const test_call *c, const json_t *outcome, json_t *finding)
{
    const json_t *results = json_object_get(outcome, "results");
    size_t position = 0;
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (o->source == FROM_RESULT &&
            !check_description(o, json_array_get(results, position++), finding))
            return false;
    }
    for (; position < json_array_size(results); position++)
        if (!json_is_null(json_array_get(results, position)))
            return fail(finding, "shape",
                        formatted("it gave a result too many, number %zu", position + 1));
    return true;
}

/* A framework's tensor can come out of an in-place call with another shape or dtype. */
static bool check_argument(const output *o, const json_t *outcome, json_t *finding)
{
    const json_t *after = json_object_get(outcome, "argument");
    return o->source != FROM_ARGUMENT || o->rule == RULE_ANY || !after ||
           check_description(o, after, finding);
}

static bool fail_by_elements(const test_call *c, const output *o, const comparison *result,
                             json_t *finding)
{
    json_object_set_new(finding, "element", explain_element(c, o, result));
    fail(finding, "value",
         formatted("%s differs in %" PRId64 " of %" PRId64 " elements (rule %s)", o->name,
                   result->wrong, o->place.count, rule_names[o->rule]));
    if (result->saturated == result->wrong)
        json_object_set_new(finding, "breaks", json_string("astype.e5m2-overflow"));
    return false;
}

/* The digest alone gives the verdict. The reference only says which elements are wrong. */
static bool fail_by_digest(const test_call *c, const output *o, const arena *memory,
                           json_t *finding)
{
    void *elements = oracle_spell_out(c, o);
    if (!elements)
        return fail(
            finding, "value",
            formatted("%s lacks the expected digest, and the reference cannot say where it differs",
                      o->name));
    output spelled = *o;
    spelled.has_digest = false;
    spelled.expected = (bit_pattern){elements, o->place.count};
    comparison result = compare_output(&spelled, memory);
    fail_by_elements(c, &spelled, &result, finding);
    free(elements);
    return false;
}

static bool check_elements(const test_call *c, const output *o, const arena *memory,
                           json_t *finding)
{
    if (o->rule == RULE_ANY || o->rule == RULE_UNCHANGED)
        return true;
    comparison result = compare_output(o, memory);
    if (o->rule == RULE_SUM)
        json_object_set_new(
            finding, "accuracy",
            json_pack("{s:s, s:I, s:o}", "dtype", o->place.type->name, "terms",
                      (json_int_t)integer_at(o->json, "terms"), "ulps",
                      isfinite(result.ulps) ? json_real(result.ulps) : json_null()));
    if (o->rule == RULE_OTHER)
        return result.wrong > 0 ||
               fail(finding, "value",
                    formatted("%s is the one result that the clause rules out", o->name));
    if (result.wrong == 0)
        return true;
    return o->has_digest ? fail_by_digest(c, o, memory, finding)
                         : fail_by_elements(c, o, &result, finding);
}

static bool check_function(const test_call *c, const json_t *outcome, json_t *finding)
{
    const json_t *seen = json_object_get(outcome, "function");
    if (json_object_get(c->json, "function_calls")) {
        int64_t calls = integer_at(seen, "calls"), wanted = integer_at(c->json, "function_calls");
        if (calls != wanted)
            return fail(finding, "function",
                        formatted("it called f %" PRId64 " times, not %" PRId64, calls, wanted));
        if (flag_at(seen, "left_caller"))
            return fail(finding, "function", json_string("it called f on another thread"));
    }
    if (c->expect == EXPECT_FAILURE && json_object_get(seen, "status") &&
        integer_at(seen, "status") != FUNCTION_FAILURE)
        return fail(finding, "function",
                    formatted("f failed with status %d, but the caller got %" PRId64,
                              FUNCTION_FAILURE, integer_at(seen, "status")));
    if (c->expect == EXPECT_FAILURE && json_is_false(json_object_get(seen, "failed")))
        return fail(
            finding, "refused",
            formatted("it refused the call before f could fail: %s", text_at(outcome, "message")));
    return true;
}

/* Restores the outputs that must not change, or else the others. False if there are none. */
static bool restore_outputs(const test_call *c, const arena *memory, bool unchanging)
{
    bool any = false;
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if ((o->rule == RULE_UNCHANGED) == unchanging) {
            arena_restore(memory, c, &o->place);
            any = true;
        }
    }
    return any;
}

/* Of what the buffers hold, so that more damage behind the first changed byte counts too. */
static void digest_buffers(const test_call *c, const arena *memory, uint64_t *digest)
{
    for (int i = 0; i < c->buffer_count; i++) {
        const buffer *b = &c->buffers[i];
        int64_t count =
            b->patch_count ? 0 : smaller(b->length, MOST_DIGESTED_BYTES / b->type->width);
        for (int64_t k = 0; k < count; k++)
            digest_add(digest, element_load(b->type, arena_buffer(memory, i), k));
    }
}

static void fail_by_stray_write(const test_call *c, stray_write change, const char *cause,
                                json_t *finding, uint64_t *digest)
{
    const buffer *b = &c->buffers[change.buffer];
    fail(finding, cause, explain_stray_write(c, change));
    if (change.byte < 0 || change.byte >= b->length * b->type->width)
        json_object_set_new(finding, "overrun", json_true());
    digest_add(digest, (uint64_t)change.buffer);
    digest_add(digest, (uint64_t)change.byte);
}

/* A write outside the outputs takes the place of any other failure, which might be waived. */
static void check_memory(const test_call *c, const arena *memory, json_t *finding, uint64_t *digest)
{
    stray_write change;
    restore_outputs(c, memory, false);
    if (!arena_find_change(memory, c, &change))
        return;
    digest_buffers(c, memory, digest);
    if (has_verdict(finding, "pass"))
        fail_by_stray_write(c, change, "memory", finding, digest);
    if (!restore_outputs(c, memory, true) || arena_find_change(memory, c, &change)) {
        json_object_del(finding, "element");
        fail_by_stray_write(c, change, "stray", finding, digest);
    }
}

/* A framework whose tensors have value semantics changes one without a trace in the memory. */
static void check_inputs(const test_call *c, const json_t *outcome, json_t *finding,
                         uint64_t *digest)
{
    const json_t *changed = json_object_get(outcome, "changed_input");
    int64_t position = integer_at(changed, "argument");
    if (!json_is_object(changed) || has_cause(finding, "stray") || position < 0 ||
        position >= c->argument_count)
        return;
    json_object_del(finding, "element");
    fail(finding, "stray",
         formatted("it changed %s, which it must leave alone", c->arguments[position].name));
    digest_add(digest, (uint64_t)position);
    digest_add(digest, (uint64_t)integer_at(changed, "digest"));
}

static bool check_results(const test_call *c, const json_t *outcome, const arena *memory,
                          json_t *finding)
{
    if (!check_status(c, outcome, finding) || !check_function(c, outcome, finding) ||
        (c->expect == EXPECT_RESULT && !check_descriptions(c, outcome, finding)))
        return false;
    for (int i = 0; i < c->output_count; i++)
        if (!check_argument(&c->outputs[i], outcome, finding) ||
            !check_elements(c, &c->outputs[i], memory, finding))
            return false;
    return !flag_at(outcome, "changed_result") ||
           fail(finding, "memory", json_string("the result of an earlier call has changed"));
}

static void digest_description(uint64_t *digest, const json_t *tensor)
{
    digest_add_text(digest, text_at(tensor, "dtype"));
    FOR_EACH (length, json_object_get(tensor, "shape"))
        digest_add(digest, (uint64_t)json_integer_value(length));
    digest_add(digest, (uint64_t)integer_at(tensor, "digest"));
    digest_add(digest, flag_at(tensor, "aliases"));
}

/* Of all that a failed call gave, and not only of its first fault. No message goes into it. */
static uint64_t digest_results(const test_call *c, const json_t *outcome, const arena *memory)
{
    uint64_t digest = 0;
    digest_add_text(&digest, text_at(json_object_get(outcome, "exception"), "type"));
    if (json_object_get(c->json, "function_calls"))
        digest_add(&digest, (uint64_t)integer_at(json_object_get(outcome, "function"), "calls"));
    if (!equal(text_at(outcome, "status"), "ok"))
        return digest;
    FOR_EACH (result, json_object_get(outcome, "results"))
        digest_description(&digest, result);
    digest_description(&digest, json_object_get(outcome, "argument"));
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++)
        if (o->rule != RULE_ANY || c->expect != EXPECT_RESULT)
            digest_add(&digest, compare_output(o, memory).digest);
    return digest;
}

/* The statuses that leave nothing to judge. */
static const char *verdict_of_status(const char *status)
{
    static const char *const verdicts[] = {"unsupported", "missing", "crash", "timeout",
                                           "no-room",     "stopped", NULL};
    return equal(status, "absent")           ? "unsupported"
           : find_name(verdicts, status) < 0 ? NULL
                                             : status;
}

/* An in-place call may give x another dtype, and so other memory. Its elements come in the reply.
 */
static bool is_rightly_promoted(test_call *c, const output *o, const json_t *after)
{
    const element_type *type = element_type_named(text_at(after, "dtype"));
    const json_t *bits = json_object_get(after, "bits");
    if (!type || o->source != FROM_ARGUMENT)
        return false;
    bit_pattern expected = expected_in_dtype(c, o, type);
    if (expected.count <= 0 || (int64_t)json_array_size(bits) != o->place.count)
        return false;
    bool is_right = json_equal(json_object_get(after, "shape"), json_object_get(o->json, "shape"));
    FOR_EACH (each, bits)
        is_right &= strtoull(text_of(each), NULL, 16) ==
                    element_load(type, expected.data, (int64_t)each_index % expected.count);
    return is_right;
}

/* Where a call has several right answers, keeps the one that the port went for. */
static void narrow_to_outcome(test_call *c, const json_t *outcome)
{
    const char *status = text_at(outcome, "status");
    bool was_declined = flag_at(c->json, "may_refuse") &&
                        (equal(status, "refused") || equal(status, "device-error"));
    c->expect = was_declined ? EXPECT_HARMLESS : c->expect;
    size_t position = 0;
    for (output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (was_declined || is_rightly_promoted(c, o, json_object_get(outcome, "argument"))) {
            o->rule = RULE_ANY;
            o->has_digest = false;
        } else if (o->source == FROM_RESULT) {
            const json_t *result = json_array_get(json_object_get(outcome, "results"), position++);
            call_adopt_dtype(c, o, text_at(result, "dtype"));
        }
    }
}

json_t *judge_call(const test_call *given, const json_t *outcome, const arena *memory)
{
    test_call narrowed = *given, *c = &narrowed;
    narrow_to_outcome(c, outcome);
    const char *status = text_at(outcome, "status"), *verdict = verdict_of_status(status);
    json_t *finding = json_pack("{s:s, s:O*, s:O*, s:o*}", "verdict", verdict ? verdict : "pass",
                                "exception", json_object_get(outcome, "exception"), "stderr",
                                json_object_get(outcome, "stderr"), "absent",
                                equal(status, "absent") ? json_true() : NULL);
    uint64_t digest = 0;
    if (verdict)
        json_object_set_new(finding, "message", safe_string(text_at(outcome, "message")));
    else if (!check_results(c, outcome, memory, finding))
        digest = digest_results(c, outcome, memory);
    if ((!verdict || equal(status, "unsupported")) && !has_cause(finding, "port")) {
        check_memory(c, memory, finding, &digest);
        check_inputs(c, outcome, finding, &digest);
    }
    if (is_failure(finding))
        json_object_set_new(finding, "call", explain_call(c));
    json_object_set_new(finding, "outcome", outcome_word(finding, digest));
    return finding;
}
