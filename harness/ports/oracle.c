#include "harness/ports/oracle.h"

#include "harness/base/cleanup.h"
#include "harness/judge/compare.h"

bool oracle_fill_in(port *reference, arena *memory, builder *b, double *seconds)
{
    test_call c;
    builder_get_call(b, &c);
    arena_lay(memory, &c);
    json_auto_t *reply = port_run(reference, "", 0, &c);
    bool accepted = equal(text_at(reply, "status"), "ok");
    if (!accepted && !equal(text_at(reply, "status"), "refused") && !interruption())
        die("the reference failed on a call of %s: %s", c.operation, text_at(reply, "message"));
    *seconds = json_number_value(json_array_get(json_object_get(reply, "seconds"), 0));

    for (int i = 0; accepted && i < c.output_count; i++) {
        const view *place = &c.outputs[i].place;
        AUTO_FREE void *elements = allocate((size_t)place->count, (size_t)place->type->width);
        arena_gather(memory, place, elements);
        builder_expect(b, i, elements, place->count);
    }
    return accepted;
}

void *oracle_spell_out(const test_call *c, const output *o)
{
    arena memory;
    arena_open(&memory);
    port_settings plain = {.options = json_object(), .timeout = 600};
    port *reference = port_create("reference", &plain, &memory);
    json_auto_t *reply = arena_try_lay(&memory, c) ? port_run(reference, "", 0, c) : NULL;
    void *elements = NULL;
    if (equal(text_at(reply, "status"), "ok") && compare_output(o, &memory).wrong == 0) {
        elements = allocate((size_t)o->place.count, (size_t)o->place.type->width);
        arena_gather(&memory, &o->place, elements);
    }
    port_close(reference);
    json_decref(plain.options);
    arena_close(&memory);
    return elements;
}
