#include "harness/ports/port.h"

#include "harness/base/cleanup.h"
#include "harness/ports/launch.h"
#include "harness/ports/process.h"
#include "harness/ports/results.h"

#include <math.h>
#include <stdlib.h>

/* Importing a framework from a cold disk is slow, and says nothing about any case. */
static const double least_open_timeout = 120;

struct port {
    const char *name;
    const port_settings *settings;
    arena *memory;
    json_t *facts;
    json_t *absent;        /* For each function that it lacks, the reply that said so. */
    results_file *results; /* Either this, */
    launch_plan plan;      /* or these. */
    process worker;
    bool is_open;
};

static const char *last_line(const char *text)
{
    size_t end = strlen(text);
    while (end > 0 && text[end - 1] == '\n')
        end--;
    const char *newline = memrchr(text, '\n', end);
    return newline ? newline + 1 : text;
}

/* NULL if the worker has opened the port. Else its reply, with a message that stands alone. */
static json_t *open_worker(port *p)
{
    int error = p->worker.pid ? 0
                              : process_start(&p->worker, p->plan.command, p->plan.environment,
                                              p->memory->descriptor, p->settings->verbose);
    if (error != 0)
        return json_pack("{s:o}", "message",
                         formatted("cannot run %s: %s", p->plan.command[0], strerror(error)));
    json_t *reply = process_ask(&p->worker, p->plan.open_request,
                                fmax(p->settings->timeout, least_open_timeout));
    const char *status = text_at(reply, "status"), *message = text_at(reply, "message");
    const char *said = last_line(text_at(reply, "stderr"));
    if (!equal(status, "ok")) {
        json_object_set_new(reply, "message",
                            equal(status, "unsupported")
                                ? formatted("%s cannot run here: %s", p->name, message)
                                : formatted("cannot load %s: %s%s%.*s", p->name, message,
                                            *said ? ": " : "", (int)strcspn(said, "\n"), said));
        process_stop(&p->worker);
        return reply;
    }
    p->worker.child = (pid_t)integer_at(reply, "child");
    p->is_open = true;
    if (p->facts)
        json_decref(reply);
    else
        p->facts = reply;
    return NULL;
}

port *port_open(const char *name, const port_settings *settings, arena *memory,
                const case_set *cases)
{
    port *p = allocate(1, sizeof *p);
    *p = (port){.name = name, .settings = settings, .memory = memory};
    if (has_suffix(name, ".h5")) {
        if (!cases)
            die("%s holds stored results, but this command needs a port that runs", name);
        p->results = results_open(name, cases);
        p->facts = results_facts(p->results);
    } else {
        p->plan = launch_plan_for(name, settings);
        json_t *refusal = open_worker(p);
        bool skips = equal(text_at(refusal, "status"), "unsupported") && !settings->must_run;
        if (refusal)
            quit(skips ? EXIT_CANNOT_RUN : EXIT_UNUSABLE, "%s", text_at(refusal, "message"));
    }
    return p;
}

port *port_create(const char *name, const port_settings *settings, arena *memory)
{
    port *p = allocate(1, sizeof *p);
    *p = (port){.name = name,
                .settings = settings,
                .memory = memory,
                .plan = launch_plan_for(name, settings)};
    return p;
}

port *port_copy(const port *original, const port_settings *settings, arena *memory)
{
    port *p = port_create(original->name, settings, memory);
    p->facts = json_incref(original->facts);
    return p;
}

void port_close(port *p)
{
    if (p->results)
        results_close(p->results);
    process_stop(&p->worker);
    launch_plan_release(&p->plan);
    json_decref(p->facts);
    json_decref(p->absent);
    free(p);
}

const json_t *port_facts(const port *p)
{
    return p->facts;
}

const char *port_name(const port *p)
{
    return p->name;
}

bool port_has_feature(const port *p, const char *feature)
{
    return lists_text(json_object_get(p->facts, "features"), feature);
}

bool port_is_live(const port *p)
{
    return !p->results;
}

int64_t footprint_on(const port *p, const test_case *t)
{
    return flag_at(p->facts, "copies_buffers") ? t->footprint_with_holes : t->footprint;
}

