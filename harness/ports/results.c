#include "harness/ports/results.h"

#include "harness/base/digest.h"
#include "harness/cases/store.h"

#include <stdlib.h>

#define RESULTS_FORMAT "opconform results"

enum {
    RESULTS_VERSION = 1
};

struct results_file {
    const char *path;
    store *store;
    const json_t *index;
    json_t *attempted; /* Operations, as keys. */
};

static void check_digests(const results_file *file, const case_set *cases)
{
    const char *name;
    json_t *digest, *made_from = json_object_get(file->index, "golden");
    size_t shared = 0;
    json_object_foreach (made_from, name, digest) {
        const json_t *ours = json_object_get(cases->digests, name);
        if (ours && !json_equal(ours, digest))
            die("%s was made from another golden set: its %s has the digest %s, and ours %s",
                file->path, name, text_of(digest), text_of(ours));
        shared += ours != NULL;
    }
    if (shared == 0)
        die("%s was made from another golden set: \"golden\" names none of our case files",
            file->path);
}

static bool is_absent_or_list(const json_t *object, const char *key)
{
    return !json_object_get(object, key) || json_is_array(json_object_get(object, key));
}

/* Those whose case file the program read, or of which it has an outcome. */
static json_t *attempted_operations(const json_t *index, const case_set *cases)
{
    json_t *operations = json_object();
    for (const test_case *t = cases->cases; t < cases->cases + cases->count; t++) {
        json_auto_t *name = safe_string(basename(t->path));
        if (json_object_get(json_object_get(index, "golden"), text_of(name)) ||
            json_object_get(json_object_get(index, "cases"), t->id))
            json_object_set(operations, t->operation, json_true());
    }
    return operations;
}

results_file *results_open(const char *path, const case_set *cases)
{
    results_file *file = allocate(1, sizeof *file);
    file->path = path;
    file->store = store_open(path, RESULTS_FORMAT, RESULTS_VERSION);
    file->index = store_index(file->store);
    check_digests(file, cases);
    if (!json_is_object(json_object_get(file->index, "cases")))
        die("%s: \"cases\" must map each id to a list of outcomes", path);
    if (!is_absent_or_list(file->index, "features"))
        die("%s: \"features\" must be a list", path);
    file->attempted = attempted_operations(file->index, cases);
    return file;
}

json_t *results_sources(const char *path)
{
    store *s = store_open(path, RESULTS_FORMAT, RESULTS_VERSION);
    json_t *names = sorted_keys(json_object_get(store_index(s), "golden"));
    store_close(s);
    return names;
}

void results_close(results_file *file)
{
    store_close(file->store);
    json_decref(file->attempted);
    free(file);
}

json_t *results_facts(const results_file *file)
{
    return json_pack("{s:s, s:O*, s:b}", "message", text_at(file->index, "port"), "features",
                     json_object_get(file->index, "features"), "copies_buffers", true);
}

static void read_elements(const results_file *file, const char *id, const json_t *entry,
                          const element_type *type, int64_t wanted, void *into)
{
    json_int_t start, count;
    problem p;
    if (!unpack(entry, &p, "{s:[II!]}", "bits", &start, &count))
        die("%s: %s: %s", file->path, id, p.text);
    if (count != wanted || start < 0 || start > store_count(file->store, type->width) - count)
        die("%s: %s: \"bits\" = [%lld, %lld] must be %lld elements inside bits%d", file->path, id,
            start, count, (long long)wanted, 8 * type->width);
    store_read(file->store, type->width, start, count, into);
}

static void replay_buffers(const results_file *file, const char *id, const json_t *reply,
                           const test_call *c, const arena *memory)
{
    FOR_EACH (changed, json_object_get(reply, "changed")) {
        json_int_t number;
        problem p;
        if (!unpack(changed, &p, "{s:I}", "buffer", &number))
            die("%s: %s: %s", file->path, id, p.text);
        if (number < 0 || number >= c->buffer_count)
            die("%s: %s has no buffer %lld", file->path, id, number);
        read_elements(file, id, changed, c->buffers[number].type, c->buffers[number].length,
                      arena_buffer(memory, (int)number));
    }
}

static void add_digest(const results_file *file, json_t *result)
{
    const element_type *type = element_type_named(text_at(result, "dtype"));
    json_int_t start, count;
    if (!type || !unpack(result, &(problem){{0}}, "{s:[II!]}", "bits", &start, &count) ||
        start < 0 || count < 0 || start > store_count(file->store, type->width) - count)
        return;
    count = smaller(count, MOST_DIGESTED_BYTES / type->width);
    AUTO_FREE void *elements = allocate((size_t)count, (size_t)type->width);
    store_read(file->store, type->width, start, count, elements);
    json_object_set_new(result, "digest",
                        json_integer(digest_of_result(elements, (size_t)(count * type->width))));
}

/* A result of the wrong dtype or shape has no place to go. The judge will say what is wrong. */
static void replay_results(const results_file *file, const char *id, const json_t *reply,
                           const test_call *given, const arena *memory)
{
    size_t position = 0;
    test_call narrowed = *given, *c = &narrowed;
    for (output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        if (o->source != FROM_RESULT)
            continue;
        json_t *result = json_array_get(json_object_get(reply, "results"), position++);
        call_adopt_dtype(c, o, text_at(result, "dtype"));
        if (!equal(text_at(result, "dtype"), o->place.type->name) ||
            !json_equal(json_object_get(result, "shape"), json_object_get(o->json, "shape"))) {
            add_digest(file, result);
            continue;
        }
        AUTO_FREE void *elements = allocate((size_t)o->place.count, (size_t)o->place.type->width);
        read_elements(file, id, result, o->place.type, o->place.count, elements);
        arena_scatter(memory, &o->place, elements);
    }
}

json_t *results_replay(const results_file *file, const char *id, size_t position,
                       const test_call *c, const arena *memory)
{
    static const char *const statuses[] = {"ok",    "refused", "unsupported",
                                           "crash", "timeout", NULL};
    const json_t *replies = json_object_get(json_object_get(file->index, "cases"), id);
    json_t *reply = json_array_get(replies, position);
    if (replies && !json_is_array(replies))
        die("%s: %s needs a list of outcomes, one for each call", file->path, id);
    if (!json_object_get(file->attempted, c->operation))
        return json_pack("{s:s, s:o}", "status", "absent", "message",
                         formatted("the file was not made from the cases of %s", c->operation));
    if (!reply)
        return json_pack("{s:s, s:s}", "status", "missing", "message",
                         "the file has no outcome for this call");
    if (find_name(statuses, text_at(reply, "status")) < 0)
        die("%s: %s: \"status\" must be ok, refused, unsupported, crash or timeout", file->path,
            id);
    if (!is_absent_or_list(reply, "changed") || !is_absent_or_list(reply, "results"))
        die("%s: %s: \"changed\" and \"results\" must be lists", file->path, id);
    replay_buffers(file, id, reply, c, memory);
    replay_results(file, id, reply, c, memory);
    return json_incref(reply);
}
