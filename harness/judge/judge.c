#include "harness/judge/judge.h"

#include "harness/base/digest.h"
#include "harness/cases/describe.h"
#include "harness/judge/explain.h"
#include "harness/ports/oracle.h"
#include "harness/worker/protocol.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each check_ function returns true, or records a failure with this and returns false. */
#define FAIL(j, why, ...) (set_message(j, __VA_ARGS__), set_failure(j, why))

static bool set_failure(judgement *j, failure_cause why)
{
    j->verdict = VERDICT_FAIL;
    j->cause = why;
    j->breaks = NULL;
    return false;
}

static bool check_status(const test_call *c, const json_t *reply, judgement *j)
{
    const char *status = text_at(reply, "status"), *message = text_at(reply, "message");
    const char *type = text_at(json_object_get(reply, "exception"), "type");
    bool accepted = equal(status, "ok");
    if (equal(status, "device-error")) {
        FAIL(j, CAUSE_DEVICE, "the call left the device unusable: %s", message);
        if (c->expect == EXPECT_REFUSAL || c->expect == EXPECT_HARMLESS)
            j->breaks = "tensor.device";
        return false;
    }
    if (!accepted && !equal(status, "refused"))
        return FAIL(j, CAUSE_PORT, "the port could not make the call: %s", message);
    if (c->expect == EXPECT_RESULT && !accepted)
        return FAIL(j, CAUSE_REFUSED, "it refused a valid call: %s%s%s", type, *type ? ": " : "",
                    message);
    if (c->expect == EXPECT_REFUSAL && accepted)
        return FAIL(j, CAUSE_ACCEPTED, "it accepted a call that must be refused");
    if (c->expect == EXPECT_FAILURE && accepted)
        return FAIL(j, CAUSE_ACCEPTED, "it reported success although f failed");
    return true;
}

static bool check_description(const output *o, const json_t *result, judgement *j)
{
    const json_t *shape = json_object_get(result, "shape");
    bool same_dtype = equal(text_at(result, "dtype"), o->place.type->name);
    if (!json_is_object(result))
        return FAIL(j, CAUSE_SHAPE, "it gave no %s", o->name);
    if (!json_is_array(shape))
        return FAIL(j, CAUSE_SHAPE, "%s is a %s, not a tensor", o->name, text_at(result, "dtype"));
    if (!same_dtype || !json_equal(shape, json_object_get(o->json, "shape"))) {
        text_builder text;
        FILE *stream = text_begin(&text);
        json_dumpf(shape, stream, 0);
        fprintf(stream, ", but must be %s", o->place.type->name);
        describe_integers(stream, o->place.shape, o->place.rank);
        json_auto_t *shapes = text_end(&text);
        FAIL(j, same_dtype ? CAUSE_SHAPE : CAUSE_DTYPE, "%s is %s%s", o->name,
             text_at(result, "dtype"), text_of(shapes));
        return false;
    }
    if (flag_at(o->json, "fresh") && flag_at(result, "aliases"))
        return FAIL(j, CAUSE_MEMORY, "%s shares memory with an argument", o->name);
    return true;
}

static bool check_descriptions(const test_call *c, const json_t *reply, judgement *j)
{
    const json_t *results = json_object_get(reply, "results");
    size_t position = 0;
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (o->source == FROM_RESULT &&
            !check_description(o, json_array_get(results, position++), j))
            return false;
    }
    for (; position < json_array_size(results); position++)
        if (!json_is_null(json_array_get(results, position)))
            return FAIL(j, CAUSE_SHAPE, "it gave a result too many, number %zu", position + 1);
    return true;
}

/* A framework's tensor can come out of an in-place call with another shape or dtype. */
static bool check_argument(const output *o, const json_t *reply, judgement *j)
{
    const json_t *after = json_object_get(reply, "argument");
    return o->source != FROM_ARGUMENT || integer_at(o->json, "argument") > 0 ||
           o->rule == RULE_ANY || !after || check_description(o, after, j);
}

static bool fail_by_elements(const test_call *c, const output *o, const comparison *result,
                             const arena *memory, judgement *j)
{
    bool is_near = result->near == result->wrong;
    j->symptoms = diagnose(c, o, is_near ? BOUND_STRICT : BOUND_CORE, memory);
    json_object_set_new(j->evidence, "element", explain_element(c, o, result));
    FAIL(j, CAUSE_VALUE, "%s differs in %" PRId64 " of %" PRId64 " elements (rule %s)", o->name,
         result->wrong, o->place.count, rule_names[o->rule]);
    if (result->saturated == result->wrong)
        j->breaks = "astype.e5m2-overflow";
    if (is_near)
        j->breaks = ACCURACY_CLAUSE;
    return false;
}

/* The digest alone gives the verdict. The reference only says which elements are wrong. */
static bool fail_by_digest(const test_call *c, const output *o, const arena *memory, judgement *j)
{
    AUTO_FREE void *elements = oracle_spell_out(c, o);
    if (!elements)
        return FAIL(j, CAUSE_VALUE,
                    "%s lacks the expected digest, and the reference cannot say where it differs",
                    o->name);
    output spelled = *o;
    spelled.has_digest = false;
    spelled.expected = (bit_pattern){elements, o->place.count};
    comparison result = compare_output(&spelled, memory);
    fail_by_elements(c, &spelled, &result, memory, j);
    return false;
}