static json_t *request_for(const port *p, const char *kind, const test_call *c, bool starts_case)
{
    return json_pack(
        "{s:s, s:b, s:s, s:I, s:I, s:b, s:o, s:O, s:O, s:O, s:O*}", "request", kind, "starts_case",
        starts_case, "operation", c->operation, "start", (json_int_t)p->memory->start, "size",
        (json_int_t)p->memory->size, "has_holes", arena_has_holes(p->memory), "at",
        integer_array(p->memory->at, c->buffer_count), "buffers",
        json_object_get(c->json, "buffers"), "arguments", json_object_get(c->json, "arguments"),
        "outputs", json_object_get(c->json, "outputs"), "keeps_results",
        json_object_get(c->json, "keeps_results"));
}

static json_t *ask(port *p, json_t *request)
{
    json_t *reply = interruption() ? json_pack("{s:s}", "message", "the command was interrupted")
                    : p->is_open   ? NULL
                                   : open_worker(p);
    if (reply)
        json_object_set_new(reply, "status", json_string("stopped"));
    else
        reply = process_ask(&p->worker, request, p->settings->timeout);
    json_decref(request);
    p->is_open &= p->worker.pid && !equal(text_at(reply, "status"), "crash");
    if (equal(text_at(reply, "status"), "device-error"))
        port_refresh(p);
    return reply;
}

bool names_a_device(const port_settings *settings)
{
    const char *device = text_at(settings->options, "device");
    return *device && !equal(device, "cpu") && !has_prefix(device, "cpu:");
}

presence port_find(port *p, const char *function)
{
    if (!flag_at(p->facts, "python") && !flag_at(p->facts, "finds"))
        return FUNCTION_PRESENT;
    json_auto_t *reply = ask(p, json_pack("{s:s, s:s}", "request", "find", "operation", function));
    presence found = flag_at(reply, "unlisted")                  ? FUNCTION_UNLISTED
                     : equal(text_at(reply, "status"), "absent") ? FUNCTION_ABSENT
                                                                 : FUNCTION_PRESENT;
    return found;
}

json_t *port_run(port *p, const char *id, size_t position, const test_call *c)
{
    if (p->results)
        return results_replay(p->results, id, position, c, p->memory);
    json_t *reply = ask(p, request_for(p, "run", c, position == 0));
    if (equal(text_at(reply, "status"), "absent")) {
        p->absent = p->absent ? p->absent : json_object();
        json_object_set(p->absent, c->operation, reply);
    }
    return reply;
}

json_t *port_absence(const port *p, const char *function)
{
    return json_incref(json_object_get(p->absent, function));
}

static json_t *ask_to_time(port *p, const test_call *c, const char *idiom, double seconds)
{
    json_t *request = request_for(p, "time", c, !idiom);
    json_object_update_new(request,
                           json_pack("{s:f, s:f, s:b, s:s*, s:O*}", "seconds", seconds,
                                     "shortest_batch", p->settings->shortest_batch, "device_clock",
                                     p->settings->uses_device_clock, "idiom", idiom, "rotation",
                                     json_object_get(c->json, "rotation")));
    json_t *reply = ask(p, request);
    port_pause(p);
    return reply;
}

json_t *port_choose_idiom(port *p, const test_call *c, double seconds)
{
    return flag_at(port_facts(p), "python") ? ask_to_time(p, c, NULL, seconds)
                                            : json_pack("{s:s}", "status", "ok");
}

json_t *port_time(port *p, const test_call *c, const char *idiom, double seconds)
{
    return ask_to_time(p, c, idiom, seconds);
}

void port_pause(port *p)
{
    process_pause(&p->worker);
}

void port_refresh(port *p)
{
    if (p->is_open && p->worker.child) {
        json_t *request = json_pack("{s:s}", "request", "restart");
        json_decref(process_ask(&p->worker, request, least_open_timeout));
        json_decref(request);
        p->worker.child = 0;
    } else if (p->is_open) {
        process_stop(&p->worker);
    }
    p->is_open = false;
}

void port_stop(port *p)
{
    process_stop(&p->worker);
    p->is_open = false;
}
