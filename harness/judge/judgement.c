#include "harness/judge/judgement.h"

#include <stdlib.h>

const char *const verdict_words[] = {"",     "pass",    "unsupported", "no-room", "missing",
                                     "fail", "timeout", "crash",       "stopped", NULL};

judgement judgement_copy(const judgement *j)
{
    judgement copy = *j;
    copy.message = j->message ? format("%s", j->message) : NULL;
    copy.outcome = j->outcome ? format("%s", j->outcome) : NULL;
    json_incref(copy.evidence);
    json_incref(copy.errors);
    return copy;
}

void judgement_release(judgement *j)
{
    free(j->message);
    free(j->outcome);
    json_decref(j->evidence);
    json_decref(j->errors);
    *j = (judgement){0};
}

void set_message(judgement *j, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    json_auto_t *safe = vformatted(template, arguments);
    va_end(arguments);
    free(j->message);
    j->message = format("%s", text_of(safe));
}

symptoms symptoms_of(const judgement *j)
{
    const char *name = j->cause ? cause_names[j->cause] : verdict_words[j->verdict];
    symptoms all = j->symptoms;
    int own = has_failed(j) ? symptom_named(name) : -1; /* A missing or stopped call has none. */
    if (own >= 0 && (j->cause != CAUSE_VALUE || !all.telling))
        symptoms_add(&all, symptoms_of_one(1U << own));
    return all;
}

const char *symptom_of(const judgement *j)
{
    if (j->cause == CAUSE_VALUE)
        return symptom_name(main_symptom(j->symptoms));
    return j->cause ? cause_names[j->cause] : has_failed(j) ? verdict_words[j->verdict] : NULL;
}

/* Jansson sets no member to NULL, and makes NULL of a NULL string. */
json_t *judgement_to_json(const judgement *j)
{
    json_t *json = json_pack("{s:s}", "verdict", verdict_words[j->verdict]);
    json_object_set_new(json, "cause", j->cause ? json_string(cause_names[j->cause]) : NULL);
    json_object_set_new(json, "symptom", json_string(symptom_of(j)));
    unsigned telling = symptoms_of(j).telling;
    for (unsigned rest = telling & (telling - 1) ? telling : 0; rest; rest &= rest - 1)
        json_array_append_new(member_or(json, "symptoms", json_array()),
                              json_string(symptom_name(__builtin_ctz(rest))));
    json_object_set_new(json, "message", json_string(j->message));
    json_object_set_new(json, "breaks", json_string(j->breaks));
    json_object_set_new(json, "absent", true_or_null(j->is_absent));
    json_object_set_new(json, "call_number", j->call_number ? json_integer(j->call_number) : NULL);
    json_object_set_new(json, "twin", true_or_null(j->is_in_twin));
    json_object_set_new(json, "intermittent", true_or_null(j->is_intermittent));
    json_object_set_new(json, "victim", json_string(j->victim));
    json_object_update(json, j->evidence);
    json_object_set(json, "errors", j->errors);
    for (int i = 0; i < BOUND_COUNT && j->margins[i].elements; i++) {
        const margin *m = &j->margins[i];
        json_object_set_new(member_or(json, "margins", json_object()), i ? "strict" : "core",
                            json_pack("{s:I, s:I, s:f, s:f}", "elements", (json_int_t)m->elements,
                                      "unbounded", (json_int_t)m->unbounded, "ulps", m->error,
                                      "bound", m->bound));
    }
    if (j->stall)
        json_object_set_new(json, "unconfirmed",
                            json_pack("{s:s, s:s}", "verdict", "timeout", "message", j->stall));
    return json;
}

/* Among failures, one that only breaks a general clause is the least, and damage the gravest. */
static int gravity(const judgement *j)
{
    return 4 * (int)j->verdict +
           (j->breaks ? -1 : (j->cause == CAUSE_STRAY) + 2 * (j->cause == CAUSE_DEVICE));
}

bool is_graver(const judgement *a, const judgement *b)
{
    return gravity(a) > gravity(b);
}
