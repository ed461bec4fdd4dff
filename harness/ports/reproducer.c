#include "harness/ports/reproducer.h"

#include "harness/base/cleanup.h"
#include "harness/base/paths.h"

#include <stdlib.h>
#include <unistd.h>

static const double timeout = 60;

/* Puts the memory of a range, in hexadecimal, in the place of the range. */
static void spell_out(json_t *object, const char *key, int width, bit_pattern range)
{
    size_t size = (size_t)(range.count * width);
    char *text = allocate(2 * size + 1, 1);
    for (size_t i = 0; i < 2 * size; i++)
        text[i] = "0123456789abcdef"[((const uint8_t *)range.data)[i / 2] >> (i % 2 ? 0 : 4) & 15];
    if (json_object_get(object, key))
        json_object_set_new(object, key, json_string(text));
    free(text);
}

json_t *whole_call(test_call *c)
{
    json_t *call = json_deep_copy(c->json), *range;
    FOR_EACH (each, json_object_get(call, "buffers")) {
        const buffer *b = &c->buffers[each_index];
        spell_out(each, "pattern", b->type->width, b->contents);
        for (int i = 0; i < b->patch_count; i++)
            spell_out(json_array_get(json_object_get(each, "patches"), (size_t)i), "pattern",
                      b->type->width, b->patches[i].contents);
    }
    FOR_EACH (each, json_object_get(call, "outputs")) {
        const output *o = &c->outputs[each_index];
        spell_out(each, "expected", o->place.type->width, o->expected);
        spell_out(each, "others", o->place.type->width, o->others);
        spell_out(each, "tolerances", sizeof(double), o->tolerances);
        for (int i = 0; i < 2 * BOUND_COUNT; i++)
            spell_out(each, limit_names[i / 2][i % 2], o->place.type->width,
                      o->limits[i / 2][i % 2]);
        const char *name;
        json_object_foreach (json_object_get(each, "by_dtype"), name, range)
            if (json_is_array(range))
                spell_out(json_object_get(each, "by_dtype"), name, element_type_named(name)->width,
                          expected_in_dtype(c, o, element_type_named(name)));
    }
    return call;
}

json_t *calls_to_make(const test_case *t, const json_t *entry)
{
    size_t number = (size_t)integer_at(entry, "call_number"), end = number ? number : t->call_count;
    json_t *all = case_calls(t), *calls = json_array();
    for (size_t i = t->has_twin ? end - 1 : 0; i < end; i++) {
        test_call c;
        case_get_call(t, all, i, &c);
        json_array_append_new(calls, whole_call(&c));
    }
    json_decref(all);
    return calls;
}

static void start(reproducer *r)
{
    char *script = path_of_source("ports/reproduce/main.py");
    char *command[] = {(char *)r->python, "-B", script, NULL};
    int error = process_start(&r->writer, command, environ, STDIN_FILENO, r->settings->verbose);
    if (error)
        describe_problem(&r->failure, "cannot run %s: %s", r->python, strerror(error));
    free(script);
}

json_t *reproduce(reproducer *r, const test_case *t, const json_t *entry, json_t *calls,
                  bool aligns, problem *why_not)
{
    if (!r->writer.pid && !*r->failure.text)
        start(r);
    *why_not = r->failure;
    if (*why_not->text) {
        json_decref(calls);
        return NULL;
    }
    json_t *request = json_pack(
        "{s:o, s:o, s:O, s:i, s:s, s:s, s:o, s:O*, s:b}", "port", safe_string(r->port), "version",
        safe_string(r->version), "options", r->settings->options, "threads", r->settings->threads,
        "id", t->id, "function", t->operation, "calls", calls, "entry", entry, "aligns", aligns);
    if (r->settings->operations && t->declaration)
        json_object_update_new(request, json_pack("{s:o, s:O*}", "operations",
                                                  safe_string(r->settings->operations), "kernel",
                                                  json_object_get(t->declaration->json, "kernel")));
    json_t *reply = process_ask(&r->writer, request, timeout);
    json_t *program = json_incref(json_object_get(reply, "program"));
    if (!r->writer.pid)
        describe_problem(&r->failure, "%s, which writes it, %s", r->python,
                         interruption() ? "was interrupted" : "failed");
    describe_problem(why_not, "%s", r->writer.pid ? text_at(reply, "reason") : r->failure.text);
    json_decref(reply);
    json_decref(request);
    return program;
}
