#include "harness/ports/oracle.h"

#include "harness/base/cleanup.h"
#include "harness/judge/compare.h"

static void fill_in(json_t *entry, const view *place, const arena *memory, pools *patterns)
{
    struct pool *pool = &patterns->by_width[place->type->width];
    int64_t start = pool->count;
    pool->count += place->count;
    pool->data = reallocate(pool->data, (size_t)pool->count, (size_t)place->type->width);
    arena_gather(memory, place, (char *)pool->data + start * place->type->width);
    json_object_set_new(entry, "expected", integer_array((int64_t[]){start, place->count}, 2));
    json_object_set(entry, "rule", json_object_get(entry, "pending_rule"));
    json_object_del(entry, "pending_rule");
}

bool oracle_fill_in(port *reference, arena *memory, packet *m, const char *function, json_t *call,
                    double *seconds)
{
    const json_t *first = json_array_get(json_object_get(call, "outputs"), 0);
    *seconds = 0;
    if (first && !json_object_get(first, "pending_rule"))
        return true;
    test_call c;
    packet_get_call(m, function, call, &c);
    arena_lay(memory, &c);
    json_auto_t *reply = port_run(reference, "", 0, &c);
    bool accepted = equal(text_at(reply, "status"), "ok");
    if (!accepted && !equal(text_at(reply, "status"), "refused") && !interruption())
        die("the reference failed on a call of %s: %s", c.operation, text_at(reply, "message"));
    *seconds = json_number_value(json_array_get(json_object_get(reply, "seconds"), 0));

    FOR_EACH (entry, accepted ? json_object_get(call, "outputs") : NULL)
        fill_in(entry, &c.outputs[entry_index].place, memory, &m->patterns);
    return accepted;
}

/* The port chose another integer dtype for its result than the reference, which gives int64. */
static void narrow(const output *o, const json_t *reply, const arena *memory)
{
    const element_type *wide = element_type_named("int64");
    const json_t *first = json_array_get(json_object_get(reply, "results"), 0);
    if (!json_object_get(o->json, "by_dtype") || !equal(text_at(first, "dtype"), wide->name))
        return;
    char *elements = arena_buffer(memory, o->place.buffer);
    for (int64_t i = 0; i < o->place.count; i++) {
        uint64_t bits;
        memcpy(&bits, elements + i * wide->width, sizeof bits);
        element_store(o->place.type, elements, i, bits);
    }
}

void *oracle_spell_out(const test_call *c, const output *o)
{
    arena memory;
    arena_open(&memory);
    port_settings plain = {.options = json_object(), .timeout = 600};
    port *reference = port_create("reference", &plain, &memory);
    json_auto_t *reply = arena_try_lay(&memory, c) ? port_run(reference, "", 0, c) : NULL;
    void *elements = NULL;
    narrow(o, reply, &memory);
    if (equal(text_at(reply, "status"), "ok") && compare_output(o, &memory).wrong == 0) {
        elements = allocate((size_t)o->place.count, (size_t)o->place.type->width);
        arena_gather(&memory, &o->place, elements);
    }
    port_close(reference);
    json_decref(plain.options);
    arena_close(&memory);
    return elements;
}