static bool check_elements(const test_call *c, const output *o, const arena *memory, judgement *j)
{
    if (o->rule == RULE_POSITIONS) {
        AUTO_FREE char *fault = find_wrong_position(c, o, memory);
        return !fault || FAIL(j, CAUSE_VALUE, "%s", fault);
    }
    if (!expects_elements(o) || o->rule == RULE_BOUND)
        return true;
    comparison result = compare_output(o, memory);
    if (o->rule == RULE_SUM)
        json_object_set_new(j->evidence, "accuracy",
                            json_pack("{s:s, s:I, s:o}", "dtype", o->place.type->name, "terms",
                                      (json_int_t)integer_at(o->json, "terms"), "ulps",
                                      finite_or_null(result.ulps)));
    if (o->rule == RULE_OTHER)
        return result.wrong > 0 ||
               FAIL(j, CAUSE_VALUE, "%s is the one result that the clause rules out", o->name);
    if (result.wrong == 0)
        return true;
    return o->has_digest ? fail_by_digest(c, o, memory, j)
                         : fail_by_elements(c, o, &result, memory, j);
}

static bool check_bounds(const test_call *c, int bound, const arena *memory, judgement *j)
{
    bool passes = true;
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        comparison result = {0};
        if (o->rule == RULE_BOUND)
            compare_to_bound(o, bound, memory, &result);
        if (result.wrong > 0)
            symptoms_add(&j->symptoms, diagnose(c, o, bound, memory));
        margin_add(&j->margins[bound], result.margin);
        if (result.wrong == 0 || !passes)
            continue;
        json_t *element = explain_element(c, o, &result);
        json_object_set_new(element, "allowed", explain_limits(o, bound, result.first));
        json_object_set_new(j->evidence, "element", element);
        passes = FAIL(j, CAUSE_VALUE, "%s is %s in %" PRId64 " of %" PRId64 " elements", o->name,
                      bound == BOUND_CORE ? "wrong" : "past its strict bound", result.wrong,
                      o->place.count);
        j->breaks = bound == BOUND_CORE ? NULL : ACCURACY_CLAUSE;
    }
    return passes;
}

static bool check_function(const test_call *c, const json_t *reply, judgement *j)
{
    const json_t *seen = json_object_get(reply, "function");
    if (json_object_get(c->json, "function_calls")) {
        int64_t calls = integer_at(seen, "calls"), wanted = integer_at(c->json, "function_calls");
        if (calls != wanted)
            return FAIL(j, CAUSE_FUNCTION, "it called f %" PRId64 " times, not %" PRId64, calls,
                        wanted);
        if (flag_at(seen, "left_caller"))
            return FAIL(j, CAUSE_FUNCTION, "it called f on another thread");
    }
    if (c->expect == EXPECT_FAILURE && json_object_get(seen, "status") &&
        integer_at(seen, "status") != FUNCTION_FAILURE)
        return FAIL(j, CAUSE_FUNCTION, "f failed with status %d, but the caller got %" PRId64,
                    FUNCTION_FAILURE, integer_at(seen, "status"));
    if (c->expect == EXPECT_FAILURE && json_is_false(json_object_get(seen, "failed")))
        return FAIL(j, CAUSE_REFUSED, "it refused the call before f could fail: %s",
                    text_at(reply, "message"));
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

static void fail_by_stray_write(const test_call *c, stray_write change, failure_cause why,
                                judgement *j, uint64_t *digest)
{
    const buffer *b = &c->buffers[change.buffer];
    AUTO_FREE char *message = explain_stray_write(c, change);
    FAIL(j, why, "%s", message);
    j->has_overrun |= change.byte < 0 || change.byte >= b->length * b->type->width;
    digest_add(digest, (uint64_t)change.buffer);
    digest_add(digest, (uint64_t)change.byte);
}

/* A write outside the outputs takes the place of any other failure, which might be waived. */
static void check_memory(const test_call *c, const arena *memory, judgement *j, uint64_t *digest)
{
    stray_write change;
    restore_outputs(c, memory, false);
    if (!arena_find_change(memory, c, &change))
        return;
    digest_buffers(c, memory, digest);
    if (j->verdict == VERDICT_PASS)
        fail_by_stray_write(c, change, CAUSE_MEMORY, j, digest);
    if (!restore_outputs(c, memory, true) || arena_find_change(memory, c, &change)) {
        json_object_del(j->evidence, "element");
        fail_by_stray_write(c, change, CAUSE_STRAY, j, digest);
    }
}

/* A framework whose tensors have value semantics changes one without a trace in the memory. */
static void check_inputs(const test_call *c, const json_t *reply, judgement *j, uint64_t *digest)
{
    const json_t *changed = json_object_get(reply, "changed_input");
    int64_t position = integer_at(changed, "argument");
    if (!json_is_object(changed) || j->cause == CAUSE_STRAY || position < 0 ||
        position >= c->argument_count)
        return;
    json_object_del(j->evidence, "element");
    FAIL(j, CAUSE_STRAY, "it changed %s, which it must leave alone", c->arguments[position].name);
    digest_add(digest, (uint64_t)position);
    digest_add(digest, (uint64_t)integer_at(changed, "digest"));
}

/* A symptom that is expected of one output must not hide another of the next. */
static void add_later_symptoms(const test_call *c, const output *failed, const arena *memory,
                               judgement *j)
{
    for (const output *o = failed + 1; o < c->outputs + c->output_count; o++) {
        judgement own = {.evidence = json_object()};
        check_elements(c, o, memory, &own);
        symptoms_add(&j->symptoms, symptoms_of(&own));
        judgement_release(&own);
    }
}

static bool check_results(const test_call *c, const json_t *reply, const arena *memory,
                          judgement *j)
{
    if (!check_status(c, reply, j) || !check_function(c, reply, j) ||
        (c->expect == EXPECT_RESULT && !check_descriptions(c, reply, j)))
        return false;
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (!check_argument(o, reply, j) || !check_elements(c, o, memory, j)) {
            add_later_symptoms(c, o, memory, j);
            return false;
        }
    }
    if (flag_at(reply, "changed_result"))
        return FAIL(j, CAUSE_MEMORY, "the result of an earlier call has changed");
    return check_bounds(c, BOUND_CORE, memory, j) && check_bounds(c, BOUND_STRICT, memory, j);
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
static uint64_t digest_results(const test_call *c, const json_t *reply, const arena *memory)
{
    uint64_t digest = 0;
    digest_add_text(&digest, text_at(json_object_get(reply, "exception"), "type"));
    if (json_object_get(c->json, "function_calls"))
        digest_add(&digest, (uint64_t)integer_at(json_object_get(reply, "function"), "calls"));
    if (!equal(text_at(reply, "status"), "ok"))
        return digest;
    /* Stored baselines have digests of four places for a plug-in's results, used or not. */
    FOR_EACH (result, json_object_get(reply, "results"))
        if (result_index < 4 || !json_is_null(result))
            digest_description(&digest, result);
    digest_description(&digest, json_object_get(reply, "argument"));
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++)
        if (o->rule != RULE_ANY || c->expect != EXPECT_RESULT)
            digest_add(&digest, compare_output(o, memory).digest);
    return digest;
}

/* VERDICT_PASS unless the status leaves nothing to judge. */
static verdict_kind verdict_of_status(const char *status)
{
    int named = find_name(verdict_words, equal(status, "absent") ? "unsupported" : status);
    return named > VERDICT_PASS && named != VERDICT_FAIL ? (verdict_kind)named : VERDICT_PASS;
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
static void narrow_to_reply(test_call *c, const json_t *reply)
{
    const char *status = text_at(reply, "status");
    bool was_declined = flag_at(c->json, "may_refuse") &&
                        (equal(status, "refused") || equal(status, "device-error"));
    c->expect = was_declined ? EXPECT_HARMLESS : c->expect;
    size_t position = 0;
    for (output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (was_declined || is_rightly_promoted(c, o, json_object_get(reply, "argument"))) {
            o->rule = RULE_ANY;
            o->has_digest = false;
        } else if (o->source == FROM_RESULT) {
            const json_t *result = json_array_get(json_object_get(reply, "results"), position++);
            call_adopt_dtype(c, o, text_at(result, "dtype"));
        }
    }
}

judgement judge_call(const test_call *given, const json_t *reply, const arena *memory)
{
    test_call narrowed = *given, *c = &narrowed;
    narrow_to_reply(c, reply);
    const char *status = text_at(reply, "status");
    json_t *exception = json_object_get(reply, "exception");
    judgement j = {.verdict = verdict_of_status(status),
                   .is_absent = equal(status, "absent"),
                   .evidence = json_pack("{s:O*, s:O*}", "exception", exception, "stderr",
                                         json_object_get(reply, "stderr"))};
    bool has_returned = j.verdict == VERDICT_PASS || equal(status, "unsupported");
    uint64_t digest = 0;
    if (j.verdict != VERDICT_PASS)
        set_message(&j, "%s", text_at(reply, "message"));
    else if (!check_results(c, reply, memory, &j))
        digest = digest_results(c, reply, memory);
    if (has_returned && j.cause != CAUSE_PORT) {
        check_memory(c, memory, &j, &digest);
        check_inputs(c, reply, &j, &digest);
    }
    if (has_failed(&j))
        json_object_set_new(j.evidence, "call", explain_call(c));
    if (json_object_size(j.evidence) == 0)
        json_decrefp(&j.evidence); /* A run keeps the judgement of every case. */
    j.outcome = j.cause ? outcome_word(j.cause, text_at(exception, "type"), digest)
                        : format("%s", j.verdict == VERDICT_PASS ? "ok" : verdict_words[j.verdict]);
    return j;
}
